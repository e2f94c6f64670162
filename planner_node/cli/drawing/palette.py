"""A costmap's cells as a few kinds, each with its colour."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.config.robot import Robot
from planner_node.costs.costmap import Costmap
from planner_node.costs.kinds import OBSTACLE, ZONE
from planner_node.maps.occupancy import UNKNOWN, OccupancyMap
from planner_node.maps.windows import Window
from planner_node.rules.speed_mask import SpeedMask

TILE = 1024  # cells; resampling a large map whole would take gigabytes

# In the order in which they win a pixel that covers several cells.
COLOURS = {
    "floor": "#ffffff",
    "soft cost": "#fdf0d9",
    "slow in the speed mask": "#f5eb8f",
    "reachable": "#9fdcae",
    "unknown": "#c9ced4",
    "within the robot's radius": "#f6c9a0",
    "keepout zone": "#c9a3e6",
    "closed zone": "#fbe3e3",
    "occupied": "#23272e",
}


FOR_A_BODY = {
    "reachable": "reachable by its widest circle",
    "within the robot's radius": "too near for its widest circle",
}


def names_of_kinds(robot: Robot) -> list[str]:
    """In the order of COLOURS. A footprint's or a car's cells are those of a circle inside it."""
    return [name if robot.is_round else FOR_A_BODY.get(name, name) for name in COLOURS]


def kinds_of(
    costmap: Costmap, speed_mask: OccupancyMap | None, reachable: NDArray[np.bool_] | None
) -> NDArray[np.uint8]:
    """Each cell's index into COLOURS."""
    values, kinds = costmap.grid.data, np.zeros(costmap.flags.shape, np.uint8)
    for name, cells in (
        ("soft cost", costmap.levels > 0),
        ("slow in the speed mask", _slowed(costmap.grid, speed_mask) if speed_mask else None),
        ("reachable", reachable),
        ("within the robot's radius", costmap.flags > 0),
        ("unknown", (values == UNKNOWN) & (True if reachable is None else ~reachable)),
        ("keepout zone", costmap.flags & ZONE > 0),
        ("closed zone", costmap.flags & OBSTACLE > 0),  # unless the map itself is occupied there
        ("occupied", values >= costmap.inflation.occupied_threshold),
    ):
        if cells is not None:
            kinds[cells] = list(COLOURS).index(name)
    return kinds


def _slowed(grid: OccupancyMap, mask: OccupancyMap) -> NDArray[np.bool_]:
    limits, cells = SpeedMask(mask, 100, -1, is_percent=True), np.zeros(grid.data.shape, bool)
    is_slow = limits.slowness_of_value(1) > 1
    for tile in Window.whole(cells.shape).tiles(TILE):
        cells[tile] = is_slow[limits.values_at(grid, tile)]
    return cells


def shrunk(kinds: NDArray[np.uint8], most_pixels: int) -> tuple[NDArray[np.uint8], int]:
    """The pixels, and the cells to a pixel's side. Unlike sampling, it drops no thin wall."""
    step = math.ceil(max(kinds.shape) / most_pixels)
    for axis in (0, 1):
        kinds = np.maximum.reduceat(kinds, np.arange(0, kinds.shape[axis], step), axis)
    return kinds, step
