"""Between a `Track` on the grid and poses in the world. `origin` is the map's x, y and yaw."""

import cython
import numpy as np
from cython.cimports.libc.math import ceil, fabs
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    gear_of,
    length_of,
    move_between,
    moved,
    on_floor,
    place_at,
    place_of,
    seen_from,
    wrapped,
)
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.geometry.track import Track

from planner_node.geometry.spacing import check_pose_count

MAX_STEP_TURN = cython.declare(cython.double, 0.1)  # radians between two poses
FAR_OFF = cython.declare(cython.double, 1e7)  # cells; no map is as large
# Two poses that an arc misses by more than this share of the way are not joined by one.
MAX_SKID = cython.declare(cython.double, 0.01)
SKID_TURN = cython.declare(cython.double, 0.01)  # radians in each step of such a join


def poses_along(track: Track, origin: tuple, resolution: float, spacing: float) -> tuple:
    """Rows of x, y and yaw; each one's gear; the indices of those that a polyline needs; metres.

    A pose's gear is that of the step which leaves it. A spin's poses have the very same x and y.
    """
    frame: Place = place_of(origin)
    total: cython.double = 1
    index: cython.Py_ssize_t
    for index in range(track.count - 1):
        total += steps_in(track, index, spacing / resolution)
    check_pose_count(total)

    pose_array, gear_array = np.empty((int(total), 3)), np.ones(int(total), np.int8)
    poses: cython.double[:, ::1] = pose_array
    gears: cython.schar[::1] = gear_array
    corners: list = [0]
    length: cython.double = 0
    row: cython.Py_ssize_t = 0
    place: Place = track.places[0]
    spot: Spot = on_floor(frame, Spot(place.u * resolution, place.v * resolution))
    poses[0, 0], poses[0, 1], poses[0, 2] = spot.u, spot.v, wrapped(place.heading + frame.heading)
    for index in range(track.count - 1):
        move: Move = track.move(index)
        steps: cython.int = cython.cast(cython.int, steps_in(track, index, spacing / resolution))
        gear: cython.int = gear_of(move)
        length += length_of(move)
        step: cython.int
        for step in range(1, steps + 1):
            place = moved(track.places[index], move, cython.cast(cython.double, step) / steps)
            gears[row] = gears[row + 1] = gear
            row += 1
            if gear:
                spot = on_floor(frame, Spot(place.u * resolution, place.v * resolution))
                if move.turn or step == steps:
                    corners.append(row)
            poses[row, 0], poses[row, 1] = spot.u, spot.v
            poses[row, 2] = wrapped(place.heading + frame.heading)
    return pose_array, gear_array, corners, length * resolution


def track_through(poses: np.ndarray, origin: tuple, resolution: float) -> tuple:
    """The track of rows of x, y and yaw, and whether it stops short at one that is nowhere near.

    Two poses that no arc or line joins are joined straight, with the yaw changing evenly.
    """
    frame: Place = place_of(origin)
    rows: cython.double[:, ::1] = np.array(poses, float, order="C")
    track: Track = Track()
    row: cython.Py_ssize_t
    for row in range(rows.shape[0]):
        spot: Spot = seen_from(frame, rows[row, 0], rows[row, 1])
        place: Place = place_at(
            spot.u / resolution, spot.v / resolution, wrapped(rows[row, 2] - frame.heading)
        )
        if not fabs(place.u) + fabs(place.v) + fabs(place.heading) < FAR_OFF:
            return track, True
        if row:
            add_skid(track, track.places[track.count - 1], place)
        track.add(place)
    return track, False


@cython.cfunc
def add_skid(track: Track, a: Place, b: Place) -> cython.int:
    if a.heading == b.heading:
        return 0
    move: Move = move_between(a, b)
    if fabs(move.aside) > MAX_SKID * fabs(move.ahead):
        steps: cython.int = cython.cast(cython.int, ceil(fabs(move.turn) / SKID_TURN))
        step: cython.int
        for step in range(1, steps):
            share: cython.double = cython.cast(cython.double, step) / steps
            u, v = a.u + share * (b.u - a.u), a.v + share * (b.v - a.v)
            track.add(place_at(u, v, a.heading + share * move.turn))
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def steps_in(track: Track, index: cython.Py_ssize_t, spacing: cython.double) -> cython.double:
    move: Move = track.move(index)
    for_turn: cython.double = max(ceil(fabs(move.turn) / MAX_STEP_TURN - 1e-9), 1.0)
    if gear_of(move):
        return max(ceil(length_of(move) / spacing - 1e-9), for_turn)
    # A spin has several steps, so that controllers see it.
    is_alone: cython.bint = (index == 0 or gear_of(track.move(index - 1)) != 0) and (
        index == track.count - 2 or gear_of(track.move(index + 1)) != 0
    )
    return max(for_turn, 1.0 + is_alone) if move.turn else 0
