"""Theta* (Nash, Daniel, Koenig and Felner, 2007), with soft cost.

It is A*, except that a cell takes its parent's parent when the straight line from there, with the
cost integrated along it, is no dearer. So its path never costs more than the grid's optimum. The
heuristic is always the straight line: octile overestimates once any angle is allowed.
"""

import cython
from cython.cimports.libc.limits import LLONG_MAX
from cython.cimports.planner_node.costs.cost_grid import STRAIGHT, CostGrid, can_step, step_cost
from cython.cimports.planner_node.search.core.best_first import BestFirst, note_opened
from cython.cimports.planner_node.search.core.heuristics import EUCLIDEAN, estimate
from cython.cimports.planner_node.search.core.workspace import (
    Workspace,
    is_closed,
    is_reached,
    reach,
)
from cython.cimports.planner_node.search.sight import line_cost

# Cost units by which a line may be dearer and still win, so that rounding keeps no false corner.
SLACK = cython.declare(cython.longlong, 4)
EXPANSIONS_IN_BATCH = 256  # each may test eight lines across the map


class ThetaStar(BestFirst):
    def __init__(
        self,
        grid: CostGrid,
        workspace: Workspace,
        start: int,
        goal: int,
        directions: int = 8,
        tags: int = 1,
    ) -> None:
        BestFirst.__init__(self, grid, workspace, start, goal, tags)
        self.directions, self.batch = directions, EXPANSIONS_IN_BATCH
        rows: cython.int = self.start // grid.stride - self.goal_row
        self.start_h = estimate(EUCLIDEAN, self.start % grid.stride - self.goal_column, rows)
        self.start_f = self.start_h

    def expand(self, cell: cython.int) -> cython.void:
        direction: cython.int
        for direction in range(self.directions):
            if can_step(self.grid, cell, direction):
                step: cython.longlong = step_cost(self.grid, cell, direction)
                self.offer(cell, cell + self.grid.offset[direction], step)

    def offer(self, cell: cython.int, target: cython.int, step: cython.longlong) -> cython.void:
        if not is_closed(self.workspace, target) and self.relax(cell, target, step):
            g: cython.longlong = self.workspace.cells[target].g
            h: cython.longlong = estimate(
                EUCLIDEAN,
                target % self.grid.stride - self.goal_column,
                target // self.grid.stride - self.goal_row,
            )
            self.workspace.open_list.push(g + h, g, target)
            note_opened(self, target, g, h, g + h)

    def relax(self, cell: cython.int, target: cython.int, step: cython.longlong) -> cython.bint:
        """Offer `target` a way from `cell` or its parent, and say whether that improved it.

        `step` is the cost from `cell` if they are neighbours, and 0 if it is a line to be tested.
        """
        if not is_reached(self.workspace, target):
            reach(self.workspace, target, LLONG_MAX, 0)
        known: cython.longlong = self.workspace.cells[target].g
        offered: cython.int = self.workspace.cells[target].parent
        grandparent: cython.int = self.workspace.cells[cell].parent
        if not step:
            self.connect(cell, target, known)
        elif self.workspace.cells[cell].g + step < known:
            self.workspace.cells[target].g = self.workspace.cells[cell].g + step
            self.workspace.cells[target].parent = cell
        if grandparent != cell and grandparent != offered:
            best: cython.longlong = self.workspace.cells[target].g
            self.connect(grandparent, target, min(best, known - SLACK) + SLACK)
        return self.workspace.cells[target].g < known

    def connect(
        self, origin: cython.int, target: cython.int, limit: cython.longlong
    ) -> cython.void:
        """Make `origin` the parent of `target`, if the line is safe and brings g below `limit`."""
        before: cython.longlong = self.workspace.cells[origin].g
        budget: cython.double = cython.cast(cython.double, limit - before) / STRAIGHT
        line: cython.double = line_cost(self.grid, origin, target, budget)
        if line < budget:
            self.workspace.cells[target].g = before + cython.cast(cython.longlong, line * STRAIGHT)
            self.workspace.cells[target].parent = origin
