"""One version of the map, the keepout mask and the parameters."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.config import PlannerConfig
from planner_node.costs.inflation import Inflation
from planner_node.costs.obstacles import Obstacles
from planner_node.geometry.polyline import distances_along, points_at
from planner_node.geometry.poses import Point
from planner_node.maps.occupancy import OccupancyMap
from planner_node.maps.windows import Window
from planner_node.rules.keepout import Zones

SPACING = 64  # cells between the places along a path around which the mask is resampled


class View(NamedTuple):
    """It never changes, and making one does no work on the map's cells."""

    grid: OccupancyMap
    mask: OccupancyMap | None
    config: PlannerConfig
    inflation: Inflation
    zones: Zones | None  # the mask, on the map's cells
    config_checksum: str

    def obstacles_along(
        self, points: Sequence[Point], reach: int = 0, for_check: bool = False
    ) -> Obstacles:
        """For testing what lies within `reach` cells of a polyline, without inflating the map."""
        zones = self.zones_along(points, reach + self.inflation.radius)
        return Obstacles(self.grid, zones, self.inflation, for_check)

    def zones_along(self, points: Sequence[Point], reach: float) -> NDArray[np.int8] | None:
        """Their values, of which those within `reach` cells of a polyline can be read."""
        zones = None
        if self.zones is not None:
            stations = np.arange(0, distances_along(points)[-1] + SPACING, SPACING)
            for u, v in points_at(points, stations):
                zones = self.zones.filled(Window.holding((u, v)).grown(math.ceil(reach) + SPACING))
        return zones
