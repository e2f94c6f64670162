"""Planning again for the same goals, without flipping between routes of about the same cost."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from planner_node.concurrency.budget import Cancelled
from planner_node.config import PlannerConfig
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.path import Path
from planner_node.geometry.polyline import SAME_PLACE, distances_along, progress_along
from planner_node.geometry.poses import Pose, checked_pose
from planner_node.geometry.spacing import check_pose_count
from planner_node.planner import Planner
from planner_node.planners.interface import PathPlanner, PlannerSource
from planner_node.planners.plan import Plan
from planner_node.planners.request import Watch, check_count

WORTH_SWITCHING = 0.95  # a new route must cost less than this share of the current one
MAX_GOALS = 10_000


def has_strayed(route: Path, position: Pose, distance: float) -> bool:
    return progress_along(route.waypoints, position)[1] > distance


def is_blocked(planner: Planner, legs: Sequence[Path]) -> bool:
    return not all(map(planner.is_clear, legs))


def replan(
    planner: PlannerSource,
    start: Pose,
    goal: Pose,
    current: Plan | None,
    *,
    tolerance: float | None = None,
    cancelled: Cancelled = None,
    watch: Watch = None,
) -> tuple[Plan, bool]:
    """A plan from `start`, and whether it keeps to the `current` route for this goal.

    It does unless that route is blocked, was made by another planner or with other parameters, ends
    farther from the goal than is now possible, or is 5% dearer than a new one. A manoeuvre with
    reversing is finished even then.
    """
    legs, kept = replan_legs(
        planner.begin(cancelled), start, [goal], [current], tolerance=tolerance, watch=watch
    )
    return legs[0], kept


def replan_legs(
    planner: PathPlanner,
    start: Pose,
    goals: Sequence[Pose],
    current: Sequence[Plan | None],
    *,
    progress: float = 0.0,
    tolerance: float | None = None,
    watch: Watch = None,
) -> tuple[list[Plan], bool]:
    """`replan` through each goal in turn, in one request. A leg's failure raises `LegError`.

    `progress` is how many metres of the first current leg the robot is known to have driven.
    """
    legs: list[Plan] = []
    all_kept, poses = True, 1
    for goal, onward, route in zip_longest(goals, goals[1:], current):
        try:
            start, goal = checked_pose("start", start), checked_pose("goal", goal)
            afresh = partial(planner.plan, start, goal, tolerance, watch, _if_valid(onward))
            rejoined = route and planner.rejoin(start, route, progress)
            leg, kept = _chosen(rejoined, afresh, planner.request.view.config)
        except PlanningError as error:
            raise LegError(error, legs, len(goals)) from None
        legs.append(leg)
        start, progress, all_kept = leg.poses[-1], 0.0, all_kept and kept
        check_pose_count(poses := poses + len(leg.poses) - 1)
    return legs, all_kept


def _if_valid(goal: Pose | None) -> Pose | None:
    """A bad one is reported when its own leg is planned."""
    try:
        return None if goal is None else checked_pose("goal", goal)
    except PlanningError:
        return None


def _is_manoeuvring(plan: Plan, config: PlannerConfig) -> bool:
    """Whether it is reversing, or soon will be. Another plan would not count the cusps made."""
    if not config.is_shaped:
        return False
    soon = math.pi * max(config.minimum_turning_radius, config.body.reach)
    return bool((plan.directions[distances_along(plan.poses[:, :2]) < soon] < 0).any())


def _chosen(
    rejoined: Plan | None, afresh: Callable[[], Plan], config: PlannerConfig
) -> tuple[Plan, bool]:
    """The current route, rejoined, or else a fresh plan; and whether it is the former."""
    if rejoined is None:
        return afresh(), False
    if _is_manoeuvring(rejoined, config):
        return rejoined, True
    try:
        fresh = afresh()
    except PlanningError as error:
        if error.reason in (Reason.NO_PATH, Reason.TIMEOUT):
            return rejoined, True
        raise
    nearer = rejoined.goal_moved - fresh.goal_moved
    is_cheaper = fresh.cost < WORTH_SWITCHING * rejoined.cost
    if nearer > SAME_PLACE or (is_cheaper and nearer > -SAME_PLACE):
        return fresh, False
    seconds = fresh.seconds + rejoined.seconds
    return replace(rejoined, expanded=fresh.expanded, seconds=seconds), True


class Itinerary:
    """Plans through a list of goals, and keeps to its last routes while the goals stay the same."""

    def __init__(self) -> None:
        self._legs: list[tuple[Pose, Plan]] = []

    def plan(
        self,
        planner: PlannerSource,
        start: Pose,
        goals: Sequence[Pose],
        *,
        tolerance: float | None = None,
        cancelled: Cancelled = None,
        watch: Watch = None,
    ) -> list[Plan]:
        """One plan for each goal. A leg's failure raises `LegError`."""
        check_count("goals", len(goals), MAX_GOALS)
        # Goals are dropped from the front as they are passed, so count from the end.
        current = [self._current(goal, len(goals) - index) for index, goal in enumerate(goals)]
        serving = planner.begin(cancelled, len(goals))
        legs, _ = replan_legs(serving, start, goals, current, tolerance=tolerance, watch=watch)
        self._legs = list(zip(goals, legs, strict=True))
        return legs

    def _current(self, goal: Pose, from_end: int) -> Plan | None:
        if from_end > len(self._legs):
            return None
        old_goal, route = self._legs[-from_end]
        same = len(old_goal) == len(goal) and math.dist(old_goal, goal) < SAME_PLACE
        return route if same else None


class LegError(PlanningError):
    """The failure of one leg. `reached` holds the legs before it."""

    def __init__(self, error: PlanningError, reached: list[Plan], goals: int) -> None:
        where = f"goal {len(reached) + 1} of {goals}: " if goals > 1 else ""
        super().__init__(error.reason, where + error.message)
        self.reached = reached
