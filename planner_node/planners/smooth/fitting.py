"""Fitting a clothoid spline to part of a route, within the robot's limits, by Gauss-Newton.

The knots are in units of the limits' `scale`, so that one set of weights serves every robot.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.planners.request import Request
from planner_node.planners.smooth import spline
from planner_node.planners.smooth.corridor import Corridor
from planner_node.planners.smooth.least_squares import Array, Residuals, minimum
from planner_node.planners.smooth.limits import Limits
from planner_node.planners.smooth.samples import Samples
from planner_node.planners.smooth.spline import CURVATURE, HEADING, NEXT, SPAN, WIDTH, X, Y

# What is minimised: these weigh the squares of residuals along the curve.
OFFSET, BEND, SHARPNESS, UNEVEN = 1.0, 0.5, 0.3, 1.0
TENSION = 1.0  # weighs its length
WANTED = 12.0
ASKEW, LEASH_REACH, LEASH_GROWTH = 0.05, 0.5, 8
# These multiply the residuals that are to be 0.
JOINED, LIMIT, FENCE = 3000.0, 150.0, 50.0
# Penalties are exceeded a little, so they begin at this share of a limit.
OF_CURVATURE, OF_SHARPNESS = 0.99, 0.97
EASY_CURVATURE = 2.2  # over a metre it is under 7 degrees in 5 cm

MIN_SPANS = 4  # between two cusps: enough to steer one way and the other
SHRINK, GROW = 0.25, 2.5  # times its first length that a span may be
PROBE_SPACING = 1.5  # cells
MAX_SHIFT, MAX_TURN = 0.25, 0.5  # of a knot in one step, within which the linear model holds
SETTLED = 0.01  # the same, in the last step
MAX_STEPS = 25
MAX_GAP = 1e-3  # between two spans, that the closing of the arcs makes up
DAMPING, DAMPING_GROWTH = 0.01, 1.4  # it grows with each step, since contacts may alternate


class End(NamedTuple):
    """Of a curve, on the grid. What is None is free."""

    point: complex
    heading: float | None
    curvature: float | None


class Fit:
    """From one vertex of the samples to another. With `keeps_shape` the route is smooth already,
    and is changed as little as the ends allow.
    """

    def __init__(
        self,
        request: Request,
        limits: Limits,
        samples: Samples,
        vertices: tuple[int, int],
        ends: tuple[End, End],
        keeps_shape: bool,
    ) -> None:
        self._request, self._limits, self._ends = request, limits, ends
        self._samples, self._keeps_shape, scale = samples, keeps_shape, limits.scale
        self._route, self.along, self._gears = _knots_along(samples, *vertices, limits)
        self._knots = self._route.copy()
        self._spans = np.flatnonzero(self._gears)

        count = min(math.ceil(limits.span / PROBE_SPACING), math.ceil(limits.span / limits.arc), 4)
        self._probes = np.append(np.repeat(self._spans, count), self._spans[-1])
        self._shares = np.append(np.tile(np.arange(count) / count, len(self._spans)), 1)
        places = np.interp(self._probes + self._shares, np.arange(len(self.along)), self.along)
        self._corridor = Corridor(
            request.model, limits, samples.poses_at(places), places - self.along[0]
        )

        self._low, self._high = (np.full(self._knots.shape, s * math.inf) for s in (-1, 1))
        self._high[:, CURVATURE] = OF_CURVATURE * limits.curvature * scale
        self._low[:, CURVATURE] = -self._high[:, CURVATURE]
        self._bound_spans()
        self._leash = np.ones(len(self._knots))  # multiplies the weight of keeping to the route
        self._fences = np.empty((0, 5))  # a place, a direction, and how far that way it must be

    def settle(self) -> bool:
        """Move the knots until they stay. False if they are no path by then."""
        shift = MAX_SHIFT
        for count in range(MAX_STEPS):
            self._request.budget.poll()
            damping = np.full(self._knots.shape, DAMPING * DAMPING_GROWTH**count)
            damping[:, HEADING] += TENSION / 2 * self._limits.span / self._limits.scale
            reach = min(2 * shift, MAX_SHIFT)
            step = minimum(self._always(), self._one_sided(reach), damping)
            shift = np.abs(step[:, [X, Y, SPAN]]).max()
            turn = np.abs(step[:, HEADING]).max()
            self._knots += step / max(shift / reach, turn / MAX_TURN, 1)
            if max(shift, turn / 2) < SETTLED:
                break
        return np.abs(spline.gaps(self._knots).values).max() < MAX_GAP

    def poses(self) -> Array:
        """On the grid, from exactly one end to the other, each joined to the next by an arc."""
        scale = self._limits.scale
        knots = self._knots * (scale, scale, 1, 1 / scale, scale)
        start, end = (
            (end.point.real, end.point.imag, knot[HEADING] if end.heading is None else end.heading)
            for end, knot in zip(self._ends, knots[[0, -1]], strict=True)
        )
        return spline.as_arcs(knots, self._gears, start, end, self._limits.arc)

    def places_at(self, lengths: Array | list[float]) -> Array:
        """Places on the curve, counted in knots, from their distances along it."""
        along = np.append(0, np.abs(self._knots[:-1, SPAN]).cumsum()) * self._limits.scale
        return np.interp(lengths, along, np.arange(len(along)))

    def along_route(self, places: Array) -> Array:
        """How far along the route each of those began."""
        return np.interp(places, np.arange(len(self.along)), self.along)

    def route_at(self, places: Array) -> Array:
        """The poses there."""
        return self._samples.poses_at(self.along_route(places))

    def most_strained(self) -> Array:
        """The place at which the limits fight hardest."""
        return np.array(
            [np.abs(spline.gaps(self._knots).values).argmax() % len(self._gears)], float
        )

    def too_near(self, poses: Array, places: Array) -> Array:
        """Those at which it has lost too much clearance."""
        return places[self._corridor.has_lost(poses, self._probes_at(places))]

    def keep_clearer(self, places: Array) -> None:
        self._corridor.narrow(self._probes_at(places))

    def keep_closer(self, places: Array) -> None:
        """To the route, about these."""
        reach = LEASH_REACH * self._limits.scale / self._limits.span
        knots = np.arange(len(self._knots))
        first, stop = places.searchsorted(knots - reach), places.searchsorted(knots + reach)
        self._leash[first < stop] *= LEASH_GROWTH

    def keep_to(self, places: Array, poses: Array, nudges: Array) -> None:
        """At each place, stay at least so far from where the curve is now, in that direction."""
        unit = self._limits.scale, self._limits.scale, 1
        ways = nudges / unit / np.linalg.norm(nudges / unit, axis=1, keepdims=True)
        fences = np.column_stack([places, ways, (ways * (poses + nudges) / unit).sum(axis=1)])
        self._fences = np.vstack([self._fences, fences])

    def _probes_at(self, places: Array) -> NDArray[np.intp]:
        return np.minimum((self._probes + self._shares).searchsorted(places), len(self._probes) - 1)

    def _bound_spans(self) -> None:
        """No stretch shrinks to a twitch, and a robot that may only back out goes no farther."""
        view, scale, gears = self._request.view, self._limits.scale, self._gears
        spans = np.abs(self._route[:-1, SPAN])
        stretches = (gears == 0).cumsum()
        lengths = np.bincount(stretches, spans)[stretches]
        least = np.maximum(
            1.05 * view.robot.least_stretch / scale / lengths * (gears == 0).any(), SHRINK
        )
        most = np.maximum(GROW, (1 + self._limits.ramp / scale) / lengths)
        most = np.minimum(
            most,
            np.where(gears < 0, OF_SHARPNESS * self._limits.reversing / scale / lengths, math.inf),
        )
        bounds = np.sort(gears * spans * np.stack([np.minimum(least, most), most]), axis=0)
        self._low[:-1, SPAN], self._high[:-1, SPAN] = bounds

    def _always(self) -> Residuals:
        knots, spans, scale = self._knots, self._spans, self._limits.scale
        span = self._limits.span / scale
        aim = self._route.copy()
        if not self._keeps_shape:
            aim[:, CURVATURE] = 0
            aim[:-1, SPAN] -= self._gears * TENSION / 2 * span / UNEVEN
        weights = np.zeros(knots.shape)
        weights[:] = np.sqrt([OFFSET * span, OFFSET * span, 0, BEND * span, UNEVEN / span])
        weights[:, [X, Y]] *= np.sqrt(self._leash)[:, np.newaxis]
        weights[:, HEADING] = np.sqrt(ASKEW * span * (self._leash - 1))
        weights[:-1, SPAN][self._gears == 0] = JOINED
        for knot, end in zip((0, -1), self._ends, strict=True):
            bend = None if end.curvature is None else end.curvature * scale
            pins = end.point.real / scale, end.point.imag / scale, end.heading, bend
            for column, value in enumerate(pins):
                if value is not None:
                    aim[knot, column], weights[knot, column] = value, JOINED

        gaps, errors = spline.gaps(knots), knots - aim
        changes = np.diff(knots[:, CURVATURE] - self._keeps_shape * self._route[:, CURVATURE])
        weight = math.sqrt(SHARPNESS / span)
        return Residuals.joined(
            [
                Residuals(gaps.knots, JOINED * gaps.slopes, JOINED * gaps.values),
                _of_each(weights, errors, weights > 0),
                _rows(
                    spans, weight * changes[spans], {CURVATURE: -weight, NEXT + CURVATURE: weight}
                ),
            ]
        )

    def _one_sided(self, reach: float) -> Residuals:
        """Those that could come to count, if no knot moves by more than `reach`."""
        knots, spans, limits = self._knots, self._spans, self._limits
        parts = [self._clearances(reach)]
        for sign, bounds in (1, self._high), (-1, self._low):
            weights = np.full(knots.shape, sign * LIMIT)
            parts.append(_of_each(weights, knots - bounds, np.isfinite(bounds)))
            if limits.is_promised:
                rate = OF_SHARPNESS * limits.sharpness * limits.scale**2 * self._gears[spans]
                weight = LIMIT / np.abs(rate).max().clip(max=1)
                excess = sign * np.diff(knots[:, CURVATURE])[spans] - rate * knots[spans, SPAN]
                slopes = {CURVATURE: -sign * weight, NEXT + CURVATURE: sign * weight}
                parts.append(_rows(spans, weight * excess, slopes | {SPAN: -weight * rate}))
            elif limits.curvature * limits.scale > EASY_CURVATURE:
                is_bend = np.broadcast_to(np.arange(WIDTH) == CURVATURE, knots.shape)
                parts.append(_of_each(weights / 30, knots - sign * EASY_CURVATURE, is_bend))
        places, ways, least = self._fences[:, 0], self._fences[:, 1:4], self._fences[:, 4]
        fenced = np.minimum(places.astype(np.intp), len(knots) - 2)
        shares = places - fenced
        shortfalls = least - (ways * spline.poses_at(knots, fenced, shares)).sum(axis=1)
        parts.append(_between(fenced, shares, -FENCE * ways, FENCE * shortfalls))
        return Residuals.joined(parts)

    def _clearances(self, reach: float) -> Residuals:
        corridor, scale = self._corridor, self._limits.scale
        poses = spline.poses_at(self._knots, self._probes, self._shares) * (scale, scale, 1)
        contacts = corridor.contacts(
            poses, np.maximum(corridor.wanted + 1, corridor.least + reach * scale)
        )
        checkers, probes, _ = found = np.nonzero(contacts[..., 0] < math.inf)
        gaps, by = contacts[found][:, 0], contacts[found][:, 1:] / (1, 1, scale)
        density = math.sqrt(self._limits.span / scale * len(self._spans) / len(self._probes))
        parts = []
        for floor, weight in (corridor.least, LIMIT), (corridor.wanted, WANTED * density):
            shortfalls = weight * (floor[checkers, probes] - gaps) / scale
            parts.append(
                _between(self._probes[probes], self._shares[probes], -weight * by, shortfalls)
            )
        return Residuals.joined(parts)


def _knots_along(
    samples: Samples, first: int, last: int, limits: Limits
) -> tuple[Array, Array, NDArray[np.intp]]:
    """Knots on the route, how far along it each is, and the gear of each span."""
    cusps = first + 1 + np.flatnonzero(samples.is_cusp[first + 1 : last])
    places, bends, gears = [], [], []
    for begin, end in pairwise([first, *cusps, last]):
        along = samples.along[begin : end + 1]
        count = max(math.ceil((along[-1] - along[0]) / limits.span), MIN_SPANS)
        places.append(np.linspace(along[0], along[-1], count + 1))
        middles = (along[1:] + along[:-1]) / 2
        bends.append(np.interp(places[-1], middles, samples.curvatures[begin:end]))
        gears += [samples.gears[begin]] * count + [0]
    along = np.concatenate(places)
    poses = samples.poses_at(along)
    poses[[0, -1], HEADING] = samples.leaving[first], samples.arriving[last]
    knots = np.column_stack([poses, np.concatenate(bends), np.append(np.diff(along), 0) * gears])
    scale = limits.scale
    return knots / (scale, scale, 1, 1 / scale, scale), along, np.array(gears[:-1])


def _rows(knots: NDArray[np.intp], values: Array, slopes: dict) -> Residuals:
    table = np.zeros((len(knots), 2 * WIDTH))
    for column, slope in slopes.items():
        table[:, column] = slope
    return Residuals(knots, table, values)


def _between(spans: NDArray[np.intp], shares: Array, by_pose: Array, values: Array) -> Residuals:
    """Residuals of the poses at these shares of these spans."""
    slopes = np.zeros((len(spans), 2 * WIDTH))
    slopes[:, NEXT : NEXT + 3] = late = by_pose * shares[:, np.newaxis]
    slopes[:, :3] = by_pose - late
    return Residuals(spans, slopes, values)


def _of_each(weights: Array, errors: Array, is_used: NDArray[np.bool_]) -> Residuals:
    """One for each chosen variable of each knot. The last knot is the next of the one before."""
    knots, columns = np.nonzero(is_used)
    is_last, weight = knots == len(errors) - 1, weights[is_used]
    table = np.zeros((len(knots), 2 * WIDTH))
    table[np.arange(len(knots)), columns + NEXT * is_last] = weight
    return Residuals(knots - is_last, table, weight * errors[is_used])
