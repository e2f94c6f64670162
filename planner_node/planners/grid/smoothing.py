"""The Theta* pass, which improves a guide: the corners of a safe path. It is never dearer."""

from array import array
from collections.abc import Callable
from typing import Any

import cython
from cython.cimports.libc.limits import LLONG_MAX
from cython.cimports.libc.math import lround
from cython.cimports.planner_node.costs.cost_grid import CostGrid, can_step, step_cost
from cython.cimports.planner_node.search.core.workspace import (
    Workspace,
    admit,
    is_reached,
    reach,
    tag_of,
)
from cython.cimports.planner_node.search.theta import ThetaStar

PULLS = 4  # from alternate ends, so an even number; more gain under 0.02%
BAND = cython.declare(cython.int, 2)  # cells to each side of a corner
LEGS_IN_BATCH = cython.declare(cython.int, 16)
NEAREST = cython.declare(cython.int, 2)  # cells from a corner to the first station
SPREAD = cython.declare(cython.int, 2)  # each station is this many times as far as the last


def smoothed(
    grid: CostGrid, workspace: Workspace, chain: list, is_hurried: bool, poll: Callable
) -> list:
    """In a hurry, the later half of the work is left out: it gains under 1% of the cost."""
    grids = grid.backwards(), grid
    for pull in range(PULLS // 2 if is_hurried else PULLS):
        chain = Taut(grids[pull % 2], workspace, chain[::-1]).run(poll)
    return chain if is_hurried else BandedTheta(grid, workspace, chain).run(poll)


@cython.cclass
class Guided(ThetaStar):
    corners: Any  # holds the memory of `guide`
    guide: cython.p_int
    last: cython.int  # the guide's last index

    def __init__(self, grid: CostGrid, workspace: Workspace, guide: list) -> None:
        self.last, self.corners = len(guide) - 1, (corners := array("i", guide))
        self.guide = cython.cast(cython.p_int, cython.cast(cython.size_t, corners.buffer_info()[0]))
        ThetaStar.__init__(self, grid, workspace, guide[0], guide[self.last], tags=len(guide))

    @cython.ccall
    def path_to(self, cell: cython.int) -> list:
        """The guide, if one of its own legs is refused: two that each graze a zone may add up."""
        is_found: cython.bint = is_reached(self.workspace, cell)
        if not is_found or self.workspace.cells[cell].g == LLONG_MAX:
            return list(self.corners)
        return ThetaStar.path_to(self, cell)


@cython.final
@cython.cclass
class Taut(Guided):
    """In a band of no width: pulls a path taut against the corners that it must round.

    Only a few stations on each leg are tried, close together near its ends and far apart between,
    so the work grows with the number of corners and hardly with the length.
    """

    leg: cython.int

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand_batch(self) -> cython.bint:
        stop: cython.int = min(self.leg + LEGS_IN_BATCH, self.last)
        while self.leg < stop:
            self.follow(self.guide[self.leg], self.guide[self.leg + 1])
            self.leg += 1
            if self.workspace.cells[self.guide[self.leg]].g == LLONG_MAX:
                return True
        return self.leg == self.last

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def follow(self, origin: cython.int, target: cython.int) -> cython.void:
        stride: cython.int = self.grid.stride
        rows: cython.int = target // stride - origin // stride
        columns: cython.int = target % stride - origin % stride
        length: cython.int = max(rows, -rows, columns, -columns)
        previous: cython.int = origin
        along: cython.longlong = NEAREST
        while along <= length - NEAREST:
            share: cython.double = cython.cast(cython.double, along) / length
            station: cython.int = origin + lround(share * rows) * stride + lround(share * columns)
            # A station lies up to half a cell off the leg, so it may be out of sight.
            if self.relax(previous, station, 0):
                previous = station
            along = min(along * SPREAD, length - (length - along) // SPREAD)
        self.relax(previous, target, 0)
        if previous != origin:
            self.connect(origin, target, self.workspace.cells[target].g)


@cython.final
@cython.cclass
class BandedTheta(Guided):
    """In a square around each corner of a taut path, since only there can a better corner lie.

    A cell's tag is the corner that it is near. Besides its eight neighbours, it has the guide's
    next corner as a successor, which carries the search along a leg.
    """

    def __init__(self, grid: CostGrid, workspace: Workspace, guide: list) -> None:
        Guided.__init__(self, grid, workspace, guide)
        corner: cython.int
        v: cython.int
        u: cython.int
        for corner in range(1, self.last):
            row: cython.int = self.guide[corner] // grid.stride
            column: cython.int = self.guide[corner] % grid.stride
            for v in range(max(row - BAND, 1), min(row + BAND, grid.height) + 1):
                for u in range(max(column - BAND, 1), min(column + BAND, grid.width) + 1):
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
