"""Whether a path that was planned earlier, or elsewhere, is safe on the present map.

Like a planned path, it may begin with a short way out of the margin. An empty one is not safe.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from planner_node.config import PlannerConfig
from planner_node.costs.cost_grid import CostGrid
from planner_node.costs.costmap import Costmap
from planner_node.costs.inflation import OUTSIDE, Inflation
from planner_node.costs.windows import Window
from planner_node.maps.occupancy import OccupancyMap, Point
from planner_node.paths.ends import ESCAPE_RANGE, is_way_out, locate
from planner_node.paths.joins import polyline_cost
from planner_node.paths.segments import Segment


def path_cost(costmap: Costmap, path: Iterable[Sequence[float]]) -> float:
    """Infinite if it is not safe."""
    points, resolution = _on_grid(costmap.grid, path), costmap.grid.resolution
    if points and _is_safe(costmap.cells, points, resolution):
        return polyline_cost(costmap.cells, points) * resolution
    return math.inf


def is_clear(grid: OccupancyMap, config: PlannerConfig, path: Iterable[Sequence[float]]) -> bool:
    """The same judgement from the bare cells around the path, with no need to inflate them."""
    if not (points := _on_grid(grid, path)):
        return False
    inflation = Inflation.of(config, grid.resolution)
    (left, bottom), (right, top) = np.min(points, 0).astype(int), np.max(points, 0).astype(int)
    box = Window(slice(bottom, top + 1), slice(left, right + 1))
    box = box.grown(math.ceil(inflation.radius) + 1) & Window.whole(grid.data.shape)
    flags = np.pad(inflation.own_flags(grid.data[box]), 1, constant_values=OUTSIDE)
    cells = CostGrid((flags, flags, flags), [], inflation.radius)  # safety reads only the flags
    points = [(u - box.columns.start, v - box.rows.start) for u, v in points]
    return _is_safe(cells, points, grid.resolution)


def _on_grid(grid: OccupancyMap, path: Iterable[Sequence[float]]) -> list[Point]:
    """None of the points, if any is off the map."""
    located = [locate(grid, x, y) for x, y, *_ in path]
    points = [point for point in located if point is not None]
    return points if len(points) == len(located) else []


def _is_safe(cells: CostGrid, points: list[Point], resolution: float) -> bool:
    start, leaving = points[0], True
    for origin, target in pairwise([*points, points[-1]]):
        if Segment(cells, origin, target).is_safe():
            leaving = False
        elif not (
            leaving
            and math.dist(start, target) <= cells.radius + ESCAPE_RANGE / resolution
            and is_way_out(cells, start, origin, target)
        ):
            return False
    return not leaving
