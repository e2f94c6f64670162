"""A* (Hart, Nilsson and Raphael, 1968), weighted as by Pohl (1970).

With a consistent heuristic the path costs at most `weight` times the optimum. That holds without
reopening, so a closed cell is never expanded again.
"""

import cython
from cython.cimports.planner_node.costs.cost_grid import CostGrid, can_step, step_cost
from cython.cimports.planner_node.search.core.best_first import BestFirst, note_opened
from cython.cimports.planner_node.search.core.heuristics import Heuristic, estimate, heuristic_named
from cython.cimports.planner_node.search.core.workspace import Workspace, improves, is_closed, reach

from planner_node.config import PlannerConfig


@cython.final
@cython.cclass
class AStar(BestFirst):
    heuristic: Heuristic
    weight: cython.double
    directions: cython.int

    def __init__(
        self, grid: CostGrid, workspace: Workspace, start: int, goal: int, config: PlannerConfig
    ) -> None:
        BestFirst.__init__(self, grid, workspace, start, goal)
        self.heuristic = heuristic_named(config.heuristic)
        self.weight = config.weight
        self.directions = config.connectivity
        rows: cython.int = self.start // grid.stride - self.goal_row
        self.start_h = estimate(self.heuristic, self.start % grid.stride - self.goal_column, rows)
        self.start_f = cython.cast(cython.longlong, self.weight * self.start_h)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        rows: cython.int = cell // self.grid.stride - self.goal_row
        columns: cython.int = cell % self.grid.stride - self.goal_column
        direction: cython.int
        for direction in range(self.directions):
            neighbour: cython.int = cell + self.grid.offset[direction]
            if not can_step(self.grid, cell, direction) or is_closed(self.workspace, neighbour):
                continue
            g: cython.longlong = self.workspace.cells[cell].g + step_cost(
                self.grid, cell, direction
            )
            if not improves(self.workspace, neighbour, g):
                continue
            reach(self.workspace, neighbour, g, cell)
            h: cython.longlong = estimate(
                self.heuristic,
                columns + self.grid.column_step[direction],
                rows + self.grid.row_step[direction],
            )
            f: cython.longlong = g + cython.cast(cython.longlong, self.weight * h)
            self.workspace.open_list.push(f, g, neighbour)
            note_opened(self, neighbour, g, h, f)
