"""The closed zones and a keepout mask, laid over a map of any origin, rotation and resolution."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.occupancy import OCCUPIED, OccupancyMap
from planner_node.maps.windows import Window
from planner_node.rules.zones import PlacedZone, Zone

BLOCKED = OCCUPIED + 1  # as the value of a cell in a closed zone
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
    """`values` for a map's cells and its rim: BLOCKED in a `closed` zone, OCCUPIED in one of the
    mask's, or else the mask's soft cost.

    A cell that overlaps a zone is in it, and the mask's unknown is clear. Tiles are filled when
    first needed, so that checking a path does not cost the whole map's. Those of the `last` one's
    mask are reused.
    """

    def __init__(
        self,
        mask: OccupancyMap | None,
        closed: tuple[Zone, ...],
        layout: Layout,
        last: "Keepout | None" = None,
    ) -> None:
        self.mask, self.closed, self.layout = mask, closed, layout
        self.extent = Window.whole(layout.shape).grown(layout.rim)
        self.values: NDArray[np.int8] = np.zeros(self.extent.shape, np.int8)
        self._frame = OccupancyMap([[0]], layout.resolution, layout.origin)
        self.placed = [PlacedZone(zone, self._frame) for zone in closed]
        self._is_filled = np.zeros(np.add(self.extent.shape, TILE - 1) // TILE, bool)
        self._of_mask: dict[tuple[int, int], NDArray[np.int8] | None] = {}
        if last and last.mask is mask and last.layout == layout:
            self._of_mask = last._of_mask

    def is_of(self, mask: OccupancyMap | None, closed: tuple[Zone, ...], layout: Layout) -> bool:
        return mask is self.mask and (closed, layout) == (self.closed, self.layout)

    def filled(self, window: Window) -> NDArray[np.int8]:
        """The values in a window of the map, which can be read from now on."""
        extent = self.extent
        if (part := (window & extent).within(extent)).is_empty:
            return self.values[:0, :0]
        tiles = Window(*(slice(axis.start // TILE, -(-axis.stop // TILE)) for axis in part))
        for row, column in np.argwhere(~self._is_filled[tiles]).tolist():
            row, column = row + tiles.rows.start, column + tiles.columns.start
            self._fill(row, column)
            self._is_filled[row, column] = True
        return self.values[part]

    def _fill(self, row: int, column: int) -> None:
        """Two threads may both get here for one tile. They write the same values."""
        tile = Window.whole((TILE, TILE)).moved(row * TILE, column * TILE)
        tile &= Window.whole(self.extent.shape)
        on_map = tile.moved(-self.layout.rim, -self.layout.rim)
        if self.mask is not None and (row, column) not in self._of_mask:
            self._of_mask[row, column] = self._resampled(self.mask, *(np.r_[a] for a in on_map))
        masked = self._of_mask.get((row, column))
        near = [each for each in self.placed if not (each.window & on_map).is_empty]
        if masked is not None or near:
            values = np.zeros(tile.shape, np.int8) if masked is None else masked.copy()
            for each in near:
                part = each.window & on_map
                values[part.within(on_map)][each.polygon.overlapped(part)] = BLOCKED
            self.values[tile] = values

    def _resampled(
        self, mask: OccupancyMap, rows: NDArray[np.intp], columns: NDArray[np.intp]
    ) -> NDArray[np.int8] | None:
        """None if all is clear."""
        frame = self._frame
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
            return None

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
