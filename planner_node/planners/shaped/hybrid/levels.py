"""The resolutions at which the search tells places apart, and the moves that it tries at each."""

import math
from functools import lru_cache
from typing import NamedTuple

from planner_node.config.robot import Robot
from planner_node.validity.manoeuvres import Move, moves_of

MAX_LEVELS = 10  # as in tree.pxd; each about halves the last
EXTRA_LEVELS = 3  # finer than the promise needs, for parking with little to spare
COARSEST = 4 / 3  # of the body's half width: three bins across a door that is twice as wide as it
STEP = 1.5  # bins; more than a diagonal, so that a move leaves its bin
MAX_HEADING_BIN = math.tau / 16  # with coarser ones, a robot would zigzag along a slanted aisle


class Level(NamedTuple):
    side: float  # of a bin, in cells
    headings: int
    moves: list[Move]
    ample: float  # a place with this much clearance is not searched at this level
    is_needed: bool  # to find every path that has the promised clearance to spare


@lru_cache(maxsize=4)
def levels_of(robot: Robot) -> list[Level]:
    """From coarse to fine."""
    half_width, reach, radius = robot.body.half_width, robot.body.reach, robot.turning_radius
    finest = robot.spare / 2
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
        run_up = math.sqrt(radius * side) * (not robot.can_spin)
        ample = step + run_up / (2 if robot.can_reverse else 1) if level else math.inf
        moves = moves_of(robot, robot.can_reverse, step, min(step / radius, STEP * turn), turn)
        levels.append(Level(side, headings, moves, ample, level <= halvings))
    return levels
