"""Replacing each corner of a route, and each step in its curvature, by a curve.

Only a window about each is changed, so a long straight stays as it is. Windows that overlap are
fitted as one, which merges neighbouring corners. Lengths are in cells.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import GridPose, Point
from planner_node.geometry.track import Track
from planner_node.planners.plan import Route
from planner_node.planners.request import Request
from planner_node.planners.smooth.fitting import Fit
from planner_node.planners.smooth.limits import Ends, Limits
from planner_node.planners.smooth.objective import End
from planner_node.planners.smooth.samples import ROUNDING, SLIVER, Samples
from planner_node.planners.smooth.trial import MisfitError, checked_curve

MAX_OFFSET = 0.4  # scales from the route, where a curve is to keep to a lane or to one side
MAX_ROUNDED = 0.8 * math.pi  # a sharper corner is a turning back, which a spin does best
# An S-bend that closes a gap within this many times the root of gap * scale is as tight as a spin.
MIN_RUN_IN = 1.5


class SteeringError(PlanningError):
    """No curve that the car can steer fits the route about this `place`, in the world."""

    def __init__(self, place: Point) -> None:
        message = (
            f"the car has no room to steer gradually near ({place[0]:.2f}, {place[1]:.2f}); give "
            "it more room there, or lower its speed and steering_distance"
        )
        super().__init__(Reason.NO_PATH, message, place)


class _Curve(NamedTuple):
    begin: float  # the extents of what it replaces
    end: float
    track: Track


class Smoother:
    """For one route, which is smooth already from `smooth_from` along it.

    No curve passes a vertex that is **kept**: any spin or step there stays.
    """

    def __init__(
        self,
        request: Request,
        limits: Limits,
        route: Route,
        ends: Ends,
        smooth_from: float = math.inf,
    ) -> None:
        if (route.nodes or request.view.rules) and not limits.is_promised:
            limits = limits._replace(offset=MAX_OFFSET * limits.scale)
        self._request, self._limits, self._route, self._ends = request, limits, route, ends
        self._robot, self._smooth_from = request.model.robot, smooth_from
        chords_from = smooth_from if self._robot.is_round else math.inf
        samples = self._samples = Samples(route.track, limits.arc, chords_from)

        # Only what lies between the way out and the approach may change, unless it starts on that.
        self._first = samples.vertex_at(route.way_out)
        entry = int(samples.along.searchsorted(samples.along[-1] - ends.approach + SLIVER)) - 1
        is_on_it = entry < 0 or np.ptp([*samples.leaving[entry:-1], samples.arriving[-1]]) > SLIVER
        self._last = len(samples) - 1 if is_on_it else entry
        is_old, spins = samples.along >= smooth_from, np.abs(samples.spins)
        has_stopped = is_old | samples.is_cusp | (np.arange(len(samples)) == self._first)
        self._is_kept = spins > np.where(has_stopped, SLIVER, MAX_ROUNDED)
        slides = np.flatnonzero(samples.gears == 0)
        self._is_kept[[0, -1, *slides, *slides + 1]] = True
        self._is_kept[self._first] |= limits.is_pinched  # a car may stop to steer once it is out

        self._is_rough = ~self._is_kept & (spins > ROUNDING)
        if len(samples) > 1:
            is_step = samples.sharpness() > limits.tolerated + ROUNDING / limits.scale**2
            self._is_rough |= is_step & (limits.is_promised | ~self._is_kept)
        self._is_rough &= ~is_old

    def smoothed(self) -> Route:
        """Where no curve fits, a corner is kept. For a car that steers slowly, `SteeringError`."""
        return self._with(list(self._curves(self._first, self._last)))

    def joined_from(self, start: GridPose) -> Route | None:
        """The route, which is smooth and begins beside the start, eased over to begin there."""
        samples, limits = self._samples, self._limits
        if self._last <= 0 or not samples.gears[0]:
            return None
        stop = 1 + int(self._is_kept[1:].argmax())
        last = min(samples.vertex_at(self._limits.reach), self._last, stop)
        point = complex(*start[:2])
        if samples.along[last] < MIN_RUN_IN * math.sqrt(
            abs(point - samples.points[0]) * limits.scale
        ):
            return None
        heading = float(samples.leaving[0])
        if abs(samples.spins[0]) <= SLIVER:  # or else it finishes the spin that it is in
            heading += math.remainder(start[2] - heading, math.tau)
        curvature = float(samples.curvatures[0])
        if limits.is_promised and abs(curvature) < limits.sharpness * limits.arc:
            curvature = 0.0  # a ramp's first arc, which must follow on from the leg before
        begin = End(point, None if self._robot.is_round else heading, curvature)
        try:
            curve = self._fitted(0, last, begin, self._end(last, -1, True))
        except MisfitError:
            return None
        parts = [] if self._robot.is_round else [Track([start])]
        return Route(Track.joined([*parts, curve.track, samples.track.between(curve.end)]))

    def _curves(self, first: int, last: int) -> Iterator[_Curve]:
        for begin, end in self._windows(first, last):
            try:
                yield self._curve(begin, end)
            except MisfitError as misfit:
                if self._limits.is_promised:
                    u, v, _ = self._samples.poses_at(np.array([misfit.along]))[0].tolist()
                    raise SteeringError(self._request.view.grid.to_world(u, v)) from None
                for part in self._parts_without(begin, end, misfit.along):
                    yield from self._curves(*part)

    def _parts_without(self, first: int, last: int, trouble: float) -> list[tuple[int, int]]:
        """Of a window, less the stretch or the corner at that distance along the route."""
        samples, run_in = self._samples, self._limits.span
        rough = first + np.flatnonzero(self._is_rough[first : last + 1])
        offsets = samples.along[rough] - trouble
        nearest = np.abs(offsets).argmin()
        stop = samples.vertex_at(trouble + offsets[offsets < 0].max(initial=-math.inf) + run_in)
        resume = samples.vertex_at(trouble + offsets[offsets > 0].min(initial=math.inf) - run_in)
        stop, resume = max(stop, first), min(resume, last)
        if abs(offsets[nearest]) > run_in and stop < resume:
            return [(first, stop), (resume, last)]
        self._is_rough[rough[nearest]], self._is_kept[rough[nearest]] = False, True
        return [(first, last)]

    def _windows(self, first: int, last: int) -> list[tuple[int, int]]:
        """Pairs of vertices, with none between them that is kept."""
        along, windows = self._samples.along, list[tuple[int, int]]()
        stops = np.union1d(first + np.flatnonzero(self._is_kept[first:last]), [first, last])
        rough = first + np.flatnonzero(self._is_rough[first : last + 1] & (first < last))
        for vertex in rough.tolist():
            stop = min(int(stops.searchsorted(vertex, "right")), len(stops) - 1)
            around = along.searchsorted(
                [along[vertex] - self._limits.reach, along[vertex] + self._limits.reach]
            )
            begin, end = around.clip(stops[stop - 1], stops[stop]).tolist()
            if windows and windows[-1][1] >= begin + self._is_kept[begin]:
                begin = windows.pop()[0]
            windows.append((begin, end))
        return windows

    def _curve(self, first: int, last: int) -> _Curve:
        begin = self._end(first, 1, self._ends.starts_straight)
        straight, free = self._end(last, -1, True), self._end(last, -1, self._ends.ends_straight)
        try:
            return self._fitted(first, last, begin, straight)
        except MisfitError:
            if free == straight:
                raise
        return self._fitted(first, last, begin, free)

    def _end(self, vertex: int, inwards: int, is_straight: bool) -> End:
        """A curve meets what lies outside it smoothly, unless the robot stops there."""
        samples, is_kept = self._samples, self._is_kept[vertex]
        point, is_goal = complex(samples.points[vertex]), vertex == len(samples) - 1
        heading = (samples.leaving if is_kept == (inwards > 0) else samples.arriving).item(vertex)
        if not (is_kept or samples.is_cusp[vertex]):
            return End(point, heading, samples.curvatures.item(vertex - (inwards > 0)))
        is_free = self._robot.is_round or (is_goal and self._ends.any_heading)
        is_steered = self._limits.is_promised and (is_goal or not vertex)
        curvature = 0.0 if is_straight and is_steered else None
        return End(point, None if is_free else heading, curvature, is_steered)

    def _extent(self, vertex: int, inwards: int) -> float:
        """At which a curve leaves the route or joins it. It takes in a spin that is not kept."""
        samples, is_kept = self._samples, self._is_kept[vertex]
        return (samples.after if is_kept == (inwards > 0) else samples.before).item(vertex)

    def _fitted(self, first: int, last: int, begin: End, end: End) -> _Curve:
        request, limits, samples = self._request, self._limits, self._samples
        is_back = samples.gears < 0
        elsewhere = samples.lengths[is_back].sum() - (samples.lengths * is_back)[first:last].sum()
        limits = limits._replace(reversing=max(limits.reversing - elsewhere, 0))
        fit = Fit(request, limits, samples, (first, last), (begin, end), not self._smooth_from)
        extents = self._extent(first, 1), self._extent(last, -1)
        old = _Curve(*extents, samples.track.between(*extents))
        track = checked_curve(request, limits, fit, old.track, partial(self._first_breach, old))
        return _Curve(*extents, track)

    def _first_breach(self, old: _Curve, track: Track) -> float:
        """How far along a curve, in place of the old one, it breaks a rule of direction."""
        model, route = self._request.model, self._route
        if not model.has_traffic_rules:
            return math.inf
        if model.validator.is_clear(old.track):
            extent, before = model.validator.first_contact(track), 0.0
        else:  # the route uses its leeway here, and only the check can tell how much is left
            track = self._with([old._replace(track=track)]).track
            extent, before = (
                model.first_breach(track, route.leeway)[0],
                route.track.length(old.begin),
            )
        return math.inf if extent == math.inf else track.length(extent) - before

    def _with(self, curves: list[_Curve]) -> Route:
        if not curves:
            return self._route
        track, parts, done = self._route.track, [], 0.0
        for curve in curves:
            parts += [track.between(done, curve.begin), curve.track]
            done = curve.end
        # An end whose heading was free would otherwise spin back to the route's.
        is_done = self._ends.any_heading and done >= self._samples.before[-1]
        parts += [] if is_done else [track.between(done)]
        return self._route._replace(track=Track.joined(parts), cost=math.nan)
