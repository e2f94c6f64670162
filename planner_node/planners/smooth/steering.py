"""Keeping the promise of `steering_distance`, where the first route has no room for its ramps.

A ramped turn is much like half a ramp of straight, a slightly wider arc, and that straight again.
So other routes are sought with wider arcs, between ends that are moved in by such straights.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from planner_node.config import PlannerConfig
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Request
from planner_node.planners.smooth.limits import Ends, Limits
from planner_node.planners.smooth.smoother import Smoother, SteeringError

# Each is a multiple of the turning radius, and the ramps that are driven straight from the start.
# Where that is negative, the car sets off the other way, to gain room.
ALTERNATIVES = (1.1, 0.5), (1.1, -1.0), (1.4, 0.5), (1.0, 1.0), (1.8, 0.0)
DETOUR = 1.15  # times the cost, and then one loop more, that a straight start is worth
SAME_STEERING = 0.2  # of full lock; so small a step takes a car a few centimetres off its path

# With a turning radius, between two poses. None is the trip's own end.
Find = Callable[[float, GridPose | None, GridPose | None], Route]


def smoothed(request: Request, limits: Limits, route: Route, ends: Ends, find: Find) -> Route:
    """This route with curves or, for a car that steers slowly, perhaps another.
    Raises `SteeringError`.

    A car should set off with its wheels straight, and keep its spare clearance. At a pinch it does
    without that clearance, and steers before it sets off, unless `ends` forbids that.
    """
    if not limits.is_promised:
        return Smoother(request, limits, route, ends).smoothed()
    straight = ends._replace(starts_straight=True)
    try:
        return Smoother(request, limits, route, straight).smoothed()
    except SteeringError as error:
        failure = error

    def at_a_pinch(each: Route) -> Route | None:
        with suppress(SteeringError):
            return Smoother(request, limits._replace(is_pinched=True), each, ends).smoothed()
        return None

    cost_of, loop = request.model.cost.of_track, math.tau * limits.scale + 2 * limits.ramp
    pinched, others = at_a_pinch(route), []
    if pinched and _is_slight(route.track, limits):
        return pinched
    limit = DETOUR * cost_of(pinched.track) + loop if pinched else math.inf
    try:
        for other in _alternatives(request, limits, route, ends, find):
            if cost_of(other.track) <= limit:
                with suppress(SteeringError):
                    return Smoother(request, limits, other, straight).smoothed()
                others.append(other)
    except PlanningError as error:
        if not (pinched and error.reason is Reason.TIMEOUT):
            raise
    if pinched := pinched or next(filter(None, map(at_a_pinch, others)), None):
        return pinched
    raise failure


def can_switch(current: Plan, fresh: Plan, config: PlannerConfig) -> bool:
    """Whether a robot that is driving one plan has its wheels about right to begin the other."""
    if config.robot.can_spin or not config.steering_distance:
        return True
    step = _first_curvature(fresh) - _first_curvature(current)
    return abs(step) * config.minimum_turning_radius <= SAME_STEERING


def _first_curvature(plan: Plan) -> float:
    """Per metre, as the wheels are turned."""
    ahead, _, turn = plan.track.part(0, 2).on_grid(plan.track[0], 1)[-1]
    return math.sin(turn) / ahead if ahead else 0.0


def _is_slight(track: Track, limits: Limits) -> bool:
    """Whether it is a small correction, which is not worth a loop or a shunt."""
    turning = np.abs(np.diff(np.unwrap([heading for *_, heading in track]))).sum()
    is_short = track.length() < 2 * limits.scale + limits.ramp
    return is_short and turning < math.pi / 4 and len(track.gears()) == 1


def _alternatives(
    request: Request, limits: Limits, route: Route, ends: Ends, find: Find
) -> Iterator[Route]:
    model, track, gears = request.model, route.track, route.track.gears()
    is_clear, can_reverse = model.validator.is_clear, model.robot.can_reverse
    lengths = ends.approach + limits.ramp / 2, ends.approach
    lines = (Track([track[-1]]).then(-gears[-1] * length, 0, 0) for length in lengths)
    lead_outs = (Track([line[-1], track[-1]]) for line in lines if not ends.any_heading)
    lead_out = next(filter(is_clear, lead_outs), None)

    dead_ends: list[GridPose | None] = []  # from which a wider car would fail too, and slowly
    for widening, ramps in ALTERNATIVES:
        lead_in = Track([track[0]]).then(ramps * gears[0] * limits.ramp, 0, 0)
        if not (
            ramps and ramps * gears[0] * limits.ramp >= -limits.reversing and is_clear(lead_in)
        ):
            lead_in = Track()
        first, last = lead_in[-1] if lead_in else None, lead_out[0] if lead_out else None
        if first in dead_ends or (ramps < 0 and not lead_in):
            continue
        try:
            found = find(widening * limits.scale, first, last)
        except PlanningError as error:
            if error.reason in (Reason.TIMEOUT, Reason.CANCELLED):
                raise
            dead_ends.append(first)
            continue
        # Only a route that begins at the start itself may back out.
        if can_reverse or not (lead_in and -1 in found.track.gears()):
            whole = Track.joined([part for part in (lead_in, found.track, lead_out) if part])
            yield found._replace(
                track=whole, cost=math.nan, expanded=route.expanded + found.expanded
            )
