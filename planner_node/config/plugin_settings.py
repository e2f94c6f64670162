"""The Nav2 plugin's parameters, and the robot that they give together with a costmap's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from planner_node.config.node_settings import SiteSettings
from planner_node.config.parameters import PlannerConfig
from planner_node.config.schema import Settings, parameter
from planner_node.geometry.footprint import Footprint
from planner_node.geometry.poses import Point
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track

CIRCLE_CORNERS = 16  # Nav2 makes a robot_radius into a polygon with this many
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
        values = {name: getattr(self, name) for name in PlannerConfig.parameters()}
        if not self.gives_size:
            values.update(shape)
        values["footprint_padding"] += OUTLINE_ERROR * resolution
        if self.landmark_memory < 0:
            by_size = LANDMARK_MEGABYTES + cells * LANDMARK_BYTES / 1e6
            values.update(landmark_memory=min(by_size, PlannerConfig.landmark_memory))
        return CostmapConfig(**values)


@dataclass(frozen=True, kw_only=True)
class CostmapSettings(Settings):
    """Those of a costmap's parameters that bear on the robot, with Nav2's defaults."""

    robot_radius: float = _under_nav2("robot_radius", 0.1)
    footprint: Footprint | None = PlannerConfig.field_like("footprint")
    footprint_padding: float = _under_nav2("footprint_padding", 0.01)
    resolution: float = parameter(0.05, "The width of a cell, in metres.", positive=True)

    def shape(self) -> dict[str, Any]:
        """Of the footprint that Nav2 would make of these."""
        angles = np.arange(CIRCLE_CORNERS) * math.tau / CIRCLE_CORNERS
        circle = self.robot_radius * np.column_stack([np.cos(angles), np.sin(angles)])
        outline = np.array(self.footprint or circle)
        padded = outline + np.sign(outline) * self.footprint_padding
        return shape_of(padded.tolist(), outline.tolist())


def shape_of(padded: Sequence[Point], unpadded: Sequence[Point]) -> dict[str, Any]:
    """The planner's parameters for a costmap's footprint. A ValueError refuses it."""
    reaches = [math.hypot(*corner) for corner in unpadded]
    is_round = math.isclose(min(reaches), max(reaches), rel_tol=1e-5)
    if is_round and len(reaches) == CIRCLE_CORNERS:
        # The polygon lies inside the circle that it stands for.
        inner = nearest_on(Track.facing_along([*padded, padded[0]]), (0, 0))[1]
        return {"robot_radius": max(inner, *reaches)}
    return {"footprint": PlannerConfig(footprint=tuple(padded)).footprint}
