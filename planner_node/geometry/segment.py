"""Exact geometry of a segment among unit squares, in grid coordinates (u, v).

The fields are declared in segment.pxd.
"""

# mypy cannot see the fields that the .pxd file declares.
# mypy: disable-error-code="has-type"

import cython
from cython.cimports.libc.math import INFINITY, fabs, floor, sqrt
from cython.cimports.planner_node.geometry.segment import segment_to_square

# Crossings of a row and a column that are this close, as shares of the segment, are one corner.
TOGETHER = cython.declare(cython.double, 1e-12)


class Segment:
    def __init__(self, origin: tuple, target: tuple) -> None:
        self.u, self.v = origin
        self.du, self.dv = target[0] - self.u, target[1] - self.v

    def length(self) -> cython.double:
        return sqrt(self.du * self.du + self.dv * self.dv)

    def u_at(self, v: cython.double, if_level: cython.double) -> cython.double:
        """u where the segment is nearest to height v. A level one gives the end asked for."""
        fraction: cython.double = (v - self.v) / self.dv if self.dv else if_level
        return self.u + self.du * min(max(fraction, 0.0), 1.0)

    def distance_to_square(self, centre_u: cython.double, centre_v: cython.double) -> cython.double:
        return segment_to_square(centre_u - self.u, centre_v - self.v, self.du, self.dv)


class Walk:
    """The cells that a segment passes through, in order. It begins in the origin's cell."""

    def __init__(self, origin: tuple, target: tuple) -> None:
        segment: Segment = Segment(origin, target)
        self.segment = segment
        self.column = cython.cast(cython.int, floor(segment.u))
        self.row = cython.cast(cython.int, floor(segment.v))
        self.right, self.up = 1 if segment.du > 0 else -1, 1 if segment.dv > 0 else -1
        # From the target itself: the origin plus the difference may round into the next cell.
        self.columns_left = cython.cast(cython.int, fabs(floor(target[0]) - self.column))
        self.rows_left = cython.cast(cython.int, fabs(floor(target[1]) - self.row))
        self.next_column = first_crossing(segment.u, segment.du) if self.columns_left else INFINITY
        self.next_row = first_crossing(segment.v, segment.dv) if self.rows_left else INFINITY
        self.measure_share()

    def advance(self) -> cython.bint:
        """Step into the next cell. False if this one is the last."""
        if not (self.columns_left or self.rows_left):
            return False
        due: cython.double = min(self.next_column, self.next_row) + TOGETHER
        if self.next_column <= due:
            self.column += self.right
            self.columns_left -= 1
            self.next_column += 1 / fabs(self.segment.du) if self.columns_left else INFINITY
        if self.next_row <= due:
            self.row += self.up
            self.rows_left -= 1
            self.next_row += 1 / fabs(self.segment.dv) if self.rows_left else INFINITY
        self.measure_share()
        return True

    def measure_share(self) -> cython.void:
        end: cython.double = min(self.next_column, self.next_row, 1.0)
        self.share, self.done = end - self.done, end

    def leaves_by_corner(self, within: cython.double) -> cython.bint:
        """Whether the segment passes this cell's far corner, or `within` that distance of it."""
        if not (self.columns_left and self.rows_left):
            return False
        apart: cython.double = fabs(self.next_column - self.next_row)
        area: cython.double = fabs(self.segment.du * self.segment.dv)
        return apart <= TOGETHER or apart * area < within * self.segment.length()


@cython.cfunc
@cython.exceptval(check=False)
def first_crossing(start: cython.double, change: cython.double) -> cython.double:
    return (floor(start) + (change > 0) - start) / change
