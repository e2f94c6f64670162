"""Where a request meets the grid. Points are (u, v)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.costs.obstacles import Obstacles
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point
from planner_node.maps.windows import Window
from planner_node.planners.grid.anchors import anchors
from planner_node.planners.grid.nearest import Coordinates, nearest_centre
from planner_node.planners.grid.route import Cell, Ends
from planner_node.planners.grid.way_out import find_way_out
from planner_node.planners.request import Request


class Departure(NamedTuple):
    """How a start joins the grid, whatever the goal."""

    way_out: list[Point]  # only the start, if that is safe
    firsts: list[Cell]  # those that a search may begin in, from the end of the way out


def depart(request: Request, start: Point) -> Departure:
    view, costmap, budget = request
    if firsts := anchors(costmap, start):
        return Departure([start], firsts)
    way_out = find_way_out(view, start, budget.poll, costmap).corners
    return Departure(way_out, anchors(costmap, way_out[-1])[:1])


def choose_ends(request: Request, departure: Departure, goal: Point, tolerance: float) -> Ends:
    costmap, firsts = request.costmap, departure.firsts
    if not (lasts := anchors(costmap, goal)):
        goal = _moved_goal(request, goal, firsts, tolerance)
        lasts = [(int(goal[1]), int(goal[0]))]
    for first in firsts:
        for last in lasts:
            if costmap.regions.of(*first) == costmap.regions.of(*last):
                return Ends(departure.way_out[-1], first, last, goal)
    raise _no_path(request, firsts, lasts)


def _moved_goal(request: Request, goal: Point, firsts: list[Cell], tolerance: float) -> Point:
    """The nearest reachable centre that is not beyond an obstacle: that may be another room."""
    costmap, poll = request.costmap, request.budget.poll
    reachable = {costmap.regions.of(*first) for first in firsts}

    def candidates(tile: Window) -> NDArray[np.bool_]:
        return costmap.regions.is_among(reachable, tile)

    def first_good(u: Coordinates, v: Coordinates) -> int | None:
        return costmap.obstacles.first_in_sight(goal, u, v, poll)

    moved = nearest_centre(costmap.grid, goal, tolerance, candidates, first_good, poll)
    if moved is None:
        trouble, cure = _trouble_and_cure(costmap.obstacles, goal)
        raise PlanningError(
            Reason.GOAL_OCCUPIED,
            f"the goal is {trouble}, and no cell that the robot can reach is in sight of it within "
            f"the tolerance of {tolerance:g} m; move the goal or {cure}",
        )
    return moved


def _trouble_and_cure(obstacles: Obstacles, goal: Point) -> tuple[str, str]:
    if obstacles.is_in_obstacle(goal):
        return "inside an obstacle", "raise tolerance"
    if obstacles.is_in_zone(goal):
        return "inside a zone of the keepout mask", "change the mask"
    if obstacles.is_in_unknown(goal):
        return "in unknown space", "set allow_unknown"
    if obstacles.is_near_zone(goal):
        return "within robot_radius of a zone of the keepout mask", "raise tolerance"
    return "within robot_radius of an obstacle", "raise tolerance"


def _no_path(request: Request, firsts: list[Cell], lasts: list[Cell]) -> PlanningError:
    view, costmap, budget = request
    wider = costmap.regions_through_unknown(budget.poll_cancel)
    if {wider.of(*cell) for cell in firsts} & {wider.of(*cell) for cell in lasts}:
        message = (
            "only unknown space lies between the start and the goal; set allow_unknown to cross it"
        )
    else:
        barriers = "obstacles" if view.mask is None else "obstacles or the keepout mask's zones"
        robot = f"a robot_radius of {view.config.robot_radius:g} m"
        if view.config.footprint:
            robot = f"a body {2 * view.config.body.half_width:.3g} m wide"
        message = (
            f"{barriers} close every way to the goal for {robot}; look at the inflated map for a "
            "door that is shut or too narrow"
        )
    return PlanningError(Reason.NO_PATH, message)
