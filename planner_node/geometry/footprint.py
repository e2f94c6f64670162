"""A robot's outline as the two circles that the planner works with."""

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.polyline import nearest_on


def footprint_radii(corners: NDArray[np.float64]) -> tuple[float, float]:
    """From the robot's base point to the polygon's nearest edge, and to its farthest corner."""
    inner = nearest_on(np.vstack([corners, corners[:1]]), (0, 0))[1]
    return inner, float(np.hypot(*corners.T).max())
