"""The nearest cell that passes a test, found a tile at a time. Points are (u, v)."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Poll
from planner_node.geometry.poses import Point
from planner_node.maps.occupancy import OccupancyMap
from planner_node.maps.windows import Window

NEARBY = 8  # cells that are searched first, since the answer mostly lies within them
SIDE = 64  # cells; the first tile has the point in its middle

Coordinates = NDArray[np.float64]


def nearest_centre(
    grid: OccupancyMap,
    point: Point,
    reach: float,
    candidates: Callable[[Window], NDArray[np.bool_]],
    first_good: Callable[[Coordinates, Coordinates], int | None],
    poll: Poll,
) -> Point | None:
    """The centre of the nearest good cell within `reach` cells, if there is one.

    `candidates` marks the cells of a tile that are worth testing. `first_good` is given the u and
    v of their centres, nearest first, and returns the index of the first that passes.
    """
    reach = min(reach + grid.rounding, math.hypot(*grid.data.shape))
    search = partial(_nearest, grid.data.shape, point, candidates, first_good, poll)
    return (reach > NEARBY and search(NEARBY)) or search(reach)


def _nearest(
    shape: tuple[int, ...],
    point: Point,
    candidates: Callable[[Window], NDArray[np.bool_]],
    first_good: Callable[[Coordinates, Coordinates], int | None],
    poll: Poll,
    reach: float,
) -> Point | None:
    best = None

    def span(axis: int, tiles: int) -> slice:
        """Of the tile that is this many from the point's own, within reach and on the map."""
        middle, cells = int(point[1 - axis]), math.ceil(reach)
        begin = middle - SIDE // 2 + tiles * SIDE
        return slice(
            max(begin, middle - cells, 0), min(begin + SIDE, middle + cells + 1, shape[axis])
        )

    for ring in count():
        if ring and (ring - 0.5) * SIDE - 1 > reach:
            break
        for up, right in _ring(ring):
            tile = Window(span(0, up), span(1, right))
            poll()
            if tile.is_empty:
                continue
            rows, columns = candidates(tile).nonzero()
            u, v = columns + (tile.columns.start + 0.5), rows + (tile.rows.start + 0.5)
            distances = np.hypot(u - point[0], v - point[1])
            near = distances.argsort(kind="stable")[: np.count_nonzero(distances <= reach)]
            if (index := first_good(u[near], v[near])) is not None:
                best = u.item(near[index]), v.item(near[index])
                reach = distances.item(near[index])
    return best


def _ring(radius: int) -> Iterator[tuple[int, int]]:
    """The rows and columns of a square's outline, from its middle."""
    for up in range(-radius, radius + 1):
        step = 1 if abs(up) == radius else 2 * radius
        for right in range(-radius, radius + 1, step):
            yield up, right
