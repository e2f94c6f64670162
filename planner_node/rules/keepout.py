"""A keepout mask, laid over a map of any other origin, rotation and resolution."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.costs.inflation import Inflation
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap
from planner_node.maps.windows import Window

GRAZE = 1e-3  # cells; an overlap this slight is the rounding of two aligned grids
TILE = 256


class Zones:
    """A mask's value for each cell of a map: OCCUPIED where it overlaps a zone, or else soft cost.

    The mask's values from the occupied threshold up are zones, and its unknown is clear. A zone
    off the map, but within the robot's radius, marks the nearest cells of the map's edge. Tiles
    are resampled when first needed, so that checking a path does not cost the whole map's.
    """

    def __init__(self, mask: OccupancyMap, grid: OccupancyMap, inflation: Inflation) -> None:
        self._mask = mask
        self._layout = _layout(grid, inflation)
        # Only the map's frame is kept: these zones outlive its cells.
        self._frame = OccupancyMap([[0]], grid.resolution, grid.origin)
        self._threshold, self._rim = inflation.occupied_threshold, math.ceil(inflation.half_width)
        self._dearest = inflation.inscribed_threshold - 1  # so that soft cost closes no cell
        self._values: NDArray[np.int8] = np.zeros(grid.data.shape, np.int8)
        self._is_filled = np.zeros(np.add(grid.data.shape, TILE - 1) // TILE, bool)

    def are_of(self, mask: OccupancyMap, grid: OccupancyMap, inflation: Inflation) -> bool:
        """Whether these would give the same zones."""
        return mask is self._mask and _layout(grid, inflation) == self._layout

    def filled(self, window: Window) -> NDArray[np.int8]:
        """The values of the whole map, of which at least those in the window can be read."""
        whole = Window.whole(self._values.shape)
        tiles = Window(*(slice(a.start // TILE, -(-a.stop // TILE)) for a in window & whole))
        for row, column in np.argwhere(~self._is_filled[tiles]).tolist():
            row, column = row + tiles.rows.start, column + tiles.columns.start
            tile = Window.whole((TILE, TILE)).moved(row * TILE, column * TILE) & whole
            # Two threads may both get here. They write the same values.
            self._values[tile] = self._with_rim_folded(tile)
            self._is_filled[row, column] = True
        return self._values

    def _with_rim_folded(self, tile: Window) -> NDArray[np.int8]:
        """A tile's values. Where it lies on the map's edge, the zones beyond move onto that."""
        rims = [
            (self._rim * (axis.start == 0), self._rim * (axis.stop == side))
            for axis, side in zip(tile, self._values.shape, strict=True)
        ]
        rows, columns = (
            np.arange(axis.start - before, axis.stop + after)
            for axis, (before, after) in zip(tile, rims, strict=True)
        )
        values = self._resampled(rows, columns)
        for before, after in rims:
            inner = values[before : len(values) - after]
            inner[0, (values[:before] == OCCUPIED).any(axis=0)] = OCCUPIED
            inner[-1, (values[len(values) - after :] == OCCUPIED).any(axis=0)] = OCCUPIED
            values = inner.T
        return values

    def _resampled(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.int8]:
        mask, frame = self._mask, self._frame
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
        zones = cells >= self._threshold
        zones_before = np.pad(zones, ((1, 0), (1, 0))).cumsum(0, np.int32).cumsum(1, np.int32)
        bottom, top = index(v - half, 0), index(v + half + 1, 0)
        left, right = index(u - half, 1), index(u + half + 1, 1)
        overlapped = (
            zones_before[top, right]
            - zones_before[top, left]
            - zones_before[bottom, right]
            + zones_before[bottom, left]
        )
        soft = np.pad(np.where(zones, 0, np.clip(cells, 0, self._dearest)), 1)
        at_centre = soft[index(v + 1, 0, extra=1), index(u + 1, 1, extra=1)]
        return np.where(overlapped > 0, OCCUPIED, at_centre).astype(np.int8)


def with_zones(grid: OccupancyMap, zones: Zones | None, window: Window) -> NDArray[np.int8]:
    """A window of the map's cells, with the zones as obstacles and the mask's soft cost."""
    cells = grid.data[window]
    if zones is None:
        return cells
    values = zones.filled(window)[window]
    return np.where((cells == UNKNOWN) & (values < OCCUPIED), cells, np.maximum(cells, values))


def _layout(grid: OccupancyMap, inflation: Inflation) -> tuple[object, ...]:
    thresholds = inflation.occupied_threshold, inflation.inscribed_threshold
    rim = math.ceil(inflation.half_width)
    return grid.data.shape, grid.resolution, grid.origin, thresholds, rim
