"""A route as closely spaced vertices, for a smoother to read. Lengths are in cells."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.track import Track
from planner_node.planners.smooth.least_squares import Array

SLIVER = 1e-3  # rounding would give so short a step any curvature, so it counts as a spin
ROUNDING = 1e-6  # radians
MAX_CHORD_TURN = 0.2  # radians between two chords of a curve; more is a corner


class Samples:
    """A spin is one vertex, which the robot reaches at the extent `before`, with the heading
    `arriving`, and leaves at `after`, with `leaving`. Headings are unwrapped.

    `lengths`, `gears` and `curvatures` are those of the steps between. A slide's gear is 0.
    """

    def __init__(self, track: Track, spacing: float, chords_from: float = math.inf) -> None:
        """A round robot's curves are drawn with chords, which are read as a curve from so far."""
        self.track = track
        extents, poses, _ = track.sampled(spacing, 1e-12)  # with some reach, so that spins show
        points, headings = poses[:, 0] + 1j * poses[:, 1], np.unwrap(poses[:, 2])
        steps = np.flatnonzero(np.abs(np.diff(points)) > SLIVER)
        reached, left = np.append(0, steps + 1), np.append(steps, len(points) - 1)
        self.before, self.after = extents[reached], extents[left]
        self.arriving, self.leaving = headings[reached], headings[left]
        self.points = points[reached]

        turns = self.arriving[1:] - self.leaving[:-1]
        chords = np.diff(points)[steps] * np.exp(-1j * (self.leaving[:-1] + turns / 2))
        self.lengths: Array = np.abs(chords) / np.sinc(turns / math.tau)
        self.along: Array = np.append(0, self.lengths.cumsum())
        is_slide = np.abs(chords.imag) > SLIVER * self.lengths
        self.gears: NDArray[np.intp] = np.where(chords.real < 0, -1, 1) * ~is_slide

        is_slight = (np.abs(self.spins) < MAX_CHORD_TURN) & (self.along >= chords_from)
        is_slight[[0, -1]] = False
        self.arriving[is_slight] = self.leaving[is_slight] = self.headings[is_slight]
        turns = self.arriving[1:] - self.leaving[:-1]
        self.curvatures: Array = turns * self.gears / self.lengths

    def __len__(self) -> int:
        return len(self.points)

    @property
    def spins(self) -> Array:
        return self.leaving - self.arriving

    @property
    def headings(self) -> Array:
        """Half way through any spin."""
        return (self.leaving + self.arriving) / 2

    @property
    def is_cusp(self) -> NDArray[np.bool_]:
        """For each vertex. So is each end of a slide."""
        return np.pad(np.diff(self.gears) != 0, 1)

    def sharpness(self) -> Array:
        """How fast the curvature changes at each vertex. It is 0 beyond the ends, and may step at
        a cusp.
        """
        lengths = np.pad(self.lengths, 1, "edge")
        changes = np.abs(np.diff(np.pad(self.curvatures, 1)))
        return ~self.is_cusp * changes * 2 / (lengths[:-1] + lengths[1:])

    def poses_at(self, lengths: Array) -> Array:
        """Rows of u, v and heading, at these distances along it."""
        points = np.interp(lengths, self.along, self.points)
        twice = np.column_stack([self.arriving, self.leaving]).ravel()
        headings = np.interp(lengths, self.along.repeat(2), twice)
        return np.column_stack([points.real, points.imag, headings])

    def vertex_at(self, length: float) -> int:
        """The first that is at least so far along, or else the last."""
        return min(int(self.along.searchsorted(length - SLIVER)), len(self) - 1)
