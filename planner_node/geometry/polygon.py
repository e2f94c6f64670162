"""A simple polygon: what lies inside it, and which cells it covers. polygon.pxd has the fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import fabs
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memset
from cython.cimports.planner_node.geometry.motion import norm
from cython.cimports.planner_node.geometry.polygon import Spots, Stretch
from cython.cimports.planner_node.geometry.segment import (
    Spot,
    distance_from_outline,
    segment_to_square,
    spot_of,
)
from cython.cimports.planner_node.growth import zeroed
from cython.cimports.planner_node.raster import Box, Raster, box_of, raster_of, row_of

HALF_DIAGONAL = cython.declare(cython.double, 0.7072)
# Squares are shrunk by this factor, so that an edge on a cell's border does not take the next cell.
SHRINK = cython.declare(cython.double, 1.002)


class Polygon:
    def __init__(self, vertices: Sequence) -> None:
        """They run anticlockwise."""
        self.count = len(vertices)
        self.corners = cython.cast(Spots, zeroed(self.count + 1, cython.sizeof(Spot)))
        self.low = self.high = spot_of(vertices[0])
        index: cython.int
        for index in range(self.count + 1):
            corner: Spot = spot_of(vertices[index % self.count])
            self.corners[index] = corner
            self.low = Spot(min(self.low.u, corner.u), min(self.low.v, corner.v))
            self.high = Spot(max(self.high.u, corner.u), max(self.high.v, corner.v))

    def __dealloc__(self) -> None:
        free(self.corners)

    def bounds(self) -> tuple:
        """Its lowest u and v, and its highest."""
        return (self.low.u, self.low.v), (self.high.u, self.high.v)

    def distance_to(self, point: tuple) -> float:
        """Negative inside."""
        return self.signed_distance(spot_of(point))

    def overlaps(self, other: Polygon, depth: cython.double) -> bool:
        """Whether either reaches into the other by more than about this depth."""
        return reaches_into(self, other, depth) or reaches_into(other, self, depth)

    def covered(self, window: Any, margin: float = 0) -> np.ndarray:
        """The cells of a window whose centres are inside it, or within the margin of it."""
        return self.raster(window, margin, False)

    def overlapped(self, window: Any) -> np.ndarray:
        """The cells of a window of which any part is inside it."""
        return self.raster(window, 0, True)

    def raster(self, window: Any, margin: cython.double, by_squares: cython.bint) -> Any:
        box: Box = box_of(window)
        array = np.zeros((box.top - box.bottom, box.right - box.left), bool)
        cells: Raster = raster_of(array)
        row: cython.int
        with cython.nogil:
            for row in range(cells.height):
                column: cython.int = 0
                while column < cells.width:
                    centre: Spot = Spot(box.left + column + 0.5, box.bottom + row + 0.5)
                    beyond: cython.double = self.signed_distance(centre) - margin
                    is_in: cython.bint = beyond <= 0
                    if by_squares and 0 < beyond < HALF_DIAGONAL:
                        is_in = self.meets_square(centre)
                    # Cells that are nearer to this one than the border is are on its side of it.
                    alike: cython.double = min(max(fabs(beyond), 1.0), cells.width - column)
                    memset(row_of(cells, row) + column, is_in, cython.cast(cython.int, alike))
                    column += cython.cast(cython.int, alike)
        return array

    def inside(self, a: Spot, b: Spot) -> Stretch:
        """A segment along a border that two polygons share is inside exactly one of them."""
        du, dv = b.u - a.u, b.v - a.v
        found: Stretch = Stretch(1, 0)
        depth: cython.int = 0  # entries less exits, on the line before the segment
        index: cython.int
        for index in range(self.count):
            p: Spot = self.corners[index]
            q: Spot = self.corners[index + 1]
            p_left: cython.double = du * (p.v - a.v) - dv * (p.u - a.u)
            q_left: cython.double = du * (q.v - a.v) - dv * (q.u - a.u)
            if (p_left > 0) != (q_left > 0):
                across: cython.double = (p.u - a.u) * (q.v - p.v) - (p.v - a.v) * (q.u - p.u)
                share: cython.double = min(max(across / (q_left - p_left), 0.0), 1.0)
                entries: cython.int = 1 if p_left > 0 else -1
                found.total -= entries * share
                if not share:
                    depth += entries
                elif entries > 0:
                    found.begin = min(found.begin, share)
        return Stretch(0, found.total) if depth > 0 else found

    def signed_distance(self, point: Spot) -> cython.double:
        return distance_from_outline(self.corners, self.count, point)

    def meets_square(self, centre: Spot) -> cython.bint:
        index: cython.int
        for index in range(self.count):
            a: Spot = self.corners[index]
            b: Spot = self.corners[index + 1]
            u, v = SHRINK * (centre.u - a.u), SHRINK * (centre.v - a.v)
            if not segment_to_square(u, v, SHRINK * (b.u - a.u), SHRINK * (b.v - a.v)):
                return True
        return False


@cython.cfunc
@cython.exceptval(check=False)
def reaches_into(polygon: Polygon, other: Polygon, depth: cython.double) -> cython.bint:
    """Whether one of its edges is inside the other, once it is moved inwards by the depth."""
    index: cython.int
    for index in range(polygon.count):
        a: Spot = polygon.corners[index]
        b: Spot = polygon.corners[index + 1]
        length: cython.double = norm(b.u - a.u, b.v - a.v)
        u, v = depth * (a.v - b.v) / length, depth * (b.u - a.u) / length
        middle: Stretch = other.inside(Spot(a.u + u, a.v + v), Spot(b.u + u, b.v + v))
        # At a sharp corner the moved edge sticks out of its own polygon, so it must be in both.
        share: cython.double = middle.begin + middle.total / 2
        point: Spot = Spot(a.u + u + share * (b.u - a.u), a.v + v + share * (b.v - a.v))
        if middle.total * length > depth and polygon.signed_distance(point) < -depth / 2:
            return True
    return False
