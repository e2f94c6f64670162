"""A robot's outline as the two circles that the planner works with."""

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.polyline import nearest_on


def footprint_radii(
    corners: NDArray[np.float64], centre: tuple[float, float]
) -> tuple[float, float]:
    """From the robot's centre to the polygon's nearest edge, and to its farthest corner."""
    inner = nearest_on(np.vstack([corners, corners[:1]]), centre)[1]
    return inner, float(np.hypot(*(corners - centre).T).max())
