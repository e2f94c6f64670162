"""Visiting many stops in a good order."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from planner_node.concurrency.budget import Cancelled, polled
from planner_node.errors import UNREACHABLE, PlanningError, Reason
from planner_node.geometry.poses import Pose, checked_pose
from planner_node.planners.interface import PathPlanner, PlannerSource
from planner_node.planners.plan import Plan, join_plans
from planner_node.planners.request import Request, Watch, check_count
from planner_node.tours.legs import LegError, replan_legs
from planner_node.tours.matrix import MAX_POINTS, cost_matrix, departure
from planner_node.tours.ordering import visiting_order

MAX_STOPS = MAX_POINTS - 1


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
    return plan_tour(planner, start, stops, return_to_start, skip_unreachable, progress)


def plan_tour(
    planner: PathPlanner,
    start: Pose,
    stops: Sequence[Pose],
    return_to_start: bool = False,
    skip_unreachable: bool = False,
    progress: Callable[[], object] | None = None,
    watch: Watch = None,
) -> Tour:
    """A shaped robot may yet fail to reach a stop that the order has kept, or to leave it."""
    order = _order_stops(planner, start, stops, return_to_start, skip_unreachable, progress)
    legs: list[Plan] = []
    put_off: set[int] = set()  # to the end of the tour, since they could not be left
    while True:
        goals = [stops[index] for index in order]
        if return_to_start or not order:
            goals.append(_home(planner.request, start))
        position = legs[-1].poses[-1] if legs else start
        try:
            legs += replan_legs(planner, position, goals[len(legs) :], watch=watch)[0]
            break
        except LegError as failure:
            legs, error = legs + failure.reached, failure.cause
        is_way_back = len(legs) == len(order)
        if is_way_back and not legs:
            raise error
        is_stuck = error.reason is Reason.NO_PATH and bool(legs)
        if not (is_way_back or (is_stuck and not _failure_of(planner, start, goals[len(legs)]))):
            index = order.pop(len(legs))
            _skip_or_raise(error, index, stops[index], skip_unreachable)
            continue
        legs.pop()
        trap = order.pop(len(legs))
        if return_to_start or trap in put_off:
            verb = "left for the start" if is_way_back else "left"
            _skip_or_raise(error, trap, stops[trap], skip_unreachable, verb)
        else:
            order.insert(len(order) - len(put_off.intersection(order[len(legs) :])), trap)
            put_off.add(trap)

    if len(legs) > len(order):
        legs[-1] = replace(legs[-1], goal_moved=math.dist(legs[-1].waypoints[-1], start[:2]))
    is_at_first_stop = len(legs) > 1 and len(legs[0].poses) == 1
    if is_at_first_stop and len(stops[order[0]]) == 2:
        legs[0] = replace(legs[0], poses=legs[1].poses[:1])  # it faces the way that it sets out
    skipped = sorted(set(range(len(stops))) - set(order))
    return Tour(order, join_plans(legs, keep_stop_yaws=True), legs, skipped)


def _order_stops(
    planner: PathPlanner,
    start: Pose,
    stops: Sequence[Pose],
    return_to_start: bool,
    skip_unreachable: bool,
    progress: Callable[[], object] | None,
) -> list[int]:
    """The reachable stops' indices, in the order of least cost by the grid, or by the lanes."""
    request = planner.request
    grid, config, poll = request.view.grid, request.view.config, request.budget.poll
    *_, ends_to = departure(request, start)
    places = {}  # where the robot will really stand, since a blocked stop moves
    for index, stop in polled(enumerate(stops), poll):
        try:
            places[index] = grid.to_world(*ends_to(stop, config.tolerance).goal)
        except PlanningError as error:
            _skip_or_raise(error, index, stop, skip_unreachable)
    poses = [request.circle_start(start)[0], *places.values()]
    by_floor = cost_matrix(request.for_circle, poses, progress)
    costs, kept = planner.costs_between(poses, by_floor), [0]
    home = _home(request, start)
    for row, index in enumerate(places, 1):
        failure = None
        # An infinite cost is only a warning, since the grid alone has set it.
        if math.isinf(costs[0, row]):
            failure, verb = _failure_of(planner, start, stops[index]), "reached"
        if not failure and return_to_start and math.isinf(costs[row, 0]):
            failure, verb = _failure_of(planner, start, stops[index], home), "left for the start"
        if failure:
            _skip_or_raise(failure, index, stops[index], skip_unreachable, verb)
        else:
            kept.append(row)
    indices, costs = [list(places)[row - 1] for row in kept[1:]], costs[kept][:, kept]
    rows = visiting_order(costs, return_to_start, poll)
    # A stop at the start costs nothing at either end of a round trip, and is expected first.
    return [indices[row - 1] for row in sorted(rows, key=lambda row: bool(costs[0, row]))]


def _failure_of(planner: PathPlanner, start: Pose, *goals: Pose) -> PlanningError | None:
    """Of a trip through these goals, if one of them cannot be reached."""
    try:
        replan_legs(planner, start, goals)
    except LegError as error:
        if error.reason not in UNREACHABLE:
            raise error.cause from None
        return error.cause
    return None


def _skip_or_raise(
    error: PlanningError, index: int, stop: Pose, may_skip: bool, verb: str = "reached"
) -> None:
    if error.reason not in UNREACHABLE:
        raise error
    if not may_skip:
        raise StopError(error, index, stop, verb) from None


def _home(request: Request, start: Pose) -> Pose:
    """A start that is not safe was left by a way out, and the robot returns to the end of that."""
    grid, first = request.view.grid, request.start_on_grid(start)
    if request.model.validator.fits(first):
        return start
    u, v, heading = request.ways_out(first)[0][-1]
    yaw = start[2:] if request.model.robot.is_round else [heading + grid.origin[2]]
    return *grid.to_world(u, v), *yaw
