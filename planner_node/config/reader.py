"""From parameters to a robot, for the node, the plugin, launch files and commands.

A ValueError says what is wrong with them.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from planner_node.config import stock_planners as stock
from planner_node.config.names import ADVICE, NAV2_ADVICE, unused_names
from planner_node.config.parameters import PlannerConfig
from planner_node.config.params_file import block_of
from planner_node.config.plugin_settings import PluginSettings
from planner_node.config.schema import S, Settings, suggestion

log = logging.getLogger("planner_node")

Values = Mapping[str, Any]
MOTION = {"motion_model", "minimum_turning_radius"}


def changed(group: S, values: Values) -> S:
    """The group, with those of the values that are its own."""
    group = replace(group, **{name: values[name] for name in values.keys() & group.parameters()})
    # A lattice gives a radius for every kind of robot, so there it does not suggest a car.
    is_news = values.keys() & MOTION and not values.keys() & stock.OF_LATTICE
    config = group if is_news and isinstance(group, PlannerConfig) else None
    if config and config.minimum_turning_radius and config.robot.can_spin:
        log.warning(
            f"with motion_model {config.motion_model} the robot may still turn on the spot, and "
            "minimum_turning_radius only bounds its arcs; for a car, set motion_model to auto"
        )
    return group


def read_node(groups: Sequence[Settings], given: Values) -> list[Any]:
    """A node's groups of parameters, with the values that it is started with."""
    own = [name for group in groups for name in group.parameters()]
    for name in unused_names(given, own, ADVICE if isinstance(groups[0], PlannerConfig) else {}):
        if not name.startswith("qos_overrides."):
            log.warning("ignoring the unknown parameter %s%s", name, suggestion(name, own))
    return [changed(group, given) for group in groups]


def unused_in_block(name: str, server: Values) -> list[str]:
    """The names under a plugin's that are not ours. The server's own names are checked too."""
    own = {"plugin", *stock.OBEYED, *PluginSettings.parameters()}
    if server.get("zones"):
        raise ValueError(f"zones is not a parameter of the server; put it under {name}")
    unused_names({key: server[key] for key in server if "." not in key}, own, NAV2_ADVICE)
    return unused_names(block_of(name, server), own, NAV2_ADVICE)


def read_block(name: str, server: Values, overrides: Values) -> PluginSettings:
    """The plugin of this name, from all of its server's parameters, under the overrides."""
    if unused := unused_in_block(name, server):
        log.info("not used by this planner: %s", ", ".join(unused))
    # These are not refused, since a `/**` block may give the costmap its size.
    for key in sorted(server.keys() & PluginSettings.parameters()):
        log.warning("ignoring the server's parameter %s; put it under %s", key, name)
    return changed(PluginSettings(), stock.translated(block_of(name, server), overrides))
