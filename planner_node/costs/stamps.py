"""Inflation of a small window, by stamping scipy's result for one cell around each obstacle.

It equals `Inflation.apply`, since cost only falls with distance, and has none of its fixed costs.
"""

from functools import lru_cache
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.string import memcpy
from cython.cimports.planner_node.raster import Raster, raster_of, row_of

from planner_node.costs.inflation import LEVEL_OF_VALUE, REPELLING, Inflation
from planner_node.costs.kinds import OBSTACLE, TOO_NEAR

MAX_STAMP_REACH = 64  # cells; beyond this, stamping speckle would be much slower than scipy


@cython.final
@cython.cclass
class Stamps:
    reach: cython.int
    own_level: cython.uchar[256]  # by a value's byte, of a cell with nothing around it
    near_flags: cython.uchar[256]  # by a cell's kinds, those that it sets within the radius
    repels: cython.uchar[256]
    radius_stamp: Raster  # centred on an obstacle; all bits within the radius
    level_stamp: Raster
    arrays: tuple

    def __init__(self, inflation: Inflation) -> None:
        self.reach = inflation.reach
        for byte in range(256):
            self.own_level[byte], self.repels[byte] = LEVEL_OF_VALUE[byte], byte & REPELLING
            for solid, flag in inflation.near_flags.items():
                self.near_flags[byte] |= flag if byte & solid else 0
        one_cell = np.pad(np.full((1, 1), OBSTACLE, np.uint8), self.reach)
        flags, levels = inflation.apply(one_cell, np.zeros(one_cell.shape, np.int8))
        self.arrays = (flags & TOO_NEAR > 0) * np.uint8(255), levels
        self.radius_stamp, self.level_stamp = raster_of(self.arrays[0]), raster_of(levels)

    def apply(self, kinds: Any, values: Any, flags: Any, levels: Any) -> None:
        """Fill `flags` and `levels`. `Terrain` has read the others, with a rim of `reach`."""
        source: Raster = raster_of(kinds)
        value_rows: Raster = raster_of(values)
        flag_rows: Raster = raster_of(flags)
        level_rows: Raster = raster_of(levels)
        row: cython.int
        column: cython.int
        with cython.nogil:
            for row in range(flag_rows.height):
                own: cython.p_uchar = row_of(source, row + self.reach) + self.reach
                memcpy(row_of(flag_rows, row), own, flag_rows.width)
                own = row_of(value_rows, row + self.reach) + self.reach
                line: cython.p_uchar = row_of(level_rows, row)
                for column in range(flag_rows.width):
                    line[column] = self.own_level[own[column]]
            for row in range(source.height):
                own = row_of(source, row)
                for column in range(source.width):
                    if own[column]:
                        self.stamp(source, row, column, flag_rows, level_rows)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def stamp(
        self, source: Raster, row: cython.int, column: cython.int, flags: Raster, levels: Raster
    ) -> cython.void:
        """Towards a neighbour of its own kind a cell stamps nothing, since that one is nearer."""
        reach: cython.int = self.reach
        cell: cython.p_uchar = row_of(source, row) + column
        below: cython.int = reach * (row > 0 and cell[-source.stride] != cell[0])
        above: cython.int = reach * (row + 1 < source.height and cell[source.stride] != cell[0])
        before: cython.int = reach * (column > 0 and (cell - 1)[0] != cell[0])
        after: cython.int = reach * (column + 1 < source.width and cell[1] != cell[0])
        row, column = row - reach, column - reach
        left: cython.int = max(column - before, 0)
        width: cython.int = min(column + after + 1, flags.width) - left
        inset: cython.int = left - column + reach
        flag: cython.uchar = self.near_flags[cell[0]]
        repels: cython.bint = self.repels[cell[0]]
        line: cython.int
        at: cython.Py_ssize_t
        for line in range(max(row - below, 0), min(row + above + 1, flags.height)):
            within: cython.int = line - row + reach
            stamp: cython.p_uchar = row_of(self.level_stamp, within) + inset
            cell = row_of(levels, line) + left
            for at in range(width if repels else 0):
                cell[at] = max(cell[at], stamp[at])
            stamp, cell = row_of(self.radius_stamp, within) + inset, row_of(flags, line) + left
            for at in range(width if flag else 0):
                cell[at] |= stamp[at] & flag


@lru_cache(maxsize=4)
def stamps_for(inflation: Inflation) -> Stamps | None:
    """None if they would be too large."""
    return Stamps(inflation) if inflation.reach <= MAX_STAMP_REACH else None
