"""The one memory of routes, which the library, the node and the plugin all keep to."""

import logging
import math
import time
from collections import OrderedDict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from planner_node.concurrency.budget import Cancelled
from planner_node.geometry.poses import SAME_PLACE, Pose, checked_pose
from planner_node.geometry.progress import nearest_on
from planner_node.planners.interface import PlannerSource
from planner_node.planners.plan import Plan
from planner_node.planners.request import Watch, check_count
from planner_node.tours.legs import replan_legs

log = logging.getLogger("planner_node")

MAX_GOALS = 10_000
EARLIER_ROUTES = 3  # to one goal, from requests before the last; a patrol may pass it several times


class _Given(NamedTuple):
    plan: Plan
    when: float


class Itinerary:
    """Plans through a list of goals, and keeps to the route that it last gave to each.

    By default it remembers only the last request. With a `lifetime`, it remembers each for that
    many seconds. A route is not kept by a robot that is over `max_gap` metres from it.
    """

    def __init__(self, lifetime: float | None = None, max_gap: float = math.inf) -> None:
        self.legs: list[Plan] = []  # of the last request
        self._lifetime, self._max_gap = lifetime, max_gap
        self._by_goal: OrderedDict[tuple[float, ...], list[_Given]] = OrderedDict()  # oldest first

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
        start, goals = checked_pose("start", start), [checked_pose("goal", goal) for goal in goals]
        serving, current = planner.begin(cancelled, len(goals)), self.routes_for(start, goals)
        legs, _ = replan_legs(serving, start, goals, current, tolerance=tolerance, watch=watch)
        self.keep(legs, in_place_of=current)
        for leg, earlier in zip(legs, current, strict=True):
            if leg.goal_moved > 2 * (earlier.goal_moved if earlier else 0):  # else it is no news
                log.warning(leg.moved_goal_text())
        return legs

    def routes_for(self, start: Pose, goals: Sequence[Pose]) -> list[Plan | None]:
        """For each goal, its route that passes nearest to the goal before, or to the start."""
        return [self._route(*ends) for ends in pairwise([start, *goals])]

    def keep(self, legs: list[Plan], in_place_of: Sequence[Plan | None] = ()) -> None:
        now, by_goal, replaced = time.monotonic(), self._by_goal, set(in_place_of)
        if self._lifetime is None:
            by_goal.clear()
        for key in {_key(leg.goal) for leg in legs}:
            others = [given for given in by_goal.pop(key, ()) if given.plan not in replaced]
            by_goal[key] = others[-EARLIER_ROUTES:]
        for leg in legs:
            by_goal[_key(leg.goal)].append(_Given(leg, now))
        while len(by_goal) > MAX_GOALS or (by_goal and not self._live(next(iter(by_goal)))):
            by_goal.popitem(last=False)
        self.legs = legs

    def _live(self, key: tuple[float, ...]) -> list[Plan]:
        oldest = time.monotonic() - (self._lifetime or math.inf)
        return [plan for plan, when in self._by_goal.get(key, ()) if when >= oldest]

    def _route(self, start: Pose, goal: Pose) -> Plan | None:
        routes = self._live(_key(goal))
        gaps = [nearest_on(route.track, start)[1] for route in routes]
        return routes[gaps.index(min(gaps))] if gaps and min(gaps) <= self._max_gap else None


def _key(goal: Pose) -> tuple[float, ...]:
    return tuple([(number + SAME_PLACE / 2) // SAME_PLACE for number in goal])
