"""The Nav2 plugin's parameters, and the robot that they give together with a costmap's."""

from dataclasses import dataclass
from typing import Any

from planner_node.config.costmap_body import CostmapBody, Size
from planner_node.config.node_settings import SiteSettings
from planner_node.config.parameters import PlannerConfig
from planner_node.config.schema import parameter
from planner_node.config.stock_planners import LEAST_TOLERANCE

# The server shares a robot's computer, so its landmarks get less memory than the library's.
LANDMARK_MEGABYTES, LANDMARK_BYTES = 50, 20
# Nav2 tests a polygon by the cells of a drawn outline, which may lie this many cells outside it.
OUTLINE_ERROR = 0.5


def _under_nav2(name: str, default: Any, meaning: str | None = None) -> Any:
    """A parameter of the planner, with another default."""
    usual = PlannerConfig.parameters()[name]
    bounds = usual.bounds and (min(default, usual.bounds[0]), usual.bounds[1])
    return parameter(default, meaning or usual.meaning, bounds=bounds)


class CostmapConfig(PlannerConfig):
    """For planning on a Nav2 costmap."""

    obstacle = "an obstacle, which in a costmap may be a keepout zone"

    @property
    def stays_on_map(self) -> bool:
        """Nav2's `is_path_valid` rejects a polygon that overhangs the costmap."""
        return self.footprint is not None or super().stays_on_map


@dataclass(frozen=True, kw_only=True)
class PluginSettings(SiteSettings, PlannerConfig):
    """The planner's parameters, with the defaults that suit a costmap, and the plugin's own."""

    robot_radius: float = _under_nav2(
        "robot_radius",
        0.0,
        "Metres that the path keeps from every obstacle. 0 takes it from the costmap's footprint.",
    )
    footprint_padding: float = _under_nav2(
        "footprint_padding", 0.0, "Metres added to the radius, or to the costmap's own padding."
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
    tolerance: float = _under_nav2("tolerance", LEAST_TOLERANCE)
    use_final_approach_orientation: bool = parameter(
        False, "Whether the path ends facing the way that it runs, and not with the goal's yaw."
    )

    @property
    def gives_size(self) -> bool:
        return bool(self.robot_radius or self.footprint)

    def planner_config(self, cells: int, resolution: float, body: CostmapBody) -> PlannerConfig:
        """For a costmap of this size, which has this body."""
        values = {name: getattr(self, name) for name in PlannerConfig.parameters()}
        size = Size(self.robot_radius, self.footprint, body.padding)
        radius, footprint, padding = size if self.gives_size else body.size
        values.update(
            robot_radius=radius if footprint else radius + self.footprint_padding,
            footprint=footprint,
            footprint_padding=padding + self.footprint_padding + OUTLINE_ERROR * resolution,
        )
        if self.landmark_memory < 0:
            by_size = LANDMARK_MEGABYTES + cells * LANDMARK_BYTES / 1e6
            values.update(landmark_memory=min(by_size, PlannerConfig.landmark_memory))
        return CostmapConfig(**values)
