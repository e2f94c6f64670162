"""A keepout mask, laid over a map of any other origin, rotation and resolution."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.occupancy import OCCUPIED, OccupancyMap
from planner_node.maps.windows import Window

GRAZE = 1e-3  # cells; an overlap this slight is the rounding of two aligned grids
TILE = 256  # cells; one takes about a millisecond


class Layout(NamedTuple):
    """All that bears on how a mask lies over a map, besides the mask."""

    shape: tuple[int, ...]
    resolution: float
    origin: tuple[float, float, float]
    rim: int  # cells beyond each edge, since the body may reach over it
    threshold: int  # the mask's values from this up are zones
    dearest: int  # and the others are soft cost up to this, so that they close no cell


class Keepout:
    """A mask's `values` for a map's cells and its rim: OCCUPIED in a zone, or else soft cost.

    A cell that overlaps a zone is in it, and the mask's unknown is clear. Tiles are resampled when
    first needed, so that checking a path does not cost the whole map's.
    """

    def __init__(self, mask: OccupancyMap, layout: Layout) -> None:
        self.mask, self.layout = mask, layout
        self.extent = Window.whole(layout.shape).grown(layout.rim)
        self.values: NDArray[np.int8] = np.zeros(self.extent.shape, np.int8)
        self._frame = OccupancyMap([[0]], layout.resolution, layout.origin)
        self._is_filled = np.zeros(np.add(self.extent.shape, TILE - 1) // TILE, bool)

    def filled(self, window: Window) -> NDArray[np.int8]:
        """The values in a window of the map, which can be read from now on."""
        extent, rim = self.extent, self.layout.rim
        if (part := (window & extent).within(extent)).is_empty:
            return self.values[:0, :0]
        tiles = Window(*(slice(axis.start // TILE, -(-axis.stop // TILE)) for axis in part))
        for row, column in np.argwhere(~self._is_filled[tiles]).tolist():
            row, column = row + tiles.rows.start, column + tiles.columns.start
            tile = Window.whole((TILE, TILE)).moved(row * TILE, column * TILE)
            tile &= Window.whole(extent.shape)
            # Two threads may both get here. They write the same values.
            self.values[tile] = self._resampled(*(np.r_[axis] - rim for axis in tile))
            self._is_filled[row, column] = True
        return self.values[part]

    def _resampled(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.int8]:
        mask, frame = self.mask, self._frame
        # Half the side of the box, in the mask's axes and cells, that holds one cell of the map.
        turn = frame.origin[2] - mask.origin[2]
        scale = frame.resolution / mask.resolution
        half = scale * (abs(math.cos(turn)) + abs(math.sin(turn))) / 2 - GRAZE * min(scale, 1)

        def centres(rows: NDArray[np.intp], columns: NDArray[np.intp]) -> tuple:
            return mask.to_grid(*frame.to_world(columns + 0.5, rows[:, np.newaxis] + 0.5))

        u, v = centres(rows[[0, -1]], columns[[0, -1]])
        under = Window.whole(mask.data.shape) & Window(
            *(slice(math.floor(a.min() - half) - 1, math.ceil(a.max() + half) + 1) for a in (v, u))
        )
        if under.is_empty or not ((cells := mask.data[under]) > 0).any():
            return np.zeros((len(rows), len(columns)), np.int8)

        def index(position: NDArray[np.float64], axis: int, extra: int = 0) -> NDArray[np.intp]:
            within = np.floor(position) - under[axis].start
            return np.clip(within, 0, cells.shape[axis] + extra).astype(np.intp)

        if turn:
            u, v = centres(rows, columns)
        else:  # then u follows the column alone, and v the row
            first = np.zeros(1, np.intp)
            u, v = centres(first, columns)[0], centres(rows, first)[1]
        zones = cells >= self.layout.threshold
        zones_before = np.pad(zones, ((1, 0), (1, 0))).cumsum(0, np.int32).cumsum(1, np.int32)
        bottom, top = index(v - half, 0), index(v + half + 1, 0)
        left, right = index(u - half, 1), index(u + half + 1, 1)
        overlapped = (
            zones_before[top, right]
            - zones_before[top, left]
            - zones_before[bottom, right]
            + zones_before[bottom, left]
        )
        soft = np.pad(np.where(zones, 0, np.clip(cells, 0, self.layout.dearest)), 1)
        at_centre = soft[index(v + 1, 0, extra=1), index(u + 1, 1, extra=1)]
        return np.where(overlapped > 0, OCCUPIED, at_centre).astype(np.int8)
