"""The exact distance from a path to a map's cells. It shares no code with the planner's own."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from scipy.spatial import cKDTree

from planner_node.maps import OccupancyMap

CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Clearance:
    """Distances in metres to the squares of the marked cells."""

    def __init__(self, grid: OccupancyMap, marked: NDArray[np.bool_]) -> None:
        self._grid, self._marked = grid, marked
        outline = marked & ~ndimage.binary_erosion(marked)
        self._centres = np.argwhere(outline)[:, ::-1] + 0.5
        self._tree = cKDTree(self._centres)

    def of(self, path: ArrayLike) -> float:
        """The least over every point of a polyline of world points, not only its vertices."""
        if not len(self._centres):
            return math.inf
        points = np.column_stack(self._grid.to_grid(*np.asarray(path, float)[:, :2].T))
        column, row = np.floor(points[0]).astype(int)
        if min(row, column) >= 0 and self._marked[row : row + 1, column : column + 1].any():
            return 0.0
        legs = list(pairwise([*points, points[-1]]))
        # Sampled a cell apart, the path is within half a cell of a sample everywhere.
        samples = [np.linspace(a, b, 2 + int(math.dist(a, b))) for a, b in legs]
        nearest = [self._tree.query(leg)[0] for leg in samples]
        within = min(distances.min() for distances in nearest) + 1.25
        least = math.inf
        for (a, b), leg, distances in zip(legs, samples, nearest, strict=True):
            if (close := distances <= within).any():
                near = np.unique(np.concatenate(self._tree.query_ball_point(leg[close], within)))
                least = min(least, _to_squares(a, b, self._centres[near.astype(int)]))
        return least * self._grid.resolution


def _to_squares(a: NDArray, b: NDArray, centres: NDArray) -> float:
    corners = centres[:, np.newaxis] + CORNERS - a
    along = b - a
    side = corners[..., 0] * along[1] - corners[..., 1] * along[0]
    straddled = (side.min(axis=1) <= 0) & (side.max(axis=1) >= 0)
    overlapping = (centres + 0.5 >= np.minimum(a, b)) & (centres - 0.5 <= np.maximum(a, b))
    if (straddled & overlapping.all(axis=1)).any():
        return 0.0
    shares = np.clip(corners @ along / max(along @ along, 1e-30), 0, 1)
    from_corners = np.linalg.norm(corners - shares[..., np.newaxis] * along, axis=-1)
    outside = np.maximum(np.abs(centres - np.array([a, b])[:, np.newaxis]) - 0.5, 0)
    return float(min(from_corners.min(), np.linalg.norm(outside, axis=-1).min()))
