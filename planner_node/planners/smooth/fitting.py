"""Fitting a clothoid spline to part of a route, by Gauss-Newton.

A **place** on the curve is counted in knots, and keeps its meaning as they move.
"""

import math
from itertools import pairwise

import numpy as np

from planner_node.planners.request import Request
from planner_node.planners.smooth import spline
from planner_node.planners.smooth.corridor import Corridor
from planner_node.planners.smooth.least_squares import Array, Indices, Residuals, minimum
from planner_node.planners.smooth.limits import Limits
from planner_node.planners.smooth.objective import TENSION, End, Objective
from planner_node.planners.smooth.samples import Samples
from planner_node.planners.smooth.spline import CURVATURE, HEADING, SPAN, X, Y

MIN_SPANS = 4  # between two cusps: enough to steer one way and the other
PROBE_SPACING, MAX_PROBES = 1.5, 4  # cells between the poses whose clearance is kept; in a span
MAX_SHIFT, MAX_TURN = 0.25, 0.5  # of a knot in one step, in scales and radians: the linear range
SETTLED = 0.04  # the share of those under which a step is the last
MAX_STEPS = 25  # a round robot's curve takes about 4, and a car's about 12
MAX_GAP = 1e-3  # scales between two spans, that the closing of the arcs makes up
DAMPING, DAMPING_GROWTH = 0.01, 1.4  # it grows with each step, since two contacts may alternate
LEASH_REACH, LEASH_GROWTH = 0.5, 8  # scales; a factor that about halves the offset
FENCE = 50.0  # multiplies a shortfall; it yields to the robot's own limits


class Fit:
    """From one vertex of the samples to another. What it is given and gives back is in cells."""

    def __init__(
        self,
        request: Request,
        limits: Limits,
        samples: Samples,
        vertices: tuple[int, int],
        ends: tuple[End, End],
        keeps_shape: bool,
    ) -> None:
        self._poll, self._limits, self._samples = request.budget.poll, limits, samples
        self._ends, self._units = ends, spline.units(limits.scale)
        knots, self._along, self._gears = _knots_along(samples, *vertices, limits.span)
        self._knots = knots / self._units
        self._objective = Objective(limits, self._knots, self._gears, ends, keeps_shape)
        self._fences = np.empty((0, 5))  # a place, a direction, and how far that way it must be

        count = min(math.ceil(limits.span / max(PROBE_SPACING, limits.arc)), MAX_PROBES)
        probes = np.add.outer(np.flatnonzero(self._gears), np.arange(count) / count)
        self._probes = np.append(probes, len(self._gears))
        along = self.along_route(self._probes) - self._along[0]
        self._corridor = Corridor(request.model, limits, self.route_at(self._probes), along)

    def settle(self) -> bool:
        """Move the knots until they stay. False if they are no path by then."""
        objective, knots, reach = self._objective, self._knots, MAX_SHIFT
        for count in range(MAX_STEPS):
            self._poll()
            damping = np.full(knots.shape, DAMPING * DAMPING_GROWTH**count)
            # A turn lengthens the curve by its square, which the linear model cannot see.
            damping[:, HEADING] += TENSION / 2 * self._limits.span / self._limits.scale
            limits = [objective.one_sided(knots), self._clearances(reach), self._fenced()]
            step = minimum(objective.always(knots), Residuals.joined(limits), damping)
            shift, turn = np.abs(step[:, [X, Y, SPAN]]).max(), np.abs(step[:, HEADING]).max()
            knots += step / max(shift / reach, turn / MAX_TURN, 1)
            if max(shift / MAX_SHIFT, turn / MAX_TURN, np.abs(step[:, CURVATURE]).max()) < SETTLED:
                break
            reach = min(2 * max(shift, SETTLED * MAX_SHIFT), MAX_SHIFT)
        return np.abs(spline.gaps(knots).values).max() < MAX_GAP

    def poses(self) -> Array:
        """From exactly one end to the other, each joined to the next by an arc."""
        knots = self._knots * self._units
        start, end = (
            (end.point.real, end.point.imag, knot[HEADING] if end.heading is None else end.heading)
            for end, knot in zip(self._ends, knots[[0, -1]], strict=True)
        )
        return spline.as_arcs(knots, self._gears, start, end, self._limits.arc)

    def places_at(self, lengths: Array | list[float]) -> Array:
        """From their distances along the curve."""
        along = np.append(0, np.abs(self._knots[:-1, SPAN]).cumsum()) * self._limits.scale
        return np.interp(lengths, along, np.arange(len(along)))

    def along_route(self, places: Array) -> Array:
        """How far along the route each began."""
        return np.interp(places, np.arange(len(self._along)), self._along)

    def route_at(self, places: Array) -> Array:
        """The poses there."""
        return self._samples.poses_at(self.along_route(places))

    def most_strained(self) -> Array:
        """The one place at which the limits pull the knots farthest apart."""
        gaps = spline.gaps(self._knots)
        return gaps.knots[[np.abs(gaps.values).argmax()]].astype(float)

    def too_near(self, poses: Array, places: Array) -> Array:
        """The places of those that have lost too much clearance."""
        return places[self._corridor.has_lost(poses, self._probes.searchsorted(places))]

    def keep_clearer(self, places: Array) -> None:
        self._corridor.narrow(self._probes.searchsorted(places))

    def keep_closer(self, places: Array) -> None:
        """To the route, about these, which are in order."""
        reach = LEASH_REACH * self._limits.scale / self._limits.span
        knots = np.arange(len(self._knots))
        is_near = places.searchsorted(knots - reach) < places.searchsorted(knots + reach)
        self._objective.leash[is_near] *= LEASH_GROWTH

    def keep_to(self, places: Array, poses: Array, nudges: Array) -> None:
        """At each place, stay at least so far from where the curve is now, in that direction."""
        poses, nudges = poses / self._units[:3], nudges / self._units[:3]
        ways = nudges / np.linalg.norm(nudges, axis=1, keepdims=True)
        fences = np.column_stack([places, ways, (ways * (poses + nudges)).sum(axis=1)])
        self._fences = np.vstack([self._fences, fences])

    def _fenced(self) -> Residuals:
        places, ways, least = self._fences[:, 0], self._fences[:, 1:4], self._fences[:, 4]
        shortfalls = least - (ways * spline.poses_at(self._knots, places)).sum(axis=1)
        return spline.of_poses(self._knots, places, -ways, shortfalls).times(FENCE)

    def _clearances(self, reach: float) -> Residuals:
        """Those that could come to count, if no knot moves by more than `reach`."""
        scale, units = self._limits.scale, self._units[:3]
        poses = spline.poses_at(self._knots, self._probes) * units
        probes, slopes, shortfalls = self._corridor.shortfalls(poses, reach * scale)
        rows = spline.of_poses(self._knots, self._probes[probes], slopes * units, shortfalls)
        return rows.times(1 / scale)


def _knots_along(
    samples: Samples, first: int, last: int, span: float
) -> tuple[Array, Array, Indices]:
    """Knots on the route, how far along it each is, and the gear of each span."""
    cusps = first + 1 + np.flatnonzero(samples.is_cusp[first + 1 : last])
    lengths, bends, gears = [], [], []
    for begin, end in pairwise([first, *cusps, last]):
        along = samples.along[begin : end + 1]
        count = max(math.ceil((along[-1] - along[0]) / span), MIN_SPANS)
        lengths.append(np.linspace(along[0], along[-1], count + 1))
        middles = (along[1:] + along[:-1]) / 2
        bends.append(np.interp(lengths[-1], middles, samples.curvatures[begin:end]))
        gears += [samples.gears[begin]] * count + [0]
    along = np.concatenate(lengths)
    poses = samples.poses_at(along)
    poses[[0, -1], HEADING] = samples.leaving[first], samples.arriving[last]
    knots = np.column_stack([poses, np.concatenate(bends), np.append(np.diff(along), 0) * gears])
    return knots, along, np.array(gears[:-1])
