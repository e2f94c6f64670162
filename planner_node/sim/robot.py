"""A round robot that steers for a point just ahead on its path."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.progress import nearest_on, progress_along
from planner_node.geometry.track import Track

MAX_TURN_RATE = 2.5  # rad/s
LOOKAHEAD = 0.15  # metres; short, so that it hardly cuts the corners of a safe path
TURN_ON_SPOT = 0.5  # radians off course at which it stops to turn
CATCH_UP = 1.0  # metres
AT_END = 0.01  # metres
GAIN = 8.0  # per second


class Robot:
    def __init__(self, pose: tuple[float, float, float], top_speed: float) -> None:
        self.pose = pose
        self.top_speed = top_speed
        self.speed = self.turn_rate = 0.0
        self._ahead: Track | None = None
        self._later: list[Track] = []  # the stretches after that, the last first
        self._final_yaw = 0.0

    def follow(self, poses: NDArray[np.float64]) -> None:
        """Rows of x, y and yaw, of which only the last counts. An empty path stops the robot."""
        self._ahead = None
        if len(poses):
            # Where the path doubles back, a point ahead on it may be where the robot already is.
            steps = np.diff(poses[:, :2], axis=0)
            turns = 1 + np.flatnonzero((steps[:-1] * steps[1:]).sum(axis=1) < 0)
            cuts, points = pairwise([0, *turns, len(poses)]), poses[:, :2].tolist()
            first, *later = (Track.facing_along(points[a : b + 1]) for a, b in cuts)
            self._later, self._final_yaw = later[::-1], poses[-1, 2]
            # The robot has moved on a little since the path was planned.
            along, _ = progress_along(first.between(0, first.extent_at(CATCH_UP)), self.pose)
            self._ahead = first.between(first.extent_at(along))

    def step(self, seconds: float) -> None:
        self.speed, self.turn_rate = self._command(max(seconds, 1 / GAIN))
        x, y, yaw = self.pose
        yaw = math.remainder(yaw + self.turn_rate * seconds, math.tau)
        distance = self.speed * seconds
        self.pose = x + distance * math.cos(yaw), y + distance * math.sin(yaw), yaw

    def _command(self, settle: float) -> tuple[float, float]:
        """Speed and turn rate that would close the present error in `settle` seconds."""
        if self._ahead is None:
            return 0.0, 0.0
        x, y, yaw = self.pose
        # Only the next stretch counts: a tour may pass this way again.
        ahead = self._ahead
        along, _ = nearest_on(ahead.between(0, ahead.extent_at(LOOKAHEAD)), self.pose)
        ahead = self._ahead = ahead.between(ahead.extent_at(along))
        target_x, target_y, _ = ahead.pose_at(ahead.extent_at(LOOKAHEAD))
        distance = math.hypot(target_x - x, target_y - y)
        arrived = distance < AT_END and math.dist(ahead[-1][:2], (x, y)) < AT_END
        if arrived and self._later:
            self._ahead = self._later.pop()
            return 0.0, 0.0
        bearing = self._final_yaw if arrived else math.atan2(target_y - y, target_x - x)
        error = math.remainder(bearing - yaw, math.tau)
        turn_rate = max(-MAX_TURN_RATE, min(error / settle, MAX_TURN_RATE))
        on_course = 0.0 if arrived else max(0.0, 1 - abs(error) / TURN_ON_SPOT)
        return min(self.top_speed, distance / settle) * on_course, turn_rate
