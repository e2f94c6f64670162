"""Where a robot can stand."""

import math

from planner_node.geometry.poses import Point, Pose
from planner_node.planner import Planner

HEADINGS = 16


def standing_at(planner: Planner, point: Point) -> Pose:
    """A round robot needs no yaw. A shaped one gets the first at which it can drive off, or
    else the first at which it fits, or else 0.
    """
    if (robot := planner.config.robot).is_round:
        return point
    poses = [(*point, round(math.tau * turn / HEADINGS, 2)) for turn in range(HEADINGS)]
    fitting = [pose for pose in poses if planner.is_clear([pose])]
    for metres in 2 * robot.turning_radius, robot.turning_radius:
        for x, y, yaw in fitting:
            ahead = x + metres * math.cos(yaw), y + metres * math.sin(yaw), yaw
            if planner.is_clear([(x, y, yaw), ahead]):
                return x, y, yaw
    return (fitting or poses)[0]
