"""The mask of Nav2's SpeedFilter, read as that filter reads it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.differences import differences
from planner_node.maps.occupancy import OCCUPIED, OccupancyMap
from planner_node.maps.windows import Window


class SpeedMask(NamedTuple):
    """A cell's limit is its value times the multiplier, plus the base."""

    mask: OccupancyMap
    base: float
    multiplier: float
    is_percent: bool  # of the top speed; otherwise metres a second

    def slowness_of_value(self, max_speed: float) -> NDArray[np.float64]:
        """The top speed over the limit, and at least 1. Indexed by a value's byte.

        As in Nav2, a free or unknown cell has no limit, and a limit of 0 or less is none.
        """
        values = np.arange(256)
        limits = values * self.multiplier + self.base
        top = 100.0 if self.is_percent else max_speed
        is_limited = (values > 0) & (values <= OCCUPIED) & (limits > 1e-6) & (limits < top)
        return top / np.where(is_limited, limits, top)

    def values_at(self, grid: OccupancyMap, window: Window) -> NDArray[np.uint8]:
        """At the centres of a window of another map's cells; 0 beyond the mask."""
        rows, columns = (np.r_[axis] + 0.5 for axis in window)
        u, v = self.mask.to_grid(*grid.to_world(columns, rows[:, np.newaxis]))
        height, width = self.mask.data.shape
        is_on_mask = (u >= 0) & (u < width) & (v >= 0) & (v < height)
        cells = (np.where(is_on_mask, axis, 0).astype(np.intp) for axis in (v, u))
        return self.mask.data.view(np.uint8)[tuple(cells)] * is_on_mask

    def differences_on(self, grid: OccupancyMap, other: "SpeedMask") -> list[Window] | None:
        """Windows of another map's cells that hold all that differs; None if all of it may."""
        new, old = self.mask, other.mask
        layouts = {(each.data.shape, each.resolution, each.origin) for each in (new, old)}
        if self[1:] != other[1:] or len(layouts) > 1:
            return None
        return [
            Window.spanning(
                grid.to_grid(*new.to_world(u, v))
                for u in (columns.start, columns.stop)
                for v in (rows.start, rows.stop)
            )
            for rows, columns in differences(new.data, old.data)
        ]
