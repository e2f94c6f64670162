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
    """A polyline whose places are told by their distance along it.

    A robot must drive each leg that is longer than `least_leg`. It may cut across shorter ones.
    """

    def __init__(self, points: list[Point], least_leg: float) -> None:
        distinct = np.array(without_repeats(points))
        headings = np.unwrap(np.arctan2(*np.diff(distinct, axis=0).T[::-1]))
        is_new = np.abs(np.diff(headings, prepend=math.inf)) > STRAIGHT_ON
        self._points, self._headings = distinct[np.append(is_new, True)], headings[is_new]
        self._corners = distances_along(self._points)
        self._is_long = np.diff(self._corners) > least_leg
        self._middles = (self._corners[:-1] + self._corners[1:]) / 2
        self.middles: list[float] = self._middles[self._is_long].tolist()  # of the long legs
        self.length = float(self._corners[-1])

    def pose(self, distance: float, is_arriving: bool = False) -> GridPose:
        """At a corner it faces along the next leg, unless it is arriving there."""
        leg = int(self._corners[1:-1].searchsorted(distance, "left" if is_arriving else "right"))
        (u, v), heading = self._points[leg].tolist(), float(self._headings[leg])
        onward = float(distance - self._corners[leg])
        return u + onward * math.cos(heading), v + onward * math.sin(heading), heading

    def straights(self, robot: Robot) -> list[tuple[float, float]]:
        """What the robot's arcs at the corners leave of it.

        Where they would leave nothing of a long leg, a robot that can spin does so at both its
        ends. Any other is given its middle.
        """
        half_turns = np.minimum(np.abs(np.diff(self._headings)) / 2, math.atan(MAX_CUT))
        cuts = np.pad(np.tan(half_turns) * robot.turning_radius * 1.001, 1)
        if robot.can_spin and len(self._headings):
            is_squeezed = self._is_long & (cuts[:-1] + cuts[1:] >= np.diff(self._corners))
            cuts[:-1][is_squeezed] = cuts[1:][is_squeezed] = 0
        begins = np.maximum.accumulate(self._corners + cuts)[:-1]
        ends = np.minimum.accumulate((self._corners - cuts)[::-1])[::-1][1:]
        legs = zip(begins, ends, self._middles, self._is_long, strict=False)
        return [(a, b) if a < b else (at, at) for a, b, at, is_long in legs if a < b or is_long]


def run_up_of(robot: Robot) -> float:
    """The length of line that a turn takes if it is not a plain arc."""
    return 2 * robot.turning_radius + robot.body.reach


def along(
    connector: Connector, start: GridPose, gear: int, points: list[Point], goal: Goal
) -> Track | None:
    """From the start, near the first of the points, to the goal, near the last."""
    robot, validator = connector.robot, connector.model.validator
    width, run_up = LANE_WIDTH / connector.grid.resolution, run_up_of(robot)
    line, track = _Line(points, min(robot.turning_radius, 2 * width)), Track([start])
    done: float | None = None  # how far along the line the track has come
    missed: list[GridPose] = []

    def onto(end: Goal, distance: float, max_expansions: float, slack: float) -> Track | None:
        """Not by a way so much longer than the line that it must have left it."""
        way = connector.between(track[-1], end, track.last_gear(gear), max_expansions).track
        longest = math.inf if done is None else LONGER * (distance - done) + slack
        return way if way and way.length() <= longest else None

    for begin, end, is_squeezed in _to_keep(connector, line, run_up):
        if not validator.fits(first := line.pose(begin)):
            continue
        if way := onto(Goal([first]), begin, BRIEFLY, 0 if is_squeezed else 4 * run_up):
            straight, missed = Track([first, line.pose(end, is_arriving=True)]), []
            is_clear = begin < end and validator.is_clear(straight)
            track, done = (track + way + straight, end) if is_clear else (track + way, begin)
        elif not is_squeezed and len(missed := [*missed, first]) > MAX_MISSES:
            raise TurnError(connector.grid.to_world(*missed[0][:2]))

    # Near the goal, it is the goal's heading that may take the robot far off.
    done = done if missed else None
    way = onto(goal, line.length, BRIEFLY if missed else math.inf, 4 * run_up)
    if way is None and not missed:
        return None
    near, track = max(width, robot.turning_radius / 2), track + way if way else track
    middles = (line.pose(at) for at in line.middles if run_up < at < line.length - run_up)
    skipped = [at for at in middles if nearest_on(track, at)[1] > near] if way else missed
    if skipped:
        raise TurnError(connector.grid.to_world(*skipped[0][:2]))
    return track


def _to_keep(connector: Connector, line: _Line, run_up: float) -> list[tuple[float, float, bool]]:
    """The straights, less a run-up for the ends and for any corner where no plain arc fits.

    Each says whether it is only the middle of a leg that is too short, and so is not worth a loop.
    """
    robot, validator = connector.robot, connector.model.validator
    straights = [
        (begin, end)
        for begin, end in line.straights(robot)
        if end > run_up and begin < line.length - run_up and line.length > 2 * run_up
    ]

    def is_arc(end: float, begin: float) -> bool:
        last = line.pose(end, is_arriving=True)
        arc = validator.fits(last) and connector.local.curve(last, line.pose(begin))[0]
        return bool(arc and arc.length() < begin - end + 1)

    is_plain = [True, *(is_arc(a[1], b[0]) for a, b in pairwise(straights)), True]
    kept = []
    for index, (begin, end) in enumerate(straights):
        first = max(begin + run_up * (not is_plain[index]), run_up)
        last = min(end - run_up * (not is_plain[index + 1]), line.length - run_up)
        if first <= last:
            kept.append((first, last, begin == end))
        elif end - begin > robot.turning_radius or end == begin:  # or the robot would skip this leg
            kept.append(((begin + end) / 2, (begin + end) / 2, begin == end))
    return kept
