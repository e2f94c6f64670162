"""A costmap's cells as a few kinds, each with its colour."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.costs.costmap import Costmap
from planner_node.costs.kinds import OBSTACLE, ZONE
from planner_node.maps.occupancy import UNKNOWN

# In the order in which they win a pixel that covers several cells.
COLOURS = {
    "floor": "#ffffff",
    "soft cost": "#fdf0d9",
    "reachable": "#9fdcae",
    "unknown": "#c9ced4",
    "within the robot's radius": "#f6c9a0",
    "keepout zone": "#c9a3e6",
    "occupied": "#23272e",
}


def kinds_of(costmap: Costmap, reachable: NDArray[np.bool_] | None = None) -> NDArray[np.uint8]:
    """Each cell's index into COLOURS."""
    values, kinds = costmap.grid.data, np.zeros(costmap.flags.shape, np.uint8)
    for name, cells in (
        ("soft cost", costmap.levels > 0),
        ("reachable", reachable),
        ("within the robot's radius", costmap.flags > 0),
        ("unknown", (values == UNKNOWN) & (True if reachable is None else ~reachable)),
        ("keepout zone", costmap.flags & ZONE > 0),
        ("occupied", costmap.flags & OBSTACLE > 0),
    ):
        if cells is not None:
            kinds[cells] = list(COLOURS).index(name)
    return kinds


def shrunk(kinds: NDArray[np.uint8], most_pixels: int) -> tuple[NDArray[np.uint8], int]:
    """The pixels, and the cells to a pixel's side. Unlike sampling, it drops no thin wall."""
    step = math.ceil(max(kinds.shape) / most_pixels)
    for axis in (0, 1):
        kinds = np.maximum.reduceat(kinds, np.arange(0, kinds.shape[axis], step), axis)
    return kinds, step
