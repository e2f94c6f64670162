"""From where the robot is onto the path that it has been following, by the same manoeuvre."""

import math

import numpy as np

from planner_node.config.robot import Robot
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.interface import ON_THE_ROUTE
from planner_node.planners.shaped.steer import LocalPlanner

TRIES = 24  # places ahead, each about a quarter farther than the last
SLOPE = 4  # the first is this many times as far ahead as the robot is off the path
SKIP_COST = 0.01  # cells of gap for each cell along, so that of two passes the earlier counts
DETOUR = 1.1  # a way onto the path costs at most this many times the stretch that it replaces
PAST_CUSP = 0.25  # metres; a controller turns back within this of a cusp


def rejoined(
    local: LocalPlanner, robot: Robot, resolution: float, start: GridPose, route: Track
) -> Track | None:
    """`route` begins where the robot is known to have been. The rest of it may be blocked.

    A car that is a hair outside an arc at full lock cannot get back onto it without a shunt. So a
    robot that is all but on the route may be given the rest of it as it is, for its controller.
    """
    reach = robot.body.reach
    extents, poses, travel = route.sampled(1, reach)
    askew = np.abs((poses[:, 2] - start[2] + math.pi) % math.tau - math.pi) * reach
    gaps = np.hypot(*(poses[:, :2] - start[:2]).T) + askew
    nearest = int((gaps + SKIP_COST * travel).argmin())
    here, gap = extents.item(nearest), gaps.item(nearest)

    rest, span = route.between(here), math.tau * robot.turning_radius + 4 * reach
    manoeuvres = rest.gears(), rest.between(rest.extent_at(PAST_CUSP / resolution)).gears()
    ahead = travel[nearest] + np.geomspace(max(SLOPE * gap, 1), span + SLOPE * gap, TRIES)
    for target in np.unique(extents.take(travel.searchsorted(ahead), mode="clip")).tolist():
        limit = DETOUR * local.cost.of_track(route.between(here, target)) + 2 * gap + robot.spare
        onto, _ = local.curve(start, route.pose_at(target), limit=limit)
        if onto and (whole := onto + route.between(target)).gears() in manoeuvres:
            return whole

    # Two arcs close a gap over this length. Until then the robot drives beside its route.
    run_in = rest.between(0, rest.extent_at(2 * math.sqrt(robot.turning_radius * gap)))
    beside = run_in.on_grid(rest[0], 1).in_world(start, 1)
    is_clear = local.validator.body.first_contact(beside, 0, math.inf) == math.inf
    return rest if gap <= ON_THE_ROUTE / resolution and is_clear else None
