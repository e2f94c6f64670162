"""Exact geometry of a segment between any two points on the map, in grid coordinates (u, v)."""

import cython
from cython.cimports.libc.math import INFINITY, fabs, floor, sqrt
from cython.cimports.planner_node.costs.cost_grid import (
    FORBIDDEN_UNKNOWN,
    OBSTACLE,
    CostGrid,
    cell_at,
)

from planner_node.maps.occupancy import Point

# Cells. Less clearance than this is a touch, and distances that differ by less are equal.
TOUCH = cython.declare(cython.double, 1e-8)


def between(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


@cython.final
@cython.cclass
class Segment:
    grid: CostGrid
    u: cython.double
    v: cython.double
    du: cython.double
    dv: cython.double

    def __init__(self, grid: CostGrid, origin: Point, target: Point) -> None:
        self.grid = grid
        self.u, self.v = origin
        self.du, self.dv = target[0] - self.u, target[1] - self.v
        for u, v in (origin, target):
            if not (0 <= u < grid.width and 0 <= v < grid.height):
                raise ValueError(f"({u}, {v}) is off the grid")

    def cost(self) -> float:
        """The integral of the weight, with length in cells."""
        walk: Walk = Walk(self)
        total: cython.double = 0
        while walk.advance():
            total += walk.share * self.grid.weight[self.grid.levels[walk.cell]]
        return total * sqrt(self.du * self.du + self.dv * self.dv)

    def is_safe(self) -> bool:
        """Whether every point keeps the radius, touches nothing and avoids forbidden unknown."""
        first: cython.int = cell_at(self.grid, int(self.v), int(self.u))
        return (
            not self.grid.flags[first] & FORBIDDEN_UNKNOWN
            and not self.enters_unknown()
            and self.keeps(self.grid.radius)
        )

    def enters_unknown(self) -> bool:
        """Whether it goes into forbidden unknown, apart from the stretch that it may start in."""
        walk: Walk = Walk(self)
        left: cython.bint = False
        while walk.advance():
            unknown: cython.bint = self.grid.flags[walk.cell] & FORBIDDEN_UNKNOWN
            if left and (unknown or walk.squeezed & FORBIDDEN_UNKNOWN):
                return True
            left = left or not unknown
        return False

    def keeps(self, distance: cython.double) -> bool:
        """Whether it stays that many cells from every obstacle, and touches none."""
        least: cython.double = max(distance - TOUCH, TOUCH)
        return self.clearance(least, least) >= least

    @cython.ccall
    def clearance(self, limit: cython.double, enough: cython.double = 0) -> cython.double:
        """The distance to the nearest obstacle's square, up to `limit`.

        The first one that is nearer than `enough` ends the scan.
        """
        least: cython.double = limit
        bottom: cython.double = min(self.v, self.v + self.dv) - limit - 1
        top: cython.double = max(self.v, self.v + self.dv) + limit
        row: cython.int
        column: cython.int
        for row in range(clamp(bottom, self.grid.height), clamp(top, self.grid.height) + 1):
            # Only the stretch of the segment near this row can be near its cells.
            u0: cython.double = self.u_at(row - limit, 0)
            u1: cython.double = self.u_at(row + 1 + limit, 1)
            first: cython.int = clamp(min(u0, u1) - limit - 1, self.grid.width)
            for column in range(first, clamp(max(u0, u1) + limit, self.grid.width) + 1):
                if self.grid.flags[cell_at(self.grid, row, column)] & OBSTACLE:
                    least = min(least, self.distance_to_square(column + 0.5, row + 0.5))
                    if least < enough:
                        return least
        return least

    @cython.cfunc
    @cython.exceptval(check=False)
    def u_at(self, v: cython.double, if_level: cython.double) -> cython.double:
        """u where the segment is nearest to height v. A level one gives the end asked for."""
        fraction: cython.double = (v - self.v) / self.dv if self.dv else if_level
        return self.u + self.du * min(max(fraction, 0.0), 1.0)

    @cython.cfunc
    @cython.exceptval(check=False)
    def distance_to_square(self, centre_u: cython.double, centre_v: cython.double) -> cython.double:
        u: cython.double = centre_u - self.u
        v: cython.double = centre_v - self.v
        # They meet unless one of the two axes, or the segment's normal, separates them.
        if (
            fabs(u - self.du / 2) <= 0.5 + fabs(self.du) / 2
            and fabs(v - self.dv / 2) <= 0.5 + fabs(self.dv) / 2
            and fabs(u * self.dv - v * self.du) <= (fabs(self.du) + fabs(self.dv)) / 2
        ):
            return 0
        return min(
            point_to_square(u, v),
            point_to_square(u - self.du, v - self.dv),
            self.distance_to_point(u - 0.5, v - 0.5),
            self.distance_to_point(u - 0.5, v + 0.5),
            self.distance_to_point(u + 0.5, v - 0.5),
            self.distance_to_point(u + 0.5, v + 0.5),
        )

    @cython.cfunc
    @cython.exceptval(check=False)
    def distance_to_point(self, u: cython.double, v: cython.double) -> cython.double:
        """The point is relative to the segment's origin."""
        squared: cython.double = self.du * self.du + self.dv * self.dv
        along: cython.double = (u * self.du + v * self.dv) / squared if squared else 0
        along = min(max(along, 0.0), 1.0)
        return sqrt((u - along * self.du) ** 2 + (v - along * self.dv) ** 2)


@cython.final
@cython.cclass
class Walk:
    """The cells that a segment passes through, in order, with the cells of both ends."""

    segment: Segment
    cell: cython.int
    share: cython.double  # of the segment's length, in this cell
    squeezed: cython.uchar  # the flags common to both side cells, if it came in by a corner
    # Positions along the segment, 0 to 1: where this cell ends, and the next column and row begin.
    done: cython.double
    next_column: cython.double
    next_row: cython.double
    columns_left: cython.int
    rows_left: cython.int

    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.cell = -1
        self.columns_left = int(fabs(floor(segment.u + segment.du) - floor(segment.u)))
        self.rows_left = int(fabs(floor(segment.v + segment.dv) - floor(segment.v)))
        self.next_column = first_crossing(segment.u, segment.du) if self.columns_left else INFINITY
        self.next_row = first_crossing(segment.v, segment.dv) if self.rows_left else INFINITY

    @cython.cfunc
    @cython.exceptval(check=False)
    def advance(self) -> cython.bint:
        if self.cell < 0:
            self.cell = cell_at(self.segment.grid, int(self.segment.v), int(self.segment.u))
        elif self.columns_left or self.rows_left:
            self.cross()
        else:
            return False
        end: cython.double = min(self.next_column, self.next_row, 1.0)
        self.share, self.done = end - self.done, end
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def cross(self) -> cython.void:
        sideways: cython.int = 0
        upwards: cython.int = 0
        due: cython.double = min(self.next_column, self.next_row) + 1e-12
        if self.next_column <= due:
            sideways = 1 if self.segment.du > 0 else -1
            self.columns_left -= 1
            self.next_column += 1 / fabs(self.segment.du) if self.columns_left else INFINITY
        if self.next_row <= due:
            upwards = self.segment.grid.stride * (1 if self.segment.dv > 0 else -1)
            self.rows_left -= 1
            self.next_row += 1 / fabs(self.segment.dv) if self.rows_left else INFINITY
        flags = self.segment.grid.flags
        corner: cython.bint = sideways and upwards
        self.squeezed = flags[self.cell + sideways] & flags[self.cell + upwards] if corner else 0
        self.cell += sideways + upwards


@cython.cfunc
@cython.exceptval(check=False)
def first_crossing(start: cython.double, change: cython.double) -> cython.double:
    return (floor(start) + (change > 0) - start) / change


@cython.cfunc
@cython.exceptval(check=False)
def point_to_square(u: cython.double, v: cython.double) -> cython.double:
    return sqrt(max(fabs(u) - 0.5, 0.0) ** 2 + max(fabs(v) - 0.5, 0.0) ** 2)


@cython.cfunc
@cython.exceptval(check=False)
def clamp(position: cython.double, cells: cython.int) -> cython.int:
    return cython.cast(cython.int, min(max(position, 0.0), cells - 1.0))
