"""Naming our plugin in a user's Nav2 parameter file. This module needs no ROS."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from planner_node.config.bounded_yaml import load_yaml
from planner_node.config.params_file import MARKER, node_parameters
from planner_node.config.reader import unused_in_block
from planner_node.config.stock_planners import OURS, is_usable, plugins_of, replacing

log = logging.getLogger("planner_node")  # launch prints a line without its % arguments


def with_our_plugin(file: str, namespace: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """The file's tree with our plugin in place of each stock planner, and given the `values`."""
    server = node_parameters(file, "planner_server", namespace) or {}
    plugins = {name: plugin for name, plugin in plugins_of(server).items() if is_usable(plugin)}
    changes: dict[str, Any] = {}
    for name, plugin in plugins.items():
        unused_in_block(name, server)  # the values are left to the plugin: Nav2 may substitute some
        changes |= replacing(name, plugin) | {f"{name}.{k}": v for k, v in values.items()}
        if plugin != OURS:
            log.info(f"{name}: {OURS} takes the place of {plugin}")
    if set(plugins.values()) <= {OURS}:
        log.info(f"{file} has no stock planner to replace")

    text = Path(file).read_text("utf-8-sig")
    tree = load_yaml(text.replace("<robot_namespace>", f"/{namespace}".rstrip("/"))) or {}
    _overwrite(tree, changes)
    own = tree.get("planner_server") or {}
    return tree | {"planner_server": own | {MARKER: (own.get(MARKER) or {}) | changes}}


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
            is_server = key.rpartition("/")[2] in ("planner_server", "*", "**")
            _overwrite((is_server and branch.get(MARKER)) or {}, values, "")
            _overwrite({name: part for name, part in branch.items() if name != MARKER}, values)
