"""Theta* in a band of no width: pulls a path taut against the corners that it must round.

Only a few stations on each leg are tried, close together near its ends and far apart between, so
the work grows with the number of corners and hardly with the length.
"""

import cython
from cython.cimports.libc.math import lround
from cython.cimports.planner_node.planners.grid.guided import Guided

LEGS_IN_BATCH = cython.declare(cython.int, 16)
NEAREST = cython.declare(cython.int, 2)  # cells from a corner to the first station
SPREAD = cython.declare(cython.int, 2)  # each station is this many times as far as the last


@cython.final
@cython.cclass
class Taut(Guided):
    leg: cython.int

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand_batch(self) -> cython.bint:
        stop: cython.int = min(self.leg + LEGS_IN_BATCH, self.last)
        while self.leg < stop:
            self.follow(self.guide[self.leg], self.guide[self.leg + 1])
            self.leg += 1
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
