"""A* for eight neighbours with the waste taken out. It finds the optimal cost.

On uniform floor most paths have twins of the same cost. Only the twin that goes diagonally first
is followed (the canonical ordering of Sturtevant and Rabin, 2016). So there a cell entered
diagonally has three successors, and one entered straight has one, which needs no queue.
"""

import cython
from cython.cimports.planner_node.costs.cost_grid import can_step, step_cost
from cython.cimports.planner_node.search.best_first import settle
from cython.cimports.planner_node.search.bucket_search import BucketSearch, relax
from cython.cimports.planner_node.search.workspace import improves, reach

SWEEP = cython.declare(cython.int, 20)  # cells; a longer one overshoots the search's frontier


@cython.final
@cython.cclass
class PrunedAStar(BucketSearch):
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        if not self.grid.uniform_radius[cell] or cell == self.start:
            self.expand_all_ways(cell)
            return
        step: cython.int = cell - self.workspace.cells[cell].parent
        up: cython.int = (step > 1) - (step < -1)
        right: cython.int = step - up * self.grid.stride
        if up and right:
            self.expand_diagonally(cell, up, right)
        else:
            self.sweep(cell, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand_all_ways(self, cell: cython.int) -> cython.void:
        g: cython.longlong = self.workspace.cells[cell].g
        row: cython.int = cell // self.grid.stride
        column: cython.int = cell % self.grid.stride
        direction: cython.int
        for direction in range(8):
            if can_step(self.grid, cell, direction):
                relax(
                    self,
                    cell,
                    row + self.grid.row_step[direction],
                    column + self.grid.column_step[direction],
                    g + step_cost(self.grid, cell, direction),
                )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand_diagonally(self, cell: cython.int, up: cython.int, right: cython.int) -> cython.void:
        g: cython.longlong = self.workspace.cells[cell].g
        row: cython.int = cell // self.grid.stride
        column: cython.int = cell % self.grid.stride
        straight: cython.longlong = 2 * self.grid.half_step[0][self.grid.levels[cell]]
        diagonal: cython.longlong = 2 * self.grid.half_step[1][self.grid.levels[cell]]
        relax(self, cell, row + up, column, g + straight)
        relax(self, cell, row, column + right, g + straight)
        relax(self, cell, row + up, column + right, g + diagonal)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sweep(self, cell: cython.int, step: cython.int) -> cython.void:
        """Expand straight ahead while the floor is uniform, and queue the cell after that."""
        straight: cython.longlong = 2 * self.grid.half_step[0][self.grid.levels[cell]]
        g: cython.longlong = self.workspace.cells[cell].g + straight
        ahead: cython.int = cell + step
        for _ in range(SWEEP):
            if not self.grid.uniform_radius[ahead] or ahead == self.goal:
                break
            if not improves(self.workspace, ahead, g):
                return
            reach(self.workspace, ahead, g, ahead - step)
            settle(self, ahead)
            ahead += step
            g += straight
        relax(self, ahead - step, ahead // self.grid.stride, ahead % self.grid.stride, g)
