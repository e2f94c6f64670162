"""The robot's body, as a Nav2 costmap has it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planner_node.config.parameters import PlannerConfig
from planner_node.config.schema import Settings, parameter
from planner_node.geometry.footprint import Footprint, body_of, checked_footprint
from planner_node.geometry.poses import Point
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track

CIRCLE_CORNERS = 16  # Nav2 makes a robot_radius into a polygon with this many
ROUNDING = 1e-6  # metres; Nav2 holds a footprint in single precision


class Size(NamedTuple):
    """As the planner's parameters of these names."""

    robot_radius: float = 0.0
    footprint: Footprint | None = None
    footprint_padding: float = 0.0


@dataclass(frozen=True)
class CostmapBody:
    """A costmap's footprint. Nav2 pads it by moving each corner away from both axes."""

    padded: Sequence[Point]
    unpadded: Sequence[Point]

    @property
    def padding(self) -> float:
        return round(float(np.abs(np.subtract(self.padded, self.unpadded)).max(initial=0)), 6)

    @cached_property
    def size(self) -> Size:
        """A ValueError refuses an outline that is no polygon."""
        reaches = [math.hypot(*corner) for corner in self.unpadded]
        if len(reaches) == CIRCLE_CORNERS and np.allclose(reaches, reaches[0], rtol=1e-5):
            # The polygon lies inside the circle that it stands for.
            inner = nearest_on(Track.facing_along([*self.padded, self.padded[0]]), (0, 0))[1]
            return Size(max(inner, *reaches))
        try:
            outline = checked_footprint(self.unpadded)
        except ValueError as error:
            raise ValueError(f"the costmap's footprint {error}") from None
        if outline is None:
            raise ValueError("the costmap's footprint is empty")
        with suppress(ValueError):
            padded = checked_footprint(self.padded)
            if body_of(padded, ROUNDING).covers(np.array(outline)):
                return Size(footprint=padded)
        # Padding has moved a part, such as a fork, and not grown it. This covers both outlines.
        return Size(0.0, outline, math.sqrt(2) * self.padding)


@dataclass(frozen=True, kw_only=True)
class CostmapSettings(Settings):
    """Those of a costmap's parameters that bear on the robot, with Nav2's defaults."""

    robot_radius: float = parameter(0.1, "Of a round robot, in metres.", bounds=(0, 1000))
    footprint: Footprint | None = PlannerConfig.field_like("footprint")
    footprint_padding: float = PlannerConfig.field_like("footprint_padding")
    resolution: float = parameter(0.1, "The width of a cell, in metres.", positive=True)
    rolling_window: bool = parameter(False, "Whether it moves with the robot.")

    def cell_on(self, map_resolution: float) -> float:
        """The static layer gives the costmap the map's cells, unless it rolls."""
        return self.resolution if self.rolling_window else map_resolution

    def body(self) -> CostmapBody:
        angles = np.arange(CIRCLE_CORNERS) * math.tau / CIRCLE_CORNERS
        circle = self.robot_radius * np.column_stack([np.cos(angles), np.sin(angles)])
        outline = np.array(self.footprint or circle)
        padded = outline + np.sign(outline) * self.footprint_padding
        return CostmapBody(padded.tolist(), outline.tolist())
