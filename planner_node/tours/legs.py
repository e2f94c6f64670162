"""Planning through goals in a given order, without flipping between routes of about one cost."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from planner_node.config import PlannerConfig
from planner_node.config.robot import Robot
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import SAME_PLACE, Pose, checked_pose
from planner_node.geometry.progress import progress_along
from planner_node.geometry.sampling import check_pose_count
from planner_node.planners.interface import PathPlanner, is_finishing
from planner_node.planners.plan import Plan
from planner_node.planners.request import Watch
from planner_node.planners.smooth.steering import can_switch

WORTH_SWITCHING = 0.95  # a new route must cost less than this share of the current one
SAME_TRIP = 0.5  # metres from its route; a robot that is farther has been put somewhere else


class LegError(PlanningError):
    """The failure of one leg, for this `cause`. `reached` holds the legs before it."""

    def __init__(self, cause: PlanningError, reached: list[Plan], goals: int) -> None:
        where = f"goal {len(reached) + 1} of {goals}: " if goals > 1 else ""
        super().__init__(cause.reason, where + cause.message, cause.place)
        self.cause, self.reached = cause, reached


def replan_legs(
    planner: PathPlanner,
    start: Pose,
    goals: Sequence[Pose],
    current: Sequence[Plan | None] = (),
    *,
    progress: float = 0.0,
    tolerance: float | None = None,
    watch: Watch = None,
) -> tuple[list[Plan], bool]:
    """A leg to each goal, and whether all keep to their `current` routes. Raises `LegError`.

    `progress` is how many metres of the first current leg the robot is known to have driven.
    """
    start, goals = checked_pose("start", start), [checked_pose("goal", goal) for goal in goals]
    legs: list[Plan] = []
    all_kept, poses = True, 1
    for goal, onward, route in zip_longest(goals, goals[1:], current):
        planner.request.driven = _driven(route, start, goal, progress)
        try:
            afresh = partial(planner.plan, start, goal, tolerance, watch, onward, not legs)
            rejoined = route and planner.rejoin(start, goal, route, progress, tolerance)
            leg, kept = _chosen(rejoined, afresh, planner.request.view.config)
        except PlanningError as error:
            raise LegError(error, legs, len(goals)) from None
        legs.append(leg)
        start, progress, all_kept = leg.poses[-1].tolist(), 0.0, all_kept and kept
        check_pose_count(poses := poses + len(leg.poses) - 1)
    return legs, all_kept


def _driven(route: Plan | None, start: Pose, goal: Pose, progress: float) -> float:
    """Metres since the robot set out for this goal."""
    if route is None or not route.is_for(goal):
        return 0.0
    along, gap = progress_along(route.track, start, progress)
    return route.driven + along if gap <= SAME_TRIP else 0.0


def _is_manoeuvring(plan: Plan, robot: Robot) -> bool:
    """Whether it is reversing, or soon will be. Another plan would not count the cusps made."""
    soon = math.pi * max(robot.turning_radius, robot.body.reach)
    return -1 in plan.track.between(0, plan.track.extent_at(soon)).gears()


def _chosen(
    rejoined: Plan | None, afresh: Callable[[], Plan], config: PlannerConfig
) -> tuple[Plan, bool]:
    """The current route, rejoined, or else a fresh plan; and whether it is the former."""
    if rejoined is None:
        return afresh(), False
    if _is_manoeuvring(rejoined, config.robot):
        return rejoined, True
    try:
        fresh = afresh()
    except PlanningError as error:
        if error.reason in (Reason.NO_PATH, Reason.TIMEOUT):
            return rejoined, True
        raise
    nearer = rejoined.goal_moved - fresh.goal_moved
    is_cheaper = fresh.cost < WORTH_SWITCHING * rejoined.cost
    is_a_loop = fresh.cost > rejoined.cost + math.pi / 2 * config.robot.turning_radius
    if nearer > SAME_PLACE and is_a_loop and is_finishing(rejoined.length, config):
        rejoined = replace(rejoined, spares_loop=True)
    elif nearer > SAME_PLACE or (
        is_cheaper and nearer > -SAME_PLACE and can_switch(rejoined, fresh, config)
    ):
        return fresh, False
    seconds = fresh.seconds + rejoined.seconds
    return replace(rejoined, expanded=fresh.expanded, seconds=seconds), True
