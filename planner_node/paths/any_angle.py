"""The rule of Theta*: a cell takes its parent's parent when the straight line is no dearer."""

import cython
from cython.cimports.libc.limits import LLONG_MAX
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.planner_node.costs.cost_grid import STRAIGHT, CostGrid
from cython.cimports.planner_node.paths.sight import line_cost
from cython.cimports.planner_node.search.best_first import BestFirst
from cython.cimports.planner_node.search.workspace import Workspace, is_reached, reach

# Cost units by which a line may be dearer and still win, so that rounding keeps no false corner.
SLACK = cython.declare(cython.longlong, 4)


class AnyAngle(BestFirst):
    """A search that improves a guide: the corners of a safe path. Its result is never dearer."""

    def __init__(self, grid: CostGrid, workspace: Workspace, guide: list) -> None:
        self.last = len(guide) - 1
        BestFirst.__init__(self, grid, workspace, guide[0], guide[self.last], tags=len(guide))
        self.guide = cython.cast(cython.p_int, malloc(len(guide) * cython.sizeof(cython.int)))
        if not self.guide:
            raise MemoryError
        index: cython.int
        for index in range(self.last + 1):
            self.guide[index] = guide[index]

    def __dealloc__(self) -> None:
        free(self.guide)

    def relax(self, cell: cython.int, target: cython.int, step: cython.longlong) -> cython.bint:
        """Offer `target` a way from `cell` or its parent, and say whether that improved it.

        `step` is the cost from `cell` if they are neighbours, and 0 if it is a line to be tested.
        """
        if not is_reached(self.workspace, target):
            reach(self.workspace, target, LLONG_MAX, 0)
        known: cython.longlong = self.workspace.cells[target].g
        offered: cython.int = self.workspace.cells[target].parent
        grandparent: cython.int = self.workspace.cells[cell].parent
        if step and self.workspace.cells[cell].g + step < known:
            self.workspace.cells[target].g = self.workspace.cells[cell].g + step
            self.workspace.cells[target].parent = cell
        elif not step:
            self.connect(cell, target, known)
        if grandparent != cell and grandparent != offered:
            best: cython.longlong = self.workspace.cells[target].g
            self.connect(grandparent, target, best + SLACK if best < known else known)
        return self.workspace.cells[target].g < known

    def connect(
        self, origin: cython.int, target: cython.int, limit: cython.longlong
    ) -> cython.bint:
        """Make `origin` the parent of `target`, if the line is safe and brings g below `limit`."""
        before: cython.longlong = self.workspace.cells[origin].g
        budget: cython.double = cython.cast(cython.double, limit - before) / STRAIGHT
        # From the target backwards: what blocks a line is mostly the corner just passed.
        line: cython.double = line_cost(self.grid, target, origin, budget)
        if line >= budget:
            return False
        self.workspace.cells[target].g = before + cython.cast(cython.longlong, line * STRAIGHT)
        self.workspace.cells[target].parent = origin
        return True
