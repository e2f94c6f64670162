"""Between a `Track` and rows of x, y and yaw."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import ceil, fabs
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    gear_of,
    move_between,
    moved,
    norm,
    place_at,
    steps_for,
    wrapped,
)
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.raster import raster_of

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose

MAX_POSES = 1_000_000
SAME_YAW = cython.declare(cython.double, 1e-7)  # radians; a curve leaves out turns smaller than it
# Two poses that an arc misses by more than this share of the way are not joined by one.
MAX_SKID = cython.declare(cython.double, 0.01)
SKID_TURN = cython.declare(cython.double, 0.01)  # radians in each step of such a join


def check_pose_count(count: float) -> None:
    if not count <= MAX_POSES:
        message = f"the path needs more poses than the limit of {MAX_POSES:,}; raise pose_spacing"
        raise PlanningError(Reason.INVALID_REQUEST, message)


def poses_along(track: Track, spacing: cython.double, shows_spins: cython.bint) -> tuple:
    """Rows of x, y and yaw; each one's gear; and the indices of those that a polyline needs.

    A pose's gear is that of the step which leaves it. A spin's poses have the very same x and y.
    A spin that is not shown has one pose, with the yaw that it ends in.
    """
    total: cython.double = 1
    index: cython.Py_ssize_t
    for index in range(track.count - 1):
        total += steps_in(track, index, spacing, shows_spins)
    check_pose_count(total)

    pose_array, gear_array = np.empty((int(total), 3)), np.empty(int(total), np.int8)
    pose: cython.p_double = numbers_of(pose_array)
    gears = cython.cast(cython.p_schar, raster_of(gear_array.reshape(1, -1)).cells)
    row: cython.Py_ssize_t = 0
    place: Place = track.places[0]
    pose[0], pose[1], pose[2], gears[0] = place.u, place.v, wrapped(place.heading), 1
    corners: list = [0]
    for index in range(track.count - 1):
        move: Move = track.move(index)
        steps: cython.int = cython.cast(cython.int, steps_in(track, index, spacing, shows_spins))
        gear: cython.int = gear_of(move)
        step: cython.int
        for step in range(1, steps + 1):
            place = moved(track.places[index], move, cython.cast(cython.double, step) / steps)
            gears[row] = gears[row + 1] = gear
            pose[3], pose[4] = place.u if gear else pose[0], place.v if gear else pose[1]
            pose[5] = wrapped(place.heading) if move.turn else pose[2]
            row, pose = row + 1, pose + 3
            if gear and (move.turn or step == steps):
                corners.append(row)
        if not steps:
            pose[2] = wrapped(track.places[index + 1].heading)
    return pose_array, gear_array, corners


def pin_ends(poses: Any, start: Pose, goal: Pose, rounding: cython.double) -> float:
    """Make the first and last poses exactly these, where they differ by no more than `rounding`.

    Returns how far the last is from the goal.
    """
    first: cython.p_double = numbers_of(poses)
    count: cython.Py_ssize_t = len(poses)
    gap: cython.double = pin(first + 3 * (count - 1), -3, count, goal, rounding)
    if count > 1:
        pin(first, 3, count, start, rounding)
    elif not pin(first, 3, 1, start[:2], rounding) and len(goal) == 2:
        pin(first, 3, 1, start, rounding)
    return gap


def track_through(rows: list) -> Track:
    """Two poses that no arc or line joins are joined straight, with the yaw changing evenly."""
    track: Track = Track()
    for x, y, yaw in rows:
        place: Place = place_at(x, y, wrapped(yaw))
        if track.count:
            add_skid(track, track.places[track.count - 1], place)
        track.add(place)
    return track


@cython.cfunc
def numbers_of(poses: Any) -> cython.p_double:
    return cython.cast(cython.p_double, raster_of(poses.view(np.uint8)).cells)


@cython.cfunc
def pin(
    pose: cython.p_double,
    stride: cython.int,
    count: cython.Py_ssize_t,
    end: Any,
    rounding: cython.double,
) -> cython.double:
    """One end, and any spin there. Returns the gap, if that is too wide."""
    x, y = pose[0], pose[1]
    if len(end) == 3 and fabs(wrapped(pose[2] - end[2])) < SAME_YAW:
        pose[2] = end[2]
    gap: cython.double = norm(x - end[0], y - end[1])
    while gap <= rounding and count and pose[0] == x and pose[1] == y:
        pose[0], pose[1] = end[0], end[1]
        pose, count = pose + stride, count - 1
    return gap if gap > rounding else 0


@cython.cfunc
def add_skid(track: Track, a: Place, b: Place) -> cython.int:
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
def steps_in(
    track: Track, index: cython.Py_ssize_t, spacing: cython.double, shows_spins: cython.bint
) -> cython.double:
    move: Move = track.move(index)
    if gear_of(move):
        return steps_for(move, spacing)
    # A spin has several steps, so that controllers see it.
    is_alone: cython.bint = (index == 0 or gear_of(track.move(index - 1)) != 0) and (
        index == track.count - 2 or gear_of(track.move(index + 1)) != 0
    )
    return max(steps_for(move, spacing), 1.0 + is_alone) if move.turn and shows_spins else 0
