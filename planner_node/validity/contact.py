"""The one exception to clearance: a start that is in contact may be left, but never deeper.

Each obstacle, zone or patch of closed cells that the start touches is a contact of its own. From
all else the robot keeps clear as usual. Poses are (u, v, heading).
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from planner_node.concurrency.budget import Poll, polled
from planner_node.costs.solids import Solids, closed_values
from planner_node.geometry.poses import GridPose, Point
from planner_node.geometry.track import Track
from planner_node.maps.occupancy import OCCUPIED
from planner_node.maps.windows import Window
from planner_node.planners.shaped.robot import Robot, guard
from planner_node.validity.collision import PRECISION, CollisionChecker
from planner_node.world.view import View

RANGE = 5.0  # metres, beyond those to the edge of a zone, within which a way out must end
MAX_RANGE = 500  # cells, of each of the two
# Depth is measured at steps of this share of it or of the body's half width, and of at least STEP.
STEP, STEP_SHARE = 0.25, 1 / 24
NOISE = 0.01  # cells by which it may seem to grow; the check measures elsewhere, and allows a step
BASE_POINT = [(0.0, 0.0)]

Mask = NDArray[np.bool_]


class _Overlap(NamedTuple):
    sweep: CollisionChecker  # of only what is overlapped
    gap: float  # at the start
    step: float


class Contact:
    """What a robot touches at its start. It is false if that is nothing.

    `steps_taken` counts the work of `follow`.
    """

    def __init__(
        self, view: View, robot: Robot, start: GridPose, poll: Poll, for_check: bool = False
    ) -> None:
        grid = view.grid
        self.range = min(RANGE / grid.resolution, MAX_RANGE) + robot.reach
        self.range += _depth_in_zones(view, start)
        self.steps_taken = 0
        window = Window.holding(start[:2]).grown(math.ceil(self.range + robot.reach) + 2)
        self._corner = window.columns.start, window.rows.start
        self._robot, self._start, self._poll = robot, self._local(start), poll
        self._for_check = for_check
        self._strict, self._kept = guard(grid.rounding), guard(grid.rounding, for_check)
        self._kept_clear: list[CollisionChecker] = []
        self._overlaps: list[_Overlap] = []
        self._to_leave: list[CollisionChecker] = []

        inside = window & Window.whole(grid.data.shape)

        def mask(marked: Mask, off_the_map: bool = False) -> Mask:
            whole = np.full(window.shape, off_the_map)
            whole[inside.within(window)] = marked
            return whole

        cells, body = grid.data[inside], (robot.outline, robot.padding)
        obstacles = mask(cells >= view.inflation.occupied_threshold)
        # Nothing tells on which side of an obstacle a robot is whose base point is inside it.
        self._is_buried = robot.covers_its_base and self._is_under_base(obstacles)
        self._add(obstacles, *body)
        self._add(mask(np.isin(cells, closed_values(view.inflation)), True), BASE_POINT, 0)
        if view.zones is not None:
            self._add(mask(view.zones.filled(inside)[inside] == OCCUPIED), *body, is_zone=True)

    def __bool__(self) -> bool:
        return bool(self._to_leave)

    def follow(self, track: Track) -> tuple[float, bool]:
        """How many of its moves are made until the robot is clear, or may go no farther; and which.

        The track begins at the start, or where an earlier one was followed to.
        """
        if self._is_buried:
            return 0.0, False
        spacing = min((overlap.step for overlap in self._overlaps), default=1.0)
        noise = NOISE + 1.2 * spacing * self._for_check
        before, done = self._local(track[0]), 0.0
        for extent, pose in polled(self._steps(track, spacing), self._poll):
            step = Track([before, here := self._local(pose)])
            self.steps_taken += 1
            if (
                math.dist(here[:2], self._start[:2]) > self.range
                or any(sweep.free_extent(step) < 1 for sweep in self._kept_clear)
                or any(sweep.gap_at(here) < gap - noise for sweep, gap, _ in self._overlaps)
            ):
                break
            if all(sweep.fits(here) for sweep in self._to_leave):
                return extent, True
            before, done = here, extent
        return done, False

    def _steps(self, track: Track, spacing: float) -> Iterator[tuple[float, GridPose]]:
        for index, length in enumerate(track.lengths()):
            turn = math.remainder(track[index + 1][2] - track[index][2], math.tau)
            steps = math.ceil((length + abs(turn) * self._robot.reach) / spacing)
            for step in range(1, steps + 1):
                yield index + step / steps, track.partway(index, step / steps)

    def _local(self, pose: GridPose) -> GridPose:
        return pose[0] - self._corner[0], pose[1] - self._corner[1], pose[2]

    def _is_under_base(self, cells: Mask) -> bool:
        return bool(cells[int(self._start[1]), int(self._start[0])])

    def _add(
        self, solid: Mask, outline: list[Point], padding: float, is_zone: bool = False
    ) -> None:
        (u, v, heading), strictly = self._start, padding + self._strict
        if not _sweep(solid, outline, strictly).fits(self._start):
            labels = ndimage.label(solid, np.ones((3, 3)))[0]
            near = Window.holding((u, v)).grown(math.ceil(self._robot.reach) + 1)
            within = u - near.columns.start, v - near.rows.start, heading
            for label in polled(np.setdiff1d(labels[near], [0]), self._poll):
                if not _sweep(labels[near] == label, outline, strictly).fits(within):
                    part = labels == label
                    solid = solid & ~part
                    self._to_leave.append(_sweep(part, outline, strictly))
                    # Any turn takes some corner deeper, and inside a zone that harms nothing.
                    is_inside = is_zone and self._is_under_base(part)
                    self._go_no_deeper(part, BASE_POINT if is_inside else outline, strictly)
        self._kept_clear.append(_sweep(solid, outline, padding + self._kept))

    def _go_no_deeper(self, part: Mask, outline: list[Point], padding: float) -> None:
        robot, sweep = self._robot, _sweep(part, outline, padding)
        gap = sweep.gap_at(self._start)
        if gap > 4 * self._strict:
            least = gap - 2 * PRECISION - 2 * (self._strict - self._kept)
            self._kept_clear.append(_sweep(part, outline, least))
            return
        step = max(STEP, STEP_SHARE * max(robot.half_width, -gap))
        self._overlaps.append(_Overlap(sweep, gap, step))
        if len(outline) > 1:
            # A thin wall that lies across the body gets no deeper as the robot drives through it.
            middle = BASE_POINT if robot.covers_its_base else robot.spine[:1]
            self._go_no_deeper(part, middle, 2 * robot.reach)


def _sweep(cells: Mask, outline: list[Point], padding: float) -> CollisionChecker:
    return CollisionChecker(Solids(cells.view(np.int8), [1]), outline, padding)


def _depth_in_zones(view: View, start: GridPose) -> float:
    if view.zones is None:
        return 0.0
    zones = view.zones.filled(Window.holding(start[:2]).grown(MAX_RANGE))
    depth = -CollisionChecker(Solids(zones, [OCCUPIED]), BASE_POINT, PRECISION).gap_at(start)
    return min(max(depth, 0.0), MAX_RANGE)
