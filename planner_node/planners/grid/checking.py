"""Putting a path in the world's frame to the one check, in costs/safety.py."""

import math

import numpy as np

from planner_node.concurrency.budget import never_stop
from planner_node.costs import safety
from planner_node.costs.costmap import Costmap
from planner_node.costs.obstacles import Obstacles
from planner_node.costs.safety import Allowance
from planner_node.errors import PlanningError
from planner_node.geometry.path import AnyPath, Path
from planner_node.geometry.polyline import distances_along, points_at
from planner_node.geometry.poses import Point
from planner_node.planners.grid.snapping import polyline_cost
from planner_node.planners.grid.way_out import find_way_out
from planner_node.world.view import View

LEEWAY = 1.5  # cells beyond the radius; a way out ends at the centre of a cell, not at the radius


def first_unsafe(view: View, path: AnyPath) -> float | None:
    """Metres along the path to where it first is not safe; None if all of it is."""
    points, leaves_map = _on_grid(view, path)
    along = _first_unsafe(view, points, _way_out_of(path)) if points else 0.0
    if along is None and leaves_map:
        along = float(distances_along(points)[-1])
    return None if along is None else along * view.grid.resolution


def cost_if_safe(view: View, costmap: Costmap, path: AnyPath, allow_way_out: bool = True) -> float:
    """Infinite if it is not."""
    points, leaves_map = _on_grid(view, path)
    way_out = _way_out_of(path) if allow_way_out else 0.0
    if not points or leaves_map or _first_unsafe(view, points, way_out) is not None:
        return math.inf
    return polyline_cost(costmap.cells, points) * view.grid.resolution


def _way_out_of(path: AnyPath) -> float | None:
    """In metres. Bare points cannot say."""
    return path.way_out if isinstance(path, Path) else None


def _on_grid(view: View, path: AnyPath) -> tuple[list[Point], bool]:
    """Its points up to the first that is off the map, and whether there is one."""
    rows = path.waypoints if isinstance(path, Path) else path
    points: list[Point] = []
    for x, y, *_ in rows.tolist() if isinstance(rows, np.ndarray) else rows:
        if (point := view.grid.locate(x, y)) is None:
            return points, True
        points.append(point)
    return points, False


def _first_unsafe(view: View, points: list[Point], way_out: float | None) -> float | None:
    start, end = points[0], points[-1]
    obstacles = view.obstacles_along(points, for_check=True)
    along = safety.first_unsafe(obstacles, points)
    if along is None or way_out == 0 or not obstacles.is_safe(end, end):
        return along
    as_planned = view.obstacles_along([start])
    if as_planned.is_safe(start, start):
        return along
    allowance = None
    if way_out and as_planned.is_near_zone(start):
        allowance = _still_in_zones(obstacles, points, way_out / view.grid.resolution)
    try:
        allowance = allowance or find_way_out(view, start, never_stop).allowance
    except PlanningError:
        return along
    return safety.first_unsafe(obstacles, points, allowance)


def _still_in_zones(obstacles: Obstacles, points: list[Point], length: float) -> Allowance | None:
    """A planned way out of a zone, unless the zones have since opened up along it.

    Working out a new one would take a search as large as the zone, at every new map.
    """
    along, stations = distances_along(points), points_at(points, np.arange(length)).tolist()
    if not all(obstacles.is_near_zone((u, v), LEEWAY) for u, v in stations):
        return None
    return Allowance(along[1], max(length - along[1], obstacles.rounding))
