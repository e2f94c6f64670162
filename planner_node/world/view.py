"""One version of the map, the masks, the zones and the parameters."""

from typing import NamedTuple

from planner_node.config import PlannerConfig
from planner_node.config.robot import Robot
from planner_node.costs.inflation import Inflation
from planner_node.costs.terrain import Terrain
from planner_node.maps.occupancy import OccupancyMap
from planner_node.rules.keepout import Keepout
from planner_node.rules.one_way import OneWayZones
from planner_node.rules.site import SiteRules


class View(NamedTuple):
    """It never changes, and making one does no work on the map's cells."""

    grid: OccupancyMap
    mask: OccupancyMap | None
    config: PlannerConfig
    robot: Robot  # in cells
    inflation: Inflation
    keepout: Keepout | None  # the mask and the closed zones, on the map's cells
    rules: SiteRules | None  # all the others
    terrain: Terrain  # it sees only those parts of `keepout` that have been filled
    config_checksum: str

    @property
    def one_way(self) -> OneWayZones | None:
        return self.rules.one_way if self.rules else None
