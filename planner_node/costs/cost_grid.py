"""A costmap as the kernels read it: flat, bordered arrays, with a number for each cell.

The fields, and the steps between cells, are declared in cost_grid.pxd.
"""

from typing import Any

import cython
from cython.cimports.libc.math import ceil
from cython.cimports.planner_node.costs.cost_grid import DIAGONAL, STRAIGHT
from cython.cimports.planner_node.raster import Raster, raster_of

from planner_node.costs.inflation import COST_OF_LEVEL

# (column, row), the straight ones first.
DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))
SOFT_COSTS = cython.declare(list, COST_OF_LEVEL.tolist())


class CostGrid:
    def __init__(self, planes: Any, cost_penalty: float) -> None:
        """`planes` are the flags, the levels and the uniform radii, each contiguous."""
        self.planes, self.cost_penalty = planes, cost_penalty
        flags: Raster = raster_of(planes[0])
        self.flags = flags.cells
        self.levels = raster_of(planes[1]).cells
        self.uniform_radius = raster_of(planes[2]).cells
        self.stride, self.size = flags.width, flags.height * flags.width
        self.height, self.width = flags.height - 2, flags.width - 2
        self.cost_of_one_cell = STRAIGHT
        level: cython.int
        soft_cost: cython.double
        for level, soft_cost in enumerate(SOFT_COSTS):
            weight: cython.double = 1 + self.cost_penalty * soft_cost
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
