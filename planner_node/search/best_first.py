"""The loop that every best-first search shares. A subclass says how to expand a cell."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.planner_node.costs.cost_grid import CostGrid
from cython.cimports.planner_node.search.best_first import BATCH
from cython.cimports.planner_node.search.workspace import Workspace, close_cell, is_closed, reach


class BestFirst:
    def __init__(self, grid: CostGrid, workspace: Workspace, start: int, goal: int) -> None:
        """`start` and `goal` are the numbers of free cells. This takes over the workspace."""
        self.grid, self.workspace, self.start, self.goal = grid, workspace, start, goal
        self.goal_row, self.goal_column = self.goal // grid.stride, self.goal % grid.stride
        workspace.begin_search()

    def run(self, poll: Callable[[], None], on_expand: Callable | None = None) -> list:
        """The chain of parents from start to goal, which must be connected.

        `poll` is called before each batch and raises to stop the search. `on_expand` is given the
        numbers of the cells of each batch, in order.
        """
        self.workspace.open_list.reserve(1)
        self.workspace.open_list.push(0, 0, self.start)
        reach(self.workspace, self.start, 0, self.start)
        count: cython.int
        while not is_closed(self.workspace, self.goal):
            poll()
            if not self.workspace.open_list.size:
                raise RuntimeError("the search ran out of cells between two connected ends")
            self.workspace.open_list.reserve(8 * BATCH)
            with cython.nogil:
                count = self.expand_batch()
            self.expanded += count
            if on_expand is not None:
                on_expand(np.array([self.batch[index] for index in range(count)], np.int32))
        return self.path_to(self.goal)

    def expand(self, cell: cython.int) -> cython.void:
        """Push the cell's successors: at most eight."""

    def expand_batch(self) -> cython.int:
        count: cython.int = 0
        while count < BATCH and self.workspace.open_list.size:
            cell: cython.int = self.workspace.open_list.pop_best()
            if is_closed(self.workspace, cell):
                continue
            close_cell(self.workspace, cell)
            self.batch[count] = cell
            count += 1
            if cell == self.goal:
                break
            self.expand(cell)
        return count

    def path_to(self, cell: cython.int) -> list:
        path = [cell]
        while cell != self.start:
            cell = self.workspace.cells[cell].parent
            path.append(cell)
        path.reverse()
        return path
