"""What each cell holds for the robot, by the map, the closed zones and the keepout mask.

Inflation and the collision checker both read the cells through this, so they cannot disagree.
terrain.pxd declares the fields.
"""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.planner_node.costs.terrain import MAX_SPECK, Patch, PatchPointer
from cython.cimports.planner_node.geometry.segment import Spot, spot_of
from cython.cimports.planner_node.geometry.walk import Walk
from cython.cimports.planner_node.raster import Box, Raster, box_of, raster_of, row_of

from planner_node.costs import kinds as bits
from planner_node.maps.occupancy import OCCUPIED
from planner_node.rules.keepout import BLOCKED

UNKNOWN = cython.declare(cython.int, bits.UNKNOWN)
ZONE = cython.declare(cython.int, bits.ZONE)
OBSTACLE = cython.declare(cython.int, bits.OBSTACLE)
UNMAPPED = cython.declare(cython.int, bits.UNMAPPED)
OUTSIDE = cython.declare(cython.int, bits.OUTSIDE)
IN_ZONE = cython.declare(cython.int, OCCUPIED)  # as values of a `Keepout`
IN_CLOSED_ZONE = cython.declare(cython.int, BLOCKED)
POLL_EVERY = cython.declare(cython.int, 64)  # lines of sight


class Terrain:
    def __init__(
        self, cells: Any, kind_of_value: bytes, speck_side: int = 0, mask: Any = None
    ) -> None:
        """`mask` has a `Keepout`'s values: the map's cells, and an even rim round them."""
        self.arrays, self.cells = (cells, kind_of_value, mask), raster_of(cells)
        self.kind_of_value, self.speck_side = kind_of_value, min(speck_side, MAX_SPECK)
        if mask is not None:
            self.mask = raster_of(mask)
            self.rim = (self.mask.width - self.cells.width) // 2

    def under(self, point: tuple) -> int:
        """The bit of whatever is on top at a point (u, v) on the map; 0 for floor."""
        return self.top_kind(int(point[1]), int(point[0]))

    def read(self, window: Any) -> tuple:
        """The kinds of a window's cells, on the map or off it, and their values with the mask's."""
        box: Box = box_of(window)
        shape = box.top - box.bottom, box.right - box.left
        kind_array, value_array = np.empty(shape, np.uint8), np.empty(shape, np.int8)
        kinds: Raster = raster_of(kind_array)
        values: Raster = raster_of(value_array)
        row: cython.int
        with cython.nogil:
            for row in range(kinds.height):
                self.read_row(box.bottom + row, box, row_of(kinds, row), row_of(values, row))
        return kind_array, value_array

    def first_in_sight(self, origin: tuple, us: Any, vs: Any, poll: Callable) -> Any:
        """The index of the first point that a line reaches across nothing but what it begins in.

        The line may come out of an obstacle into a zone, and out of either into closed cells,
        since those lie under each other. None if there is no such point.
        """
        walk: Walk = Walk()
        index: cython.Py_ssize_t
        for index in range(len(us)):
            if index % POLL_EVERY == POLL_EVERY - 1:
                poll()
            walk.begin(spot_of(origin), Spot(us[index], vs[index]))
            if only_leaves(self, walk):
                return index
        return None

    def read_row(
        self, row: cython.int, box: Box, kinds: cython.p_uchar, values: cython.p_uchar
    ) -> cython.void:
        width: cython.int = box.right - box.left
        memset(kinds, OUTSIDE, width)
        memset(values, 0, width)
        first: cython.int = max(-box.left, 0)
        stop: cython.int = min(self.cells.width - box.left, width)
        at: cython.int
        if 0 <= row < self.cells.height and first < stop:
            memcpy(values + first, row_of(self.cells, row) + box.left + first, stop - first)
            table = self.kind_of_value
            found: cython.int = 0
            for at in range(first, stop):
                kinds[at] = table[values[at]]
                found |= kinds[at]
            for at in range(first, stop if found & UNKNOWN else first):
                if at > first and kinds[at] & kinds[at - 1] & UNKNOWN:  # one patch
                    kinds[at] = kinds[at - 1]
                elif kinds[at] & UNKNOWN and self.is_speck(row, box.left + at):
                    kinds[at] = UNKNOWN
        for at in range(width if self.mask.cells else 0):
            masked: cython.int = self.mask_at(row, box.left + at)
            kinds[at] |= kind_masked_as(masked)
            values[at] = max(values[at], masked)

    def next_solid(
        self, row: cython.int, left: cython.int, stop: cython.int, kinds: cython.int
    ) -> cython.int:
        """The first column of a row, from `left` on, that has one of these kinds; else `stop`."""
        column: cython.int
        if kinds & (ZONE | OBSTACLE) and self.mask.cells:
            for column in range(left, stop):
                if kind_masked_as(self.mask_at(row, column)) & kinds:
                    stop = column
                    break
        if not (0 <= row < self.cells.height and 0 <= left < self.cells.width):
            if kinds & OUTSIDE:
                return min(left, stop)
            if not 0 <= row < self.cells.height:
                return stop
        values: cython.p_uchar = row_of(self.cells, row)
        first: cython.int = max(left, 0)
        word: cython.ulonglong = 0
        while first + 8 <= self.cells.width and first < stop:  # past free cells, eight at a time
            memcpy(cython.address(word), values + first, 8)
            if word:
                break
            first += 8
        for column in range(first, min(stop, self.cells.width)):
            found: cython.int = self.kind_of_value[values[column]] & kinds
            if found and (found != UNMAPPED or not self.is_speck(row, column)):
                return column
        return min(stop, self.cells.width) if kinds & OUTSIDE else stop

    def kind_at(self, row: cython.int, column: cython.int) -> cython.int:
        """By the map's value alone, so that a speck counts as UNMAPPED."""
        if not (0 <= row < self.cells.height and 0 <= column < self.cells.width):
            return OUTSIDE
        return self.kind_of_value[row_of(self.cells, row)[column]]

    def top_kind(self, row: cython.int, column: cython.int) -> cython.int:
        kind: cython.int = self.kind_at(row, column) & ~UNMAPPED
        return max(kind, kind_masked_as(self.mask_at(row, column)))

    def mask_at(self, row: cython.int, column: cython.int) -> cython.int:
        row, column = row + self.rim, column + self.rim
        is_there: cython.bint = 0 <= row < self.mask.height and 0 <= column < self.mask.width
        return row_of(self.mask, row)[column] if is_there else 0

    def is_speck(self, row: cython.int, column: cython.int) -> cython.bint:
        """Whether the 8-connected patch of an unknown cell fits in a square of `speck_side`."""
        patch = cython.declare(Patch)
        patch.row, patch.column, patch.bounds = row, column, Box(row, row, column, column)
        memset(patch.seen, 0, (2 * self.speck_side + 1) * cython.sizeof(cython.ulonglong))
        return self.stays_small(cython.address(patch), row, column)

    def stays_small(self, patch: PatchPointer, row: cython.int, column: cython.int) -> cython.bint:
        """Flood the patch from an unknown cell, until it is too large for a speck."""
        side: cython.int = self.speck_side
        box: Box = patch.bounds
        box.bottom, box.top = min(box.bottom, row), max(box.top, row + 1)
        box.left, box.right = min(box.left, column), max(box.right, column + 1)
        if max(box.top - box.bottom, box.right - box.left) > side:
            return False
        bit: cython.ulonglong = cython.cast(cython.ulonglong, 1) << column - patch.column + side
        if patch.seen[row - patch.row + side] & bit:
            return True
        patch.seen[row - patch.row + side] |= bit
        patch.bounds = box
        beside: cython.int
        for beside in range(9):
            up, right = row + beside // 3 - 1, column + beside % 3 - 1
            if self.kind_at(up, right) & UNKNOWN and not self.stays_small(patch, up, right):
                return False
        return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def kind_masked_as(value: cython.int) -> cython.int:
    return 0 if value < IN_ZONE else OBSTACLE if value == IN_CLOSED_ZONE else ZONE


@cython.cfunc
@cython.exceptval(check=False)
def only_leaves(terrain: Terrain, walk: Walk) -> cython.bint:
    """Whether it never steps onto a higher kind of cell. A corner may be passed on either side."""
    here: cython.int = terrain.top_kind(walk.row, walk.column)
    row: cython.int = walk.row
    column: cython.int = walk.column
    while walk.advance():
        ahead: cython.int = terrain.top_kind(walk.row, walk.column)
        if not (
            here >= terrain.top_kind(row, walk.column) >= ahead
            or here >= terrain.top_kind(walk.row, column) >= ahead
        ):
            return False
        here, row, column = ahead, walk.row, walk.column
    return True
