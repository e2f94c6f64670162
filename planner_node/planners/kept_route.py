"""Where a robot is on the route that it has been following. Poses are on the grid."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.config.robot import Robot
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.validity.validator import MotionValidator

ON_THE_ROUTE = 0.2  # metres by which a robot may be from its place; a controller makes that up
SKIP_COST = 0.01  # cells of gap for each cell along, so that of two passes the earlier counts


class Onward(NamedTuple):
    """Places along a route, about a cell apart, from the one that is nearest to a robot."""

    extents: NDArray[np.float64]
    travel: NDArray[np.float64]  # from the first; a spin counts by the travel of the body's reach
    gap: float  # from the robot to the first, counting its heading in the same way


def onward_from(route: Track, start: GridPose, robot: Robot) -> Onward:
    """For a robot whose heading matters."""
    reach = robot.body.reach
    extents, poses, travel = route.sampled(1, reach)
    askew = np.abs((poses[:, 2] - start[2] + math.pi) % math.tau - math.pi) * reach
    gaps = np.hypot(*(poses[:, :2] - start[:2]).T) + askew
    nearest = int((gaps + SKIP_COST * travel).argmin())
    return Onward(extents[nearest:], travel[nearest:] - travel[nearest], gaps.item(nearest))


def is_clear_beside(
    validator: MotionValidator, rest: Track, start: GridPose, run_in: float
) -> bool:
    """Whether the body is clear if it steers as the route does, but from the start, for so far."""
    beside = rest.between(0, rest.extent_at(run_in)).on_grid(rest[0], 1).in_world(start, 1)
    return validator.body.first_contact(beside, 0, math.inf) == math.inf
