"""The main loop of the fast optimal searches: a bucket queue, and bounds from landmarks.

Cells may be expanded a little out of order. So one whose cost improves is expanded again, and the
search ends only when no open cell could improve the goal. The heuristic must be admissible.
"""

import cython
from cython.cimports.libc.limits import LLONG_MAX
from cython.cimports.planner_node.costs.cost_grid import CostGrid
from cython.cimports.planner_node.search.best_first import Search, settle
from cython.cimports.planner_node.search.bucket_queue import NO_ENTRY, pop_below, push
from cython.cimports.planner_node.search.bucket_search import cost_to_go
from cython.cimports.planner_node.search.heuristics import heuristic_named
from cython.cimports.planner_node.search.landmark_table import LandmarkTable, distances_at
from cython.cimports.planner_node.search.workspace import BATCH, Workspace, is_closed

NO_GOAL = 0  # a cell of the border, so the search covers the start's whole region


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
        if landmarks is not None:
            self.landmarks = cython.cast(LandmarkTable, landmarks, typecheck=True)
            self.goal_distances = distances_at(self.landmarks, self.goal_row, self.goal_column)
        h: cython.longlong = cost_to_go(self, self.start // grid.stride, self.start % grid.stride)
        self.queue = workspace.buckets
        self.queue.restart(h)
        self.reserve(1)
        push(self.queue, h, self.start)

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
        self.limit = self.workspace.cells[self.goal].g
        if self.goal_distances:
            # Their bounds are rounded down, so every tie would seem worth following. Passing over
            # those costs at most one part in 2**17.
            self.limit -= min(
                cython.cast(cython.longlong, 2) << self.landmarks.shift, self.limit >> 17
            )
