"""One curve for one window of a route: fit it, put it to the exact check, and mend what fails."""

import math
from collections.abc import Callable

import numpy as np

from planner_node.geometry.polyline import distances_along
from planner_node.geometry.track import Track
from planner_node.planners.request import Request
from planner_node.planners.smooth.fitting import Fit
from planner_node.planners.smooth.least_squares import Array
from planner_node.planners.smooth.limits import Limits
from planner_node.planners.smooth.samples import Samples
from planner_node.planners.smooth.site_rules import Test, is_no_dearer, keeps_to_arrows, nudges_for

MAX_TRIES = 14  # most curves take one; one that crosses a zone at the limit of its arrow takes many
MAX_TOUCHES = 6  # by then it is kept over a cell farther off than at first, which has not helped
# Times its route's cost, plus so many scales, that a curve may have. Above the first it is moved
# off cells of high soft cost. Above the second, on a site with rules, the corner is better kept.
DEAR, TOO_DEAR, SLACK = 1.12, 1.25, 0.1


class MisfitError(Exception):
    """No curve was found. The trouble lies so far `along` the route, in cells."""

    def __init__(self, along: float) -> None:
        self.along = along


def checked_curve(
    request: Request, limits: Limits, fit: Fit, old: Track, first_breach: Callable[[Track], float]
) -> Track:
    """To take the place of the `old` one. Raises `MisfitError`.

    `first_breach` tells how far along a curve it breaks a rule of direction; infinity if nowhere.
    """
    model, usable, touches = request.model, None, 0
    validator, old_cost = model.bound_by(None, None).validator, model.cost_of(old)
    minds_cost = request.view.rules and not limits.is_promised
    for _ in range(MAX_TRIES):
        if not (fit.settle() and _can_steer(poses := fit.poses(), limits)):
            faults = fit.most_strained()
            break
        # A round robot goes straight from pose to pose, so that is what is checked.
        is_round, rows = model.robot.is_round, poses.tolist()
        curve = Track.facing_along([row[:2] for row in rows]) if is_round else Track(rows)
        places = fit.places_at(distances_along(poses[:, :2]))

        touch = validator.first_contact(curve)
        faults = (
            fit.places_at([curve.length(touch)])
            if touch < math.inf
            else fit.too_near(poses, places)
        )
        if faults.size:
            if (touches := touches + 1) > MAX_TOUCHES:
                break
            fit.keep_clearer(faults)
        elif (breach := first_breach(curve)) < math.inf:
            faults = fit.places_at([breach])
            if not _mend(fit, limits, keeps_to_arrows(request, poses, old), poses, places):
                fit.keep_closer(faults)
        else:
            excess = (model.cost_of(curve) - SLACK * limits.scale) / old_cost
            usable = usable if minds_cost and excess > TOO_DEAR else curve
            test, faults = (
                is_no_dearer(request, limits, fit.route_at(places), excess > DEAR),
                fit.most_strained(),
            )
            if not _mend(fit, limits, test, poses, places):
                if usable is curve:
                    break
                fit.keep_closer(places)
    if usable is None:
        raise MisfitError(fit.along_route(faults)[0])
    return usable


def _mend(fit: Fit, limits: Limits, test: Test, poses: Array, places: Array) -> bool:
    """Have the next fit pass a test, and keep near enough to the route. False if this one does."""
    route = fit.route_at(places)
    faults, nudges = nudges_for(test, poses, route, limits.scale)
    is_nudged, is_far = nudges.any(axis=1), np.hypot(*(poses - route)[:, :2].T) > limits.offset
    is_far[faults[~is_nudged]] = True
    fit.keep_closer(places[is_far])
    fit.keep_to(places[faults[is_nudged]], poses[faults[is_nudged]], nudges[is_nudged])
    return bool(is_far.any() or faults.size)


def _can_steer(poses: Array, limits: Limits) -> bool:
    curve = Samples(Track(poses.tolist()), limits.arc)
    return bool(
        curve.gears.all()
        and np.abs(curve.curvatures).max() <= limits.curvature
        and (curve.sharpness()[1:-1] <= limits.sharpness).all()
        and curve.lengths[curve.gears < 0].sum() <= limits.reversing
    )
