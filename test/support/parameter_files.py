"""Parameter files in the current folder, and the planner's config by each way of reading one."""

import argparse

import numpy as np
import yaml

from planner_node import OccupancyMap
from planner_node.cli.arguments import UsageError, add_parameters, config_from
from planner_node.config.costmap_body import CostmapSettings
from planner_node.config.params_file import node_parameters
from planner_node.config.reader import changed, read_block
from planner_node.config.stock_planners import OURS
from planner_node.ros.launching.nav2_params import with_our_plugin

BOX = "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"
REFUSALS = ValueError, UsageError


def saved(tree):
    with open("params.yaml", "w") as file:
        file.write(tree if isinstance(tree, str) else yaml.dump(tree, sort_keys=False))
    return file.name


def server_block(**parameters):
    return {"planner_server": {"ros__parameters": parameters}}


def costmap_block(**parameters):
    return {"global_costmap": {"global_costmap": {"ros__parameters": parameters}}}


def nav2_file(block, server=(), **costmap):
    tree = server_block(GridBased={"plugin": OURS} | block, **dict(server))
    return saved(tree | costmap_block(**costmap))


def commanded(file, *flags, resolution=0.05):
    add_parameters(parser := argparse.ArgumentParser())
    grid = OccupancyMap(np.zeros((2, 2), np.int8), resolution)
    return config_from(parser.parse_args(["--params-file", file, *flags]), grid)


def served(file):
    settings = read_block("GridBased", node_parameters(file, "planner_server"), {})
    costmap = node_parameters(file, "global_costmap/global_costmap") or {}
    return settings.planner_config(0, 0.05, changed(CostmapSettings(), costmap).body())


def launched(file):
    return served(saved(with_our_plugin(file, "", {})))


NAV2_WAYS = [served, launched, commanded]
