"""The routes that the plugin has lately given, so that it can keep to them.

Through poses, Nav2 asks for one leg at a time and does not say which belong together. So routes
are remembered by their goals, and one goal may have several: a patrol may pass it twice.
"""

from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from planner_node.geometry.polyline import SAME_PLACE, nearest_on
from planner_node.geometry.poses import Pose
from planner_node.planners.plan import Plan

MEMORY = 10.0  # seconds; after that a request begins a new trip, which owes nothing to the last
MAX_GAP = 1.0  # metres from a route, beyond which a start is not on it
MAX_GOALS = 1000
ROUTES_FOR_GOAL = 4


class _Given(NamedTuple):
    plan: Plan
    when: float


class RecentRoutes:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._by_goal: OrderedDict[tuple[float, ...], list[_Given]] = OrderedDict()  # oldest first

    def find(self, start: Pose, goal: Pose) -> Plan | None:
        """The route to this goal that passes nearest to the start, if any is near enough."""
        now, found, least_gap = self._clock(), None, MAX_GAP
        for plan, when in reversed(self._by_goal.get(_key(goal), ())):
            if now - when <= MEMORY and (gap := nearest_on(plan.waypoints, start)[1]) <= least_gap:
                found, least_gap = plan, gap
        return found

    def keep(self, goal: Pose, plan: Plan, in_place_of: Plan | None) -> None:
        now, by_goal, key = self._clock(), self._by_goal, _key(goal)
        others = [given for given in by_goal.pop(key, ()) if given.plan is not in_place_of]
        by_goal[key] = [_Given(plan, now), *others[: ROUTES_FOR_GOAL - 1]]
        while len(by_goal) > MAX_GOALS or now - next(iter(by_goal.values()))[0].when > MEMORY:
            by_goal.popitem(last=False)


def _key(goal: Pose) -> tuple[float, ...]:
    return tuple([(number + SAME_PLACE / 2) // SAME_PLACE for number in goal])
