"""The cells that something must not touch, and how far each other cell is from them.

solids.pxd declares the fields.
"""

# mypy cannot see the fields that the .pxd file declares.
# mypy: disable-error-code="attr-defined, has-type"

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.planner_node.costs.solids import is_solid
from cython.cimports.planner_node.maps.raster import Box, Raster, box_of, raster_of, row_of

from planner_node.maps.occupancy import OCCUPIED, UNKNOWN


class Solids:
    def __init__(self, cells: Any, values: Any, zones: Any = None, is_fenced: bool = False) -> None:
        """Cells with these values, those that `zones` has as occupied, and all beyond a fence."""
        self.arrays, self.cells, self.is_fenced = (cells, zones), raster_of(cells), is_fenced
        if zones is not None:
            self.zones = raster_of(zones)
        value: cython.int
        for value in values:
            self.is_solid[value & 255] = True

    @staticmethod
    def to_the_body(grid: Any, zones: Any, inflation: Any) -> Solids:
        return Solids(grid.data, range(inflation.occupied_threshold, OCCUPIED + 1), zones)

    @staticmethod
    def to_the_base_point(grid: Any, inflation: Any) -> Solids:
        return Solids(grid.data, closed_values(inflation), None, True)

    def measure(self, clearances: Any, window: Any, reach: cython.int, unit: float) -> None:
        """Give each cell of a window its square's distance from the nearest solid one.

        It is in `unit`s, rounded down, and at most `reach` cells, which must fit in a byte.
        """
        box: Box = box_of(window)
        result: Raster = raster_of(clearances)
        rim: cython.int = reach + 1
        width: cython.int = box.right - box.left
        stride: cython.Py_ssize_t = width + 2 * rim
        rows: cython.int = box.top - box.bottom + 2 * rim
        gaps = cython.cast(cython.p_int, malloc((rows + 1) * stride * cython.sizeof(cython.int)))
        if not gaps:
            raise MemoryError
        nearest: cython.p_int = gaps + rows * stride
        per_cell: cython.float = 0.9999 / unit
        row: cython.int
        column: cython.int
        with cython.nogil:
            along_columns(self, gaps, box.bottom - rim, box.left - rim, rows, stride, rim)
            for row in range(box.bottom, box.top):
                along_row(gaps + (row - box.bottom + rim) * stride, nearest, width, rim)
                line: cython.p_uchar = row_of(result, row) + box.left
                for column in range(width):
                    line[column] = cython.cast(cython.uchar, sqrtf(nearest[column]) * per_cell)
        free(gaps)


def closed_values(inflation: Any) -> list:
    """Those of cells that the base point may not enter, though the body may reach over them."""
    inscribed = range(inflation.inscribed_threshold, inflation.occupied_threshold)
    return [*inscribed] if inflation.allow_unknown else [*inscribed, UNKNOWN]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def along_columns(
    solids: Solids,
    gaps: cython.p_int,
    bottom: cython.int,
    left: cython.int,
    rows: cython.int,
    stride: cython.Py_ssize_t,
    rim: cython.int,
) -> cython.void:
    """How many rows each cell is from a solid one in its own column, up to `rim`."""
    row: cython.int
    cell: cython.Py_ssize_t
    for row in range(rows):
        for cell in range(stride):
            gaps[row * stride + cell] = 0 if is_solid(solids, bottom + row, left + cell) else rim
    for cell in range(stride, rows * stride):
        gaps[cell] = min(gaps[cell], gaps[cell - stride] + 1)
    for row in range(rows - 2, -1, -1):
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
