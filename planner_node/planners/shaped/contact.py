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

from planner_node.costs.solids import Solids, closed_values
from planner_node.costs.sweep import PRECISION, Sweep
from planner_node.geometry.poses import GridPose, Point
from planner_node.geometry.track import Track
from planner_node.maps.occupancy import OCCUPIED
from planner_node.maps.windows import Window
from planner_node.planners.shaped.robot import Robot, guard
from planner_node.world.view import View

RANGE = 5.0  # metres from the start, within which a way out must end
STEP = 0.25  # cells between the places at which depth is measured
# Cells by which it may seem to grow. The check measures at other places, and so allows more.
NOISE, NOISE_FOR_CHECK = 0.01, 0.3
BASE_POINT = [(0.0, 0.0)]

Mask = NDArray[np.bool_]


class _Touch(NamedTuple):
    sweep: Sweep  # of only what is touched
    least_gap: float


class Contact:
    """What a robot touches at its start. It is false if that is nothing."""

    def __init__(self, view: View, robot: Robot, start: GridPose, for_check: bool = False) -> None:
        grid = view.grid
        self._robot, self._start = robot, start
        self._range = min(RANGE / grid.resolution, 500) + robot.reach
        window = Window.holding(start[:2]).grown(math.ceil(self._range + robot.reach) + 2)
        self._corner = window.columns.start, window.rows.start
        self._noise = NOISE_FOR_CHECK if for_check else NOISE
        self._guards = guard(grid.rounding), guard(grid.rounding, for_check)
        self._kept_clear: list[Sweep] = []
        self._touches: list[_Touch] = []  # that overlap
        self._to_leave: list[Sweep] = []

        inside = window & Window.whole(grid.data.shape)

        def mask(marked: Mask, off_the_map: bool = False) -> Mask:
            whole = np.full(window.shape, off_the_map)
            whole[inside.within(window)] = marked
            return whole

        cells, body = grid.data[inside], (robot.outline, robot.padding)
        obstacles, (u, v, _) = mask(cells >= view.inflation.occupied_threshold), self._local(start)
        # Nothing tells on which side of an obstacle a robot is whose base point is inside it.
        self._is_buried = robot.covers_its_base and obstacles[int(v), int(u)]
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
        before, done = self._local(track[0]), 0.0
        for extent, pose in self._steps(track):
            step = Track([before, here := self._local(pose)])
            if (
                math.dist(pose[:2], self._start[:2]) > self._range
                or any(sweep.free_extent(step) < 1 for sweep in self._kept_clear)
                or any(sweep.gap_at(here) < least for sweep, least in self._touches)
            ):
                break
            if all(sweep.fits(here) for sweep in self._to_leave):
                return extent, True
            before, done = here, extent
        return done, False

    def _steps(self, track: Track) -> Iterator[tuple[float, GridPose]]:
        for index, length in enumerate(track.lengths()):
            turn = math.remainder(track[index + 1][2] - track[index][2], math.tau)
            steps = math.ceil((length + abs(turn) * self._robot.reach) / STEP)
            for step in range(1, steps + 1):
                yield index + step / steps, track.partway(index, step / steps)

    def _local(self, pose: GridPose) -> GridPose:
        return pose[0] - self._corner[0], pose[1] - self._corner[1], pose[2]

    def _add(
        self, solid: Mask, outline: list[Point], padding: float, is_zone: bool = False
    ) -> None:
        start, (strict, kept) = self._local(self._start), self._guards

        def sweep_of(cells: Mask, distance: float, of: list[Point] = outline) -> Sweep:
            return Sweep(Solids(cells.view(np.int8), [1]), of, distance)

        if not sweep_of(solid, padding + strict).fits(start):
            labels = ndimage.label(solid, np.ones((3, 3)))[0]
            near = Window.holding(start[:2]).grown(math.ceil(self._robot.reach) + 1)
            for label in np.setdiff1d(labels[near], [0]):
                part = labels == label
                sweep = sweep_of(part, padding + strict)
                if sweep.fits(start):
                    continue
                solid = solid & ~part
                self._to_leave.append(sweep)
                if is_zone and part[int(start[1]), int(start[0])]:
                    # Any turn takes some corner deeper, and in a zone that harms nothing.
                    sweep = sweep_of(part, strict, BASE_POINT)
                gap = sweep.gap_at(start)
                if gap > 4 * strict:
                    self._kept_clear.append(
                        sweep_of(part, gap - 2 * PRECISION - 2 * (strict - kept))
                    )
                else:
                    self._touches.append(_Touch(sweep, gap - self._noise))
        self._kept_clear.append(sweep_of(solid, padding + kept))
