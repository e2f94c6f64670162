"""Whether a path that was planned earlier, or elsewhere, is safe on the present map."""

import math
from collections.abc import Iterable
from itertools import pairwise

from planner_node.costs.costmap import Costmap
from planner_node.maps.occupancy import Point
from planner_node.paths.ends import ESCAPE_RANGE, is_way_out, locate
from planner_node.paths.joins import polyline_cost
from planner_node.paths.segments import Segment


def path_cost(costmap: Costmap, path: Iterable[Point]) -> float:
    """The cost of a polyline of world points, or infinity if it is empty or not safe.

    Like a planned path, it may begin with a short way out of the margin.
    """
    located = [locate(costmap.grid, x, y) for x, y in path]
    points = [point for point in located if point is not None]
    if not points or len(points) < len(located):
        return math.inf
    cells, start = costmap.cells, points[0]
    escape_range = cells.radius + ESCAPE_RANGE / costmap.grid.resolution
    leaving = True
    for origin, target in pairwise([*points, points[-1]]):
        if Segment(cells, origin, target).is_safe():
            leaving = False
        elif not (
            leaving
            and math.dist(start, target) <= escape_range
            and is_way_out(costmap, start, origin, target)
        ):
            return math.inf
    return math.inf if leaving else polyline_cost(cells, points) * costmap.grid.resolution
