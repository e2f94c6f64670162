"""Theta* (Nash, Daniel, Koenig and Felner, 2007) with soft cost, in a band around a path.

The band is a square around each corner of a taut guide, since only there can a better corner lie.
Besides its eight neighbours, a cell has the guide's next corner as a successor, which carries the
search along the legs. The heuristic is always the straight line: octile overestimates once any
angle is allowed.
"""

import cython
from cython.cimports.planner_node.costs.cost_grid import CostGrid, can_step, step_cost
from cython.cimports.planner_node.paths.any_angle import AnyAngle
from cython.cimports.planner_node.search.heuristics import EUCLIDEAN, estimate
from cython.cimports.planner_node.search.workspace import (
    Workspace,
    admit,
    is_closed,
    is_reached,
    tag_of,
)


@cython.final
@cython.cclass
class ThetaStar(AnyAngle):
    def __init__(self, grid: CostGrid, workspace: Workspace, guide: list, band: cython.int) -> None:
        """`band` is half the side of the squares. A cell's tag is the corner that it is near."""
        AnyAngle.__init__(self, grid, workspace, guide)
        corner: cython.int
        v: cython.int
        u: cython.int
        for corner in range(1, self.last):
            row: cython.int = self.guide[corner] // grid.stride
            column: cython.int = self.guide[corner] % grid.stride
            for v in range(max(row - band, 1), min(row + band, grid.height) + 1):
                for u in range(max(column - band, 1), min(column + band, grid.width) + 1):
                    admit(workspace, v * grid.stride + u, corner)
        # Last, so that where squares overlap the guide itself still runs unbroken.
        for corner in range(self.last + 1):
            admit(workspace, self.guide[corner], corner)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        self.offer(cell, self.guide[tag_of(self.workspace, cell) + 1], 0)
        direction: cython.int
        for direction in range(8):
            neighbour: cython.int = cell + self.grid.offset[direction]
            if is_reached(self.workspace, neighbour) and can_step(self.grid, cell, direction):
                self.offer(cell, neighbour, step_cost(self.grid, cell, direction))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def offer(self, cell: cython.int, target: cython.int, step: cython.longlong) -> cython.void:
        if not is_closed(self.workspace, target) and self.relax(cell, target, step):
            g: cython.longlong = self.workspace.cells[target].g
            h: cython.longlong = estimate(
                EUCLIDEAN,
                target % self.grid.stride - self.goal_column,
                target // self.grid.stride - self.goal_row,
            )
            self.workspace.open_list.push(g + h, g, target)
