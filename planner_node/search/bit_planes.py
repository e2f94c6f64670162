"""The impassable cells as bits, so that a search can scan 56 of them at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.windows import Window

WORD_BYTES = 8


def bit_planes(bordered_flags: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """One plane for each straight direction, in CostGrid's order, with rows that run that way.

    Each row ends in a spare word, so that a whole one can be read at any of its bytes.
    """
    return [_packed(rows) for rows in _both_ways(bordered_flags, bordered_flags.T)]


def repacked(
    planes: list[NDArray[np.uint8]], bordered_flags: NDArray[np.uint8], changes: Sequence[Window]
) -> list[NDArray[np.uint8]]:
    """The same for flags that differ from those of `planes` only in some windows of the map."""
    planes = [plane.copy() for plane in planes] if changes else planes
    for window in changes:
        rows, columns = window.moved(1, 1)
        lines = _both_ways(bordered_flags[rows], bordered_flags[:, columns].T)
        for plane, part, flags in zip(planes, (rows, columns) * 2, lines, strict=True):
            plane[part] = _packed(flags)
    return planes


def _both_ways(rows: NDArray[np.uint8], columns: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    columns = np.ascontiguousarray(columns)
    return [rows, columns, rows[:, ::-1], columns[:, ::-1]]


def _packed(lines: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.pad(np.packbits(lines != 0, axis=1, bitorder="little"), ((0, 0), (0, WORD_BYTES)))
