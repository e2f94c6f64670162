"""Good places to try a map from, for users who do not know its coordinates yet."""

import numpy as np

from planner_node.costs.costmap import Costmap
from planner_node.maps.occupancy import Point

SAMPLES = 100_000


def long_trip(costmap: Costmap) -> tuple[Point, Point] | None:
    """Two far-apart points on open floor in the largest region; None if no cell is free."""
    free = np.flatnonzero(costmap.flags == 0)
    if not free.size:
        return None
    rows, columns = np.divmod(free[:: 1 + free.size // SAMPLES], costmap.flags.shape[1])
    regions = costmap.regions.at(rows, columns)
    largest = regions == np.bincount(regions).argmax()
    rows, columns = rows[largest], columns[largest]
    levels = costmap.levels[rows, columns]
    cheapest = levels == levels.min()
    points = np.column_stack(costmap.grid.to_world(columns[cheapest] + 0.5, rows[cheapest] + 0.5))

    def far_from(origin: Point) -> Point:
        # Not the very farthest, which is always deep in a corner.
        by_distance = np.argsort(np.hypot(*(points - origin).T))
        x, y = points[by_distance[int(0.97 * len(points))]].tolist()
        return x, y

    goal = far_from(points[0])
    return far_from(goal), goal
