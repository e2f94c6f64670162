"""Visiting many stops in a good order."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from planner_node.concurrency.budget import Cancelled, polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose, checked_pose
from planner_node.planners.grid.ends import choose_ends, depart
from planner_node.planners.interface import PathPlanner, PlannerSource
from planner_node.planners.plan import Plan, join_plans
from planner_node.planners.request import check_count, on_map
from planner_node.search.core.pool import WorkspacePool
from planner_node.tours.matrix import MAX_POINTS, cost_matrix
from planner_node.tours.ordering import visiting_order

MAX_STOPS = MAX_POINTS - 1
UNREACHABLE = (Reason.NO_PATH, Reason.GOAL_OCCUPIED, Reason.GOAL_OUTSIDE_MAP)


@dataclass(frozen=True, eq=False)
class Tour:
    order: list[int]  # indices into the stops
    plan: Plan  # the legs joined, each stop's pose with its own yaw
    legs: list[Plan]
    skipped: list[int]  # the stops that cannot be reached


class StopError(PlanningError):
    """The stop at `index` cannot be reached, or cannot be left."""

    def __init__(
        self, cause: PlanningError, index: int, stop: Pose, verb: str, name: str | None = None
    ) -> None:
        which = f"stop {name or index}, at ({stop[0]:g}, {stop[1]:g}),"
        super().__init__(cause.reason, f"{which} cannot be {verb}: {cause}", cause.place)
        self.index, self.stop, self._cause, self._verb = index, stop, cause, verb

    def named(self, name: str) -> "StopError":
        return StopError(self._cause, self.index, self.stop, self._verb, name)

    def __reduce__(self) -> tuple:
        return PlanningError, self.args


def tour_by(
    source: PlannerSource,
    start: Pose,
    stops: Sequence[Pose],
    *,
    return_to_start: bool = False,
    skip_unreachable: bool = False,
    cancelled: Cancelled = None,
    progress: Callable[[], object] | None = None,
) -> Tour:
    """Visit every stop, in a good order. One that cannot be reached is an error, or skipped."""
    check_count("stops", len(stops), MAX_STOPS)
    start = checked_pose("start", start)
    stops = [checked_pose(f"stop at index {n}", stop) for n, stop in enumerate(stops)]
    planner = source.begin(cancelled, goals=len(stops) + 1)
    order = order_stops(planner, start, stops, return_to_start, skip_unreachable, progress)
    return plan_tour(planner, start, stops, order, return_to_start, skip_unreachable)


def order_stops(
    planner: PathPlanner,
    start: Pose,
    stops: Sequence[Pose],
    return_to_start: bool = False,
    skip_unreachable: bool = False,
    progress: Callable[[], object] | None = None,
) -> list[int]:
    """The reachable stops' indices, in the order of least cost by the grid, or by the lanes."""
    request = planner.request
    grid, config, poll = request.view.grid, request.view.config, request.budget.poll
    departure = depart(request, on_map(grid, "start", start, Reason.START_OUTSIDE_MAP))
    places = {}  # where the robot will really stand, since a blocked stop moves
    for index, stop in polled(enumerate(stops), poll):
        try:
            goal = on_map(grid, "goal", stop, Reason.GOAL_OUTSIDE_MAP)
            ends = choose_ends(request, departure, goal, config.tolerance)
            places[index] = stop if ends.goal == goal else grid.to_world(*ends.goal)
        except PlanningError as error:
            _skip_or_raise(error, index, stop, skip_unreachable)
    poses = [start, *places.values()]
    by_floor = cost_matrix(request, WorkspacePool(), poses, progress)
    costs, kept = planner.costs_between(poses, by_floor), [0]
    is_cut_off = np.isinf(costs) & np.isfinite(by_floor)
    for row, index in enumerate(places, 1):
        if is_cut_off[0, row] or (return_to_start and is_cut_off[row, 0]):
            verb = "reached" if is_cut_off[0, row] else "left for the start"
            cause = PlanningError(Reason.NO_PATH, "no open lanes lead there")
            _skip_or_raise(cause, index, stops[index], skip_unreachable, verb)
        else:
            kept.append(row)
    indices, costs = [list(places)[row - 1] for row in kept[1:]], costs[kept][:, kept]
    rows = visiting_order(costs, return_to_start, poll)
    # A stop at the start costs nothing at either end of a round trip, and is expected first.
    return [indices[row - 1] for row in sorted(rows, key=lambda row: bool(costs[0, row]))]


def plan_tour(
    planner: PathPlanner,
    start: Pose,
    stops: Sequence[Pose],
    order: list[int],
    return_to_start: bool,
    skip_unreachable: bool,
) -> Tour:
    """A shaped robot may yet fail to reach a stop that `order_stops` has kept, or to leave it."""
    legs: list[Plan] = []
    position, waiting, order = start, deque(order), []
    put_off: set[int] = set()  # to the end of the tour, since they could not be left
    while waiting:
        index = waiting.popleft()
        onward = stops[waiting[0]] if waiting else start if return_to_start else None
        try:
            legs.append(planner.plan(position, stops[index], onward=onward))
            order.append(index)
        except PlanningError as error:
            is_stuck = error.reason is Reason.NO_PATH and bool(legs)
            if not (is_stuck and _can_reach(planner, start, stops[index])):
                _skip_or_raise(error, index, stops[index], skip_unreachable)
                continue
            trap, _ = order.pop(), legs.pop()
            waiting.appendleft(index)
            if not return_to_start and trap not in put_off:
                waiting.insert(len(waiting) - len(put_off.intersection(waiting)), trap)
                put_off.add(trap)
            else:
                _skip_or_raise(error, trap, stops[trap], skip_unreachable, "left")
        position = legs[-1].poses[-1].tolist() if legs else start
    while (return_to_start or not legs) and len(legs) == len(order):
        try:
            legs.append(_way_back(planner, legs[-1].poses[-1].tolist() if legs else start, start))
        except PlanningError as error:
            if not legs:
                raise
            trap, _ = order.pop(), legs.pop()
            _skip_or_raise(error, trap, stops[trap], skip_unreachable, "left for the start")
    is_at_first_stop = len(legs) > 1 and len(legs[0].poses) == 1
    if is_at_first_stop and len(stops[order[0]]) == 2:
        legs[0] = replace(legs[0], poses=legs[1].poses[:1])  # it faces the way that it sets out
    skipped = sorted(set(range(len(stops))) - set(order))
    return Tour(order, join_plans(legs, keep_stop_yaws=True), legs, skipped)


def _can_reach(planner: PathPlanner, start: Pose, goal: Pose) -> bool:
    try:
        planner.plan(start, goal)
    except PlanningError as error:
        if error.reason not in UNREACHABLE:
            raise
        return False
    return True


def _skip_or_raise(
    error: PlanningError, index: int, stop: Pose, may_skip: bool, verb: str = "reached"
) -> None:
    if error.reason not in UNREACHABLE:
        raise error
    if not may_skip:
        raise StopError(error, index, stop, verb) from None


def _way_back(planner: PathPlanner, position: Pose, start: Pose) -> Plan:
    """A start that is not safe was left by a way out, and the robot returns to the end of that."""
    request, grid = planner.request, planner.request.view.grid
    way_out = depart(request, on_map(grid, "start", start, Reason.START_OUTSIDE_MAP)).way_out
    home = start[:2] if len(way_out) == 1 else grid.to_world(*way_out[-1])
    leg = planner.plan(position, (*home, *start[2:]))
    return replace(leg, goal_moved=math.dist(leg.waypoints[-1], start[:2]))
