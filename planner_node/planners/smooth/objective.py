"""What makes a spline good, and what the robot can drive, as residuals of its knots.

The knots are in units of the limits' `scale`, so that one set of weights serves every robot.
"""

import math
from typing import NamedTuple

import numpy as np

from planner_node.planners.smooth import spline
from planner_node.planners.smooth.least_squares import Array, Indices, Residuals
from planner_node.planners.smooth.limits import Limits
from planner_node.planners.smooth.spline import CURVATURE, HEADING, NEXT, SPAN, WIDTH, X, Y

# The integral along the curve of its squared offset from the route is minimised, with these times
# its length, its squared curvature and its squared sharpness. A corner then dies away within a
# window, and with little overshoot.
TENSION, BEND, SHARPNESS = 1.0, 0.5, 0.3
ASKEW = 0.05  # weighs the squared error of heading against the offset, where a leash is shortened
# These multiply residuals that are to be 0. Each outweighs the next, and the last the integral.
JOINED, LIMIT, EASY = 3000.0, 150.0, 5.0
# A penalty is exceeded a little, so it begins at this share of its limit.
OF_CURVATURE, OF_LIMIT = 0.99, 0.97
EASY_CURVATURE = 2.2  # over a scale of 1 m, it is under 7 degrees in 5 cm
SHRINK, GROW = 0.25, 2.5  # times its first length that a span may be


class End(NamedTuple):
    """Of a curve, on the grid. What is None is free."""

    point: complex
    heading: float | None
    curvature: float | None
    prefers_straight: bool = False  # though its curvature is free


class Objective:
    """`route` holds the knots as they begin, and `gears` that of each span: 0 at a cusp.

    With `keeps_shape` the route is smooth already, and is changed as little as the ends allow.
    """

    def __init__(
        self, limits: Limits, route: Array, gears: Indices, ends: tuple[End, End], keeps_shape: bool
    ) -> None:
        self._limits, self._gears, self._spans = limits, gears, np.flatnonzero(gears)
        self._span = span = limits.span / limits.scale
        self.leash = np.ones(len(route))  # multiplies the weight of each knot's offset

        self._aim = aim = route.copy()
        if not keeps_shape:
            aim[:, CURVATURE] = 0
            aim[:-1, SPAN] -= gears * TENSION / 2 * span  # a span's square then pulls as a length
        self._changes = np.diff(aim[:, CURVATURE])
        self._weights = weights = np.zeros(route.shape)
        weights[:, [CURVATURE, SPAN]] = math.sqrt(BEND * span), math.sqrt(1 / span)
        weights[:-1, SPAN][gears == 0] = JOINED
        for knot, (point, heading, curvature, prefers_straight) in zip((0, -1), ends, strict=True):
            if prefers_straight:
                aim[knot, CURVATURE], weights[knot, CURVATURE] = 0, EASY
            for column, value in enumerate((point.real, point.imag, heading, curvature)):
                if value is not None:
                    aim[knot, column] = value / spline.units(limits.scale)[column]
                    weights[knot, column] = JOINED

        self._bounds = bounds = np.multiply.outer([-1, 1], np.full(route.shape, math.inf))
        bounds[:, :, CURVATURE] = (
            np.array([[-1], [1]]) * OF_CURVATURE * limits.curvature * limits.scale
        )
        bounds[:, :-1, SPAN] = self._span_bounds(np.abs(route[:-1, SPAN]))

    def always(self, knots: Array) -> Residuals:
        weights = self._weights.copy()
        leash = np.column_stack([self.leash, self.leash, ASKEW * (self.leash - 1)])
        weights[:, [X, Y, HEADING]] += np.sqrt(self._span * leash)
        changes = np.diff(knots[:, CURVATURE]) - self._changes
        sharpness = _of_spans(self._spans, changes, {CURVATURE: -1, NEXT + CURVATURE: 1})
        return Residuals.joined(
            [
                spline.gaps(knots).times(JOINED),
                _of_variables(weights, knots - self._aim, weights > 0),
                sharpness.times(math.sqrt(SHARPNESS / self._span)),
            ]
        )

    def one_sided(self, knots: Array) -> Residuals:
        limits, parts = self._limits, []
        rate = OF_LIMIT * limits.sharpness * limits.scale**2
        is_curvature = np.broadcast_to(np.arange(WIDTH) == CURVATURE, knots.shape)
        for sign, bounds in zip((-1, 1), self._bounds, strict=True):
            signs = np.full(knots.shape, float(sign))
            parts.append(_of_variables(LIMIT * signs, knots - bounds, np.isfinite(bounds)))
            if limits.is_promised:
                excess = sign * np.diff(knots[:, CURVATURE]) - rate * self._gears * knots[:-1, SPAN]
                by_span = -rate * self._gears[self._spans]
                slopes = {CURVATURE: -sign, NEXT + CURVATURE: sign, SPAN: by_span}
                parts.append(_of_spans(self._spans, excess, slopes).times(LIMIT / min(rate, 1)))
            else:
                parts.append(
                    _of_variables(EASY * signs, knots - sign * EASY_CURVATURE, is_curvature)
                )
        return Residuals.joined(parts)

    def _span_bounds(self, spans: Array) -> Array:
        """No stretch shrinks to a twitch, and a robot that may only back out goes no farther."""
        limits, gears = self._limits, self._gears
        stretches = (gears == 0).cumsum()
        lengths = np.bincount(stretches, spans)[stretches] * limits.scale
        least = np.maximum(SHRINK, limits.least_stretch / OF_LIMIT / lengths * stretches.any())
        most = np.maximum(GROW, (limits.scale + limits.ramp) / lengths)
        most[gears < 0] = np.minimum(most, OF_LIMIT * limits.reversing / lengths)[gears < 0]
        return np.sort(gears * spans * np.stack([np.minimum(least, most), most]), axis=0)


def _of_spans(spans: Indices, values: Array, slopes: dict) -> Residuals:
    """`values` has one for every span, and `slopes` maps a column to its slope."""
    table = np.zeros((len(spans), 2 * WIDTH))
    for column, slope in slopes.items():
        table[:, column] = slope
    return Residuals(spans, table, values[spans])


def _of_variables(weights: Array, errors: Array, is_used: np.ndarray) -> Residuals:
    """One for each chosen variable of each knot. The last knot is the next of the one before."""
    knots, columns = np.nonzero(is_used)
    is_last, weight = knots == len(errors) - 1, weights[is_used]
    table = np.zeros((len(knots), 2 * WIDTH))
    table[np.arange(len(knots)), columns + NEXT * is_last] = weight
    return Residuals(knots - is_last, table, weight * errors[is_used])
