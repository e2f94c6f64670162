"""The plugin's block of a Nav2 parameter file, which may have been written for a stock planner."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from planner_node.config import PlannerConfig
from planner_node.schema import parameter, suggestion

log = logging.getLogger("planner_node")

# These are of Smac Hybrid and Lattice alone, which plan for a turning radius even if none is given.
OF_CARS = {
    "allow_primitive_interpolation",
    "allow_reverse_expansion",
    "analytic_expansion_max_cost",
    "analytic_expansion_max_cost_override",
    "analytic_expansion_max_length",
    "analytic_expansion_ratio",
    "angle_quantization_bins",
    "cache_obstacle_heuristic",
    "change_penalty",
    "coarse_search_resolution",
    "debug_visualizations",
    "downsample_obstacle_heuristic",
    "goal_heading_mode",
    "lattice_filepath",
    "lookup_table_size",
    "minimum_turning_radius",
    "motion_model_for_search",
    "non_straight_penalty",
    "retrospective_penalty",
    "reverse_penalty",
    "rotation_penalty",
    "smooth_path",
    "use_quadratic_cost_penalty",
}
GRID_MOTION_MODELS = ("MOORE", "VON_NEUMANN")  # older Smac 2D's values of motion_model_for_search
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
}
# The server shares a robot's computer, so its landmarks get less memory than the library's.
LANDMARK_MEGABYTES, LANDMARK_BYTES = 50, 20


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

    def planner_config(self, cells: int, inner_radius: float, outer_radius: float) -> PlannerConfig:
        """For a costmap of this size, whose footprint has these radii."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(PlannerConfig)}
        if not self.robot_radius:
            values.update(robot_radius=inner_radius, outer_radius=self.outer_radius or outer_radius)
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


def car_settings(block: Mapping[str, Any]) -> list[str]:
    """The names that ask for a turning radius or a lattice, unless the radius is given as 0."""
    if str(block.get("motion_model", "omni")).lower() not in ("differential", "omni"):
        return ["motion_model"]
    if block.get("minimum_turning_radius") == 0:
        return []
    on_grid = str(block.get("motion_model_for_search")).upper() in GRID_MOTION_MODELS
    return sorted(block.keys() & OF_CARS - ({"motion_model_for_search"} if on_grid else set()))


def read_block(name: str, parameters: Mapping[str, Any]) -> PluginSettings:
    """Raises ValueError if a value is bad, or if the robot may not be one that we can plan for."""
    block, own = block_of(name, parameters), PluginSettings.parameters()
    if asked := car_settings(block):
        raise ValueError(
            f"{', '.join(asked)}: this block is for a robot with a turning radius or a motion "
            "lattice, and this planner's paths turn on the spot. Keep Smac for such a robot. If "
            "yours can turn on the spot, add `minimum_turning_radius: 0.0`"
        )
    if "footprint" in block:
        raise ValueError("footprint: give it to the costmap, from which the planner takes it")
    settings = PluginSettings().changed(block)
    others = {key.partition(".")[0] for key in block} - {"plugin", "motion_model", *own}
    if unused := sorted(others & (OF_STOCK_SEARCHES | OF_CARS)):
        log.info("not used by this planner: %s", ", ".join(unused))
    for key in sorted(others - OF_STOCK_SEARCHES - OF_CARS):
        log.warning("ignoring the unknown parameter %s%s", key, suggestion(key, own))
    for key in sorted(parameters.keys() & own):
        log.warning("ignoring the server's parameter %s; put it under %s", key, name)
    if "keepout" in parameters:
        log.warning("ignoring keepout; under Nav2, add a KeepoutFilter to the global costmap")
    return settings
