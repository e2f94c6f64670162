"""Naming our plugin in a user's Nav2 parameter file. This module needs no ROS."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from planner_node.nav2.block import block_of, car_settings
from planner_node.ros.launching.params_file import MARKER, node_parameters

OURS = "planner_node::Planner"
NAVFN = "nav2_navfn_planner::NavfnPlanner"  # the server's default
STOCK_2D = (NAVFN, "nav2_smac_planner::SmacPlanner2D", "nav2_theta_star_planner::ThetaStarPlanner")


def with_our_plugin(
    file: str, namespace: str, values: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The file's tree with our plugin in place of each stock 2D planner, and what each one was.

    Each block that then names ours also gets the `values`.
    """
    server = node_parameters(file, "planner_server", namespace) or {}
    changes: dict[str, Any] = {}
    replaced = {}
    for name in server.get("planner_plugins", ["GridBased"]):
        block = block_of(name, server)
        plugin = str(block.get("plugin", NAVFN)).replace("/", "::")  # Humble's have a slash
        if plugin in STOCK_2D:
            replaced[name], changes[f"{name}.plugin"] = plugin, OURS
            if car_settings(block):  # left over, since the stock planner paid them no heed
                changes[f"{name}.minimum_turning_radius"] = 0.0
        if plugin in (*STOCK_2D, OURS):
            changes |= {f"{name}.{key}": value for key, value in values.items()}

    text = (
        Path(file).read_text("utf-8-sig").replace("<robot_namespace>", f"/{namespace}".rstrip("/"))
    )
    tree = yaml.safe_load(text) or {}
    # Nav2 sorts the file's keys, which puts these after any that they are to override.
    own = tree.get("planner_server") or {}
    tree["planner_server"] = own | {MARKER: (own.get(MARKER) or {}) | changes}
    return tree, replaced
