"""Points and poses, as callers give them."""

import math
from collections.abc import Sequence
from itertools import pairwise

from planner_node.errors import PlanningError, Reason

Point = tuple[float, float]
Pose = Sequence[float]  # x, y and optionally yaw
GridPose = tuple[float, float, float]  # u and v in cells, and the heading from the u axis

SAME_PLACE = 1e-3  # metres


def checked_pose(name: str, pose: Pose) -> tuple[float, ...]:
    try:
        numbers = () if isinstance(pose, str) else tuple(map(float, pose))
        if len(numbers) in (2, 3) and all(map(math.isfinite, numbers)):
            return numbers
    except (TypeError, ValueError):
        pass
    message = f"the {name} must be finite numbers, (x, y) or (x, y, yaw), not {pose!r}"
    raise PlanningError(Reason.INVALID_REQUEST, message)


def between(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


def yaw_of(w: float, x: float, y: float, z: float) -> float:
    """Of a quaternion, which need not be normalised."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def without_repeats(points: list[Point]) -> list[Point]:
    """Less each that only rounding tells from the one before it."""
    return points[:1] + [b for a, b in pairwise(points) if math.dist(a, b) > 1e-6]
