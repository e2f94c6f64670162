"""Naming our plugin in a user's Nav2 parameter file. This module needs no ROS."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml

from planner_node.nav2.block import block_of
from planner_node.nav2.motion import of_hybrid, of_lattice
from planner_node.ros.launching.params_file import MARKER, node_parameters

OURS = "planner_node::Planner"
NAVFN = "nav2_navfn_planner::NavfnPlanner"  # the server's default
STOCK_2D = (NAVFN, "nav2_smac_planner::SmacPlanner2D", "nav2_theta_star_planner::ThetaStarPlanner")
# Each stock planner heeds only its own settings, whatever else is left over in its block.
MOTION_OF_PLUGIN: dict[str, Callable[[Mapping[str, Any]], dict[str, Any]]] = {
    **dict.fromkeys(STOCK_2D, lambda _: {"motion_model": "differential"}),
    "nav2_smac_planner::SmacPlannerHybrid": of_hybrid,
    "nav2_smac_planner::SmacPlannerLattice": of_lattice,
}


def plugin_of(block: Mapping[str, Any]) -> str:
    return str(block.get("plugin", NAVFN)).replace("/", "::")  # Humble's have a slash


def with_our_plugin(
    file: str, namespace: str, values: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The file's tree with our plugin in place of each stock planner, and what each one was.

    Each block that then names ours also gets the `values`.
    """
    server = node_parameters(file, "planner_server", namespace) or {}
    changes: dict[str, Any] = {}
    replaced = {}
    names = server.get("planner_plugins", ["GridBased"])
    if not isinstance(names, list):
        raise ValueError(f"{file}: planner_plugins must be a list of names, not {names!r}")
    for name in names:
        block = block_of(name, server)
        plugin = plugin_of(block)
        if plugin in MOTION_OF_PLUGIN:
            replaced[name], changes[f"{name}.plugin"] = plugin, OURS
            motion = MOTION_OF_PLUGIN[plugin](block) if "motion_model" not in block else {}
            changes |= {f"{name}.{key}": value for key, value in motion.items()}
        if plugin in (*MOTION_OF_PLUGIN, OURS):
            changes |= {f"{name}.{key}": value for key, value in values.items()}

    text = (
        Path(file).read_text("utf-8-sig").replace("<robot_namespace>", f"/{namespace}".rstrip("/"))
    )
    tree = yaml.safe_load(text) or {}
    _overwrite(tree, changes)
    own = tree.get("planner_server") or {}
    tree["planner_server"] = own | {MARKER: (own.get(MARKER) or {}) | changes}
    return tree, replaced


def _overwrite(tree: dict[Any, Any], values: Mapping[str, Any], prefix: str | None = None) -> None:
    """Wherever the server is given one of these already: of two types, ROS may keep the first.

    `prefix` is the dotted name so far, or None above `ros__parameters`.
    """
    for key, branch in tree.items():
        if prefix is not None and f"{prefix}{key}" in values:
            tree[key] = values[f"{prefix}{key}"]
        elif prefix is not None and isinstance(branch, dict):
            _overwrite(branch, values, f"{prefix}{key}.")
        elif isinstance(branch, dict):
            is_server = str(key).rpartition("/")[2] in ("planner_server", "*", "**")
            _overwrite((is_server and branch.get(MARKER)) or {}, values, "")
            _overwrite({name: part for name, part in branch.items() if name != MARKER}, values)
