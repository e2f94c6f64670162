"""The routes that the plugin has lately given, so that it can keep to them.

Through poses, Nav2 asks for one leg at a time and does not say which belong together. So routes
are remembered by their goals, and one goal may have several: a patrol may pass it twice.
"""

from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from planner_node.geometry.polyline import nearest_on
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
        routes = [given.plan for given in self._fresh(goal)]
        gaps = [nearest_on(route.waypoints, start)[1] for route in routes]
        return routes[gaps.index(min(gaps))] if gaps and min(gaps) <= MAX_GAP else None

    def keep(self, goal: Pose, plan: Plan, in_place_of: Plan | None) -> None:
        others = [given for given in self._fresh(goal) if given.plan is not in_place_of]
        now, by_goal = self._clock(), self._by_goal
        by_goal[_key(goal)] = [_Given(plan, now), *others[: ROUTES_FOR_GOAL - 1]]
        by_goal.move_to_end(_key(goal))
        while len(by_goal) > MAX_GOALS or now - next(iter(by_goal.values()))[0].when > MEMORY:
            by_goal.popitem(last=False)

    def _fresh(self, goal: Pose) -> list[_Given]:
        now = self._clock()
        return [given for given in self._by_goal.get(_key(goal), ()) if now - given.when <= MEMORY]


def _key(goal: Pose) -> tuple[float, ...]:
    return tuple(round(number, 3) for number in goal)
