"""The result of planning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.path import ALL_FORWARDS, Path
from planner_node.geometry.poses import Pose
from planner_node.geometry.spacing import check_pose_count, even_poses


@dataclass(frozen=True, eq=False)
class Plan(Path):
    """A path, and how it came about."""

    cost: float  # the integral of 1 + cost_penalty * soft cost over the length
    goal_moved: float  # how far a blocked goal was moved
    expanded: int  # cells, and places of a shaped robot, that the searches expanded
    seconds: float  # not counting the preparation of the map
    made_by: str  # equal for two plans of one kind of planner, with the same parameters

    def moved_goal_text(self) -> str:
        x, y = self.waypoints[-1]
        moved = f"it was moved {self.goal_moved:.2f} m, to ({x:.2f}, {y:.2f})"
        return f"the goal is blocked or out of reach, so {moved}"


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


def final_yaw(mode: str, start: Pose, goal: Pose, waypoints: NDArray[np.float64]) -> float | None:
    """For a robot that turns on the spot at the goal. None is the way that its last leg runs."""
    if len(goal) == 3 and mode == "default":
        return goal[2]
    # A robot that need not move keeps its own.
    arriving = start[2] if len(start) == 3 else 0.0
    if len(waypoints) > 1:
        arriving = math.atan2(*(waypoints[-1] - waypoints[-2])[::-1])
    if len(goal) == 3 and mode == "bidirectional":
        is_opposite = math.cos(goal[2] - arriving) < 0
        return math.remainder(goal[2] + math.pi, math.tau) if is_opposite else goal[2]
    return None if len(waypoints) > 1 else arriving


def join_plans(legs: Sequence[Plan], keep_stop_yaws: bool = False) -> Plan:
    """Legs that each begin where the one before ends, as one plan with no repeated pose.

    The pose at a joint faces along the next leg, unless it is to keep the yaw of its stop.
    """
    first, last = legs[0], legs[-1]
    if len(legs) == 1:
        return first
    check_pose_count(sum(len(leg.poses) - 1 for leg in legs) + 1)

    def joined(parts: list[NDArray], keep_first: bool = keep_stop_yaws) -> NDArray:
        if keep_first:
            return np.concatenate([parts[0], *(part[1:] for part in parts[1:])])
        return np.concatenate([*(part[:-1] for part in parts[:-1]), parts[-1]])

    return Plan(
        poses=joined([leg.poses for leg in legs]),
        directions=joined([leg.directions for leg in legs], keep_first=False),
        waypoints=joined([leg.waypoints for leg in legs]),
        length=sum(leg.length for leg in legs),
        way_out=first.way_out,
        cost=sum(leg.cost for leg in legs),
        goal_moved=last.goal_moved,
        expanded=sum(leg.expanded for leg in legs),
        seconds=sum(leg.seconds for leg in legs),
        made_by=first.made_by,
    )
