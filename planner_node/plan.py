"""The result of planning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planner_node.paths.poses import check_pose_count, even_poses


@dataclass(frozen=True, eq=False)
class Plan:
    """A path, in metres and radians in the map's frame."""

    poses: NDArray[np.float64]  # rows of x, y, yaw, at most `pose_spacing` apart
    waypoints: NDArray[np.float64]  # rows of x, y: the ends and the corners
    length: float
    cost: float  # the integral of 1 + cost_penalty * soft cost over the length
    goal_moved: float  # how far a blocked goal was moved
    expanded: int  # cells that the grid search expanded
    seconds: float  # not counting the preparation of the map


def plan_along(points: NDArray[np.float64], cost: float, spacing: float) -> Plan:
    """A polyline that is known to be safe, as a plan."""
    poses, length = even_poses(np.ascontiguousarray(points), spacing)
    return Plan(poses, points, length, cost, goal_moved=0.0, expanded=0, seconds=0.0)


def join_plans(legs: Sequence[Plan], keep_stop_yaws: bool = False) -> Plan:
    """Legs that each begin where the one before ends, as one plan with no repeated pose.

    The pose at a joint faces along the next leg, unless it is to keep the yaw of its stop.
    """
    *earlier, last = legs
    check_pose_count(sum(len(leg.poses) - 1 for leg in legs) + 1)
    if keep_stop_yaws:
        poses = np.vstack([legs[0].poses, *(leg.poses[1:] for leg in legs[1:])])
    else:
        poses = np.vstack([*(leg.poses[:-1] for leg in earlier), last.poses])
    return Plan(
        poses=poses,
        waypoints=np.vstack([*(leg.waypoints[:-1] for leg in earlier), last.waypoints]),
        length=sum(leg.length for leg in legs),
        cost=sum(leg.cost for leg in legs),
        goal_moved=last.goal_moved,
        expanded=sum(leg.expanded for leg in legs),
        seconds=sum(leg.seconds for leg in legs),
    )
