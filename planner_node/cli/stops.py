"""A named place to drive to."""

import math
from typing import NamedTuple


class Stop(NamedTuple):
    name: str  # its number from 0, if its file gives it none
    pose: tuple[float, ...]


def yaw_of(w: float, x: float, y: float, z: float) -> float:
    """Of a quaternion, which need not be normalised."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
