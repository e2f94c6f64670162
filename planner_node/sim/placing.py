"""Where a robot can stand."""

import math

from planner_node.geometry.poses import Point, Pose
from planner_node.planner import Planner

HEADINGS = 16


def standing_at(planner: Planner, point: Point) -> Pose:
    """A round robot needs no yaw. A shaped one gets the first at which it fits, or else 0."""
    if planner.config.robot.is_round:
        return point
    poses = [(*point, round(math.tau * turn / HEADINGS, 2)) for turn in range(HEADINGS)]
    return next((pose for pose in poses if planner.is_clear([pose])), poses[0])
