"""Putting a path in the world's frame to the one check, in costs/safety.py."""

import math
from collections.abc import Iterable

import numpy as np

from planner_node.concurrency.budget import never_stop
from planner_node.costs import safety
from planner_node.costs.costmap import Costmap
from planner_node.costs.windows import Window
from planner_node.errors import PlanningError
from planner_node.geometry.path import Path
from planner_node.geometry.poses import Point, Pose
from planner_node.planners.grid.joins import polyline_cost
from planner_node.planners.grid.way_out import find_way_out
from planner_node.world.view import View

AnyPath = Path | Iterable[Pose]


def first_unsafe(view: View, path: AnyPath) -> float | None:
    """Metres along the path to where it first is not safe; None if all of it is."""
    points, leaves_map = _on_grid(view, path)
    along = _first_unsafe(view, points, _may_lead_out(path)) if points else 0.0
    if along is None and leaves_map:
        along = float(np.hypot(*np.diff(points, axis=0).T).sum())
    return None if along is None else along * view.grid.resolution


def cost_if_safe(view: View, costmap: Costmap, path: AnyPath, may_lead_out: bool = True) -> float:
    """Infinite if it is not."""
    points, leaves_map = _on_grid(view, path)
    may_lead_out = may_lead_out and _may_lead_out(path)
    if not points or leaves_map or _first_unsafe(view, points, may_lead_out) is not None:
        return math.inf
    return polyline_cost(costmap.cells, points) * view.grid.resolution


def _may_lead_out(path: AnyPath) -> bool:
    """Bare points cannot say. A path with no way out is not excused when its start is crowded."""
    return not isinstance(path, Path) or path.way_out > 0


def _on_grid(view: View, path: AnyPath) -> tuple[list[Point], bool]:
    """Its points up to the first that is off the map, and whether there is one."""
    rows = path.waypoints if isinstance(path, Path) else path
    points: list[Point] = []
    for x, y, *_ in rows.tolist() if isinstance(rows, np.ndarray) else rows:
        if (point := view.grid.locate(x, y)) is None:
            return points, True
        points.append(point)
    return points, False


def _first_unsafe(view: View, points: list[Point], may_lead_out: bool) -> float | None:
    """A way out is allowed only as much as the planner's own would need, on this view."""
    window, start = Window.holding(points), points[0]
    obstacles = view.obstacles_in(window, for_check=True)
    along = safety.first_unsafe(obstacles, points)
    if along is None or not may_lead_out or view.obstacles_in(window).is_safe(start, start):
        return along
    if not obstacles.is_safe(points[-1], points[-1]):  # spares a long search for the way out
        return along
    try:
        allowance = find_way_out(view, start, never_stop).allowance
    except PlanningError:
        return along
    return safety.first_unsafe(obstacles, points, allowance)
