"""The one kind of path: poses, each joined to the next by a line, an arc, a spin or a slide.

Planning has them on the grid, as (u, v, heading) in cells, and a `Path` has them in the world. An
**extent** is a place on a track, counted in moves: 2.5 is half way through the third.
track.pxd declares the fields.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, M_PI, atan2, ceil, fabs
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
    on_floor,
    place_at,
    place_of,
    seen_from,
    turned,
    wrapped,
)
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.growth import grown
from cython.cimports.planner_node.raster import raster_of

# Two poses tell the move between them only if it turns by less than half a circle.
MAX_TURN = cython.declare(cython.double, M_PI / 2)
ROUNDING = cython.declare(cython.double, 1e-6)  # as a length or an angle
SLIVER = cython.declare(cython.double, 1e-3)  # rounding would give so short a move any heading


class Track:
    def __init__(self, poses: Iterable = ()) -> None:
        """Most methods need at least one pose."""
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

    def __iter__(self) -> Iterator[tuple]:
        return map(self.__getitem__, range(self.count))

    def __reduce__(self) -> tuple:
        return Track, (list(self),)

    def __add__(self, onward: Track) -> Track:
        return Track.joined([self, onward])

    @staticmethod
    def joined(tracks: list) -> Track:
        """Where two meet at one point in different headings, the robot spins."""
        whole: Track = tracks[0].part(0, 1)
        track: Track
        index: cython.Py_ssize_t
        for track in tracks:
            end: Place = whole.places[whole.count - 1]
            first: Place = track.places[0]
            if norm(first.u - end.u, first.v - end.v) > ROUNDING:
                whole.add(first)
            elif fabs(wrapped(first.heading - end.heading)) > ROUNDING:
                whole.add(Place(end.u, end.v, first.heading, first.cosine, first.sine))
            for index in range(1, track.count):
                whole.add(track.places[index])
        return whole

    def turned_to(self, heading: cython.double) -> Track:
        """With a spin at its end. A lone pose stays one."""
        end: Place = self.places[self.count - 1]
        track: Track = self.part(0, self.count - (self.count == 1 or end.heading == heading))
        track.add(place_at(end.u, end.v, heading))
        return track

    def in_world(self, origin: tuple, resolution: cython.double) -> Track:
        """From a map's grid. `origin` is the map's x, y and yaw.

        A move that is too short to tell in metres is left out, or it would be taken for a spin.
        """
        frame: Place = place_of(origin)
        track: Track = Track()
        index: cython.Py_ssize_t
        for index in range(self.count):
            place: Place = turned(self.places[index], frame.heading, frame.cosine, frame.sine)
            spot: Spot = on_floor(frame, Spot(place.u * resolution, place.v * resolution))
            place.u, place.v = spot.u, spot.v
            if index and is_same(track.places[track.count - 1], place):
                if track.count == 1:
                    continue
                track.count -= 1
            track.add(place)
        return track

    def on_grid(self, origin: tuple, resolution: cython.double) -> Track:
        frame: Place = place_of(origin)
        track: Track = Track()
        index: cython.Py_ssize_t
        for index in range(self.count):
            place: Place = turned(self.places[index], -frame.heading, frame.cosine, -frame.sine)
            spot: Spot = seen_from(frame, place.u, place.v)
            place.u, place.v = spot.u / resolution, spot.v / resolution
            track.add(place)
        return track

    def between(self, begin: cython.double, end: cython.double = INFINITY) -> Track:
        """The part from one extent to another."""
        end = min(end, self.count - 1.0)
        part: Track = Track()
        part.add(self.place(begin))
        index: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, min(begin, end)) + 1
        while index < end:
            part.add(self.places[index])
            index += 1
        if end > begin:
            part.add(self.place(end))
        return part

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

    def pose_at(self, extent: cython.double) -> tuple:
        place: Place = self.place(extent)
        return place.u, place.v, place.heading

    def length(self, extent: cython.double = INFINITY) -> float:
        """That the base point travels, up to an extent."""
        total: cython.double = 0
        index: cython.Py_ssize_t
        for index in range(self.count - 1):
            total += length_of(self.move(index)) * min(max(extent - index, 0.0), 1.0)
        return total

    def extent_at(self, length: cython.double) -> float:
        """After any spin there."""
        index: cython.Py_ssize_t
        for index in range(self.count - 1):
            whole: cython.double = length_of(self.move(index))
            if whole > max(length, 0.0) + SLIVER:
                return index + (length / whole if length > SLIVER else 0.0)
            length -= whole
        return self.count - 1.0

    def extents(self, spacing: cython.double, reach: cython.double) -> Iterator[float]:
        """From 0 to the end, so that no point within `reach` moves over `spacing` between two."""
        yield 0.0
        index: cython.Py_ssize_t
        step: cython.Py_ssize_t
        for index in range(self.count - 1):
            move: Move = self.move(index)
            steps: cython.double = ceil((length_of(move) + fabs(move.turn) * reach) / spacing)
            for step in range(1, cython.cast(cython.Py_ssize_t, steps) + 1):
                yield index + step / steps

    def sampled(self, spacing: float, reach: cython.double) -> tuple:
        """Its `extents`, a row for the pose at each, and how far the robot has moved to each.

        A spin counts by the travel of a point at this `reach`.
        """
        extents = np.fromiter(self.extents(spacing, reach), float)
        table = np.empty((len(extents), 5))
        table[:, 0] = extents
        row = cython.cast(cython.p_double, raster_of(table.view(np.uint8)).cells)
        before: Place = self.places[0]
        travel: cython.double = 0
        for _ in range(len(extents)):
            place: Place = self.place(row[0])
            step: cython.double = norm(place.u - before.u, place.v - before.v)
            travel += (
                step if step > ROUNDING else fabs(wrapped(place.heading - before.heading)) * reach
            )
            row[1], row[2], row[3], row[4] = place.u, place.v, place.heading, travel
            row, before = row + 5, place
        return extents, table[:, 1:4], table[:, 4]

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

    def cusps(self) -> list:
        """The length along it of each."""
        moving = [(at, gear_of(self.move(at))) for at in range(self.count - 1)]
        moving = [(at, gear) for at, gear in moving if gear]
        return [self.length(at) for (_, last), (at, gear) in pairwise(moving) if gear != last]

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
        memory: cython.p_void = grown(
            self.places, cython.sizeof(Place), cython.address(self.capacity), self.count + 1
        )
        self.places = cython.cast(Places, memory)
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

    def place(self, extent: cython.double) -> Place:
        if not 0 < extent < self.count - 1:
            return self.places[self.count - 1 if extent > 0 else 0]
        index: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, extent)
        return moved(self.places[index], self.move(index), extent - index)

    def move(self, index: cython.Py_ssize_t) -> Move:
        return move_between(self.places[index], self.places[index + 1])


@cython.cfunc
@cython.exceptval(check=False)
def is_same(a: Place, b: Place) -> cython.bint:
    is_there: cython.bint = fabs(a.u - b.u) + fabs(a.v - b.v) < 1e-7  # as for `move_between`
    return is_there and fabs(wrapped(a.heading - b.heading)) < ROUNDING
