"""Visiting many stops in a good order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from planner_node.errors import PlanningError, Reason
from planner_node.graphs.ordering import visiting_order
from planner_node.matrix import MAX_POINTS
from planner_node.paths.ends import ESCAPE_RANGE
from planner_node.plan import Plan, join_plans
from planner_node.requests import Cancelled, Pose, check_count, checked_pose

if TYPE_CHECKING:
    from planner_node.planner import Planner

UNREACHABLE = (Reason.NO_PATH, Reason.GOAL_OCCUPIED, Reason.GOAL_OUTSIDE_MAP)


@dataclass(frozen=True, eq=False)
class Tour:
    order: list[int]  # indices into the stops
    plan: Plan  # the legs joined, each stop's pose with its own yaw
    legs: list[Plan]
    skipped: list[int]  # the stops that cannot be reached


def order_stops(
    planner: "Planner",
    start: Pose,
    stops: Sequence[Pose],
    return_to_start: bool = False,
    skip_unreachable: bool = False,
    cancelled: Cancelled = None,
    progress: Callable[[], object] | None = None,
) -> list[int]:
    """The reachable stops' indices, in the order of least unsmoothed grid cost."""
    check_count("stops", len(stops), MAX_POINTS - 1)
    places = {}  # where the robot will really stand, since a blocked stop moves
    for index, stop in enumerate(stops):
        stop = checked_pose(f"stop at index {index}", stop)
        try:
            places[index] = planner.plan(start, stop, cancelled=cancelled).waypoints[-1]
        except PlanningError as error:
            if error.reason not in UNREACHABLE:
                raise
            if not skip_unreachable:
                name = f"stop {index}, at ({stop[0]:g}, {stop[1]:g}), cannot be reached"
                raise PlanningError(error.reason, f"{name}: {error}") from None
    costs = planner.cost_matrix([start, *places.values()], cancelled=cancelled, progress=progress)
    indices, rows = list(places), visiting_order(costs, closed=return_to_start)
    # A stop at the start costs nothing at either end of a round trip, and is expected first.
    return [indices[row - 1] for row in sorted(rows, key=lambda row: bool(costs[0, row]))]


def plan_tour(
    planner: "Planner",
    start: Pose,
    stops: Sequence[Pose],
    order: list[int],
    return_to_start: bool,
    cancelled: Cancelled,
) -> Tour:
    legs: list[Plan] = []
    position = start
    for index in order:
        legs.append(planner.plan(position, stops[index], cancelled=cancelled))
        position = legs[-1].poses[-1]
    if return_to_start or not legs:
        # A start in the margin was left by a way out, so it can be neared as closely as that.
        reach = planner.config.robot_radius + ESCAPE_RANGE
        legs.append(planner.plan(position, start, tolerance=reach, cancelled=cancelled))
    if len(legs) > 1 and len(legs[0].poses) == 1 and len(stops[order[0]]) == 2:
        legs[0].poses[0, 2] = legs[1].poses[0, 2]
    skipped = sorted(set(range(len(stops))) - set(order))
    return Tour(order, join_plans(legs, keep_stop_yaws=True), legs, skipped)
