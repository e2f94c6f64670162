"""The moves that a shaped robot can make, and the short runs of them that get it clear."""

import math
from collections.abc import Callable, Iterator
from itertools import product

from planner_node.concurrency.budget import Poll, polled
from planner_node.config.robot import Robot
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.validity.contact import Contact
from planner_node.validity.model import RobotModel

Move = tuple[float, float, float]  # ahead, aside and turn, as in geometry/motion.pxd

PAUSES = (1, 0.75, 0.5, 0.25, 0.1)  # shares of as much of a first move as can be made
# Shares of full lock. The least swings the tail of a robot 1 m long by a tenth of a millimetre.
LOCKS = tuple(0.7**step for step in range(24))
MAX_ARCS = 24  # each is about a third tighter than the last, so this goes through all of them


def moves_of(robot: Robot, can_reverse: bool, step: float, arc: float, spin: float) -> list[Move]:
    """Each kind that it can make: lines and slides of `step`, and these two turns."""
    radius = robot.turning_radius
    moves = [(step, 0.0, 0.0), (arc * radius, 0.0, arc), (arc * radius, 0.0, -arc)]
    if robot.can_slide:
        moves += [(step / math.sqrt(2), side * step / math.sqrt(2), 0.0) for side in (1, -1)]
    if can_reverse:
        moves += [(-ahead, aside, turn) for ahead, aside, turn in moves]
    if robot.can_slide:
        moves += [(0.0, step, 0.0), (0.0, -step, 0.0)]
    if robot.can_spin:
        moves += [(0.0, 0.0, spin), (0.0, 0.0, -spin)]
    return moves


def steering_away(
    robot: Robot, start: GridPose, gears: list[int], is_clear: Callable[[Track], bool]
) -> Iterator[Track]:
    """Ever tighter arcs, to either side, up to full lock; none if that is clear at once.

    A robot that lies along a wall cannot turn away sharply, since its tail would swing into it.
    Each arc is the tightest that is clear for the body's reach, and is driven for half of that.
    """
    reach = min(robot.body.reach, math.pi / 2 * robot.turning_radius)
    for gear, side in product(gears, (1, -1)):
        track, locks = Track([start]), LOCKS
        for _ in range(MAX_ARCS):
            ahead, turn = gear * reach, side * reach / robot.turning_radius
            arcs = (Track([track[-1]]).then(ahead, 0, turn * lock) for lock in locks)
            tightest = next((index for index, arc in enumerate(arcs) if is_clear(arc)), None)
            if tightest is None or (tightest == 0 and len(track) == 1):
                break
            track = track.then(ahead / 2, 0, turn * locks[tightest] / 2)
            if tightest == 0:
                break
            locks = locks[: tightest + 2]  # one that must ease off more is closing on something
        if len(track) > 1:
            yield track


def manoeuvres_out(
    model: RobotModel, contact: Contact, start: GridPose, gears: list[int], poll: Poll
) -> list[Track]:
    """By one move or by steering away if that will do, and otherwise by two moves."""
    robot, here = model.robot, Track([start])
    arc = min(contact.range / robot.turning_radius, math.pi)
    moves = moves_of(robot, -1 in gears, contact.range, arc, math.pi)
    moves = [move for move in moves if move[0] <= 0 or 1 in gears]

    def as_far_as_allowed(track: Track) -> tuple[Track, bool]:
        """Up to where it fits, or else to where it must stop; and which."""
        end = min(contact.first_breach(track), track.extent_at(contact.range), len(track) - 1)
        out = model.first_fit(track, 0, end)
        if not model.validator.fits(track.pose_at(out)):
            return track.between(0, end), False
        # A robot that only just fits cannot turn, so it goes on a little if it can.
        travel = track.between(math.floor(out), math.floor(out) + 1)
        turn = abs(math.remainder(travel[-1][2] - travel[0][2], math.tau))
        onward = out + robot.spare / max(travel.length() + turn * robot.body.reach, robot.spare)
        is_clear = model.validator.is_clear(track.between(out, onward := min(onward, end)))
        return track.between(0, onward if is_clear else out), True

    def is_allowed(arc: Track) -> bool:
        poll()
        return contact.first_breach(arc) == math.inf

    tried = [as_far_as_allowed(here.then(*move)) for move in polled(moves, poll)]
    arcs = steering_away(robot, start, gears, is_allowed)  # the tail may need a line after them
    away = (as_far_as_allowed(arc.then(arc.last_gear(1) * contact.range, 0, 0)) for arc in arcs)
    ways = [way for way, is_out in [*tried, *away] if is_out]
    # Spins come first, since they open the most ways.
    firsts = sorted((way for way, _ in tried if len(way) > 1), key=Track.length)
    for first, share in polled(product([] if ways else firsts, PAUSES), poll):
        if ways and share == PAUSES[0] and first.length():
            break
        pause = first.between(0, share * (len(first) - 1))
        seconds = (as_far_as_allowed(pause.then(*move)) for move in polled(moves, poll))
        ways += [way for way, is_out in seconds if is_out]
    return ways
