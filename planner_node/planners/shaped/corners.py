"""Driving along a polyline, as on lanes: straight where it is, and round each corner as one can."""

import math
from itertools import pairwise

import numpy as np

from planner_node.config.robot import Robot
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.polyline import distances_along
from planner_node.geometry.poses import GridPose, Point, without_repeats
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track
from planner_node.planners.shaped.connecting import BRIEFLY, Connector
from planner_node.planners.shaped.ends import Goal
from planner_node.rules.lane_rule import LANE_WIDTH

MAX_CUT = 2  # turning radii before a corner at which its arc may begin; a sharper turn is planned
MAX_MISSES = 2  # straights in a row that may be out of reach, as just after a corner
LONGER = 1.5  # times its stretch of the line that a way may be: two sides, for a diagonal
STRAIGHT_ON = 1e-6  # radians; less is rounding


class TurnError(PlanningError):
    """The robot cannot get from the line onto its stretch at this `place`, in the world."""

    def __init__(self, place: Point) -> None:
        where = f"({place[0]:.2f}, {place[1]:.2f})"
        super().__init__(Reason.NO_PATH, f"the robot cannot turn onto the lane at {where}")
        self.place: Point = place


class _Line:
    """A polyline whose places are told by their distance along it."""

    def __init__(self, points: list[Point]) -> None:
        distinct = np.array(without_repeats(points))
        headings = np.unwrap(np.arctan2(*np.diff(distinct, axis=0).T[::-1]))
        is_new = np.abs(np.diff(headings, prepend=math.inf)) > STRAIGHT_ON
        self._points, self._headings = distinct[np.append(is_new, True)], headings[is_new]
        self._corners = distances_along(self._points)
        self.length = float(self._corners[-1])

    def pose(self, distance: float) -> GridPose:
        leg = self._leg_at(distance)
        (u, v), heading = self._points[leg].tolist(), float(self._headings[leg])
        onward = float(distance - self._corners[leg])
        return u + onward * math.cos(heading), v + onward * math.sin(heading), heading

    def is_short_at(self, distance: float, length: float) -> bool:
        """Whether the leg there is shorter than this."""
        leg = self._leg_at(distance)
        return bool(self._corners[leg + 1] - self._corners[leg] < length)

    def straights(self, radius: float) -> list[tuple[float, float]]:
        """What arcs of this radius at its corners leave of it. Of a leg that is longer than the
        radius, that is at least its middle.
        """
        half_turns = np.minimum(np.abs(np.diff(self._headings)) / 2, math.atan(MAX_CUT))
        cuts = np.pad(np.tan(half_turns) * radius * 1.001, 1)
        begins = np.maximum.accumulate(self._corners + cuts)[:-1]
        ends = np.minimum.accumulate((self._corners - cuts)[::-1])[::-1][1:]
        legs = zip(begins, ends, pairwise(self._corners.tolist()), strict=False)
        return [
            (begin, end) if begin < end else ((a + b) / 2,) * 2
            for begin, end, (a, b) in legs
            if begin < end or b - a > radius
        ]

    def middles(self, radius: float) -> list[float]:
        """Of the legs that are longer than the radius."""
        return [(a + b) / 2 for a, b in pairwise(self._corners.tolist()) if b - a > radius]

    def _leg_at(self, distance: float) -> int:
        return min(int(self._corners.searchsorted(distance, "right")), len(self._headings)) - 1


def run_up_of(robot: Robot) -> float:
    """The length of line that a turn takes if it is not a plain arc."""
    return 2 * robot.turning_radius + robot.body.reach


def along(
    connector: Connector, start: GridPose, gear: int, points: list[Point], goal: Goal
) -> Track | None:
    """From the start, near the first of the points, to the goal, near the last."""
    robot, validator = connector.robot, connector.model.validator
    line, track = _Line(points), Track([start])
    run_up = run_up_of(robot)
    done: float | None = None  # how far along the line the track has come
    missed: list[GridPose] = []

    def onto(end: Goal, distance: float, max_expansions: float, slack: float) -> Track | None:
        """Not by a way so much longer than the line that it must have left it."""
        way = connector.between(track[-1], end, track.last_gear(gear), max_expansions).track
        longest = math.inf if done is None else LONGER * (distance - done) + slack
        return way if way and way.length() <= longest else None

    for begin, end in _to_keep(connector, line, run_up):
        if not validator.fits(first := line.pose(begin)):
            continue
        is_squeezed = begin == end and line.is_short_at(begin, run_up)  # not worth a loop
        if way := onto(Goal([first]), begin, BRIEFLY, 0 if is_squeezed else 4 * run_up):
            straight, missed = Track([first, line.pose(end)]), []
            is_clear = validator.is_clear(straight)
            track, done = (track + way + straight, end) if is_clear else (track + way, begin)
        elif not is_squeezed and len(missed := [*missed, first]) > MAX_MISSES:
            raise TurnError(connector.grid.to_world(*missed[0][:2]))

    # Near the goal, it is the goal's heading that may take the robot far off.
    done = done if missed else None
    way = onto(goal, line.length, BRIEFLY if missed else math.inf, 4 * run_up)
    if way is None and not missed:
        return None
    skipped = _skipped(connector, line, track + way) if way else missed
    if skipped:
        raise TurnError(connector.grid.to_world(*skipped[0][:2]))
    return way and track + way


def _skipped(connector: Connector, line: _Line, track: Track) -> list[GridPose]:
    """The middles of the legs that a track leaves out, other than near its ends."""
    radius, run_up = connector.robot.turning_radius, run_up_of(connector.robot)
    near = max(LANE_WIDTH / connector.grid.resolution, radius / 2)
    middles = (line.pose(at) for at in line.middles(radius) if run_up < at < line.length - run_up)
    return [middle for middle in middles if nearest_on(track, middle)[1] > near]


def _to_keep(connector: Connector, line: _Line, run_up: float) -> list[tuple[float, float]]:
    """The straights, less a run-up for the ends and for any corner where no plain arc fits."""
    robot, validator = connector.robot, connector.model.validator
    straights = [
        (begin, end)
        for begin, end in line.straights(robot.turning_radius)
        if end > run_up and begin < line.length - run_up and line.length > 2 * run_up
    ]

    def is_arc(end: float, begin: float) -> bool:
        arc = (
            validator.fits(line.pose(end))
            and connector.local.curve(line.pose(end), line.pose(begin))[0]
        )
        return bool(arc and arc.length() < begin - end + 1)

    is_plain = [True, *(is_arc(a[1], b[0]) for a, b in pairwise(straights)), True]
    kept = []
    for index, (begin, end) in enumerate(straights):
        first = max(begin + run_up * (not is_plain[index]), run_up)
        last = min(end - run_up * (not is_plain[index + 1]), line.length - run_up)
        if first <= last:
            kept.append((first, last))
        elif end - begin > robot.turning_radius or end == begin:  # or the robot would skip this leg
            kept.append(((begin + end) / 2,) * 2)
    return kept
