"""A keepout mask, laid over a map of any other origin, rotation and resolution."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap

GRAZE = 1e-3  # cells; an overlap this slight is the rounding of two aligned grids
CELLS_AT_ONCE = 1 << 18


class Keepout:
    """Values from the occupied threshold up are zones, lower ones soft cost, and unknown clear."""

    def __init__(self, mask: OccupancyMap) -> None:
        self.mask = mask
        self._resampled: tuple[object, NDArray[np.int8]] | None = None

    def over(self, grid: OccupancyMap, threshold: int, radius: float) -> OccupancyMap:
        """The map with every cell that overlaps a zone marked as occupied.

        A zone off the map, but within `radius` metres, marks the nearest cells of the map's edge.
        """
        geometry = grid.data.shape, grid.resolution, grid.origin, threshold, radius
        if self._resampled is None or self._resampled[0] != geometry:
            rim = math.ceil(radius / grid.resolution)
            self._resampled = geometry, _folded(self._resample(grid, threshold, rim), rim)
        values = self._resampled[1]
        stays_unknown = (grid.data == UNKNOWN) & (values < OCCUPIED)
        merged = np.where(stays_unknown, grid.data, np.maximum(grid.data, values))
        return OccupancyMap(merged, grid.resolution, grid.origin)

    def _resample(self, grid: OccupancyMap, threshold: int, rim: int) -> NDArray[np.int8]:
        """The mask's value for each cell of the map, and of a rim around it."""
        mask = self.mask
        zones = mask.data >= threshold
        zones_before = np.pad(zones, ((1, 0), (1, 0))).cumsum(0, np.int32).cumsum(1, np.int32)
        soft = np.pad(np.where(zones, 0, np.maximum(mask.data, 0)), 1)
        # Half the side of the box, in the mask's axes and cells, that holds one cell of the map.
        turn = grid.origin[2] - mask.origin[2]
        scale = grid.resolution / mask.resolution
        half = scale * (abs(math.cos(turn)) + abs(math.sin(turn))) / 2 - GRAZE * min(scale, 1)

        def index(position: NDArray[np.float64], axis: int, extra: int = 0) -> NDArray[np.intp]:
            return np.clip(position, 0, zones.shape[axis] + extra).astype(np.intp)

        height, width = np.add(grid.data.shape, 2 * rim)
        columns = np.arange(width) - rim + 0.5
        values = np.empty((height, width), np.int8)
        for rows in np.array_split(np.arange(height), 1 + values.size // CELLS_AT_ONCE):
            u, v = mask.to_grid(*grid.to_world(columns, rows[:, np.newaxis] - rim + 0.5))
            bottom, top = index(v - half, 0), index(v + half + 1, 0)
            left, right = index(u - half, 1), index(u + half + 1, 1)
            overlapped = (
                zones_before[top, right]
                - zones_before[top, left]
                - zones_before[bottom, right]
                + zones_before[bottom, left]
            )
            at_centre = soft[index(v + 1, 0, extra=1), index(u + 1, 1, extra=1)]
            values[rows] = np.where(overlapped > 0, OCCUPIED, at_centre)
        return values


def _folded(values: NDArray[np.int8], rim: int) -> NDArray[np.int8]:
    """Without the rim, whose zones move onto the edge."""
    for _ in range(2):
        inner = values[rim : len(values) - rim]
        inner[0, (values[:rim] == OCCUPIED).any(axis=0)] = OCCUPIED
        inner[-1, (values[len(values) - rim :] == OCCUPIED).any(axis=0)] = OCCUPIED
        values = inner.T
    return values
