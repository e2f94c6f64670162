"""The robot as a parameter file describes it, whether to the node or to Nav2."""

import logging
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from planner_node.config import PlannerConfig
from planner_node.config.schema import Parameter, suggestion
from planner_node.nav2.block import block_of, read_block
from planner_node.nav2.costmap import CIRCLE_CORNERS, shape_of
from planner_node.ros.launching.nav2_params import MOTION_OF_PLUGIN, OURS, plugin_of
from planner_node.ros.launching.params_file import node_parameters, required_parameters
from planner_node.ros.planner_node.settings import FILE_SUFFIXES, NodeSettings

log = logging.getLogger("planner_node")

# Nav2's defaults for a costmap.
COSTMAP = {"robot_radius": 0.1, "footprint_padding": 0.01, "footprint": "[]", "resolution": 0.05}


class Described(NamedTuple):
    values: dict[str, Any]  # of `PlannerConfig`
    keepout: str = ""  # a file
    graph_file: str = ""
    closed_lanes: tuple[str, ...] = ()


def described_in(file: str) -> Described:
    """A ValueError says what is wrong with the file."""
    server = node_parameters(file, "planner_server") or {}
    if any(name == "planner_plugins" or name.endswith(".plugin") for name in server):
        return Described(_of_nav2(file, server))
    saved, own = required_parameters(file, "planner_node"), PlannerConfig.parameters()
    for name in sorted(saved.keys() - {*own, *NodeSettings.parameters(), "use_sim_time"}):
        log.warning("ignoring the unknown parameter %s%s", name, suggestion(name, own))
    node = NodeSettings(**{name: saved[name] for name in saved.keys() & NodeSettings.parameters()})
    keepout = node.keepout
    if keepout and Path(keepout).suffix.lower() not in FILE_SUFFIXES:
        log.warning("the keepout mask is the topic %s; give its file as --keepout", keepout)
        keepout = ""
    values = {name: saved[name] for name in saved.keys() & own}
    return Described(values, keepout, node.graph_file, node.closed_ids)


def _of_nav2(file: str, server: dict[str, Any]) -> dict[str, Any]:
    """As the first block that names our plugin would plan, or else the first stock planner's."""
    names = server.get("planner_plugins", ["GridBased"])
    plugins = {name: plugin_of(block_of(name, server)) for name in map(str, np.ravel(names))}
    usable = [name for name, plugin in plugins.items() if plugin in (OURS, *MOTION_OF_PLUGIN)]
    if not usable:
        raise ValueError(f"{file}: none of planner_plugins is {OURS} or a stock planner")
    name = min(usable, key=lambda name: plugins[name] != OURS)
    if plugins[name] != OURS and f"{name}.motion_model" not in server:
        motion = MOTION_OF_PLUGIN[plugins[name]](block_of(name, server))
        server = server | {f"{name}.{key}": value for key, value in motion.items()}

    given = node_parameters(file, "global_costmap", "global_costmap")
    if not given:
        log.warning("%s has no global_costmap, so the robot has Nav2's default size", file)
    saved: dict[str, Any] = COSTMAP | (given or {})
    costmap = PlannerConfig(**{key: saved[key] for key in COSTMAP.keys() - {"resolution"}})
    angles = np.arange(CIRCLE_CORNERS) * math.tau / CIRCLE_CORNERS
    circle = costmap.robot_radius * np.column_stack([np.cos(angles), np.sin(angles)])
    outline = np.array(costmap.footprint or circle)
    padded = outline + np.sign(outline) * costmap.footprint_padding
    shape = shape_of(padded.tolist(), outline.tolist())
    resolution = Parameter(0.05, "", positive=True).checked("resolution", saved["resolution"])
    config = read_block(name, server).planner_config(0, resolution, shape)
    return vars(config) | {"landmark_memory": PlannerConfig.landmark_memory}
