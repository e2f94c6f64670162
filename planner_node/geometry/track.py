"""An exact path: a list of poses, each joined to the next by a line, an arc, a spin or a slide.

Poses are (u, v, heading) on the grid. track.pxd declares the fields.
"""

# mypy cannot see the fields that the .pxd file declares.
# mypy: disable-error-code="attr-defined, has-type"

from __future__ import annotations

from collections.abc import Iterable

import cython
from cython.cimports.libc.math import M_PI, atan2, ceil, fabs
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.geometry.curves import CurvePointer
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    Places,
    gear_of,
    length_of,
    move_between,
    moved,
    norm,
    place_at,
    place_of,
)
from cython.cimports.planner_node.growth import grown

# Two poses tell the move between them only if it turns by less than half a circle.
MAX_TURN = cython.declare(cython.double, M_PI / 2)


class Track:
    def __init__(self, poses: Iterable = ()) -> None:
        for pose in poses:
            self.add(place_of(pose))

    def __dealloc__(self) -> None:
        free(self.places)

    @staticmethod
    def facing_along(points: list) -> Track:
        """A polyline of at least one (u, v), driven forwards with a spin at each corner."""
        track: Track = Track()
        u: cython.double = points[0][0]
        v: cython.double = points[0][1]
        next_u: cython.double
        next_v: cython.double
        for next_u, next_v in points:
            if next_u != u or next_v != v:
                heading: cython.double = atan2(next_v - v, next_u - u)
                track.add(place_at(u, v, heading))
                track.add(place_at(next_u, next_v, heading))
                u, v = next_u, next_v
        return track or Track([(u, v, 0)])

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: cython.Py_ssize_t) -> tuple:
        if not -self.count <= index < self.count:
            raise IndexError(index)
        place: Place = self.places[index + self.count if index < 0 else index]
        return place.u, place.v, place.heading

    def poses(self) -> list:
        return [self[index] for index in range(self.count)]

    def __add__(self, onward: Track) -> Track:
        """`onward` begins where this ends."""
        whole: Track = self.part(0, self.count)
        index: cython.Py_ssize_t
        for index in range(1, onward.count):
            whole.add(onward.places[index])
        return whole

    def part(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> Track:
        part: Track = Track()
        index: cython.Py_ssize_t
        for index in range(max(first, 0), min(stop, self.count)):
            part.add(self.places[index])
        return part

    def then(self, ahead: float, aside: float, turn: float) -> Track:
        """With one more move."""
        longer: Track = self.part(0, self.count)
        longer.add_move(Move(ahead, aside, turn))
        return longer

    def partway(self, index: cython.Py_ssize_t, share: float) -> tuple:
        """The pose that is this share of the way from one to the next."""
        if not 0 <= index < self.count - 1:
            raise IndexError(index)
        place: Place = moved(self.places[index], self.move(index), share)
        return place.u, place.v, place.heading

    def lengths(self) -> list:
        return [length_of(self.move(index)) for index in range(self.count - 1)]

    def gears(self) -> list:
        """Of each stretch between cusps: 1 forwards, or -1."""
        gears: list = []
        last: cython.int = 0
        index: cython.Py_ssize_t
        for index in range(self.count - 1):
            gear: cython.int = gear_of(self.move(index))
            if gear and gear != last:
                gears.append(gear)
                last = gear
        return gears

    def last_gear(self, before: int) -> int:
        """The gear `before` it, if it only spins or stands."""
        return (self.gears() or [before]).pop()

    def stations(self, spacing: float) -> Track:
        """The same path with more poses: `spacing` apart near each old one, and fewer between."""
        stations: Track = self.part(0, 1)
        index: cython.Py_ssize_t
        for index in range(self.count - 1):
            stations.add_between(self.places[index], self.move(index), spacing)
            stations.add(self.places[index + 1])
        return stations

    def rounded_stations(self, start: tuple, end: tuple, spacing: float) -> Track:
        """Poses that a smooth path near this one might pass: each spin gives only its middle."""
        stations: Track = Track([start])
        index: cython.Py_ssize_t
        for index in range(self.count - 1):
            move: Move = self.move(index)
            last: Place = stations.places[stations.count - 1]
            here: Place = self.places[index]
            if gear_of(move):
                stations.add_between(here, move, spacing)
            elif norm(here.u - last.u, here.v - last.v) > spacing / 3:
                stations.add(moved(here, move, 0.5))
        stations.add(place_of(end))
        return stations

    def add(self, place: Place) -> cython.int:
        room: cython.p_void = grown(
            self.places, cython.sizeof(Place), cython.address(self.capacity), self.count + 1
        )
        self.places = cython.cast(Places, room)
        self.places[self.count] = place
        self.count += 1
        return 0

    def add_move(self, move: Move) -> cython.int:
        start: Place = self.places[self.count - 1]
        parts: cython.int = cython.cast(cython.int, max(ceil(fabs(move.turn) / MAX_TURN), 1.0))
        part: cython.int
        for part in range(1, parts + 1):
            self.add(moved(start, move, cython.cast(cython.double, part) / parts))
        return 0

    def add_curve(self, curve: CurvePointer, end: Place, any_heading: cython.bint) -> cython.int:
        """It ends at `end` exactly, whatever its moves have rounded."""
        index: cython.int
        for index in range(curve.count):
            self.add_move(curve.moves[index])
        if curve.count:
            heading: cython.double = self.places[self.count - 1].heading
            self.places[self.count - 1] = place_at(end.u, end.v, heading) if any_heading else end
        return 0

    def add_between(self, a: Place, move: Move, spacing: cython.double) -> cython.int:
        length: cython.double = length_of(move)
        along: cython.double = spacing
        while along < length - spacing / 2:
            self.add(moved(a, move, along / length))
            along += max(spacing, min(along, (length - along) / 2))
        return 0

    def move(self, index: cython.Py_ssize_t) -> Move:
        return move_between(self.places[index], self.places[index + 1])
