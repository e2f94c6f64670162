"""Theta* (Nash, Daniel, Koenig and Felner, 2007) with soft cost, in a band around a path.

It is A*, except that a cell may take its parent's parent when the straight line from there, with
the cost integrated along it, is no dearer. The heuristic is always the straight line: octile
overestimates once any angle is allowed. Lines may leave the band; corners stay inside it.
"""

import cython
from cython.cimports.libc.limits import LLONG_MAX
from cython.cimports.planner_node.costs.cost_grid import STRAIGHT, CostGrid, can_step, step_cost
from cython.cimports.planner_node.paths.sight import line_cost
from cython.cimports.planner_node.search.best_first import BestFirst
from cython.cimports.planner_node.search.heuristics import EUCLIDEAN, estimate
from cython.cimports.planner_node.search.workspace import Workspace, is_closed, is_reached, reach


@cython.final
@cython.cclass
class ThetaStar(BestFirst):
    def __init__(self, grid: CostGrid, workspace: Workspace, guide: list, band: int) -> None:
        """Search between the ends of `guide`, a safe chain of cells, within `band` cells of it."""
        BestFirst.__init__(self, grid, workspace, guide[0], guide[len(guide) - 1])
        for index in range(1, len(guide)):
            self.admit_line(guide[index - 1], guide[index], band)

    @cython.cfunc
    @cython.exceptval(check=False)
    def admit_line(self, origin: cython.int, target: cython.int, band: cython.int) -> cython.void:
        """The band is the cells that count as reached before the search begins."""
        row: cython.int = origin // self.grid.stride
        column: cython.int = origin % self.grid.stride
        rows: cython.longlong = target // self.grid.stride - row
        columns: cython.longlong = target % self.grid.stride - column
        steps: cython.longlong = max(rows, -rows, columns, -columns)
        step: cython.int
        for step in range(steps + 1):
            self.admit_square(row + rows * step // steps, column + columns * step // steps, band)

    @cython.cfunc
    @cython.exceptval(check=False)
    def admit_square(self, row: cython.int, column: cython.int, band: cython.int) -> cython.void:
        v: cython.int
        u: cython.int
        for v in range(max(row - band, 1), min(row + band, self.grid.height) + 1):
            for u in range(max(column - band, 1), min(column + band, self.grid.width) + 1):
                reach(self.workspace, v * self.grid.stride + u, LLONG_MAX, -1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        direction: cython.int
        for direction in range(8):
            neighbour: cython.int = cell + self.grid.offset[direction]
            if (
                is_reached(self.workspace, neighbour)
                and not is_closed(self.workspace, neighbour)
                and can_step(self.grid, cell, direction)
            ):
                self.relax(cell, neighbour, step_cost(self.grid, cell, direction))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def relax(self, cell: cython.int, neighbour: cython.int, step: cython.longlong) -> cython.void:
        known: cython.longlong = self.workspace.cells[neighbour].g
        g: cython.longlong = self.workspace.cells[cell].g + step
        parent: cython.int = cell
        grandparent: cython.int = self.workspace.cells[cell].parent
        if grandparent != self.workspace.cells[neighbour].parent:
            before: cython.longlong = self.workspace.cells[grandparent].g
            # A few units of slack, so that rounding never keeps a corner in a straight line.
            budget: cython.double = (min(g, known) - before + 4.0) / STRAIGHT
            line: cython.double = line_cost(self.grid, grandparent, neighbour, budget)
            if line <= budget:
                g, parent = before + cython.cast(cython.longlong, line * STRAIGHT), grandparent
        if g < known:
            reach(self.workspace, neighbour, g, parent)
            h: cython.longlong = estimate(
                EUCLIDEAN,
                neighbour % self.grid.stride - self.goal_column,
                neighbour // self.grid.stride - self.goal_row,
            )
            self.workspace.open_list.push(g + h, g, neighbour)
