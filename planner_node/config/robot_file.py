"""The robot that a parameter file describes, whether it is the node's file or Nav2's."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from planner_node.config import stock_planners as stock
from planner_node.config.costmap_body import CostmapSettings
from planner_node.config.node_settings import NodeSettings, SiteSettings, TrackingSettings
from planner_node.config.parameters import PlannerConfig
from planner_node.config.params_file import namespaces_of, node_parameters, required_parameters
from planner_node.config.plugin_settings import PluginSettings
from planner_node.config.reader import MOTION, Values, changed, read_block, read_node

log = logging.getLogger("planner_node")

NODE, SERVER, COSTMAP = "planner_node", "planner_server", "global_costmap/global_costmap"
PLANNER = PlannerConfig.parameters().keys()


@dataclass(frozen=True)
class RobotFile:
    """A ValueError says what is wrong with it, or which choice is still to be made."""

    path: str
    namespace: str | None = None  # needed if it has several
    planner_id: str | None = None  # of Nav2's `planner_plugins`; needed if they disagree

    def read(self, flags: Values, resolution: float) -> tuple[PlannerConfig, Values]:
        """The defaults for a map of this resolution, and the node's parameters that go over them.

        The flags are still to be applied, but have settled whatever they can.
        """
        if not self._is_nav2s():
            if self.planner_id is not None:
                raise ValueError(f"--planner-id is for Nav2's file, and {self.path} is the node's")
            return PlannerConfig(), required_parameters(self.path, NODE, self._chosen_namespace())

        costmap, blocks = self._costmap(flags), self._blocks(flags)
        configs = [
            settings.planner_config(0, costmap.cell_on(resolution), costmap.body())
            for settings in blocks.values()
        ]
        if len({_body_and_motion(config) for config in configs}) > 1:
            raise ValueError(f"{self.path} describes different robots; {_choose_among(blocks)}")
        first = next(iter(blocks.values()))
        site = {key: getattr(first, key) for key in SiteSettings.parameters()}
        config = replace(configs[0], landmark_memory=PlannerConfig.landmark_memory)
        if first.use_final_approach_orientation:
            config = replace(config, goal_heading_mode="all_direction")
        return config, site

    def parameters_of(self, node: str) -> Values:
        return node_parameters(self.path, node, self._chosen_namespace()) or {}

    @cached_property
    def _headings(self) -> dict[str, set[str]]:
        """The namespaces in which it names each of the nodes that describe a robot."""
        return {node: namespaces_of(self.path, node) for node in (NODE, SERVER, COSTMAP)}

    def _is_nav2s(self) -> bool:
        server = self.parameters_of(SERVER)
        if any(key == "planner_plugins" or key.endswith(".plugin") for key in server):
            return True
        is_nodes = self._headings[NODE] or self.parameters_of(NODE).keys() & PLANNER
        return not is_nodes and bool(self._headings[SERVER] or self._headings[COSTMAP])

    def _costmap(self, flags: Values) -> CostmapSettings:
        given = dict(self.parameters_of(COSTMAP))
        if "footprint" in flags:
            given = {name: given[name] for name in given.keys() - {"footprint", "robot_radius"}}
        elif not given:
            log.warning("%s has no global_costmap, so the robot has Nav2's default size", self.path)
        try:
            return changed(CostmapSettings(), given)
        except ValueError as error:
            raise ValueError(f"global_costmap: {error}") from None

    def _chosen_namespace(self) -> str:
        headings = set().union(*self._headings.values())
        found = sorted(heading or "/" for heading in headings if "*" not in heading)
        if self.namespace is None and len(found) <= 1:
            # Any name will do for a wildcard.
            return found[0] if found else re.sub(r"\*+", "robot", max(headings, default=""))
        chosen = "/" + (self.namespace or "").strip("/")
        is_for_any = found in ([], ["/"]) or (chosen == "/" and len(found) < len(headings))
        if self.namespace is None or not (chosen in found or is_for_any):
            names = ", ".join(found)
            raise ValueError(f"{self.path} has the namespaces {names}; pick one with --namespace")
        return chosen

    def _blocks(self, flags: Values) -> dict[str, PluginSettings]:
        """As the plugin would read each, with those that name it first."""
        named = stock.plugins_of(server := self.parameters_of(SERVER))
        if self.planner_id is not None:
            if self.planner_id not in named:
                raise ValueError(f"{self.path} has no {self.planner_id}; {_choose_among(named)}")
            named = {self.planner_id: named[self.planner_id]}
        plugins = {name: plugin for name, plugin in named.items() if stock.is_usable(plugin)}
        if not flags.keys() & MOTION:
            _note_guesses(self.path, server, named)
        if not plugins:
            return {"": changed(PluginSettings(), flags)}
        blocks = {}
        for name in sorted(plugins, key=lambda name: plugins[name] != stock.OURS):
            try:
                swapped = {**server, **stock.replacing(name, plugins[name])}
                blocks[name] = read_block(name, swapped, flags)
            except ValueError as error:
                or_else = f"; or {_choose_among(plugins)}" if len(plugins) > 1 else ""
                raise ValueError(f"{name}: {error}{or_else}") from None
        return blocks


def read_file(file: RobotFile | None, flags: Values, resolution: float) -> list[Any]:
    """The node's three groups of parameters, for a map of this resolution. The flags win."""
    flags = {"footprint": None, **flags} if "robot_radius" in flags else flags
    config, saved = file.read(flags, resolution) if file else (PlannerConfig(), {})
    return read_node([config, NodeSettings(), TrackingSettings()], {**saved, **flags})


def _note_guesses(file: str, server: Values, plugins: Mapping[str, str]) -> None:
    """Of the blocks that do not say how the robot moves. It is an error if none is left."""
    if not any(map(stock.is_usable, plugins.values())):
        why = f"none of {', '.join(plugins)} is {stock.OURS} or a stock planner"
        raise ValueError(f"{file}: {why}, so say how the robot moves with --motion-model")
    for name, plugin in plugins.items():
        if not stock.is_usable(plugin):
            log.warning("ignoring the planner %s, since %s is not known", name, plugin)
        elif f"{name}.plugin" not in server:
            log.warning(
                "%s names no plugin for %s, so the robot turns on the spot, as under NavFn; for "
                "a car, give --minimum-turning-radius",
                *(file, SERVER),
            )


def _body_and_motion(config: PlannerConfig) -> tuple:
    robot = config.robot
    if robot.is_round:
        return (robot.body,)
    return robot.body, robot.can_spin, robot.can_slide, robot.can_reverse, robot.turning_radius


def _choose_among(names: Values) -> str:
    return f"pick one of its planners with --planner-id: {', '.join(names)}"
