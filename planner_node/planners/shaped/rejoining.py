"""From where the robot is onto the path that it has been following, by the same manoeuvre."""

import math

import numpy as np

from planner_node.config.robot import Robot
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.kept_route import ON_THE_ROUTE, is_clear_beside, onward_from
from planner_node.planners.shaped.steer import LocalPlanner

TRIES = 24  # places ahead, each about a quarter farther than the last
SLOPE = 4  # the first is this many times as far ahead as the robot is off the path
DETOUR = 1.1  # a way onto the path costs at most this many times the stretch that it replaces
PAST_CUSP = 0.25  # metres; a controller turns back within this of a cusp


def rejoined(
    local: LocalPlanner, robot: Robot, resolution: float, start: GridPose, route: Track
) -> Track | None:
    """`route` begins where the robot is known to have been. The rest of it may be blocked.

    A car that is a hair outside an arc at full lock cannot get back onto it without a shunt. So a
    robot that is all but on the route may be given the rest of it as it is, for its controller.
    """
    extents, travel, gap = onward_from(route, start, robot)
    here, span = extents.item(0), math.tau * robot.turning_radius + 4 * robot.body.reach
    rest = route.between(here)
    manoeuvres = rest.gears(), rest.between(rest.extent_at(PAST_CUSP / resolution)).gears()
    ahead = np.geomspace(max(SLOPE * gap, 1), span + SLOPE * gap, TRIES)
    for target in np.unique(extents.take(travel.searchsorted(ahead), mode="clip")).tolist():
        limit = DETOUR * local.cost.of_track(route.between(here, target)) + 2 * gap + robot.spare
        onto, _ = local.curve(start, route.pose_at(target), limit=limit)
        if onto and (whole := onto + route.between(target)).gears() in manoeuvres:
            return whole

    # Two arcs close a gap over this length. Until then the robot drives beside its route.
    is_clear = is_clear_beside(
        local.validator, rest, start, 2 * math.sqrt(robot.turning_radius * gap)
    )
    return rest if gap <= ON_THE_ROUTE / resolution and is_clear else None
