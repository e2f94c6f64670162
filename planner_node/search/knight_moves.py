"""A* with a knight's moves as well, wherever a zone bars some steps.

A zone that allows 45 degrees to each side of a slanted arrow leaves only two of the eight steps,
and both may lie to one side of it. A knight's moves leave at least 18 degrees on the other.
"""

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.planner_node.costs.cost_grid import STRAIGHT, can_step, step_cost
from cython.cimports.planner_node.search.core.best_first import BestFirst
from cython.cimports.planner_node.search.core.heuristics import EUCLIDEAN, estimate
from cython.cimports.planner_node.search.core.workspace import improves, is_closed, reach
from cython.cimports.planner_node.search.sight import line_cost


@cython.final
@cython.cclass
class KnightSearch(BestFirst):
    def __init__(self, *arguments: object) -> None:
        """As for BestFirst. The grid must have rules."""
        BestFirst.__init__(self, *arguments)
        self.fan_out = 16

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        direction: cython.int
        for direction in range(8):
            if can_step(self.grid, cell, direction):
                neighbour: cython.int = cell + self.grid.offset[direction]
                self.offer(cell, neighbour, step_cost(self.grid, cell, direction))
        for direction in range(8 if self.grid.rules[cell].barred else 0):
            # A straight step, and then one of the two diagonal ones beside it.
            middle: cython.int = cell + self.grid.offset[direction // 2]
            target: cython.int = middle + self.grid.offset[4 + (direction + 7) // 2 % 4]
            if not (self.grid.flags[middle] or self.grid.flags[target]):
                line: cython.double = line_cost(self.grid, cell, target, INFINITY)
                if line < INFINITY:
                    self.offer(cell, target, cython.cast(cython.longlong, line * STRAIGHT))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def offer(self, cell: cython.int, target: cython.int, step: cython.longlong) -> cython.void:
        g: cython.longlong = self.workspace.cells[cell].g + step
        if improves(self.workspace, target, g) and not is_closed(self.workspace, target):
            reach(self.workspace, target, g, cell)
            rows: cython.int = target // self.grid.stride - self.goal_row
            columns: cython.int = target % self.grid.stride - self.goal_column
            h: cython.longlong = estimate(EUCLIDEAN, columns, rows)
            self.workspace.open_list.push(g + h, g, target)
