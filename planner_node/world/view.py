"""One version of the map, the keepout mask and the parameters."""

import math
from typing import NamedTuple

from planner_node.config import PlannerConfig
from planner_node.costs.inflation import Inflation
from planner_node.costs.keepout import Zones
from planner_node.costs.obstacles import Obstacles
from planner_node.costs.windows import Window
from planner_node.maps.occupancy import OccupancyMap


class View(NamedTuple):
    """It never changes, and making one does no work on the map's cells."""

    grid: OccupancyMap
    mask: OccupancyMap | None
    config: PlannerConfig
    inflation: Inflation
    zones: Zones | None  # the mask, on the map's cells
    config_checksum: str

    def obstacles_in(self, window: Window, for_check: bool = False) -> Obstacles:
        """For testing segments that lie within the window, without inflating the map."""
        near = window.grown(math.ceil(self.inflation.radius) + 1)
        zones = self.zones and self.zones.filled(near)
        return Obstacles(self.grid, zones, self.inflation, for_check)
