"""A clothoid spline: knots, between which the curvature changes evenly with distance.

A knot is a row of x, y, heading, curvature, and the length of the span to the next, which is
negative in reverse. A cusp is a span of no length, so the curvature may step there. The knots are
free variables, and are a path only once `gaps` are all 0: this is multiple shooting.
"""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.poses import GridPose
from planner_node.planners.smooth.least_squares import Array, Indices, Residuals

X, Y, HEADING, CURVATURE, SPAN = range(WIDTH := 5)
NEXT = WIDTH  # added to one of those, for the slope by the next knot

SIMPSON_SHARES, SIMPSON_WEIGHTS = np.array([0, 0.5, 1]), np.array([1, 4, 1]) / 6
OF_LONGEST = 0.99  # that an arc may be before the closing, which may lengthen it
CLOSINGS = 3  # Newton steps, which take a millimetre to rounding


def units(length: float) -> Array:
    """Of a knot's columns, where this is the unit of length."""
    return np.array([length, length, 1, 1 / length, length])


def gaps(knots: Array) -> Residuals:
    """By how much each span misses the next knot: all in x, then in y, and then in heading."""
    here, there = knots[:-1], knots[1:]
    span, late = here[:, SPAN], SIMPSON_SHARES**2 / 2
    early = SIMPSON_SHARES - late
    bends = np.outer(here[:, CURVATURE], early) + np.outer(there[:, CURVATURE], late)
    ways = SIMPSON_WEIGHTS * np.exp(1j * (here[:, [HEADING]] + here[:, [SPAN]] * bends))
    way = ways.sum(axis=1)

    by = np.zeros((len(here), 2 * WIDTH), complex)
    by[:, [X, Y, NEXT + X, NEXT + Y]] = 1, 1j, -1, -1j
    by[:, HEADING] = 1j * span * way
    by[:, CURVATURE] = 1j * span**2 * (ways * early).sum(axis=1)
    by[:, NEXT + CURVATURE] = 1j * span**2 * (ways * late).sum(axis=1)
    by[:, SPAN] = way + 1j * span * (ways * bends).sum(axis=1)
    missed = span * way - np.diff(points_of(knots))

    turn_by = np.zeros(by.shape)
    turn_by[:, [HEADING, NEXT + HEADING]] = 1, -1
    turn_by[:, CURVATURE] = turn_by[:, NEXT + CURVATURE] = span / 2
    turn_by[:, SPAN] = bends[:, -1]
    unturned = span * bends[:, -1] - np.diff(knots[:, HEADING])
    return Residuals(
        np.tile(np.arange(len(here)), 3),
        np.vstack([by.real, by.imag, turn_by]),
        np.concatenate([missed.real, missed.imag, unturned]),
    )


def points_of(rows: Array) -> NDArray[np.complex128]:
    return rows[:, X] + 1j * rows[:, Y]


def poses_at(knots: Array, places: Array) -> Array:
    """Rows of x, y and heading, at places counted in knots. Only the headings are exact."""
    spans, shares = _spans_at(knots, places)
    here, there = knots[spans], knots[spans + 1]
    change, bulge = there - here, shares * (1 - shares) / 2
    points = points_of(here) + points_of(change) * (shares - 1j * change[:, HEADING] * bulge)
    turns = change[:, HEADING] * shares - here[:, SPAN] * change[:, CURVATURE] * bulge
    return np.column_stack([points.real, points.imag, here[:, HEADING] + turns])


def of_poses(knots: Array, places: Array, slopes: Array, values: Array) -> Residuals:
    """Residuals that have these `slopes` by the x, y and heading at each place."""
    spans, shares = _spans_at(knots, places)
    table = np.zeros((len(spans), 2 * WIDTH))
    table[:, NEXT : NEXT + 3] = late = slopes * shares[:, np.newaxis]
    table[:, :3] = slopes - late
    return Residuals(spans, table, values)


def as_arcs(knots: Array, gears: Indices, start: GridPose, end: GridPose, longest: float) -> Array:
    """Poses that join two ends exactly, by arcs that follow the spline. `gears` is 0 at a cusp.

    The arcs between two cusps are of one length, so that the poses show the curvature evenly.
    """
    lengths, turns = [], []
    for before, stop in pairwise([-1, *np.flatnonzero(gears == 0), len(gears)]):
        along = np.append(0, np.abs(knots[before + 1 : stop, SPAN]).cumsum())
        count = math.ceil(along[-1] / longest / OF_LONGEST)
        places = np.interp(np.linspace(0, along[-1], count + 1), along, np.arange(len(along)))
        turns.append(np.diff(poses_at(knots, before + 1 + places)[:, HEADING]))
        lengths.append(np.full(count, gears[before + 1] * along[-1] / count))
    return _closed(np.concatenate(lengths), np.concatenate(turns), start, end)


def _spans_at(knots: Array, places: Array) -> tuple[Indices, Array]:
    """The span of each, and the share of it."""
    spans = np.minimum(places.astype(np.intp), len(knots) - 2)
    return spans, places - spans


def _closed(lengths: Array, turns: Array, start: GridPose, end: GridPose) -> Array:
    """The poses after each arc, with the least change to the arcs that makes them end exactly."""
    scale = np.abs(lengths).sum()  # so that lengthening the arcs counts as much as bending them
    for _ in range(CLOSINGS + 1):
        headings = start[2] + np.append(0, turns.cumsum())
        ways = np.exp(1j * (headings[1:] - turns / 2))
        chords = lengths * ways * np.sinc(turns / math.tau)
        points = complex(*start[:2]) + np.append(0, chords.cumsum())
        missed = complex(*end[:2]) - points[-1]
        by = np.append(1j * (points[-1] - points[1:] + chords / 2), scale * ways)
        slopes = np.stack([by.real, by.imag, np.arange(len(by)) < len(turns)])
        pulls = np.linalg.lstsq(
            slopes @ slopes.T, [missed.real, missed.imag, end[2] - headings[-1]], rcond=None
        )[0]
        bend, stretch = np.split(pulls @ slopes, 2)
        turns, lengths = turns + bend, lengths + scale * stretch
    poses = np.column_stack([points.real, points.imag, headings])
    poses[-1] = end
    return poses
