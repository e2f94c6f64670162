"""Theta* in a band around a taut path.

The band is a square around each corner, since only there can a better corner lie. Besides its eight
neighbours, a cell has the guide's next corner as a successor, which carries the search along a leg.
"""

import cython
from cython.cimports.planner_node.costs.cost_grid import CostGrid, can_step, step_cost
from cython.cimports.planner_node.planners.grid.guided import Guided
from cython.cimports.planner_node.search.core.workspace import (
    Workspace,
    admit,
    is_reached,
    reach,
    tag_of,
)


@cython.final
@cython.cclass
class BandedTheta(Guided):
    def __init__(self, grid: CostGrid, workspace: Workspace, guide: list, band: cython.int) -> None:
        """`band` is half the side of the squares. A cell's tag is the corner that it is near."""
        Guided.__init__(self, grid, workspace, guide)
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
        reach(workspace, self.start, 0, self.start)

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
