"""The resolutions at which the search tells places apart, and the moves that it tries at each."""

import math
from functools import lru_cache
from typing import NamedTuple

from planner_node.planners.shaped.robot import Robot

Move = tuple[float, float, float]  # ahead, aside and turn, as in geometry/motion.pxd

MAX_LEVELS = 10
EXTRA_LEVELS = 3  # finer than the promise needs, for parking with little room to spare
COARSEST = 4 / 3  # of the body's half width
STEP = 1.5  # bins; more than a diagonal, so that a move leaves its bin
MAX_HEADING_BIN = math.tau / 16


class Level(NamedTuple):
    side: float  # of a bin, in cells
    headings: int
    moves: list[Move]
    roomy: float  # a place with this much room is not searched at this level
    is_needed: bool  # to find every path that has the promised room to spare


@lru_cache(maxsize=4)
def _levels(
    half_width: float, reach: float, radius: float, spare: float, model: str, may_reverse: bool
) -> list[Level]:
    finest = spare / 2
    coarsest = max(COARSEST * half_width, radius / 8, 2 * finest)
    halvings = min(round(math.log2(coarsest / finest)), MAX_LEVELS - EXTRA_LEVELS - 1)
    levels = []
    for level in range(halvings + 1 + EXTRA_LEVELS):
        side = finest / 2 ** (level - halvings)
        if level < halvings:
            side = coarsest * (finest / coarsest) ** (level / halvings)
        # No point of the body moves much over a bin within one, and a full lock leaves it.
        angle = min(side / max(reach, 1), STEP * side / radius, MAX_HEADING_BIN)
        headings = 4 * min(math.ceil(math.tau / angle / 4), 1024)
        step, turn = STEP * side, math.tau / headings
        # A car must line up from before a gap, and from well before if it cannot shunt.
        run_up = math.sqrt(radius * side) if model == "ackermann" else 0
        roomy = step + run_up / (2 if may_reverse else 1) if level else math.inf
        moves = moves_of(model, may_reverse, radius, step, min(step / radius, STEP * turn), turn)
        levels.append(Level(side, headings, moves, roomy, level <= halvings))
    return levels


def levels_of(robot: Robot, may_reverse: bool) -> list[Level]:
    """From coarse to fine."""
    sizes = robot.half_width, robot.reach, robot.turning_radius, robot.spare
    return _levels(*sizes, robot.model, may_reverse)


def moves_of(
    model: str, may_reverse: bool, radius: float, step: float, arc: float, spin: float
) -> list[Move]:
    """Each kind that a robot can make: lines and slides of `step`, and these two turns."""
    moves = [(step, 0.0, 0.0), (arc * radius, 0.0, arc), (arc * radius, 0.0, -arc)]
    if model == "omni":
        moves += [(step / math.sqrt(2), side * step / math.sqrt(2), 0.0) for side in (1, -1)]
    if may_reverse:
        moves += [(-ahead, aside, turn) for ahead, aside, turn in moves]
    if model == "omni":
        moves += [(0.0, step, 0.0), (0.0, -step, 0.0)]
    if model != "ackermann":
        moves += [(0.0, 0.0, spin), (0.0, 0.0, -spin)]
    return moves
