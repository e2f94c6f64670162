"""The result of planning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.path import ALL_FORWARDS, Path
from planner_node.geometry.spacing import check_pose_count, even_poses


@dataclass(frozen=True, eq=False)
class Plan(Path):
    """A path, and how it came about."""

    cost: float  # the integral of 1 + cost_penalty * soft cost over the length
    goal_moved: float  # how far a blocked goal was moved
    expanded: int  # cells that the grid search expanded
    seconds: float  # not counting the preparation of the map
    made_by: str  # equal for two plans of one kind of planner, with the same parameters


def plan_along(
    waypoints: NDArray[np.float64],
    spacing: float,
    final_yaw: float | None,
    *,
    way_out: float,
    cost: float,
    goal_moved: float,
    expanded: int,
    seconds: float,
    made_by: str,
) -> Plan:
    """A polyline that is driven forwards. Without a `final_yaw` it ends as its last leg runs."""
    poses, length = even_poses(waypoints, spacing)
    if final_yaw is not None:
        poses[-1, 2] = final_yaw
    directions = ALL_FORWARDS[: len(poses)]
    return Plan(
        poses, directions, waypoints, length, way_out, cost, goal_moved, expanded, seconds, made_by
    )


def join_plans(legs: Sequence[Plan], keep_stop_yaws: bool = False) -> Plan:
    """Legs that each begin where the one before ends, as one plan with no repeated pose.

    The pose at a joint faces along the next leg, unless it is to keep the yaw of its stop.
    """
    first, last = legs[0], legs[-1]
    if len(legs) == 1:
        return first
    check_pose_count(sum(len(leg.poses) - 1 for leg in legs) + 1)

    def joined(parts: list[NDArray]) -> NDArray:
        if keep_stop_yaws:
            return np.concatenate([parts[0], *(part[1:] for part in parts[1:])])
        return np.concatenate([*(part[:-1] for part in parts[:-1]), parts[-1]])

    return Plan(
        poses=joined([leg.poses for leg in legs]),
        directions=joined([leg.directions for leg in legs]),
        waypoints=joined([leg.waypoints for leg in legs]),
        length=sum(leg.length for leg in legs),
        way_out=first.way_out,
        cost=sum(leg.cost for leg in legs),
        goal_moved=last.goal_moved,
        expanded=sum(leg.expanded for leg in legs),
        seconds=sum(leg.seconds for leg in legs),
        made_by=first.made_by,
    )
