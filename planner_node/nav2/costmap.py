"""A Nav2 costmap and its footprint, as the planner's own types."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planner_node.geometry.footprint import footprint_radii
from planner_node.geometry.poses import Point
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap

CIRCLE_CORNERS = 16  # Nav2 makes a robot_radius into a polygon with this many

# As Nav2 publishes them: free, then 252 levels of cost, inscribed, lethal and unknown.
_VALUE_OF_COST = np.array(
    [0, *(1 + 97 * level // 251 for level in range(252)), OCCUPIED - 1, OCCUPIED, UNKNOWN], np.int8
).tobytes()


class Nav2Costmap(NamedTuple):
    """What the C++ half passes in. `costs` is then the costmap's own memory, lent for one call."""

    costs: memoryview | bytes
    width: int
    height: int
    resolution: float
    origin: Point
    padded_footprint: Sequence[Point]
    footprint: Sequence[Point]

    def copy(self) -> "Nav2Costmap":
        return self._replace(costs=bytes(self.costs))

    def has_cells_of(self, copy: "Nav2Costmap") -> bool:
        # `startswith` compares memory at once, where == on a memoryview goes byte by byte.
        return self[1:5] == copy[1:5] and bytes(copy.costs).startswith(self.costs)

    def has_footprint_of(self, other: "Nav2Costmap") -> bool:
        return self[5:] == other[5:]

    def occupancy(self) -> OccupancyMap:
        values = np.frombuffer(bytes(self.costs).translate(_VALUE_OF_COST), np.int8)
        cells = values.reshape(self.height, self.width)
        return OccupancyMap(cells, self.resolution, (*self.origin, 0.0))

    def radii(self) -> tuple[float, float]:
        """The circle that must be clear, and the larger one that a long robot sweeps in a turn."""
        inner, outer = footprint_radii(np.array(self.padded_footprint, float))
        reaches = [math.hypot(*corner) for corner in self.footprint]
        is_round = math.isclose(min(reaches), max(reaches), rel_tol=1e-5)
        if is_round and len(reaches) == CIRCLE_CORNERS:
            # The polygon lies inside the circle that it stands for.
            return max(inner, *reaches), 0.0
        return inner, outer
