"""Driving along a polyline, as on lanes: straight where it is, and round each corner as one can."""

import math
from itertools import pairwise

import numpy as np

from planner_node.geometry.polyline import distances_along
from planner_node.geometry.poses import GridPose, Point
from planner_node.geometry.track import Track
from planner_node.planners.shaped.connecting import BRIEFLY, Connector
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.robot import Robot

MAX_CUT = 2  # turning radii before a corner at which its arc may begin


class _Line:
    """A polyline whose places are told by their distance along it."""

    def __init__(self, points: list[Point]) -> None:
        self._points = points[:1] + [b for a, b in pairwise(points) if math.dist(a, b) > 1e-6]
        self.corners = distances_along(self._points)
        self.headings = np.unwrap(np.arctan2(*np.diff(self._points, axis=0).T[::-1]))

    def pose(self, distance: float) -> GridPose:
        leg = min(int(self.corners.searchsorted(distance, "right")), len(self.headings)) - 1
        (u, v), heading = self._points[leg], float(self.headings[leg])
        onward = float(distance - self.corners[leg])
        return u + onward * math.cos(heading), v + onward * math.sin(heading), heading

    def straights(self, radius: float) -> list[tuple[float, float]]:
        """What arcs of this radius leave of each leg."""
        half_turns = np.abs(np.diff(self.headings)) / 2
        cuts = np.pad(np.minimum(np.tan(half_turns), MAX_CUT) * radius * 1.001, 1)
        begins, ends = (self.corners + cuts)[:-1], (self.corners - cuts)[1:]
        return [(begin, end) for begin, end in zip(begins, ends, strict=True) if begin < end]


def along(
    connector: Connector, robot: Robot, start: GridPose, gear: int, points: list[Point], goal: Goal
) -> Track | None:
    """From the start, near the first of the points, to the goal, near the last."""
    driver, line, track = connector.driver, _Line(points), Track([start])
    room = 2 * robot.turning_radius + robot.reach  # for a turn that is not a plain arc
    length = line.corners[-1]
    straights = [
        (max(begin, room), min(end, length - room))
        for begin, end in (line.straights(robot.turning_radius) if length > 2 * room else [])
    ]
    straights = [(begin, end) for begin, end in straights if begin <= end]

    def is_arc(end: float, begin: float) -> bool:
        limit = 1.5 * (begin - end + 1) * (1 + robot.config.cost_penalty)
        found = driver.fits(line.pose(end)) and driver.curve(line.pose(end), line.pose(begin))
        return bool(found and found[1] < limit and sum(found[0].lengths()) < begin - end + 1)

    is_plain = [True, *(is_arc(a[1], b[0]) for a, b in pairwise(straights)), True]
    for index, (begin, end) in enumerate(straights):
        begin, end = begin + room * (not is_plain[index]), end - room * (not is_plain[index + 1])
        if begin > end or not driver.fits(first := line.pose(begin)):
            continue
        gear = (track.gears() or [gear])[-1]
        if onto := connector.between(track[-1], Goal([first]), gear, BRIEFLY).track:
            straight = Track([first, line.pose(end)])
            track += onto + straight if driver.is_clear(straight) else onto
    last = connector.between(track[-1], goal, (track.gears() or [gear])[-1]).track
    return last and track + last
