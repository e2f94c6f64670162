"""How far each cell's square is from the nearest solid one.

scipy measures between centres, and its fixed costs would be most of a small change's.
"""

from typing import Any

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.growth import zeroed
from cython.cimports.planner_node.raster import Raster, raster_of, row_of


def measure_distances(kinds: Any, solid: cython.int, result: Any, reach: cython.int) -> None:
    """Fill `result` with 255ths of `reach`, rounded down. `kinds` has a rim of `reach` + 1."""
    source: Raster = raster_of(kinds)
    target: Raster = raster_of(result)
    rim: cython.int = reach + 1
    stride: cython.Py_ssize_t = source.width
    gaps = cython.cast(
        cython.p_int, zeroed((source.height + 1) * stride, cython.sizeof(cython.int))
    )
    nearest: cython.p_int = gaps + source.height * stride
    per_cell: cython.float = 0.9999 * 255 / reach
    row: cython.int
    column: cython.int
    with cython.nogil:
        along_columns(source, solid, gaps, rim)
        for row in range(target.height):
            along_row(gaps + (row + rim) * stride, nearest, target.width, rim)
            line: cython.p_uchar = row_of(target, row)
            for column in range(target.width):
                line[column] = cython.cast(cython.uchar, sqrtf(nearest[column]) * per_cell)
    free(gaps)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def along_columns(
    kinds: Raster, solid: cython.int, gaps: cython.p_int, rim: cython.int
) -> cython.void:
    """How many rows each cell is from a solid one in its own column, up to `rim`."""
    stride: cython.Py_ssize_t = kinds.width
    row: cython.int
    cell: cython.Py_ssize_t
    for row in range(kinds.height):
        for cell in range(stride):
            gaps[row * stride + cell] = 0 if row_of(kinds, row)[cell] & solid else rim
    for cell in range(stride, kinds.height * stride):
        gaps[cell] = min(gaps[cell], gaps[cell - stride] + 1)
    for row in range(kinds.height - 2, -1, -1):
        for cell in range(row * stride, (row + 1) * stride):
            gaps[cell] = min(gaps[cell], gaps[cell + stride] + 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def along_row(
    gaps: cython.p_int, nearest: cython.p_int, width: cython.int, rim: cython.int
) -> cython.void:
    """The squared distances. Squares that are n apart have n - 1 cells between them."""
    least: cython.int = rim
    column: cython.int
    aside: cython.int
    for column in range(width + 2 * rim):
        least = min(least, gaps[column])
        between: cython.int = max(gaps[column] - 1, 0)
        gaps[column] = between * between
    gaps += rim
    for column in range(width):
        nearest[column] = gaps[column]
    for aside in range(1, rim + 1 if least < rim else 1):
        across: cython.int = (aside - 1) * (aside - 1)
        for column in range(width):
            either: cython.int = min(gaps[column - aside], gaps[column + aside])
            nearest[column] = min(nearest[column], either + across)
