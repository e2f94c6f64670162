"""What the searches share: running in batches without the GIL, and the textbook's main loop."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.planner_node.costs.cost_grid import CostGrid
from cython.cimports.planner_node.search.core.best_first import BATCH, Event, note_opened, settle
from cython.cimports.planner_node.search.core.workspace import (
    Workspace,
    is_closed,
    is_reached,
    reach,
)

from planner_node.search.core.events import RAW_EVENT

OVERRUN = 64  # cells past BATCH that the last step of a batch may settle


class Search:
    def __init__(
        self, grid: CostGrid, workspace: Workspace, start: int, goal: int, tags: int = 1
    ) -> None:
        """`start` and `goal` are the numbers of free cells. This takes over the workspace."""
        self.grid, self.workspace, self.start, self.goal = grid, workspace, start, goal
        self.goal_row, self.goal_column = self.goal // grid.stride, self.goal % grid.stride
        self.start_h = self.start_f = 0
        self.expanded, self.fan_out, self.batch = 0, 9, BATCH
        workspace.begin_search(tags)
        reach(workspace, self.start, 0, self.start)

    def run(self, poll: Callable, watch: Callable | None = None) -> list:
        """The corners of the path from start to goal, or none if there is no path.

        `poll` is called before each batch and raises to stop the search. `watch` is given the
        RAW_EVENTs of each batch.
        """
        events: cython.uchar[::1]
        first_event: cython.p_void = cython.NULL
        if watch is not None:
            log = np.empty((BATCH + OVERRUN) * (self.fan_out + 1), RAW_EVENT)
            events = log.view(np.uint8)
            first_event = cython.address(events[0])
            self.end_of_events = cython.cast(cython.pointer(Event), first_event) + len(log)
        finished: cython.bint = False
        while not finished:
            poll()
            self.before_batch()
            self.reserve(self.fan_out * (BATCH + OVERRUN))
            self.in_batch, self.next_event = 0, cython.cast(cython.pointer(Event), first_event)
            if not self.expanded:
                self.note_roots()
            with cython.nogil:
                finished = self.expand_batch()
            self.expanded += self.in_batch
            if watch is not None:
                watch(
                    log[: self.next_event - cython.cast(cython.pointer(Event), first_event)].copy()
                )
        self.next_event = cython.NULL
        return self.path_to(self.goal)

    def note_roots(self) -> cython.void:
        note_opened(self, self.start, 0, self.start_h, self.start_f)

    def before_batch(self) -> cython.int:
        """Do what needs the GIL, and is soon enough between batches."""
        return 0

    def reserve(self, pushes: cython.int) -> cython.int:
        """Claim memory in the queue."""
        raise NotImplementedError

    def expand_batch(self) -> cython.bint:
        """Expand about BATCH cells. True when the search is over."""
        return True

    def expand(self, cell: cython.int) -> cython.void:
        """Queue the cell's successors."""

    def path_to(self, cell: cython.int) -> list:
        """The chain of parents, less the cells where it runs straight on; none if not reached."""
        if not is_reached(self.workspace, cell):
            return []
        stride: cython.int = self.grid.stride
        cells: list = []
        last_rows: cython.longlong = 0
        last_columns: cython.longlong = 0
        row: cython.int = cell // stride
        while cell != self.start:
            parent: cython.int = self.workspace.cells[cell].parent
            rows: cython.longlong = parent // stride - row
            row += rows
            columns: cython.longlong = parent - cell - rows * stride
            if not cells or rows * last_columns != columns * last_rows:
                cells.append(cell)
            cell, last_rows, last_columns = parent, rows, columns
        cells.append(self.start)
        cells.reverse()
        return cells


class BestFirst(Search):
    """Expands the open cell with the least f, each at most once, until that cell is the goal."""

    def __init__(
        self, grid: CostGrid, workspace: Workspace, start: int, goal: int, tags: int = 1
    ) -> None:
        Search.__init__(self, grid, workspace, start, goal, tags)
        workspace.open_list.clear()
        self.reserve(1)
        workspace.open_list.push(0, 0, self.start)

    def reserve(self, pushes: cython.int) -> cython.int:
        return self.workspace.open_list.reserve(pushes)

    def expand_batch(self) -> cython.bint:
        while self.workspace.open_list.size:
            if self.in_batch == self.batch:
                return False
            cell: cython.int = self.workspace.open_list.pop_best()
            if not is_closed(self.workspace, cell):
                settle(self, cell)
                if cell == self.goal:
                    break
                self.expand(cell)
        return True
