"""Planning keeps a little more clearance than the check asks, so that rounding fails no plan."""

from typing import NamedTuple

from planner_node.config.robot import Robot
from planner_node.validity.collision import PRECISION

# A path goes to its user in the world's frame and comes back to be checked, so its points shift by
# up to three of a map's roundings. This many leaves some over.
ROUNDINGS = 8


class Guard(NamedTuple):
    """In cells."""

    extra: float  # on a distance that is to be kept
    least: float  # anything nearer is touched

    def on(self, distance: float) -> float:
        return max(distance + self.extra, self.least)


def checking_guard(rounding: float) -> Guard:
    return Guard(-ROUNDINGS * rounding, rounding)


def planning_guard(robot: Robot, rounding: float) -> Guard:
    """Lines are tested exactly, so a round robot may pass at exactly its radius."""
    if robot.is_round:
        return Guard(-rounding, ROUNDINGS * rounding)
    return Guard(*[4 * PRECISION + ROUNDINGS * rounding] * 2)
