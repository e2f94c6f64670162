"""Places on a map: a sample of its main floor, and a trip to try for users who know none yet."""

import numpy as np
from numpy.typing import NDArray

from planner_node.costs.costmap import Costmap
from planner_node.geometry.poses import Point
from planner_node.maps.windows import Window

SAMPLES = 100_000
TILE = 256
OPEN_SHARE = 0.1  # of the floor, at least, that counts as open: its cheapest


def largest_region(costmap: Costmap) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Rows and columns of an even sample of its cells. Both are empty if no cell is free."""
    flags = costmap.flags
    step = 1 + (flags.size - np.count_nonzero(flags)) // SAMPLES
    samples = []
    # In tiles, since a thread's heap would keep the memory of arrays for the whole map.
    for tile in Window.whole(flags.shape).tiles(TILE):
        regions = costmap.regions.within(tile)
        rows, columns = (axis[::step] for axis in np.nonzero(regions))
        samples.append(
            np.array([rows + tile.rows.start, columns + tile.columns.start, regions[rows, columns]])
        )
    rows, columns, regions = np.concatenate(samples, axis=1)
    largest = regions == np.bincount(regions, minlength=1).argmax()
    return rows[largest], columns[largest]


def long_trip(costmap: Costmap) -> tuple[Point, Point] | None:
    """Two far-apart points on open floor in the largest region; None if no cell is free."""
    rows, columns = largest_region(costmap)
    if not rows.size:
        return None
    levels = costmap.levels[rows, columns]
    cheapest = levels <= np.quantile(levels, OPEN_SHARE)
    points = np.column_stack(costmap.grid.to_world(columns[cheapest] + 0.5, rows[cheapest] + 0.5))

    def far_from(origin: Point) -> Point:
        # Not the very farthest, which is always deep in a corner.
        by_distance = np.argsort(np.hypot(*(points - origin).T))
        x, y = points[by_distance[int(0.97 * len(points))]].tolist()
        return x, y

    goal = far_from(points[0])
    return far_from(goal), goal
