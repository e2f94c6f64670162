"""Saying why a shaped robot has no path, and what would give it one."""

import math

from planner_node.concurrency.budget import until_timeout
from planner_node.errors import PlanningError, Reason, ReversingError
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.grid.failures import WrongWayError
from planner_node.planners.request import Request
from planner_node.planners.shaped.back_out import (
    Connect,
    backed_by,
    backing_out,
    can_turn_round,
    is_nose_in,
)
from planner_node.planners.shaped.connecting import BRIEFLY, Connector
from planner_node.planners.shaped.corners import TurnError
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.hybrid.full_search import span_of

MAX_SUGGESTED = 10.0  # metres of back-out; a robot that needs more should be able to reverse
TO_SUGGEST = BRIEFLY // 5  # expansions for all the back-outs that are tried


def no_path(request: Request, failed: Connector, start: GridPose, goal: Goal) -> PlanningError:
    """After an exhausted search."""

    def found_by(freer: Connector) -> Track | None:
        with until_timeout():
            return freer.between(start, goal).track
        return None

    if failed.wrong_way:
        return failed.wrong_way
    if request.model.has_traffic_rules and (
        way := found_by(failed.with_freedom(BRIEFLY, obeys_rules=False))
    ):
        extent, culprit = request.model.first_breach(way)
        if culprit:
            return WrongWayError(request, way, extent, culprit)
    where, place = "", None
    if failed.failed_search is not None:
        x, y = place = request.view.grid.to_world(*failed.failed_search.where_stuck()[:2])
        where = f" near ({x:.2f}, {y:.2f})"
    cure, kind = "look for a corner or a door that is too tight for it", PlanningError
    if not any(request.model.validator.fits(pose, failed.robot.spare / 2) for pose in goal.poses):
        cure = "the goal leaves it little clearance, so move that away from the wall"
    if not failed.robot.can_reverse and found_by(failed.with_freedom(BRIEFLY, can_reverse=True)):
        cure, kind = ReversingError.CURE, ReversingError
    message = f"the robot fits at the goal, but cannot turn or pass{where} to get there; {cure}"
    return kind(Reason.NO_PATH, message, place)


def with_back_out(
    failure: PlanningError,
    request: Request,
    failed: Connector,
    start: GridPose,
    goal: Goal,
    connect: Connect,
) -> PlanningError:
    """The same failure, with a `back_out_distance` that has been found to give a path, if any."""
    model, resolution = request.model, request.view.grid.resolution
    is_off_the_lanes = isinstance(failure, TurnError) and is_nose_in(model, start)
    is_promising = isinstance(failure, ReversingError) or is_off_the_lanes
    if failed.robot.can_reverse or not is_promising or can_turn_round(model, start):
        return failure
    if failed.is_goal_shut_in(span_of(failed.robot)):
        return failure
    try:
        limit = MAX_SUGGESTED / resolution
        route = backing_out(request, failed.with_freedom(TO_SUGGEST), start, goal, connect, limit)
    except PlanningError as error:
        if error.reason not in (Reason.TIMEOUT, Reason.NO_PATH):
            raise
        return failure
    if route is None:
        return failure
    metres = math.ceil(100 * backed_by(route.track) * resolution - 1e-6) / 100
    cure = f"or set back_out_distance to {metres:g}, since backing out so far would do it"
    if metres <= request.view.config.back_out_distance:
        cure = "it may back out only at the start of a trip, and this one is under way"
    return PlanningError(failure.reason, f"{failure.message}; {cure}", failure.place)
