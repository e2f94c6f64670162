"""Leading a shaped robot out of contact: by one move if it can be, or else by two."""

import math
from collections.abc import Iterator

from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.shaped.hybrid.levels import Move, moves_of
from planner_node.planners.shaped.robot import Robot
from planner_node.planners.shaped.steer import Driver
from planner_node.validity.contact import Contact

GENTLE = 8  # times the turning radius: an arc that swings the tail out less
PATIENCE = 8000  # steps of `Contact.follow`
PAUSES = (1, 0.75, 0.5, 0.25, 0.1)  # shares of as much of a first move as can be made


def ways_out(
    contact: Contact, driver: Driver, robot: Robot, start: GridPose, may_reverse: bool
) -> list[Track]:
    """The cheapest first. Each ends where the body fits."""
    moves, most_steps = (
        _long_moves(robot, may_reverse, contact.range),
        contact.steps_taken + PATIENCE,
    )

    def tried(beginning: Track) -> Iterator[tuple[Track, Move, bool]]:
        for ahead, aside, turn in moves:
            if contact.steps_taken > most_steps:
                return
            whole = Track([beginning[-1]]).then(ahead, aside, turn)
            extent, is_out = contact.follow(whole)
            if share := extent / (len(whole) - 1):
                yield beginning, (ahead * share, aside * share, turn * share), is_out

    attempts = list(tried(Track([start])))
    if not any(is_out for *_, is_out in attempts):
        # Spins come first, since they open the most ways.
        pauses = [
            beginning.then(*(part * share for part in move))
            for beginning, move, _ in sorted(attempts, key=lambda each: any(each[1][:2]))
            for share in PAUSES
        ]
        attempts = [attempt for pause in pauses for attempt in tried(pause)]
    ways = [_with_room(driver, robot, way, move) for way, move, is_out in attempts if is_out]
    return sorted((way for way in ways if driver.fits(way[-1])), key=driver.cost_of)


def _long_moves(robot: Robot, may_reverse: bool, length: float) -> list[Move]:
    moves = set()
    for radius in robot.turning_radius, GENTLE * robot.turning_radius:
        arc = min(length / radius, math.pi)
        moves.update(moves_of(robot.model, may_reverse, radius, length, arc, math.pi))
    return sorted(moves)


def _with_room(driver: Driver, robot: Robot, beginning: Track, move: Move) -> Track:
    """The last move goes on a little if it can, since a robot that only just fits cannot turn."""
    way = beginning.then(*move)
    travel = math.hypot(*move[:2]) + abs(move[2]) * robot.reach
    onward = Track([way[-1]]).then(*(part * robot.spare / travel for part in move))
    return way + onward if driver.fits(way[-1]) and driver.is_clear(onward) else way
