"""The cells that a segment passes through, in order. walk.pxd declares the fields."""

import cython
from cython.cimports.libc.math import INFINITY, fabs, floor
from cython.cimports.planner_node.geometry.segment import Spot, cell_of

# Crossings of a row and a column that are this close, as shares of the segment, are one corner.
TOGETHER = cython.declare(cython.double, 1e-12)


class Walk:
    def begin(self, origin: Spot, target: Spot) -> cython.void:
        """In the origin's cell."""
        du: cython.double = target.u - origin.u
        dv: cython.double = target.v - origin.v
        self.column, self.row, self.done = cell_of(origin.u), cell_of(origin.v), 0
        self.right, self.up = 1 if du > 0 else -1, 1 if dv > 0 else -1
        # From the target itself: the origin plus the difference may round into the next cell.
        self.columns_left = self.right * (cell_of(target.u) - self.column)
        self.rows_left = self.up * (cell_of(target.v) - self.row)
        self.per_column, self.per_row = 1 / fabs(du), 1 / fabs(dv)
        self.next_column = first_crossing(origin.u, du) if self.columns_left else INFINITY
        self.next_row = first_crossing(origin.v, dv) if self.rows_left else INFINITY
        self.measure_share()

    def advance(self) -> cython.bint:
        """Step into the next cell. False if this one is the last."""
        if not (self.columns_left or self.rows_left):
            return False
        due: cython.double = min(self.next_column, self.next_row) + TOGETHER
        if self.next_column <= due:
            self.column += self.right
            self.columns_left -= 1
            self.next_column += self.per_column if self.columns_left else INFINITY
        if self.next_row <= due:
            self.row += self.up
            self.rows_left -= 1
            self.next_row += self.per_row if self.rows_left else INFINITY
        self.measure_share()
        return True

    def measure_share(self) -> cython.void:
        end: cython.double = min(self.next_column, self.next_row, 1.0)
        self.share, self.done = end - self.done, end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def first_crossing(start: cython.double, change: cython.double) -> cython.double:
    return (floor(start) + (change > 0) - start) / change
