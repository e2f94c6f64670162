"""Inflation of a small window, by stamping scipy's result for one cell around each obstacle.

It equals `Inflation.apply`, since cost only falls with distance, and has none of its fixed costs.
"""

from functools import lru_cache
from typing import Any

import cython
import numpy as np
from cython.cimports.planner_node.maps.raster import (
    Box,
    Raster,
    box_of,
    grown_within,
    raster_of,
    row_of,
)

from planner_node.costs.inflation import FORBIDDEN_UNKNOWN, OBSTACLE, TOO_NEAR, Inflation
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN

MAX_STAMP_REACH = 64  # cells; beyond this, stamping speckle would be much slower than scipy

SOLID = cython.declare(cython.uchar, OBSTACLE)
REPELLING = cython.declare(cython.uchar, OBSTACLE | FORBIDDEN_UNKNOWN)


@cython.final
@cython.cclass
class Stamps:
    reach: cython.int
    own_flags: cython.uchar[256]  # by a value's byte, of a cell with nothing around it
    own_level: cython.uchar[256]
    flag_stamp: Raster  # centred on an obstacle
    level_stamp: Raster
    arrays: tuple

    def __init__(self, inflation: Inflation) -> None:
        self.reach = reach = inflation.reach
        values = np.arange(UNKNOWN, OCCUPIED + 1, dtype=np.int8)
        apart = np.zeros((len(values), reach + 1), np.int8)
        apart[:, 0] = values
        flags, levels = (plane[0, :: reach + 1] for plane in inflation.apply(apart.reshape(1, -1)))
        for value, flag, level in zip(values.view(np.uint8), flags, levels, strict=True):
            self.own_flags[value], self.own_level[value] = flag, level

        flags, levels = inflation.apply(np.pad(np.full((1, 1), OCCUPIED, np.int8), reach))
        self.arrays = flags & TOO_NEAR, levels
        self.flag_stamp, self.level_stamp = raster_of(self.arrays[0]), raster_of(levels)

    def apply(self, values: Any, window: Any, flags: Any, levels: Any) -> None:
        """Fill a window of `flags` and `levels`, which are indexed like `values`."""
        source: Raster = raster_of(values)
        flag_rows: Raster = raster_of(flags)
        level_rows: Raster = raster_of(levels)
        box: Box = box_of(window)
        around: Box = grown_within(box, self.reach, source)
        row: cython.int
        column: cython.int
        with cython.nogil:
            for row in range(box.bottom, box.top):
                look_up(self.own_flags, source, flag_rows, row, box)
                look_up(self.own_level, source, level_rows, row, box)
            for row in range(around.bottom, around.top):
                cells: cython.p_uchar = row_of(source, row)
                for column in range(around.left, around.right):
                    if cells[column] and self.own_flags[cells[column]] & REPELLING:
                        self.stamp(source, row, column, box, flag_rows, level_rows)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def stamp(
        self,
        source: Raster,
        row: cython.int,
        column: cython.int,
        box: Box,
        flags: Raster,
        levels: Raster,
    ) -> cython.void:
        """Towards a neighbour of its own kind a cell stamps nothing, since that one is nearer."""
        cell: cython.p_uchar = row_of(source, row) + column
        below: cython.int = self.reach_past(cell, -source.stride) if row else 0
        above: cython.int = self.reach_past(cell, source.stride) if row + 1 < source.height else 0
        before: cython.int = self.reach_past(cell, -1) if column else 0
        after: cython.int = self.reach_past(cell, 1) if column + 1 < source.width else 0
        if not (below or above or before or after):
            return
        left: cython.int = max(column - before, box.left)
        width: cython.int = min(column + after + 1, box.right) - left
        inset: cython.int = left - column + self.reach
        is_solid: cython.bint = self.own_flags[cell[0]] & SOLID
        line: cython.int
        for line in range(max(row - below, box.bottom), min(row + above + 1, box.top)):
            within: cython.int = line - row + self.reach
            raise_to(row_of(self.level_stamp, within) + inset, row_of(levels, line) + left, width)
            if is_solid:
                add_bits(row_of(self.flag_stamp, within) + inset, row_of(flags, line) + left, width)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def reach_past(self, cell: cython.p_uchar, offset: cython.Py_ssize_t) -> cython.int:
        is_unlike: cython.bint = (
            self.own_flags[cell[0]] ^ self.own_flags[cell[offset]]
        ) & REPELLING
        return self.reach if is_unlike else 0


@lru_cache(maxsize=4)
def stamps_for(inflation: Inflation) -> Stamps | None:
    """None if they would be too large."""
    return Stamps(inflation) if inflation.reach <= MAX_STAMP_REACH else None


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def look_up(
    table: cython.p_uchar, source: Raster, target: Raster, row: cython.int, box: Box
) -> cython.void:
    values: cython.p_uchar = row_of(source, row)
    results: cython.p_uchar = row_of(target, row)
    column: cython.Py_ssize_t
    for column in range(box.left, box.right):
        results[column] = table[values[column]]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def raise_to(stamp: cython.p_uchar, levels: cython.p_uchar, width: cython.int) -> cython.void:
    at: cython.Py_ssize_t
    for at in range(width):
        levels[at] = max(levels[at], stamp[at])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add_bits(stamp: cython.p_uchar, flags: cython.p_uchar, width: cython.int) -> cython.void:
    at: cython.Py_ssize_t
    for at in range(width):
        flags[at] |= stamp[at]
