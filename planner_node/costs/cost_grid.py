"""A costmap as the kernels read it: flat, bordered arrays, with a number for each cell.

The fields, and the steps between cells, are declared in cost_grid.pxd.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import ceil, hypot
from cython.cimports.planner_node.costs.cost_grid import DIAGONAL, STRAIGHT
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.raster import Raster, raster_of
from cython.cimports.planner_node.rules.cell_rules import CellRules
from cython.cimports.planner_node.rules.traffic import TrafficRule

from planner_node.costs.inflation import COST_OF_LEVEL
from planner_node.rules.cell_rules import ARROWS, DIRECTIONS, arrow_costs

ARROW_HALF_STEPS = np.ceil(arrow_costs() * STRAIGHT / 2).astype(np.int32)
SOFT_COSTS = cython.declare(list, COST_OF_LEVEL.tolist())


class CostGrid:
    def __init__(
        self,
        planes: Any,
        cost_penalty: float,
        rules: Any = None,
        one_way: TrafficRule = None,
        sense: int = 1,
    ) -> None:
        """`planes` are the flags, the levels and the uniform radii, and `rules` the cells'
        `CELL_RULES`. Each is contiguous.
        """
        self.planes, self.cost_penalty = planes, cost_penalty
        self.rule_array, self.one_way, self.sense = rules, one_way, sense
        if rules is not None:
            self.rules = cython.cast(cython.pointer(CellRules), bytes_of(rules))
            self.arrows = cython.cast(cython.pointer(Spot), bytes_of(ARROWS))
            self.arrow_half_step = cython.cast(cython.p_int, bytes_of(ARROW_HALF_STEPS))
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
        direction: cython.int
        columns: cython.int
        rows: cython.int
        for direction, (columns, rows) in enumerate(DIRECTIONS):
            self.column_step[direction], self.row_step[direction] = columns, rows
            self.offset[direction] = rows * self.stride + columns
            self.side_shift[0][direction] = 2 - 2 * columns if columns else 8
            self.side_shift[1][direction] = 2 - 2 * rows if rows else 8
            length: cython.double = self.sense * hypot(columns, rows)
            self.way[direction] = Spot(columns / length, rows / length)

    def backwards(self) -> CostGrid:
        """For a search from the goal: each step costs what the step back does on this grid."""
        if not self.rules:
            return self
        return CostGrid(self.planes, self.cost_penalty, self.rule_array, self.one_way, -self.sense)

    def cell(self, row: Any, column: Any) -> Any:
        """The number of one cell, or of arrays of them."""
        return (row + 1) * self.stride + column + 1

    def row_and_column(self, cell: Any) -> tuple:
        """For one cell's number or an array of them."""
        row, column = divmod(cell, self.stride)
        return row - 1, column - 1


@cython.cfunc
def bytes_of(array: Any) -> cython.p_uchar:
    return raster_of(array.view(np.uint8)).cells
