"""Telling when the robot has arrived."""

import math
from typing import NamedTuple

from planner_node.geometry.path import Path
from planner_node.geometry.poses import Pose


class Nearness(NamedTuple):
    metres: float
    radians: float

    def holds(self, a: Pose, b: Pose) -> bool:
        turned = abs(math.remainder(a[2] - b[2], math.tau))
        return math.dist(a[:2], b[:2]) <= self.metres and turned <= self.radians


REST_SECONDS = 1.0
AT_REST = Nearness(0.02, 0.05)


class Arrival:
    """Tells when the robot has come to rest at the end of its route, after any turn on the spot."""

    def __init__(self) -> None:
        self._resting: tuple[float, Pose] | None = None  # since when, and where

    def update(
        self, route: Path, pose: Pose, seconds: float, distance: float, yaw: float = math.inf
    ) -> bool:
        """`seconds` is the robot's clock, which may pause or jump back."""
        if not Nearness(distance, yaw).holds(pose, route.poses[-1]):
            self._resting = None
            return False
        since, place = self._resting or (math.inf, pose)
        if seconds < since or not AT_REST.holds(place, pose):
            self._resting = seconds, pose
            return False
        return seconds - since >= REST_SECONDS
