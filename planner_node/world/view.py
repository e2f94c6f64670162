"""One version of the map, the keepout mask and the parameters."""

from typing import NamedTuple

from planner_node.config import PlannerConfig
from planner_node.config.robot import Robot
from planner_node.costs.inflation import Inflation
from planner_node.costs.terrain import Terrain
from planner_node.maps.occupancy import OccupancyMap
from planner_node.rules.keepout import Keepout


class View(NamedTuple):
    """It never changes, and making one does no work on the map's cells."""

    grid: OccupancyMap
    mask: OccupancyMap | None
    config: PlannerConfig
    robot: Robot  # in cells
    inflation: Inflation
    keepout: Keepout | None  # the mask, on the map's cells
    terrain: Terrain  # it sees only those parts of the mask that `keepout` has filled
    config_checksum: str
