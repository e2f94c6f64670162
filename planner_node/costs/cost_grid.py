"""A costmap as the kernels read it: flat, bordered arrays, with a number for each cell.

The fields, and the steps between cells, are declared in cost_grid.pxd.
"""

# mypy cannot see the fields that the .pxd file declares.
# mypy: disable-error-code="attr-defined, has-type"

from typing import Any

import cython
from cython.cimports.libc.math import ceil
from cython.cimports.planner_node.costs.cost_grid import DIAGONAL, STRAIGHT

# (column, row), the straight ones first.
DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))


class CostGrid:
    def __init__(self, planes: Any, weights: Any) -> None:
        """`weights` is the cost of one cell's length at each level."""
        self.flag_array, self.level_array, self.uniform_radius_array = planes
        self.flags = cython.address(self.flag_array[0, 0])
        self.levels = cython.address(self.level_array[0, 0])
        self.uniform_radius = cython.address(self.uniform_radius_array[0, 0])
        self.stride = self.flag_array.shape[1]
        self.size = self.flag_array.shape[0] * self.stride
        self.height, self.width = self.flag_array.shape[0] - 2, self.stride - 2
        self.cost_of_one_cell = STRAIGHT
        for level, weight in enumerate(weights):
            self.weight[level] = weight
            # Rounded up, so that no heuristic overestimates.
            self.half_step[0][level] = cython.cast(cython.longlong, ceil(weight * STRAIGHT / 2))
            self.half_step[1][level] = cython.cast(cython.longlong, ceil(weight * DIAGONAL / 2))
        for direction, (columns, rows) in enumerate(DIRECTIONS):
            self.column_step[direction], self.row_step[direction] = columns, rows
            self.offset[direction] = rows * self.stride + columns

    def cell(self, row: Any, column: Any) -> Any:
        """The number of one cell, or of arrays of them."""
        return (row + 1) * self.stride + column + 1

    def row_and_column(self, cell: Any) -> tuple:
        """For one cell's number or an array of them."""
        row, column = divmod(cell, self.stride)
        return row - 1, column - 1
