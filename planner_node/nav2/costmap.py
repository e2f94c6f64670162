"""A Nav2 costmap and its footprint, as the planner's own types."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.config import PlannerConfig
from planner_node.geometry.polyline import nearest_on
from planner_node.geometry.poses import Point
from planner_node.maps.differences import differences
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap

CIRCLE_CORNERS = 16  # Nav2 makes a robot_radius into a polygon with this many

# As Nav2 publishes them: free, then 252 levels of cost, inscribed, lethal and unknown.
_VALUE_OF_COST = np.array(
    [0, *(1 + 97 * level // 251 for level in range(252)), OCCUPIED - 1, OCCUPIED, UNKNOWN], np.int8
).tobytes()

Layout = tuple[int, int, float, float, float]  # height, width, resolution, and the origin's x and y


class CostmapCopy:
    """`grid` is the costmap as it was last read."""

    def __init__(self, costs: memoryview, layout: Layout) -> None:
        self.layout = layout
        self._costs = self._rows(costs).copy()
        self.grid = OccupancyMap(_values(self._costs), layout[2], (*layout[3:], 0.0))

    def update(self, costs: memoryview) -> None:
        """All is compared, since a layer may write beyond the bounds that it is given."""
        new = self._rows(costs)
        # Each is read once, so that both copies agree even if a writer skips the costmap's lock.
        patches = [(window, new[window].copy()) for window in differences(new, self._costs)]
        if patches:
            self.grid = self.grid.patched([(window, _values(part)) for window, part in patches])
            for window, part in patches:
                self._costs[window] = part

    def _rows(self, costs: memoryview) -> NDArray[np.uint8]:
        return np.ndarray(self.layout[:2], np.uint8, costs)


def _values(costs: NDArray[np.uint8]) -> NDArray[np.int8]:
    return np.ndarray(costs.shape, np.int8, costs.tobytes().translate(_VALUE_OF_COST))


def shape_of(padded: Sequence[Point], unpadded: Sequence[Point]) -> dict[str, Any]:
    """The planner's parameters for a costmap's footprint. A ValueError refuses it."""
    reaches = [math.hypot(*corner) for corner in unpadded]
    is_round = math.isclose(min(reaches), max(reaches), rel_tol=1e-5)
    if is_round and len(reaches) == CIRCLE_CORNERS:
        # The polygon lies inside the circle that it stands for.
        inner = nearest_on(np.array([*padded, padded[0]]), (0, 0))[1]
        return {"robot_radius": max(inner, *reaches)}
    return {"footprint": PlannerConfig(footprint=tuple(padded)).footprint}
