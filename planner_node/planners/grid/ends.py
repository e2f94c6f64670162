"""Where a request meets the grid. Points are (u, v)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point
from planner_node.geometry.track import Track
from planner_node.maps.nearest import Coordinates, nearest_centre
from planner_node.maps.windows import Window
from planner_node.planners.grid.failures import Cell, cut_off
from planner_node.planners.grid.route import Ends
from planner_node.planners.grid.snapping import anchors
from planner_node.planners.request import Request
from planner_node.validity.obstruction import obstruction_at


def depart(request: Request, start: Point) -> tuple[Track, list[Cell]]:
    """The way out, which is only the start if that is safe, and the cells that it leads to."""
    if firsts := anchors(request.model, start):
        return Track([(*start, 0)]), firsts
    (way_out,) = request.ways_out((*start, 0))
    return way_out, anchors(request.model, way_out[-1][:2])[:1]


def choose_ends(
    request: Request, start: Point, firsts: list[Cell], goal: Point, tolerance: float
) -> Ends:
    """`firsts` are the cells that a search may begin in. The `tolerance` is in metres."""
    regions = request.costmap.regions
    if not (lasts := anchors(request.model, goal, -1)):
        goal = _moved_goal(request, goal, firsts, tolerance)
        lasts = [(int(goal[1]), int(goal[0]))]
    for first in firsts:
        for last in lasts:
            if regions.of(*first) == regions.of(*last):
                return Ends(start, first, last, goal)
    raise cut_off(request, firsts, lasts)


def nearest_in_sight(
    request: Request,
    goal: Point,
    tolerance: float,
    candidates: Callable[[Window], NDArray[np.bool_]],
    is_good: Callable[[Point], bool] = lambda point: True,
) -> Point | None:
    """The nearest good centre that is not beyond an obstacle: that may be another room."""
    grid, terrain, poll = request.view.grid, request.view.terrain, request.budget.poll

    def first_good(us: Coordinates, vs: Coordinates) -> int | None:
        index = 0
        while (ahead := terrain.first_in_sight(goal, us[index:], vs[index:], poll)) is not None:
            index += ahead
            if is_good((us.item(index), vs.item(index))):
                return index
            poll()
            index += 1
        return None

    return nearest_centre(grid, goal, tolerance / grid.resolution, candidates, first_good, poll)


def goal_occupied(trouble: str, cure: str, tolerance: float) -> PlanningError:
    return PlanningError(
        Reason.GOAL_OCCUPIED,
        f"{trouble}, and no place that the robot can reach is in sight of it within the tolerance "
        f"of {tolerance:g} m; move the goal, raise tolerance or {cure}",
    )


def _moved_goal(request: Request, goal: Point, firsts: list[Cell], tolerance: float) -> Point:
    regions = request.costmap.regions
    reachable = {regions.of(*first) for first in firsts}
    moved = nearest_in_sight(request, goal, tolerance, lambda t: regions.is_among(reachable, t))
    if moved is None:
        where, cure = obstruction_at(request.model, (*goal, 0))
        raise goal_occupied(f"the goal is {where}", cure, tolerance)
    return moved
