"""Driving along a polyline, as on lanes: straight where it is, and round each corner as one can."""

import math
from itertools import pairwise

import numpy as np

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.polyline import distances_along
from planner_node.geometry.poses import GridPose, Point, without_repeats
from planner_node.geometry.track import Track
from planner_node.planners.shaped.connecting import BRIEFLY, Connector
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.robot import Robot
from planner_node.planners.shaped.steer import Driver

MAX_CUT = 2  # turning radii before a corner at which its arc may begin
MAX_MISSES = 2  # straights in a row that may be out of reach, as just after a corner
STRAIGHT_ON = 1e-6  # radians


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
        leg = min(int(self._corners.searchsorted(distance, "right")), len(self._headings)) - 1
        (u, v), heading = self._points[leg].tolist(), float(self._headings[leg])
        onward = float(distance - self._corners[leg])
        return u + onward * math.cos(heading), v + onward * math.sin(heading), heading

    def straights(self, radius: float) -> list[tuple[float, float]]:
        """What arcs of this radius at its corners leave of it."""
        half_turns = np.minimum(np.abs(np.diff(self._headings)) / 2, math.atan(MAX_CUT))
        cuts = np.pad(np.tan(half_turns) * radius * 1.001, 1)
        begins = np.maximum.accumulate(self._corners + cuts)[:-1]
        ends = np.minimum.accumulate((self._corners - cuts)[::-1])[::-1][1:]
        return [(begin, end) for begin, end in zip(begins, ends, strict=False) if begin < end]


def along(
    connector: Connector, robot: Robot, start: GridPose, gear: int, points: list[Point], goal: Goal
) -> Track | None:
    """From the start, near the first of the points, to the goal, near the last."""
    driver, line, track = connector.driver, _Line(points), Track([start])
    room = 2 * robot.turning_radius + robot.reach  # for a turn that is not a plain arc
    done: float | None = None  # how far along the line the track has come
    missed: list[GridPose] = []

    def onto(end: Goal, distance: float, patience: float) -> Track | None:
        """Not by a way so much longer than the line that it must have left it."""
        way = connector.between(track[-1], end, track.last_gear(gear), patience).track
        longest = math.inf if done is None else 1.5 * (distance - done) + 4 * room
        return way if way and sum(way.lengths()) <= longest else None

    for begin, end in _to_keep(driver, robot, line, room):
        if not driver.fits(first := line.pose(begin)):
            continue
        if way := onto(Goal([first]), begin, BRIEFLY):
            straight, missed = Track([first, line.pose(end)]), []
            is_clear = driver.is_clear(straight)
            track, done = (track + way + straight, end) if is_clear else (track + way, begin)
        elif len(missed := [*missed, first]) > MAX_MISSES:
            break
    else:
        # Near the goal, it is the goal's heading that may take the robot far off.
        done = done if missed else None
        if (way := onto(goal, line.length, BRIEFLY if missed else math.inf)) or not missed:
            return way and track + way
    raise TurnError(connector.grid.to_world(*missed[0][:2]))


def _to_keep(driver: Driver, robot: Robot, line: _Line, room: float) -> list[tuple[float, float]]:
    """The straights, less the room for the ends and for any corner where no plain arc fits."""
    straights = [
        (begin, end)
        for begin, end in line.straights(robot.turning_radius)
        if end > room and begin < line.length - room and line.length > 2 * room
    ]

    def is_arc(end: float, begin: float) -> bool:
        arc = driver.fits(line.pose(end)) and driver.curve(line.pose(end), line.pose(begin))[0]
        return bool(arc and sum(arc.lengths()) < begin - end + 1)

    is_plain = [True, *(is_arc(a[1], b[0]) for a, b in pairwise(straights)), True]
    kept = []
    for index, (begin, end) in enumerate(straights):
        first = max(begin + room * (not is_plain[index]), room)
        last = min(end - room * (not is_plain[index + 1]), line.length - room)
        if first <= last:
            kept.append((first, last))
        elif end - begin > robot.turning_radius:  # or the robot would skip this leg
            kept.append(((begin + end) / 2,) * 2)
    return kept
