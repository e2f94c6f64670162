"""The impassable cells as bits, so that a search can scan 56 of them at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.windows import Window

WORD_BYTES = 8
TILE = 512  # cells; one stays in the cache while it is read along its columns


def bit_planes(bordered_flags: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """One plane for each straight direction, in CostGrid's order, with rows that run that way.

    Each row ends in a spare word, so that a whole one can be read at any of its bytes.
    """
    shapes = [bordered_flags.shape, bordered_flags.T.shape] * 2
    planes = [np.zeros((lines, -(-cells // 8) + WORD_BYTES), np.uint8) for lines, cells in shapes]
    _pack(planes, bordered_flags, Window.whole(bordered_flags.shape))
    return planes


def repacked(
    planes: list[NDArray[np.uint8]], bordered_flags: NDArray[np.uint8], changes: Sequence[Window]
) -> list[NDArray[np.uint8]]:
    """The same for flags that differ from those of `planes` only in some windows of the map."""
    planes = [plane.copy() for plane in planes] if changes else planes
    for window in changes:
        _pack(planes, bordered_flags, window.moved(1, 1))
    return planes


def _pack(planes: list[NDArray[np.uint8]], flags: NDArray[np.uint8], window: Window) -> None:
    for tile in window.tiles(TILE):
        for axis, cells in enumerate((flags, flags.T)):
            lines, along = tile[axis], tile[1 - axis]
            back = slice(cells.shape[1] - along.stop, cells.shape[1] - along.start)
            _pack_lines(planes[axis][lines], cells[lines], along)
            _pack_lines(planes[axis + 2][lines], cells[lines, ::-1], back)


def _pack_lines(bits: NDArray[np.uint8], cells: NDArray[np.uint8], along: slice) -> None:
    first, stop = along.start // 8, -(-along.stop // 8)
    part = np.ascontiguousarray(cells[:, 8 * first : 8 * stop])
    bits[:, first:stop] = np.packbits(part, axis=1, bitorder="little")
