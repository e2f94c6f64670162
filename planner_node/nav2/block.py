"""The plugin's block of a Nav2 parameter file, which may have been written for a stock planner."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from planner_node.config import PlannerConfig
from planner_node.config.schema import parameter, suggestion
from planner_node.nav2.motion import OBEYED, OF_BOTH, OF_HYBRID, OF_LATTICE, motion_of

log = logging.getLogger("planner_node")

# These tune a stock planner's search, and say nothing of the robot. So does all under `smoother`.
OF_STOCK_SEARCHES = {
    "cost_travel_multiplier",
    "downsample_costmap",
    "downsampling_factor",
    "how_many_corners",
    "max_cycles_factor",
    "max_iterations",
    "max_on_approach_iterations",
    "smoother",
    "terminal_checking_interval",
    "use_astar",
    "w_euc_cost",
    "w_heuristic_cost",
    "w_traversal_cost",
    *(OF_HYBRID | OF_LATTICE | OF_BOTH),
}
# The server shares a robot's computer, so its landmarks get less memory than the library's.
LANDMARK_MEGABYTES, LANDMARK_BYTES = 50, 20
# Nav2 tests a polygon by the cells of a drawn outline, which may lie this many cells outside it.
OUTLINE_ERROR = 0.5


def _under_nav2(name: str, default: Any, meaning: str | None = None) -> Any:
    """A parameter of the planner, with another default."""
    usual = PlannerConfig.parameters()[name]
    bounds = usual.bounds and (min(default, usual.bounds[0]), usual.bounds[1])
    return parameter(default, meaning or usual.meaning, bounds=bounds)


@dataclass(frozen=True, kw_only=True)
class PluginSettings(PlannerConfig):
    """The planner's parameters, with the defaults that suit a costmap, and the plugin's own."""

    robot_radius: float = _under_nav2(
        "robot_radius",
        0.0,
        "Metres that the path keeps from every obstacle. 0 takes it from the costmap's footprint.",
    )
    footprint_padding: float = _under_nav2(
        "footprint_padding", 0.0, "Metres beyond the costmap's own padding and half a cell."
    )
    landmark_memory: float = _under_nav2(
        "landmark_memory",
        -1.0,
        "Megabytes for the distance tables that guide the search round walls. 0 goes without, and "
        f"-1 allows {LANDMARK_MEGABYTES} and {LANDMARK_BYTES} bytes for each cell of the costmap.",
    )
    occupied_threshold: int = _under_nav2("occupied_threshold", 100)
    inscribed_threshold: int = _under_nav2("inscribed_threshold", 99)
    allow_unknown: bool = _under_nav2("allow_unknown", True)
    use_final_approach_orientation: bool = parameter(
        False, "Whether the path ends facing the way that it runs, and not with the goal's yaw."
    )

    @property
    def gives_size(self) -> bool:
        return bool(self.robot_radius or self.footprint)

    def planner_config(
        self, cells: int, resolution: float, shape: Mapping[str, Any]
    ) -> PlannerConfig:
        """For a costmap of this size, whose footprint gives these parameters."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(PlannerConfig)}
        if not self.gives_size:
            values.update(shape)
        values["footprint_padding"] += OUTLINE_ERROR * resolution
        if self.landmark_memory < 0:
            by_size = LANDMARK_MEGABYTES + cells * LANDMARK_BYTES / 1e6
            values.update(landmark_memory=min(by_size, PlannerConfig.landmark_memory))
        return PlannerConfig(**values)

    def changed(self, values: Mapping[str, Any]) -> "PluginSettings":
        """With those of the values that are its own. A bad one raises ValueError."""
        return replace(self, **{name: values[name] for name in values.keys() & self.parameters()})


def block_of(name: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a server's parameters that are under a plugin's name, without that name."""
    prefix = f"{name}."
    return {
        key[len(prefix) :]: value for key, value in parameters.items() if key.startswith(prefix)
    }


def read_block(name: str, parameters: Mapping[str, Any]) -> PluginSettings:
    """Raises ValueError if a value is bad, or if it is unclear how the robot may move."""
    block, own = block_of(name, parameters), PluginSettings.parameters()
    motion = motion_of(block)
    settings = PluginSettings().changed(motion | block)
    if motion:
        implied = ", ".join(f"{key} {getattr(settings, key)}" for key in motion)
        log.info("from Smac's settings: %s", implied)
    others = {key.partition(".")[0] for key in block} - {"plugin", *OBEYED, *own}
    if unused := sorted(others & OF_STOCK_SEARCHES):
        log.info("not used by this planner: %s", ", ".join(unused))
    for key in sorted(others - OF_STOCK_SEARCHES):
        log.warning("ignoring the unknown parameter %s%s", key, suggestion(key, own))
    for key in sorted(parameters.keys() & own):
        log.warning("ignoring the server's parameter %s; put it under %s", key, name)
    if "keepout" in parameters:
        log.warning("ignoring keepout; under Nav2, add a KeepoutFilter to the global costmap")
    return settings
