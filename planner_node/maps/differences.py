"""Where two arrays of bytes differ. Equal rows are passed over at the speed of memory."""

from typing import Any

import cython
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcmp
from cython.cimports.planner_node.growth import zeroed
from cython.cimports.planner_node.raster import (
    Box,
    Boxes,
    Raster,
    raster_of,
    row_of,
    slices_of,
    stretch,
)

from planner_node.maps.windows import Window

TILE = cython.declare(cython.int, 128)


def are_equal(new: Any, old: Any) -> bool:
    if new.shape != old.shape:
        return False
    a: Raster = raster_of(new)
    b: Raster = raster_of(old)
    row: cython.int = 0
    with cython.nogil:
        while row < a.height and not memcmp(row_of(a, row), row_of(b, row), a.width):
            row += 1
    return row == a.height


def differences(new: Any, old: Any) -> list:
    """For each tile that differs, the least `Window` that holds its differences."""
    if new.shape != old.shape:
        raise ValueError("the arrays differ in shape")
    a: Raster = raster_of(new)
    b: Raster = raster_of(old)
    across: cython.Py_ssize_t = a.width // TILE + 1
    tiles: cython.Py_ssize_t = across * (a.height // TILE + 1)
    boxes = cython.cast(Boxes, zeroed(tiles, cython.sizeof(Box)))
    row: cython.int
    try:
        with cython.nogil:
            for row in range(a.height):
                if memcmp(row_of(a, row), row_of(b, row), a.width):
                    note_row(a, b, row, boxes + row // TILE * across)
        return [Window(*slices_of(boxes[tile])) for tile in range(tiles) if boxes[tile].top]
    finally:
        free(boxes)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def note_row(a: Raster, b: Raster, row: cython.int, boxes: Boxes) -> cython.void:
    new: cython.p_uchar = row_of(a, row)
    old: cython.p_uchar = row_of(b, row)
    tile: cython.int
    for tile in range((a.width - 1) // TILE + 1):
        left: cython.int = tile * TILE
        right: cython.int = min(left + TILE, a.width)
        if memcmp(new + left, old + left, right - left):
            # The bounds hold even if another thread is writing to a caller's array.
            while left < right - 1 and new[left] == old[left]:
                left += 1
            while left < right - 1 and new[right - 1] == old[right - 1]:
                right -= 1
            stretch(boxes + tile, row, left, right)
