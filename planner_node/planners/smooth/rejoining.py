"""Getting back onto a smooth route with no kink, and with no change to the rest of it."""

import math

import numpy as np

from planner_node.geometry.poses import Pose
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track
from planner_node.planners.kept_route import ON_THE_ROUTE, is_clear_beside, onward_from
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Request
from planner_node.planners.smooth.limits import Limits, ends_of
from planner_node.planners.smooth.samples import ROUNDING
from planner_node.planners.smooth.smoother import Smoother, SteeringError

MAX_EASED = 0.5  # metres from its route; a robot that is farther may have a wall between


def eased_onto(
    request: Request, limits: Limits, start: Pose, earlier: Plan, progress: float
) -> Route | None:
    """The rest of an earlier plan, moved over at its beginning to where the robot is.

    A car that is all but on it, and would have to swing wide to get onto it, is given the rest as
    it is, for its controller.
    """
    grid, model = request.view.grid, request.model
    first, robot = request.start_on_grid(start), model.robot
    old = earlier.track.on_grid(grid.origin, grid.resolution)
    if robot.is_round:
        along, gap = (
            metres / grid.resolution for metres in nearest_on(earlier.track, start, progress)
        )
        here = old.extent_at(along)
    else:  # from a little way back: it may have been nearest to a place that it has yet to pass
        if (since := progress / grid.resolution - robot.stride) > 0:
            old = _rest_of(old, old.extent_at(since), limits)
        extents, _, gap = onward_from(old, first, robot)
        here = extents.item(0)
    if gap > MAX_EASED / grid.resolution or not model.validator.fits(first):
        return None
    rest = _rest_of(old, here, limits)
    askew = 0 if robot.is_round else abs(math.remainder(first[2] - rest[0][2], math.tau))
    if math.dist(first[:2], rest[0][:2]) + askew < ROUNDING:
        return Route(rest)
    ends = ends_of(request.view, earlier.goal, True, True)
    eased = Smoother(request, limits, Route(rest), ends, smooth_from=0).joined_from(first)
    near = ON_THE_ROUTE / grid.resolution
    if not limits.is_promised or gap > near or (eased and _swing(eased.track, rest, limits) < near):
        return eased
    run_in = 2 * math.sqrt(robot.turning_radius * gap) + limits.ramp
    return Route(rest) if is_clear_beside(model.validator, rest, first, run_in) else eased


def smoothed_onto(request: Request, limits: Limits, route: Route, earlier: Plan) -> Route | None:
    """A route with its way onto an earlier plan smoothed; None if a car could not steer that."""
    grid = request.view.grid
    new, old = (
        np.array([*track])
        for track in (route.track, earlier.track.on_grid(grid.origin, grid.resolution))
    )
    count = min(len(new), len(old))
    is_same = np.abs(new[-count:, :2] - old[-count:, :2]).max(axis=1) < ROUNDING
    shared = int(np.append(is_same[::-1], False).argmin())
    smooth_from = route.track.length(len(new) - shared) - ROUNDING if shared else math.inf
    ends = ends_of(request.view, earlier.goal, True, True)
    try:
        return Smoother(request, limits, route, ends, smooth_from).smoothed()
    except SteeringError:
        return None


def _swing(eased: Track, rest: Track, limits: Limits) -> float:
    """How far the beginning of one track strays from the other."""
    heads = (
        track.between(0, track.extent_at(n * limits.reach)) for track, n in ((eased, 1), (rest, 2))
    )
    new, old = (head.sampled(limits.arc, 0)[1][:, :2] @ [1, 1j] for head in heads)
    return np.abs(np.subtract.outer(new, old)).min(axis=1).max()


def _rest_of(track: Track, extent: float, limits: Limits) -> Track:
    """It cuts no piece of a curve, since part of one would lead too quickly into the next."""
    is_piece = 0 < track.between(math.floor(extent), math.ceil(extent)).length() <= limits.arc
    return track.between(round(extent) if is_piece else extent)
