"""The main loop of the fast optimal searches: a bucket queue, and bounds from landmarks.

Cells may be expanded a little out of order. So one whose cost improves is expanded again, and the
search ends only when no open cell could improve the goal. The heuristic must be admissible.
"""

from collections.abc import Collection

import cython
from cython.cimports.libc.limits import LLONG_MAX
from cython.cimports.planner_node.costs.cost_grid import STRAIGHT, CostGrid
from cython.cimports.planner_node.search.core.best_first import BATCH, Search, settle
from cython.cimports.planner_node.search.core.bucket_queue import NO_ENTRY, pop_below, push
from cython.cimports.planner_node.search.core.bucket_search import PULL, cost_to_go
from cython.cimports.planner_node.search.core.heuristics import heuristic_named
from cython.cimports.planner_node.search.core.workspace import Workspace, is_closed, shut
from cython.cimports.planner_node.search.landmarks.table import LandmarkTable, nearness_at

NO_GOAL = 0  # a cell of the border, so the search covers the start's whole region
# Cells from the goal. Those that it pulls are expanded out of order, and so often again. Within a
# wider circle that costs more than it saves.
MAX_PULLED = cython.declare(cython.int, 24)


class BucketSearch(Search):
    def __init__(
        self,
        grid: CostGrid,
        workspace: Workspace,
        start: int,
        goal: int,
        heuristic: str,
        landmarks: object = None,
    ) -> None:
        Search.__init__(self, grid, workspace, start, goal)
        self.heuristic, self.limit = heuristic_named(heuristic), LLONG_MAX
        self.may_leap = goal != NO_GOAL
        if landmarks is not None:
            self.landmarks = cython.cast(LandmarkTable, landmarks, typecheck=True)
            self.goal_nearness = nearness_at(self.landmarks, self.goal_row, self.goal_column)
        h: cython.longlong = cost_to_go(self, self.start // grid.stride, self.start % grid.stride)
        self.least_cost = self.start_h = self.start_f = h
        self.queue = workspace.buckets
        self.queue.restart(h)
        self.reserve(1)
        push(self.queue, h, self.start)

    def allow(self, weight: cython.double) -> None:
        """Let the path cost up to `weight` times the optimum, by lowering the keys near the goal.

        The search then stops at an f that is lower by the goal's own fall. No key is above its f,
        so that fall bounds what the path costs over the optimum.
        """
        slack: cython.double = (weight - 1) * self.least_cost
        self.near = cython.cast(cython.longlong, min(slack / PULL, MAX_PULLED * STRAIGHT))

    def fence(self, squares: Collection, side: cython.int) -> None:
        """Keep the search inside these squares, each (row, column) in units of `side` cells."""
        self.may_leap = False
        up: cython.int
        right: cython.int
        for square in squares:
            bottom: cython.int = square[0] * side + 1
            left: cython.int = square[1] * side + 1
            for up in range(-1, 2):
                for right in range(-1, 2):
                    if (square[0] + up, square[1] + right) not in squares:
                        row: cython.int = bottom + (side if up > 0 else up)
                        column: cython.int = left + (side if right > 0 else right)
                        shut_box(self, row, column, 1 if up else side, 1 if right else side)

    def stop_after(self, cells: object) -> None:
        """End a search with no goal and no heuristic once these cells' costs are final."""
        self.targets = cells

    def before_batch(self) -> cython.int:
        if self.targets is not None:
            costs = self.workspace.costs(self.targets)
            if costs.min() >= 0:
                self.limit = costs.max()
        return 0

    def reserve(self, pushes: cython.int) -> cython.int:
        return self.queue.reserve(pushes)

    def expand_batch(self) -> cython.bint:
        while self.in_batch < BATCH:
            cell: cython.int = pop_below(self.queue, self.limit)
            if cell == NO_ENTRY:
                return True
            if not is_closed(self.workspace, cell):
                settle(self, cell)
                if cell == self.goal:
                    self.reach_goal()
                else:
                    self.expand(cell)
        return False

    def reach_goal(self) -> cython.void:
        self.limit = self.workspace.cells[self.goal].g - PULL * self.near
        if self.goal_nearness:
            # Their bounds are rounded down, so every tie would seem worth following. Passing over
            # those costs at most one part in 2**17.
            self.limit -= min(
                cython.cast(cython.longlong, 2) << self.landmarks.shift, self.limit >> 17
            )


@cython.cfunc
@cython.exceptval(check=False)
def shut_box(
    search: BucketSearch,
    bottom: cython.int,
    left: cython.int,
    rows: cython.int,
    columns: cython.int,
) -> cython.void:
    row: cython.int
    column: cython.int
    for row in range(bottom, min(bottom + rows, search.grid.height + 1)):
        for column in range(max(left, 1), min(left + columns, search.grid.width + 1)):
            shut(search.workspace, row * search.grid.stride + column)
