"""How far the cost stays the same around each cell. Searches and lines skip across such floor.

Each loop runs along a row with no step depending on the last, so that the compiler vectorises it.
"""

from typing import Any

import cython
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy
from cython.cimports.planner_node.costs.cost_grid import CostGrid, cell_at, rules_word
from cython.cimports.planner_node.growth import zeroed
from cython.cimports.planner_node.raster import Box, Raster, box_of, raster_of, row_of
from cython.cimports.planner_node.rules.cell_rules import FIRST_AXIS

MAX_UNIFORM_RADIUS = 24  # cells; a change to the map spreads this far
LIMIT = cython.declare(cython.uchar, MAX_UNIFORM_RADIUS)
PAD = cython.declare(cython.int, 16)  # the longest hop along a row; hops of 1 to 16 add up to LIMIT


def measure_uniformity(grid: CostGrid, radii: Any, window: Any) -> None:
    """Give each cell of the window the largest k, up to MAX_UNIFORM_RADIUS, with all cells within
    k rows and columns free, of one weight and under the same rules.
    """
    result: Raster = raster_of(radii)
    box: Box = box_of(window)
    bottom: cython.int = max(box.bottom - LIMIT, 0)
    left: cython.int = max(box.left - LIMIT, 0)
    height: cython.int = min(box.top + LIMIT, grid.height) - bottom
    width: cython.int = min(box.right + LIMIT, grid.width) - left
    # The zeros around the rows are too far off to matter, or else lie beyond the map's edge.
    stride: cython.Py_ssize_t = width + 2 * PAD
    memory = cython.cast(cython.p_uchar, zeroed(height + 1, stride))
    rows: Raster = Raster(memory + PAD, stride, height, width)
    row: cython.int
    with cython.nogil:
        for row in range(height):
            mark_row(grid, cell_at(grid, bottom + row, left), row_of(rows, height), width)
            if grid.rules:
                mark_rules(grid, cell_at(grid, bottom + row, left), row_of(rows, height), width)
            spread_along(row_of(rows, height), row_of(rows, row), width)
            if row:
                spread_from(row_of(rows, row - 1), row_of(rows, row), width)
        for row in range(height - 2, box.bottom - bottom - 1, -1):
            spread_from(row_of(rows, row + 1), row_of(rows, row), width)
        for row in range(box.bottom, box.top):
            measured: cython.p_uchar = row_of(rows, row - bottom) + box.left - left
            memcpy(row_of(result, row) + box.left, measured, box.right - box.left)
    free(memory)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mark_row(
    grid: CostGrid, first: cython.int, marks: cython.p_uchar, width: cython.Py_ssize_t
) -> cython.void:
    """LIMIT for each cell that is free and like its eight neighbours, and 0 for the others."""
    flags = grid.flags + first
    levels = grid.levels + first
    stride: cython.Py_ssize_t = grid.stride
    levels_count: cython.uchar = 255 if grid.cost_penalty else 0
    limit: cython.uchar = LIMIT
    at: cython.Py_ssize_t
    up: cython.Py_ssize_t
    right: cython.Py_ssize_t
    for at in range(width):
        blocked: cython.uchar = 0
        unlike: cython.uchar = 0
        for up in range(-1, 2):
            for right in range(-1, 2):
                blocked |= flags[at + up * stride + right]
                unlike |= levels[at + up * stride + right] ^ levels[at]
        marks[at] = 0 if blocked | (unlike & levels_count) else limit


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mark_rules(
    grid: CostGrid, first: cython.int, marks: cython.p_uchar, width: cython.int
) -> cython.void:
    """0 for each cell whose rules differ from a neighbour's, or that bars steps about an axis.

    The best way across such a cell may be a zigzag, which the pruned search would not try.
    """
    at: cython.int
    beside: cython.int
    for at in range(width):
        if marks[at]:
            cell: cython.int = first + at
            is_about_axis: cython.bint = grid.rules[cell].arrow >= FIRST_AXIS
            unlike: cython.ulonglong = is_about_axis and grid.rules[cell].barred
            for beside in range(8):
                unlike |= rules_word(grid, cell + grid.offset[beside]) ^ rules_word(grid, cell)
            marks[at] *= not unlike


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def spread_along(
    marks: cython.p_uchar, distances: cython.p_uchar, width: cython.Py_ssize_t
) -> cython.void:
    """The distance to the nearest 0 in the row. The marks are overwritten."""
    hop_along(marks, distances, width, 1)
    hop_along(distances, marks, width, 2)
    hop_along(marks, distances, width, 4)
    hop_along(distances, marks, width, 8)
    hop_along(marks, distances, width, 16)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def hop_along(
    before: cython.p_uchar, after: cython.p_uchar, width: cython.Py_ssize_t, hop: cython.uchar
) -> cython.void:
    at: cython.Py_ssize_t
    for at in range(width):
        by_hop: cython.uchar = min(before[at - hop], before[at + hop]) + hop
        after[at] = min(before[at], by_hop)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def spread_from(
    beside: cython.p_uchar, distances: cython.p_uchar, width: cython.Py_ssize_t
) -> cython.void:
    at: cython.Py_ssize_t
    for at in range(width):
        by_step: cython.uchar = min(beside[at - 1], beside[at], beside[at + 1]) + 1
        distances[at] = min(distances[at], by_step)
