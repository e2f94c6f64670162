"""The one check for a shaped robot: whether its padded outline meets a solid cell's square.

A body that is clear at the start of a move can meet something only with the parts of its outline
that lead. Each advances by its clearance. Near a solid, or with no clearances at hand, it is tested
exactly, a step at a time. Lengths are in cells. sweep.pxd declares the fields.
"""

# mypy cannot see the fields that the .pxd file declares.
# mypy: disable-error-code="attr-defined, has-type"

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, fabs, floor
from cython.cimports.planner_node.costs.solids import Solids, is_solid
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    moved,
    norm,
    on_floor,
    place_of,
    seen_from,
)
from cython.cimports.planner_node.geometry.segment import (
    Spot,
    point_to_segment,
    point_to_square,
    segment_to_square,
)
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.maps.raster import raster_of
from cython.cimports.planner_node.validity.collision import MAX_CORNERS, room_at

# A move that keeps twice this beyond the padding always passes, and one that touches it never does.
PRECISION = 1e-3
LEAST_SLACK = cython.declare(cython.double, PRECISION)
STEP = cython.declare(cython.double, 0.9)  # under a cell, so that no square fits between two steps
ROOMY = cython.declare(cython.double, 4)  # with this much room, the whole body advances as one
HALF_DIAGONAL = cython.declare(cython.double, 0.7072)
MAX_DEPTH = cython.declare(cython.int, 512)


class CollisionChecker:
    """One thread uses it at a time."""

    def __init__(
        self, solids: Solids, outline: list, padding: float, clearances: Any = None, unit: float = 0
    ) -> None:
        """`outline` is anticlockwise, or one point. `clearances` are from `Solids.measure`."""
        if not 0 < len(outline) <= MAX_CORNERS:
            raise ValueError("the outline has too many corners, or none")
        self.solids, self.padding, self.count = solids, padding, len(outline)
        if clearances is not None:
            self.array, self.clearances, self.unit = clearances, raster_of(clearances), unit
        index: cython.int
        for index, (u, v) in enumerate(outline):
            self.corners[index] = Spot(u, v)
        self.corners[self.count] = self.corners[0]
        us, vs = zip(*outline, strict=True)
        self.centre = Spot((min(us) + max(us)) / 2, (min(vs) + max(vs)) / 2)
        for index in range(self.count):
            corner: Spot = self.corners[index]
            self.radius = max(self.radius, norm(corner.u - self.centre.u, corner.v - self.centre.v))

    def fits(self, pose: tuple, spare: float = 0) -> bool:
        least: cython.double = self.padding + spare
        return self.gap(place_of(pose), least, least) >= least

    def gap_at(self, pose: tuple) -> float:
        """From the bare outline to a solid, up to the padding. Less than 0 is how deep it is in."""
        return self.gap(place_of(pose), self.padding, -INFINITY)

    def least_gap(self, track: Track) -> float:
        """As `gap_at`, of all of its poses."""
        least: cython.double = self.padding
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(track.count):
                least = min(least, self.gap(track.places[index], max(least, 0.0), -INFINITY))
        return least

    def free_extent(self, track: Track) -> float:
        """How many of its moves are clear, and what share of the next. Its start must fit."""
        index: cython.Py_ssize_t = 0
        share: cython.double = 1
        with cython.nogil:
            while share == 1 and index < track.count - 1:
                share = self.free_share(track.places[index], track.move(index))
                index += 1
        return index - 1 + share

    def free_share(self, start: Place, move: Move) -> cython.double:
        """1 if all of it is clear, and otherwise up to a step short of the contact."""
        self.start, self.move, self.speed, self.done = start, move, 0, 0
        index: cython.int
        for index in range(self.count):
            velocity: Spot = velocity_of(self.corners[index], move)
            self.speed = max(self.speed, norm(velocity.u, velocity.v))
        self.here = start
        while True:
            left: cython.double = (1 - self.done) * self.speed
            travel: cython.double = self.free_travel(left)
            if travel >= left:
                return 1
            if not travel:
                return self.done
            self.done += travel / self.speed
            self.here = moved(start, move, self.done)

    def free_travel(self, most: cython.double) -> cython.double:
        """How far the fastest corner can surely go from `here`; 0 if the next step is blocked."""
        room: cython.double = room_at(self, on_floor(self.here, self.centre)) - self.radius
        if room >= min(most, ROOMY):
            return room
        if self.count == 1:
            return self.travel_of(self.corners[0], self.corners[0], most)
        index: cython.int
        for index in range(self.count):
            a: Spot = self.corners[index]
            b: Spot = self.corners[index + 1]
            at_a: cython.double = outwards(a, b, velocity_of(a, self.move))
            at_b: cython.double = outwards(a, b, velocity_of(b, self.move))
            if most and (at_a > 0 or at_b > 0):
                if at_a < 0:
                    a = part_way(a, b, at_a / (at_a - at_b))
                elif at_b < 0:
                    b = part_way(a, b, at_a / (at_a - at_b))
                most = self.travel_of(a, b, most)
        return most

    def travel_of(self, a: Spot, b: Spot, most: cython.double) -> cython.double:
        """As `free_travel`, for a part of the outline. It is halved until its room is known."""
        middle: Spot = part_way(a, b, 0.5)
        half: cython.double = norm(b.u - a.u, b.v - a.v) / 2
        room: cython.double = room_at(self, on_floor(self.here, middle)) - half
        if room >= min(most, max(half, STEP)):
            return min(room, most)
        if half > 1:
            most = self.travel_of(a, middle, most)
            return self.travel_of(middle, b, most) if most else 0
        end: cython.double = min(self.done + STEP / self.speed, 1.0)
        return min(most, STEP) if self.passes(a, b, self.here, self.done, end) else 0

    def passes(
        self, a: Spot, b: Spot, before: Place, begin: cython.double, end: cython.double
    ) -> cython.bint:
        """Whether a short part of the outline is clear between two shares of the move."""
        after: Place = moved(self.start, self.move, end)
        a0: Spot = on_floor(before, a)
        b0: Spot = on_floor(before, b)
        a1: Spot = on_floor(after, a)
        b1: Spot = on_floor(after, b)
        # What it sweeps differs by less than this from the figure with those four corners.
        slack: cython.double = (end - begin) ** 2 * self.speed * fabs(self.move.turn) / 2
        reach: cython.double = self.padding + slack
        least: cython.double = reach
        row: cython.int
        column: cython.int
        left: cython.int = cell_of(min(a0.u, b0.u, a1.u, b1.u) - reach)
        right: cython.int = cell_of(max(a0.u, b0.u, a1.u, b1.u) + reach)
        bottom: cython.int = cell_of(min(a0.v, b0.v, a1.v, b1.v) - reach)
        for row in range(bottom, cell_of(max(a0.v, b0.v, a1.v, b1.v) + reach) + 1):
            for column in range(left, right + 1):
                if is_solid(self.solids, row, column):
                    least = min(least, to_square(a0, a1, row, column))
                    if self.count > 1:
                        least = min(
                            least,
                            to_square(b0, b1, row, column),
                            to_square(a1, b1, row, column),
                            to_square(a0, b0, row, column),
                        )
                    if least < self.padding - slack:
                        return False
        if least >= reach:
            return True
        middle: cython.double = (begin + end) / 2
        return (
            slack > LEAST_SLACK
            and self.passes(a, b, before, begin, middle)
            and self.passes(a, b, moved(self.start, self.move, middle), middle, end)
        )

    def gap(self, place: Place, most: cython.double, enough: cython.double) -> cython.double:
        """As `gap_at`, up to `most`. The first solid that is nearer than `enough` ends the scan."""
        centre: Spot = on_floor(place, self.centre)
        if room_at(self, centre) + self.padding - self.radius >= most:
            return most
        low: Spot = centre
        high: Spot = centre
        least: cython.double = most
        index: cython.int
        for index in range(self.count):
            corner: Spot = on_floor(place, self.corners[index])
            low = Spot(min(low.u, corner.u), min(low.v, corner.v))
            high = Spot(max(high.u, corner.u), max(high.v, corner.v))
            if is_solid(self.solids, cell_of(corner.v), cell_of(corner.u)):
                if enough > 0:
                    return 0
                least = min(least, -self.depth_of(corner))
        row: cython.int
        column: cython.int
        for row in range(cell_of(low.v - most), cell_of(high.v + most) + 1):
            for column in range(cell_of(low.u - most), cell_of(high.u + most) + 1):
                if is_solid(self.solids, row, column):
                    least = self.gap_to_square(place, row, column, least)
                    if least < enough:
                        return least
        return least

    def gap_to_square(
        self, place: Place, row: cython.int, column: cython.int, most: cython.double
    ) -> cython.double:
        if self.signed_distance(seen_from(place, column + 0.5, row + 0.5)) - HALF_DIAGONAL >= most:
            return most
        index: cython.int
        for index in range(self.count):
            a: Spot = on_floor(place, self.corners[index])
            most = min(most, to_square(a, on_floor(place, self.corners[index + 1]), row, column))
        for index in range(4):
            corner: Spot = seen_from(place, column + index % 2, row + index // 2)
            most = min(most, self.signed_distance(corner))
        return most

    def signed_distance(self, point: Spot) -> cython.double:
        """From the outline to a point in the body's frame; negative inside."""
        least: cython.double = INFINITY
        is_inside: cython.bint = False
        index: cython.int
        for index in range(self.count):
            a: Spot = self.corners[index]
            b: Spot = self.corners[index + 1]
            u, v = point.u - a.u, point.v - a.v
            least = min(least, point_to_segment(u, v, b.u - a.u, b.v - a.v))
            if (a.v > point.v) != (b.v > point.v) and u < (b.u - a.u) * v / (b.v - a.v):
                is_inside = not is_inside
        return -least if is_inside else least

    def depth_of(self, point: Spot) -> cython.double:
        """How far a point inside a solid is from the open floor."""
        least: cython.double = MAX_DEPTH
        reach: cython.int = 1
        row: cython.int
        column: cython.int
        while reach < 2 * least:
            for row in range(cell_of(point.v) - reach, cell_of(point.v) + reach + 1):
                for column in range(cell_of(point.u) - reach, cell_of(point.u) + reach + 1):
                    if not is_solid(self.solids, row, column):
                        u, v = column + 0.5 - point.u, row + 0.5 - point.v
                        least = min(least, point_to_square(u, v))
            reach *= 2
        return least


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def velocity_of(point: Spot, move: Move) -> Spot:
    return Spot(move.ahead - move.turn * point.v, move.aside + move.turn * point.u)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def outwards(a: Spot, b: Spot, velocity: Spot) -> cython.double:
    return (b.v - a.v) * velocity.u - (b.u - a.u) * velocity.v


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def part_way(a: Spot, b: Spot, share: cython.double) -> Spot:
    return Spot(a.u + share * (b.u - a.u), a.v + share * (b.v - a.v))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def to_square(a: Spot, b: Spot, row: cython.int, column: cython.int) -> cython.double:
    return segment_to_square(column + 0.5 - a.u, row + 0.5 - a.v, b.u - a.u, b.v - a.v)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def cell_of(position: cython.double) -> cython.int:
    return cython.cast(cython.int, floor(position))
