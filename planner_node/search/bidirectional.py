"""A* from both ends, with balanced heuristics (Ikeda and others, 1994). It is optimal.

Each side estimates by half the difference between the heuristic to its target and to its source.
The two estimates then cancel at every cell, which makes the stopping rule exact: once the least
keys of the two sides add up to the best path found, no other can be cheaper. Keys are doubled, to
stay whole.
"""

import cython
from cython.cimports.libc.limits import LLONG_MAX
from cython.cimports.planner_node.costs.cost_grid import (
    CostGrid,
    can_step,
    step_cost,
)
from cython.cimports.planner_node.search.core.best_first import (
    BATCH,
    Event,
    Search,
    note,
    settle_in,
)
from cython.cimports.planner_node.search.core.heuristics import Heuristic, estimate, heuristic_named
from cython.cimports.planner_node.search.core.workspace import (
    Workspace,
    improves,
    is_closed,
    is_reached,
    reach,
)


@cython.final
@cython.cclass
class Bidirectional(Search):
    backward: Workspace
    backward_grid: CostGrid
    heuristic: Heuristic
    directions: cython.int
    best: cython.longlong  # the cost of the best path yet, which runs through `meeting`
    meeting: cython.int

    def __init__(
        self,
        grid: CostGrid,
        workspace: Workspace,
        start: int,
        goal: int,
        heuristic: str,
        directions: int,
    ) -> None:
        """The heuristic must be consistent."""
        Search.__init__(self, grid, workspace, start, goal)
        self.heuristic, self.directions = heuristic_named(heuristic), directions
        self.backward, self.best = workspace.partner(), LLONG_MAX
        self.backward_grid = grid.backwards()
        self.backward.begin_search(1)
        workspace.open_list.clear()
        self.backward.open_list.clear()
        self.reserve(1)
        self.open_cell(workspace, self.backward, self.start, 0, self.start)
        self.open_cell(self.backward, workspace, self.goal, 0, self.goal)

    @cython.cfunc
    @cython.exceptval(check=False)
    def note_roots(self) -> cython.void:
        self.note_opened(self.workspace, self.start, 0, self.between(self.start, self.goal))
        self.note_opened(self.backward, self.goal, 0, self.between(self.start, self.goal))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def note_opened(
        self, side: Workspace, cell: cython.int, g: cython.longlong, key: cython.longlong
    ) -> cython.void:
        if self.next_event:
            sense: cython.int = 1 if side is self.workspace else -1
            h: cython.longlong = self.between(cell, self.goal if sense > 0 else self.start)
            note(self, Event(g, h, key // 2, cell, False, sense, 0))

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def reserve(self, pushes: cython.int) -> cython.int:
        self.workspace.open_list.reserve(pushes)
        return self.backward.open_list.reserve(pushes)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand_batch(self) -> cython.bint:
        while self.workspace.open_list.size and self.backward.open_list.size:
            least: cython.longlong = self.workspace.open_list.heap[0].f
            if (least + self.backward.open_list.heap[0].f) // 2 >= self.best:
                break
            if self.in_batch == BATCH:
                return False
            if self.workspace.open_list.size <= self.backward.open_list.size:
                self.advance(self.grid, self.workspace, self.backward)
            else:
                self.advance(self.backward_grid, self.backward, self.workspace)
        self.splice()
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def advance(self, grid: CostGrid, side: Workspace, other: Workspace) -> cython.void:
        cell: cython.int = side.open_list.pop_best()
        if is_closed(side, cell):
            return
        settle_in(self, side, cell)
        direction: cython.int
        for direction in range(self.directions):
            if can_step(grid, cell, direction):
                g: cython.longlong = side.cells[cell].g + step_cost(grid, cell, direction)
                neighbour: cython.int = cell + grid.offset[direction]
                if improves(side, neighbour, g):
                    self.open_cell(side, other, neighbour, g, cell)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def open_cell(
        self,
        side: Workspace,
        other: Workspace,
        cell: cython.int,
        g: cython.longlong,
        parent: cython.int,
    ) -> cython.void:
        reach(side, cell, g, parent)
        lead: cython.longlong = self.between(cell, self.goal) - self.between(cell, self.start)
        key: cython.longlong = 2 * g + (lead if side is self.workspace else -lead)
        side.open_list.push(key, g, cell)
        self.note_opened(side, cell, g, key)
        if is_reached(other, cell) and g + other.cells[cell].g < self.best:
            self.best, self.meeting = g + other.cells[cell].g, cell

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def between(self, a: cython.int, b: cython.int) -> cython.longlong:
        stride: cython.int = self.grid.stride
        return estimate(self.heuristic, a % stride - b % stride, a // stride - b // stride)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def splice(self) -> cython.void:
        """Carry the forward side's chain of parents on from the meeting to the goal."""
        cell: cython.int = self.meeting
        while cell and cell != self.goal:
            onward: cython.int = self.backward.cells[cell].parent
            reach(self.workspace, onward, self.best - self.backward.cells[onward].g, cell)
            cell = onward
