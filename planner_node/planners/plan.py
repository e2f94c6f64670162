"""The result of planning, and the one way that it leaves a planner: through the check."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.path import Path
from planner_node.geometry.poses import SAME_PLACE, Pose
from planner_node.geometry.sampling import check_pose_count, pin_ends, poses_along
from planner_node.geometry.track import Track
from planner_node.planners.request import Request
from planner_node.validity.guards import ROUNDINGS

LEFT_OUT = 1e-4  # cells by which a curve may miss its end, having left out moves of no length


@dataclass(frozen=True, eq=False)
class Plan(Path):
    """A path, and how it came about."""

    cost: float  # the integral of 1 + cost_penalty * soft cost over the length
    goal: tuple[float, ...]  # as it was asked for
    goal_moved: float  # how far from that it ends
    expanded: int  # cells, and places of a shaped robot, that the searches expanded
    seconds: float  # not counting the preparation of the map
    made_by: str  # equal for two plans of one kind of planner, with the same parameters
    spares_loop: bool = False  # it ends beside a free goal, which a car could reach only by a loop
    driven: float = 0.0  # metres along earlier plans to the same goal, before this one begins

    def is_for(self, goal: Pose) -> bool:
        if len(goal) != len(self.goal):
            return False
        turn = math.remainder(goal[2] - self.goal[2], math.tau) if len(goal) == 3 else 0
        return math.dist(goal[:2], self.goal[:2]) + abs(turn) < SAME_PLACE

    def moved_goal_text(self) -> str:
        x, y = self.waypoints[-1]
        moved = f"it was moved {self.goal_moved:.2f} m, to ({x:.2f}, {y:.2f})"
        if self.spares_loop:
            return f"the car would need a whole loop to reach the goal exactly, so {moved}"
        return f"the goal is blocked or out of reach, so {moved}"

    def written(self) -> dict[str, Any]:
        """As JSON holds it."""
        return {
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in vars(self).items()
            if name not in ("track", "leeway", "driven")
        }


class Route(NamedTuple):
    """What a planner has found, on the grid and in cells."""

    track: Track
    cost: float = math.nan  # until it is worked out
    way_out: float = 0.0
    expanded: int = 0
    leeway: float = 0.0
    nodes: Any = None  # the route over the lanes' graph that it keeps to


class UnsafeError(PlanningError):
    """A route has failed the check. An earlier one may; a new one does only by a fault of ours."""

    def __init__(self, place: Pose) -> None:
        message = f"the planned path was not safe at ({place[0]:.2f}, {place[1]:.2f}); report this"
        super().__init__(Reason.INTERNAL_ERROR, message, place)


def checked_plan(
    request: Request, route: Route, start: Pose, goal: Pose, began: float, made_by: str
) -> Plan:
    """Every plan is made here. `began` is by the monotonic clock."""
    model, grid = request.model, request.view.grid
    if (unsafe := model.first_unsafe(route.track, route.way_out, route.leeway)) < math.inf:
        raise UnsafeError(grid.to_world(*route.track.pose_at(unsafe)[:2]))
    track = route.track.in_world(grid.origin, grid.resolution)
    spacing, shows_spins = request.view.config.pose_spacing, not model.robot.is_round
    poses, directions, corners = poses_along(track, spacing, shows_spins)
    rounding = (ROUNDINGS * grid.rounding + LEFT_OUT * shows_spins) * grid.resolution
    goal_moved = pin_ends(poses, start, goal, rounding)
    cost = model.cost_of(route.track) if math.isnan(route.cost) else route.cost
    return Plan(
        track,
        poses,
        directions,
        poses.take(corners, 0)[:, :2].copy(),
        length=route.track.length() * grid.resolution,
        way_out=route.way_out * grid.resolution,
        leeway=route.leeway * grid.resolution,
        cost=cost * grid.resolution,
        goal=tuple(goal),
        goal_moved=goal_moved,
        expanded=route.expanded,
        seconds=time.monotonic() - began,
        made_by=made_by,
        driven=request.driven,
    )


def join_plans(legs: Sequence[Plan], keep_stop_yaws: bool = False) -> Plan:
    """Legs that each begin where the one before ends, as one plan with no repeated pose.

    The pose where two meet faces along the next, unless it is to keep the yaw of its stop.
    """
    if len(legs) == 1:
        return legs[0]
    check_pose_count(sum(len(leg.poses) - 1 for leg in legs) + 1)

    def joined(parts: list[NDArray], keep_first: bool = keep_stop_yaws) -> NDArray:
        if keep_first:
            return np.concatenate([parts[0], *(part[1:] for part in parts[1:])])
        return np.concatenate([*(part[:-1] for part in parts[:-1]), parts[-1]])

    return replace(
        legs[-1],
        track=Track.joined([leg.track for leg in legs]),
        poses=joined([leg.poses for leg in legs]),
        directions=joined([leg.directions for leg in legs], keep_first=False),
        waypoints=joined([leg.waypoints for leg in legs]),
        length=sum(leg.length for leg in legs),
        way_out=legs[0].way_out,
        driven=legs[0].driven,
        leeway=sum(leg.leeway for leg in legs),
        cost=sum(leg.cost for leg in legs),
        expanded=sum(leg.expanded for leg in legs),
        seconds=sum(leg.seconds for leg in legs),
    )
