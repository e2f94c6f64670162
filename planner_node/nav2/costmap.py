"""A Nav2 costmap, as an `OccupancyMap`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.differences import differences
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap

# As Nav2 publishes them: free, then 252 levels of cost, inscribed, lethal and unknown.
_VALUE_OF_COST = np.array(
    [0, *(1 + 97 * level // 251 for level in range(252)), OCCUPIED - 1, OCCUPIED, UNKNOWN], np.int8
).tobytes()


class Layout(NamedTuple):
    """In the order in which the C++ half gives them."""

    height: int  # cells
    width: int
    resolution: float  # metres, as the origin is
    origin_x: float
    origin_y: float

    @property
    def origin(self) -> tuple[float, float, float]:
        return self.origin_x, self.origin_y, 0.0


class CostmapCopy:
    """`grid` is the costmap as it was last read."""

    def __init__(self, costs: memoryview, layout: Layout) -> None:
        self.layout = layout
        self._costs = self._rows(costs).copy()
        self.grid = OccupancyMap(_values(self._costs), layout.resolution, layout.origin)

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
        return np.ndarray((self.layout.height, self.layout.width), np.uint8, costs)


def _values(costs: NDArray[np.uint8]) -> NDArray[np.int8]:
    return np.ndarray(costs.shape, np.int8, costs.tobytes().translate(_VALUE_OF_COST))
