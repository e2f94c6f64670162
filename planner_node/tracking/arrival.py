"""Telling when the robot has arrived."""

import math

from planner_node.geometry.path import Path
from planner_node.geometry.poses import Pose

REST_SECONDS = 1.0
REST_METRES = 0.02
REST_RADIANS = 0.05


class Arrival:
    """Tells when the robot has come to rest at the end of its route, after any turn on the spot."""

    def __init__(self) -> None:
        self._resting: tuple[float, Pose] | None = None  # since when, and where

    def update(self, route: Path, pose: Pose, seconds: float, distance: float) -> bool:
        """`seconds` is the robot's clock, which may pause or jump back."""
        if math.dist(pose[:2], route.waypoints[-1]) > distance:
            self._resting = None
            return False
        since, place = self._resting or (math.inf, pose)
        if seconds < since or not _same_rest(place, pose):
            self._resting = seconds, pose
            return False
        return seconds - since >= REST_SECONDS


def _same_rest(a: Pose, b: Pose) -> bool:
    turned = abs(math.remainder(a[2] - b[2], math.tau))
    return math.dist(a[:2], b[:2]) <= REST_METRES and turned <= REST_RADIANS
