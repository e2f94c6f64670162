"""What the rules about the base point's direction of travel share. Lengths are in cells.

A rule need only judge a chord. Any number of threads may ask at once. traffic.pxd has the fields.
"""

import cython
from cython.cimports.libc.math import INFINITY, ceil, fabs, sqrt
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    length_of,
    moved,
    norm,
    scaled,
    travel_direction,
)
from cython.cimports.planner_node.geometry.segment import Spot, spot_of
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.rules.traffic import (
    CHECK,
    LINE,
    MOVE,
    Breach,
    Chord,
    Stage,
    add_breach,
    ignored_length,
)

# Metres that a robot may go the wrong way, to a goal or a turning that it has just passed.
# Otherwise a controller that overshoots by a centimetre would be sent round the block.
LEEWAY = 0.5

CHORD_TURN = cython.declare(cython.double, 0.05)  # radians, at most
SAGITTA = cython.declare(cython.double, 0.01)  # how far an arc may lie from its chord


class TrafficRule:
    def first_breach(self, track: Track, leeway: cython.double = 0) -> tuple:
        """The check: the extent at which a track begins to break the rule by more than the leeway
        in all, and the zone or lane that it breaks; or infinity and None.
        """
        breach: Breach = Breach(0, 0, 0)
        index: cython.Py_ssize_t = 0
        with cython.nogil:
            for index in range(track.count - 1):
                breach = self.on_move(track.places[index], track.move(index), 1, CHECK)
                leeway -= breach.length
                if leeway < -ignored_length(CHECK):
                    break
        if leeway < -ignored_length(CHECK):
            return index + breach.begin, self.culprit(breach.culprit)
        return INFINITY, None

    def first_barred(
        self, track: Track, begin: cython.double, end: cython.double, sense: cython.int = 1
    ) -> float:
        """The first extent from `begin` on that planning may not use, or else `end`.

        With a `sense` of -1, the robot drives the track backwards.
        """
        while begin < min(end, track.count - 1.0):
            index: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, begin)
            left: cython.double = index + 1 - begin
            move: Move = scaled(track.move(index), left)
            share: cython.double = self.free_share(track.place(begin), move, sense)
            if share < 1:
                return min(begin + share * left, end)
            begin = index + 1
        return end

    def bears_on(self, point: tuple, radius: float) -> bool:
        return self.is_near(spot_of(point), radius)

    def allows_line(self, a: Spot, b: Spot) -> cython.bint:
        length: cython.double = norm(b.u - a.u, b.v - a.v)
        if not length:
            return True
        way: Spot = Spot((b.u - a.u) / length, (b.v - a.v) / length)
        breach: Breach = self.on_chord(Chord(a, b, length, way, way, False), LINE)
        return breach.length <= ignored_length(LINE)

    def free_share(self, place: Place, move: Move, sense: cython.int) -> cython.double:
        breach: Breach = self.on_move(place, move, sense, MOVE)
        return breach.begin if breach.length > ignored_length(MOVE) else 1

    def on_move(self, place: Place, move: Move, sense: cython.int, stage: Stage) -> Breach:
        total: Breach = Breach(1, 0, 0)
        length: cython.double = length_of(move)
        if not (length and self.is_near(Spot(place.u, place.v), length + 1)):
            return total
        turn: cython.double = fabs(move.turn)
        count: cython.double = ceil(max(turn / CHORD_TURN, sqrt(length * turn / SAGITTA / 8), 1.0))
        before: Place = place
        index: cython.int
        for index in range(cython.cast(cython.int, count)):
            after: Place = moved(place, move, (index + 1) / count)
            chord: Chord = Chord(
                Spot(before.u, before.v),
                Spot(after.u, after.v),
                length / count,
                travel_direction(before, scaled(move, sense)),
                travel_direction(after, scaled(move, sense)),
                turn > 0,
            )
            part: Breach = self.on_chord(chord, stage)
            part.begin = (index + part.begin) / count
            add_breach(cython.address(total), part)
            if stage != CHECK and total.length > ignored_length(stage):
                break
            before = after
        return total

    def is_near(self, centre: Spot, radius: cython.double) -> cython.bint:
        """False if the rule surely has no bearing within this circle."""
        return True

    def on_chord(self, chord: Chord, stage: Stage) -> Breach:
        """Each rule has its own."""
        return Breach(1, 0, 0)
