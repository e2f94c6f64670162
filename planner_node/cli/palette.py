"""A costmap's cells as a few kinds, each with its colour."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.costs.costmap import Costmap
from planner_node.costs.inflation import OBSTACLE, TOO_NEAR
from planner_node.maps.occupancy import UNKNOWN

# In the order in which they win a pixel that covers several cells.
COLOURS = {
    "floor": "#ffffff",
    "soft cost": "#fdf0d9",
    "unknown": "#c9ced4",
    "within the robot's radius": "#f6c9a0",
    "occupied": "#23272e",
}


def kinds_of(costmap: Costmap) -> NDArray[np.uint8]:
    """Each cell's index into COLOURS."""
    kinds = (costmap.levels > 0).astype(np.uint8)
    kinds[costmap.flags & TOO_NEAR > 0] = 3
    kinds[costmap.grid.data == UNKNOWN] = 2
    kinds[costmap.flags & OBSTACLE > 0] = 4
    return kinds


def shrunk(kinds: NDArray[np.uint8], most_pixels: int) -> tuple[NDArray[np.uint8], int]:
    """The pixels, and the cells to a pixel's side. Unlike sampling, it drops no thin wall."""
    step = math.ceil(max(kinds.shape) / most_pixels)
    for axis in (0, 1):
        kinds = np.maximum.reduceat(kinds, np.arange(0, kinds.shape[axis], step), axis)
    return kinds, step
