"""Following a goal over time: when to replan, when to keep the route in hand, when to stop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.errors import PlanningError, Reason
from planner_node.paths.poses import check_pose_count
from planner_node.plan import Plan, join_plans, plan_along
from planner_node.planner import Planner
from planner_node.requests import Pose, check_count

WORTH_SWITCHING = 0.95  # a new route must cost less than this share of the one in hand
REJOIN_AHEAD = 1.0  # metres along the route, at least, at which the robot rejoins it
REJOIN_SLOPE = 3.0  # or this many times its distance from the route
SAME_PLACE = 1e-3  # metres and radians
MAX_GOALS = 10_000

REST_SECONDS = 1.0
REST_METRES = 0.02
REST_RADIANS = 0.05


def nearest_on(points: NDArray[np.float64], position: Pose) -> tuple[float, float]:
    """How far along a polyline its nearest point to `position` lies, and how far away that is."""
    offsets = np.asarray(position[:2]) - points[:, :2]
    legs = np.diff(points[:, :2], axis=0, append=points[-1:, :2])
    lengths = np.hypot(*legs.T)
    shares = np.clip((offsets * legs).sum(axis=1) / np.maximum(lengths**2, 1e-18), 0, 1)
    gaps = np.hypot(*(offsets - shares[:, np.newaxis] * legs).T)
    leg = int(gaps.argmin())
    return float(lengths[:leg].sum() + shares[leg] * lengths[leg]), float(gaps[leg])


def beyond(points: NDArray[np.float64], distance: float) -> NDArray[np.float64]:
    """The rest of a polyline after `distance` metres; at least its last point."""
    along = np.append(0, np.hypot(*np.diff(points[:, :2], axis=0).T).cumsum())
    later = points[along > distance + SAME_PLACE, :2]
    cut = [np.interp(distance, along, points[:, axis]) for axis in (0, 1)]
    return np.vstack([cut, later]) if len(later) else points[-1:, :2]


def has_strayed(route: Plan, position: Pose, distance: float) -> bool:
    return nearest_on(route.waypoints, position)[1] > distance


def is_blocked(planner: Planner, legs: Sequence[Plan]) -> bool:
    return any(math.isinf(planner.cost_of(leg.waypoints.tolist())) for leg in legs)


def replan(
    planner: Planner,
    start: Pose,
    goal: Pose,
    in_hand: Plan | None,
    find: Callable[..., Plan] | None = None,
    **options: Any,
) -> tuple[Plan, bool]:
    """A plan from `start`, and whether it keeps to the route in hand for this goal.

    It does unless that route is blocked, ends farther from the goal than is now possible, or is
    5% dearer than a new one. So a path never flips between two ways of about the same cost.
    `find` plans the new one, in place of `Planner.plan` and with its `options`.
    """
    fresh = (find or planner.plan)(start, goal, **options)
    if in_hand is None or in_hand.goal_moved > fresh.goal_moved + SAME_PLACE:
        return fresh, False
    held = _rejoined(planner, start, in_hand, options.get("cancelled"))
    if held is None or fresh.cost < WORTH_SWITCHING * held.cost:
        return fresh, False
    return replace(held, expanded=fresh.expanded, seconds=fresh.seconds + held.seconds), True


def _rejoined(planner: Planner, start: Pose, route: Plan, cancelled: Any) -> Plan | None:
    """From the start to a point ahead on the route, and along it from there; None if blocked."""
    along, gap = nearest_on(route.waypoints, start)
    rest = beyond(route.waypoints, along + max(REJOIN_AHEAD, REJOIN_SLOPE * gap))
    cost = planner.cost_of(rest.tolist())
    if math.isinf(cost):
        return None
    try:
        approach = planner.plan(start, rest[0], tolerance=0, cancelled=cancelled)
    except PlanningError as error:
        if error.reason is Reason.CANCELLED:
            raise
        return None
    onward = plan_along(rest, cost, planner.config.pose_spacing)
    onward.poses[-1, 2] = route.poses[-1, 2]
    return join_plans([approach, replace(onward, goal_moved=route.goal_moved)])


def replan_legs(
    planner: Planner,
    start: Pose,
    goals: Sequence[Pose],
    in_hand: Sequence[Plan | None],
    find: Callable[..., Plan] | None = None,
    **options: Any,
) -> tuple[list[Plan], bool]:
    """`replan` through each goal in turn. A leg's failure raises `LegError`."""
    check_count("goals", len(goals), MAX_GOALS)
    legs: list[Plan] = []
    all_kept, poses = True, 1
    for goal, route in zip_longest(goals, in_hand):
        try:
            leg, kept = replan(planner, start, goal, route, find, **options)
        except PlanningError as error:
            raise LegError(error, legs, len(goals)) from None
        legs.append(leg)
        start, all_kept, poses = leg.poses[-1], all_kept and kept, poses + len(leg.poses) - 1
        check_pose_count(poses)
    return legs, all_kept


class Itinerary:
    """Plans through a list of goals, and keeps to its last routes while the goals stay the same."""

    def __init__(self) -> None:
        self._legs: list[tuple[Pose, Plan]] = []

    def plan(
        self, planner: Planner, start: Pose, goals: Sequence[Pose], **options: Any
    ) -> list[Plan]:
        """One plan for each goal. A leg's failure raises `LegError`."""
        # Goals are dropped from the front as they are passed, so count from the end.
        in_hand = [self._in_hand(goal, len(goals) - index) for index, goal in enumerate(goals)]
        legs, _ = replan_legs(planner, start, goals, in_hand, **options)
        self._legs = list(zip(goals, legs, strict=True))
        return legs

    def _in_hand(self, goal: Pose, from_end: int) -> Plan | None:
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


class Arrival:
    """Tells when the robot has come to rest at the end of its route, after any turn on the spot."""

    def __init__(self) -> None:
        self._resting: tuple[float, Pose] | None = None  # since when, and where

    def update(self, route: Plan, pose: Pose, seconds: float, distance: float) -> bool:
        """`seconds` is the robot's clock, which may pause or jump back."""
        if math.dist(pose[:2], route.waypoints[-1]) > distance:
            self._resting = None
            return False
        since, place = self._resting or (math.inf, pose)
        if seconds < since or not _same_rest(place, pose):
            self._resting = seconds, pose
            return False
        return seconds - since >= REST_SECONDS


def _same_rest(a: Pose, b: Pose) -> bool:
    turned = abs(math.remainder(a[2] - b[2], math.tau))
    return math.dist(a[:2], b[:2]) <= REST_METRES and turned <= REST_RADIANS
