"""The one collision test: whether a padded outline meets the square of a solid cell.

A body that is clear at the start of a move can meet something only with the parts of its outline
that lead. Each advances by its clearance. Near a solid, or with no clearances at hand, it is tested
exactly, a step at a time. A circle is an outline of one point, and needs no steps on a line.

Lengths are in cells. Any number of threads may test at once. collision.pxd declares the fields.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.planner_node.costs.terrain import Terrain
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    moved,
    norm,
    on_floor,
    place_of,
    scaled,
    seen_from,
)
from cython.cimports.planner_node.geometry.segment import (
    Spot,
    cell_of,
    distance_from_outline,
    point_to_square,
    segment_to_square,
    spot_of,
)
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.raster import raster_of
from cython.cimports.planner_node.validity.collision import (
    MAX_CORNERS,
    Motion,
    MotionPointer,
    clearance_at,
)

# A move that keeps twice this beyond the padding always passes, and one that touches it never does.
PRECISION = 1e-3
LEAST_SLACK = cython.declare(cython.double, PRECISION)
STEP = cython.declare(cython.double, 0.9)  # under a cell, so that no square fits between two steps
AMPLE = cython.declare(cython.double, 4)  # with this clearance, the whole body advances as one
ON_A_LINE = cython.declare(cython.double, 0.01)  # how nearly a circle's first contact is found
HALF_DIAGONAL = cython.declare(cython.double, 0.7072)
MAX_DEPTH = cython.declare(cython.int, 512)  # a depth takes time in proportion to its square


class CollisionChecker:
    def __init__(
        self, terrain: Terrain, kinds: int, outline: tuple, padding: float, clearances: Any = None
    ) -> None:
        """Cells of these `kinds` are solid. `outline` is anticlockwise, and `padding` above 0."""
        if not 0 < len(outline) <= MAX_CORNERS:
            raise ValueError("the outline has too many corners, or none")
        self.terrain, self.kinds, self.padding, self.count = terrain, kinds, padding, len(outline)
        if clearances is not None:
            self.array, self.unit = clearances
            self.clearances = raster_of(self.array)
        low: Spot = spot_of(outline[0])
        high: Spot = low
        index: cython.int
        for index in range(self.count + 1):
            corner: Spot = spot_of(outline[index % self.count])
            self.corners[index] = corner
            low = Spot(min(low.u, corner.u), min(low.v, corner.v))
            high = Spot(max(high.u, corner.u), max(high.v, corner.v))
        self.centre = part_way(low, high, 0.5)
        for index in range(self.count):
            corner = self.corners[index]
            self.radius = max(self.radius, norm(corner.u - self.centre.u, corner.v - self.centre.v))

    def fits(self, pose: tuple, spare: float = 0) -> bool:
        least: cython.double = self.padding + spare
        return self.gap(place_of(pose), least, least) >= least

    def gap_at(self, pose: tuple, is_signed: bool = True) -> float:
        """From the bare outline to a solid, up to the padding. Less than 0 is how deep it is in."""
        return self.gap(place_of(pose), self.padding, -INFINITY if is_signed else 1e-30)

    def first_contact(self, track: Track, begin: cython.double, end: cython.double) -> float:
        """The first extent, between these two, at which a track is not clear; or infinity."""
        with cython.nogil:
            begin = self.contact_along(track, begin, end)
        return begin

    def contact_along(
        self, track: Track, begin: cython.double, end: cython.double
    ) -> cython.double:
        if self.gap(track.place(begin), self.padding, self.padding) < self.padding:
            return begin
        while begin < min(end, track.count - 1.0):
            index: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, begin)
            stop: cython.double = min(index + 1.0, end)
            move: Move = scaled(track.move(index), stop - begin)
            share: cython.double = self.free_share(track.place(begin), move)
            if share < 1:
                return begin + share * (stop - begin)
            begin = stop
        return INFINITY

    def free_share(self, start: Place, move: Move) -> cython.double:
        """1 if all of it is clear, and otherwise up to a step short of the contact."""
        motion: Motion = Motion(start, move, 0, 0, start)
        index: cython.int
        for index in range(self.count):
            velocity: Spot = velocity_of(self.corners[index], move)
            motion.speed = max(motion.speed, norm(velocity.u, velocity.v))
        if not motion.speed:
            return 1
        if self.count == 1 and not (move.turn or self.clearances.cells):
            target: Spot = on_floor(moved(start, move, 1), self.corners[0])
            return self.free_share_of_line(on_floor(start, self.corners[0]), target)
        while True:
            left: cython.double = (1 - motion.done) * motion.speed
            travel: cython.double = self.free_travel(cython.address(motion), left)
            if travel >= left:
                return 1
            if not travel:
                return motion.done
            motion.done += travel / motion.speed
            motion.here = moved(start, move, motion.done)

    def free_share_of_line(self, a: Spot, b: Spot) -> cython.double:
        if self.is_line_clear(a, b):
            return 1
        clear: cython.double = 0
        blocked: cython.double = 1
        while (blocked - clear) * norm(b.u - a.u, b.v - a.v) > ON_A_LINE:
            middle: cython.double = (clear + blocked) / 2
            if self.is_line_clear(part_way(a, b, clear), part_way(a, b, middle)):
                clear = middle
            else:
                blocked = middle
        return clear

    def is_line_clear(self, a: Spot, b: Spot) -> cython.bint:
        """For a circle whose centre goes from one point to the other."""
        if a.v > b.v:
            a, b = b, a
        reach: cython.double = self.padding
        is_level: cython.bint = b.v - a.v < 1
        slope: cython.double = 0 if is_level else (b.u - a.u) / (b.v - a.v)
        row: cython.int
        for row in range(cell_of(a.v - reach), cell_of(b.v + reach) + 1):
            # Only the stretch of the line that is near this row can be near its cells.
            u0: cython.double = a.u + slope * max(row - reach - a.v, 0.0)
            u1: cython.double = b.u - slope * max(b.v - row - 1 - reach, 0.0)
            stop: cython.int = cell_of(max(u0, u1) + reach) + 1
            column: cython.int = self.next_solid(row, cell_of(min(u0, u1) - reach), stop)
            while column < stop:
                if to_square(a, b, row, column) < reach:
                    return False
                column = self.next_solid(row, column + 1, stop)
        return True

    def free_travel(self, motion: MotionPointer, most: cython.double) -> cython.double:
        """How far the fastest corner can surely go from `here`; 0 if the next step is blocked."""
        clearance: cython.double = clearance_at(self, on_floor(motion.here, self.centre))
        if clearance - self.radius >= min(most, AMPLE):
            return clearance - self.radius
        if self.count == 1:
            return self.travel_of(motion, self.corners[0], self.corners[0], most)
        index: cython.int
        for index in range(self.count):
            a: Spot = self.corners[index]
            b: Spot = self.corners[index + 1]
            at_a: cython.double = outwards(a, b, velocity_of(a, motion.move))
            at_b: cython.double = outwards(a, b, velocity_of(b, motion.move))
            if most and (at_a > 0 or at_b > 0):
                if at_a < 0:
                    a = part_way(a, b, at_a / (at_a - at_b))
                elif at_b < 0:
                    b = part_way(a, b, at_a / (at_a - at_b))
                most = self.travel_of(motion, a, b, most)
        return most

    def travel_of(
        self, motion: MotionPointer, a: Spot, b: Spot, most: cython.double
    ) -> cython.double:
        """As `free_travel`, for a part of the outline. It is halved until it is surely clear."""
        middle: Spot = part_way(a, b, 0.5)
        half: cython.double = norm(b.u - a.u, b.v - a.v) / 2
        clearance: cython.double = clearance_at(self, on_floor(motion.here, middle)) - half
        if clearance >= min(most, max(half, STEP)):
            return min(clearance, most)
        if half > 1:
            most = self.travel_of(motion, a, middle, most)
            return self.travel_of(motion, middle, b, most) if most else 0
        end: cython.double = min(motion.done + STEP / motion.speed, 1.0)
        return min(most, STEP) if self.passes(motion, a, b, motion.here, motion.done, end) else 0

    def passes(
        self,
        motion: MotionPointer,
        a: Spot,
        b: Spot,
        before: Place,
        begin: cython.double,
        end: cython.double,
    ) -> cython.bint:
        """Whether a short part of the outline is clear between two shares of the move."""
        after: Place = moved(motion.start, motion.move, end)
        a0: Spot = on_floor(before, a)
        b0: Spot = on_floor(before, b)
        a1: Spot = on_floor(after, a)
        b1: Spot = on_floor(after, b)
        # What it passes over differs by less than this from the figure with those four corners.
        slack: cython.double = (end - begin) ** 2 * motion.speed * fabs(motion.move.turn) / 2
        reach: cython.double = self.padding + slack
        least: cython.double = reach
        row: cython.int
        left: cython.int = cell_of(min(a0.u, b0.u, a1.u, b1.u) - reach)
        stop: cython.int = cell_of(max(a0.u, b0.u, a1.u, b1.u) + reach) + 1
        bottom: cython.int = cell_of(min(a0.v, b0.v, a1.v, b1.v) - reach)
        for row in range(bottom, cell_of(max(a0.v, b0.v, a1.v, b1.v) + reach) + 1):
            column: cython.int = self.next_solid(row, left, stop)
            while column < stop:
                least = min(least, to_square(a0, a1, row, column))
                if self.count > 1:
                    edge = min(to_square(a0, b0, row, column), to_square(a1, b1, row, column))
                    least = min(least, edge, to_square(b0, b1, row, column))
                if least < self.padding - slack:
                    return False
                column = self.next_solid(row, column + 1, stop)
        if least >= reach:
            return True
        middle: cython.double = (begin + end) / 2
        return (
            slack > LEAST_SLACK
            and self.passes(motion, a, b, before, begin, middle)
            and self.passes(motion, a, b, moved(motion.start, motion.move, middle), middle, end)
        )

    def gap(self, place: Place, most: cython.double, enough: cython.double) -> cython.double:
        """As `gap_at`, up to `most`. The first solid that is nearer than `enough` ends the scan."""
        centre: Spot = on_floor(place, self.centre)
        if clearance_at(self, centre) + self.padding - self.radius >= most:
            return most
        low: Spot = centre
        high: Spot = centre
        least: cython.double = most
        index: cython.int
        for index in range(self.count):
            corner: Spot = on_floor(place, self.corners[index])
            low = Spot(min(low.u, corner.u), min(low.v, corner.v))
            high = Spot(max(high.u, corner.u), max(high.v, corner.v))
            column: cython.int = cell_of(corner.u)
            if self.next_solid(cell_of(corner.v), column, column + 1) == column:
                if enough > 0:
                    return 0
                least = min(least, -self.depth_of(corner))
        stop: cython.int = cell_of(high.u + most) + 1
        row: cython.int
        for row in range(cell_of(low.v - most), cell_of(high.v + most) + 1):
            column = self.next_solid(row, cell_of(low.u - most), stop)
            while column < stop:
                least = self.gap_to_square(place, row, column, least)
                if least < enough:
                    return least
                column = self.next_solid(row, column + 1, stop)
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
        return distance_from_outline(self.corners, self.count, point)

    def depth_of(self, point: Spot) -> cython.double:
        """How far a point inside a solid is from the open floor."""
        least: cython.double = MAX_DEPTH
        reach: cython.int = 1
        row: cython.int
        column: cython.int
        while reach < 2 * least:
            for row in range(cell_of(point.v) - reach, cell_of(point.v) + reach + 1):
                for column in range(cell_of(point.u) - reach, cell_of(point.u) + reach + 1):
                    if self.next_solid(row, column, column + 1) > column:
                        u, v = column + 0.5 - point.u, row + 0.5 - point.v
                        least = min(least, point_to_square(u, v))
            reach *= 2
        return least

    def next_solid(self, row: cython.int, left: cython.int, stop: cython.int) -> cython.int:
        return self.terrain.next_solid(row, left, stop, self.kinds)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def velocity_of(point: Spot, move: Move) -> Spot:
    return Spot(move.ahead - move.turn * point.v, move.aside + move.turn * point.u)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def outwards(a: Spot, b: Spot, velocity: Spot) -> cython.double:
    return (b.v - a.v) * velocity.u - (b.u - a.u) * velocity.v


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def part_way(a: Spot, b: Spot, share: cython.double) -> Spot:
    return Spot(a.u + share * (b.u - a.u), a.v + share * (b.v - a.v))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def to_square(a: Spot, b: Spot, row: cython.int, column: cython.int) -> cython.double:
    return segment_to_square(column + 0.5 - a.u, row + 0.5 - a.v, b.u - a.u, b.v - a.v)
