"""The one exception to clearance: a robot that starts too near something may leave it.

The rule holds for each kind of cell apart, and a kind that the start is clear of is kept clear of
as usual. Planning chooses its way out by this rule, and the check judges it by the same.

| At the start                 | While it leaves                                                 |
|------------------------------|-----------------------------------------------------------------|
| Within the padding or radius | A circle comes no nearer, and a polygon only by `LEEWAY`        |
| A centre or base point in it | That point does not go back in once it is out                   |
| A shaped body overlaps it    | It goes no deeper, and touches no other patch of that kind      |

Poses are (u, v, heading), and lengths are in cells.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from planner_node.concurrency.budget import Poll, polled
from planner_node.config.robot import Robot
from planner_node.costs.kinds import CLOSED, OBSTACLE, OUTSIDE, UNMAPPED, ZONE
from planner_node.costs.terrain import Terrain
from planner_node.geometry.footprint import BASE_POINT, Footprint
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.maps.windows import Window
from planner_node.validity.collision import CollisionChecker
from planner_node.validity.guards import Guard, planning_guard
from planner_node.world.view import View

# Metres, or half the gap if that is less. Any turn away from a wall swings a box's tail towards it.
LEEWAY = 0.01
# Metres beyond the body's reach within which a way out must end. A round robot leaves straight,
# and any other may need a long, shallow arc.
ROUND_RANGE, SHAPED_RANGE = 1.0, 5.0
MAX_RANGE = 500  # cells, for a shaped robot, which labels the patches within its range
STEP = 0.25  # between two poses that are measured
STEP_SHARE = 1 / 24  # or this share of the depth or the body's half width, which is slow to measure
NOISE = 0.01  # by which a depth may seem to grow
FIRST_TOUCH = 1000  # roundings that are not tested, of a path from exactly on an obstacle's edge
MARKED_IS_SOLID = bytes([0, OBSTACLE]).ljust(256, b"\0")

Limit = Callable[[Track, float], float]  # the extent at which a track breaks it, before an end
Mask = NDArray[np.bool_]


class Contact:
    """The limits on a robot that leaves this start, kept with this `guard`.

    With `crosses_zones`, a round robot that reaches into a keepout zone is not bound by zones.
    """

    def __init__(
        self,
        view: View,
        robot: Robot,
        start: GridPose,
        guard: Guard,
        poll: Poll,
        crosses_zones: bool = False,
    ) -> None:
        self._view, self._robot, self._start, self._poll = view, robot, start, poll
        self._guard, self._strict = guard, planning_guard(robot, view.grid.rounding)
        self._limits: list[Limit] = []
        self.touched = 0  # the kinds of cell
        body, resolution = robot.body, view.grid.resolution
        self.range = body.reach + ROUND_RANGE / resolution
        if not robot.is_round:
            self.range = body.reach + min(SHAPED_RANGE / resolution, MAX_RANGE) + self._zone_depth()
        if view.keepout:
            view.keepout.filled(self._surroundings())

        if (one_way := view.one_way) and guard == self._strict:  # the check has its own test of it
            self._limits.append(lambda track, end: one_way.first_barred(track, 0, math.inf))
        for kinds in OUTSIDE, CLOSED:
            self._add(kinds, BASE_POINT, 0, is_point=True)
        for kinds in OBSTACLE, view.inflation.solid & (UNMAPPED | OUTSIDE), ZONE:
            self._add(kinds, body.outline, body.padding, is_point=robot.is_round)
        if crosses_zones and robot.is_round and self.touched & ZONE:
            self._limits.pop()

    def first_breach(self, track: Track, end: float = math.inf) -> float:
        """The extent at which a track first breaks the rule; infinite if not before the end."""
        breach = math.inf
        for limit in self._limits:
            breach = min(breach, limit(track, min(breach, end)))
        return breach

    def _add(self, kinds: int, outline: Footprint, padding: float, is_point: bool) -> None:
        checker = partial(CollisionChecker, self._view.terrain, kinds, outline)
        strictly = checker(self._strict.on(padding))
        if strictly.fits(self._start):
            self._keep_clear(checker(self._guard.on(padding)))
            return
        self.touched |= kinds
        gap = strictly.gap_at(self._start, is_signed=False)
        if gap > 4 * self._strict.least:
            leeway = min(LEEWAY / self._view.grid.resolution, gap / 2) if len(outline) > 1 else 0
            least = gap - max(leeway, 2 * self._strict.extra, 0)
            self._keep_clear(checker(self._guard.on(min(least, padding))))
        elif is_point:
            self._stay_out_once_out(checker(self._guard.least), kinds in (OBSTACLE, OUTSIDE))
        else:
            self._leave_overlap(kinds, outline, padding)

    def _keep_clear(self, checker: CollisionChecker, local: Callable = lambda track: track) -> None:
        self._limits.append(lambda track, end: checker.first_contact(local(track), 0, end))

    def _stay_out_once_out(self, checker: CollisionChecker, must_leave_at_once: bool) -> None:
        untested = FIRST_TOUCH * self._view.grid.rounding

        def limit(track: Track, end: float) -> float:
            if must_leave_at_once:
                moving = track.extent_at(0)
                out = moving + untested / max(track.between(moving, moving + 1).length(), untested)
            else:
                out = first_where(checker.fits, track, end, STEP, 0)
            return checker.first_contact(track, out, end) if out <= end else math.inf

        self._limits.append(limit)

    def _leave_overlap(self, kinds: int, outline: Footprint, padding: float) -> None:
        window, body, start = self._surroundings(), self._robot.body, self._start
        corner = window.columns.start, window.rows.start, 0

        def local(track: Track) -> Track:
            return track.on_grid(corner, 1)

        (u, v, heading), strictly = local(Track([start]))[0], self._strict.on(padding)
        solid = self._view.terrain.read(window)[0] & kinds > 0
        labels = ndimage.label(solid, np.ones((3, 3)))[0]
        near = Window.holding((u, v)).grown(math.ceil(body.reach) + 1)
        within = u - near.columns.start, v - near.rows.start, heading
        touched = [
            label
            for label in polled(np.setdiff1d(labels[near], [0]), self._poll)
            if not _checker(labels[near] == label, outline, strictly).fits(within)
        ]
        patch = np.isin(labels, touched)
        self._keep_clear(_checker(solid & ~patch, outline, self._guard.on(padding)), local)
        is_inside = bool(patch[int(v + NOISE), int(u + NOISE)])  # a cell's edge is a common start
        if kinds == OBSTACLE and is_inside and body.covers_base:
            self._limits.append(lambda track, end: 0.0)  # nothing tells which side of it is right
        for label in touched:
            part = labels == label
            if kinds != OBSTACLE and part[near].sum() == part.sum():
                cells = Track([(*cell, 0) for cell in np.argwhere(part)[:, ::-1] + 0.5])
                if body.covers(np.array(list(cells.on_grid((u, v, heading), 1)))[:, :2]):
                    continue  # the robot stands on all of it, so it hides nothing
            # A thin wall that lies across the body gets no deeper as the robot drives through it.
            middle = BASE_POINT if body.covers_base else (body.centre,)
            berth = 2 * body.reach if kinds == OBSTACLE else body.half_width / 2
            self._go_no_deeper(_checker(part, middle, berth), local)
            if kinds == OBSTACLE or not is_inside:
                self._go_no_deeper(_checker(part, outline, strictly), local, kinds)

    def _go_no_deeper(self, checker: CollisionChecker, local: Callable, kinds: int = 0) -> None:
        """An outline, given with its `kinds`, needs leeway to turn. An obstacle allows none."""
        body, gap = self._robot.body, checker.gap_at(local(Track([self._start]))[0])
        step = max(STEP, STEP_SHARE * max(body.half_width, -gap))
        leeway = LEEWAY / self._view.grid.resolution if kinds & ~OBSTACLE else 0
        # The check measures at other poses than planning did.
        slack, out = (1.2 * step, 0) if self._guard != self._strict else (0, -0.6 * step)

        def limit(track: Track, end: float) -> float:
            best = gap

            def is_deeper(pose: GridPose) -> bool:
                nonlocal best
                if (now := checker.gap_at(pose)) > out and kinds == OBSTACLE:
                    best = max(best, min(now, 0))  # once it is out, it stays out
                return now < best - leeway - NOISE - slack

            return first_where(is_deeper, local(track), end, step, body.reach, steps_back=True)

        self._limits.append(limit)

    def _surroundings(self) -> Window:
        reach = math.ceil(self.range + self._robot.body.reach) + 2
        return Window.holding(self._start[:2]).grown(reach)

    def _zone_depth(self) -> float:
        if self._view.keepout is None:
            return 0.0
        self._view.keepout.filled(Window.holding(self._start[:2]).grown(MAX_RANGE))
        gap = CollisionChecker(self._view.terrain, ZONE, BASE_POINT, NOISE).gap_at(self._start)
        return min(max(-gap, 0.0), MAX_RANGE)


def first_where(
    holds: Callable[[GridPose], bool],
    track: Track,
    end: float,
    step: float,
    reach: float,
    steps_back: bool = False,
) -> float:
    """The first extent, up to the end, at whose pose something holds; or else the one before it."""
    before = 0.0
    for extent in track.extents(step, reach):
        if holds(track.pose_at(min(extent, end))):
            return before if steps_back else min(extent, end)
        if extent >= end:
            break
        before = extent
    return math.inf


def _checker(marked: Mask, outline: Footprint, padding: float) -> CollisionChecker:
    terrain = Terrain(np.ascontiguousarray(marked).view(np.int8), MARKED_IS_SOLID)
    return CollisionChecker(terrain, OBSTACLE, outline, padding)
