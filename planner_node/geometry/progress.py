"""Where a robot is along a `Track` in the world's frame. Lengths are metres."""

import cython
from cython.cimports.libc.math import atan2
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    length_of,
    moved,
    norm,
    seen_from,
)
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.geometry.track import Track

from planner_node.geometry.poses import Pose

# Where a path passes the robot twice, the later pass counts only if it is nearer: by this share of
# the path between the two, or else by this many metres.
SKIP_COST = 0.2
CLEARLY_NEARER = 0.5


def nearest_on(track: Track, position: Pose, since: float = 0.0) -> tuple[float, float]:
    """How far along it, at least `since`, its nearest point lies, and how far away."""
    gap, along = min(_nearest_on_each_move(track, position, since))
    return along, gap


def progress_along(track: Track, position: Pose, since: float = 0.0) -> tuple[float, float]:
    """How far along it a robot has come, at least `since`, and how far off it it is.

    A path may pass a place twice, and the later pass may be the nearer. The robot is then taken to
    be on the earlier one, so that no part of the path counts as driven before it has been.
    """
    nearest = _nearest_on_each_move(track, position, since)
    near_enough = min(nearest)[0] + CLEARLY_NEARER
    first = [gap <= near_enough for gap, _ in nearest].index(True)
    costs = [gap + SKIP_COST * along for gap, along in nearest]
    best = costs.index(min(costs[first:]), first)
    gap, along = nearest[best]
    # Among short moves, that cost has stopped it just short of the nearest point.
    for next_gap, next_along in nearest[best + 1 :]:
        if next_gap >= gap or next_along >= along + gap:
            break
        gap, along = next_gap, next_along
    return along, gap


def _nearest_on_each_move(whole: Track, position: Pose, since: float) -> list:
    """Its distance from the position, and along the track. Spins do not count; the end does."""
    track: Track = whole.between(whole.extent_at(since))
    x: cython.double = position[0]
    y: cython.double = position[1]
    along: cython.double = since
    nearest = []
    index: cython.Py_ssize_t
    for index in range(track.count):
        place: Place = track.places[index]
        move: Move = track.move(index) if index + 1 < track.count else Move(0, 0, 0)
        length: cython.double = length_of(move)
        share: cython.double = 0
        if length:
            share = min(max(share_beside(move, seen_from(place, x, y)), 0.0), 1.0)
            place = moved(place, move, share)
        if length or index + 1 == track.count:
            nearest.append((norm(x - place.u, y - place.v), along + share * length))
        along += length
    return nearest


@cython.cfunc
@cython.exceptval(check=False)
def share_beside(move: Move, point: Spot) -> cython.double:
    """Of the move's line or circle, up to the place nearest to a point in its start's frame."""
    if move.turn and move.ahead:
        curvature: cython.double = move.turn / move.ahead
        return atan2(curvature * point.u, 1 - curvature * point.v) / move.turn
    return (point.u * move.ahead + point.v * move.aside) / length_of(move) ** 2
