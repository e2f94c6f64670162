"""Round obstacles that a user drops on a map and lifts again."""

import math

import numpy as np

from planner_node.geometry.poses import Point
from planner_node.maps.occupancy import OCCUPIED, OccupancyMap


class Obstacles:
    def __init__(self, base: OccupancyMap) -> None:
        self._base = base
        self._discs: list[tuple[Point, float]] = []

    def toggle(self, point: Point, radius: float) -> None:
        """Lift the obstacles under the point or, if there are none, drop one there."""
        others = [disc for disc in self._discs if not math.dist(disc[0], point) <= disc[1]]
        self._discs = others if len(others) < len(self._discs) else [*others, (point, radius)]

    def grid(self) -> OccupancyMap:
        base = self._base
        data = base.data.copy()
        for centre, radius in self._discs:
            u, v = base.to_grid(*centre)
            reach = max(radius / base.resolution, math.sqrt(0.5))  # at least the cell clicked
            rows, columns = (
                np.flatnonzero(np.abs(np.arange(size) + 0.5 - middle) <= reach)
                for size, middle in zip(data.shape, (v, u), strict=True)
            )
            inside = np.nonzero(np.hypot(rows[:, np.newaxis] + 0.5 - v, columns + 0.5 - u) <= reach)
            data[rows[inside[0]], columns[inside[1]]] = OCCUPIED
        return OccupancyMap(data, base.resolution, base.origin)
