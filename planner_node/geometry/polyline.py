"""Places along a polyline: rows of x and y, in any unit."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def distances_along(points: ArrayLike) -> NDArray[np.float64]:
    """From the first point to each."""
    return np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())


def points_at(points: ArrayLike, distances: NDArray[np.floating]) -> NDArray[np.float64]:
    """A row for each of these distances along it."""
    along = distances_along(points)
    return np.column_stack([np.interp(distances, along, axis) for axis in np.transpose(points)])
