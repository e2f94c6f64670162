"""What tours, tracking and the shells ask of any planner."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from planner_node.concurrency.budget import Cancelled
from planner_node.config import PlannerConfig
from planner_node.geometry.poses import GridPose, Pose
from planner_node.geometry.track import Track
from planner_node.planners.approach import by_approach, has_approach, up_to_approach
from planner_node.planners.plan import Plan, Route, UnsafeError, checked_plan
from planner_node.planners.request import Request, Watch, checked_tolerance
from planner_node.planners.shaped.ends import ExactPose
from planner_node.planners.smooth.limits import ends_of, limits_of
from planner_node.planners.smooth.rejoining import eased_onto, smoothed_onto
from planner_node.planners.smooth.steering import smoothed
from planner_node.rules.traffic import LEEWAY


def is_finishing(metres_left: float, config: PlannerConfig) -> bool:
    """Whether it is a car so near the end of its route that another end may cost it a loop."""
    robot, before_approach = config.robot, metres_left - config.approach_distance
    return not robot.can_spin and before_approach < math.pi * robot.turning_radius


class PathPlanner(ABC):
    """Serves one request. Its methods raise `PlanningError`.

    A planner only finds routes. `plan` and `rejoin` put each to the check, and make a plan of it.
    Where the parameters ask for continuous curvature, they smooth it first.
    """

    def __init__(self, request: Request, made_by: str) -> None:
        self.request, self.made_by = request, made_by
        self.last_route: Route | None = None  # that `plan` made a plan of

    def plan(
        self,
        start: Pose,
        goal: Pose,
        tolerance: float | None = None,
        watch: Watch = None,
        onward: Pose | None = None,
        may_back_up: bool = True,
    ) -> Plan:
        """The ends must have passed `checked_pose`. `tolerance` overrides the parameter.

        `onward` is the stop after this one, which may bear on the heading to arrive in. Only
        a robot that stands at the start can have just passed the goal, and so `may_back_up`.
        """
        began, metres = time.monotonic(), checked_tolerance(self.request.view.config, tolerance)
        request = self.request_for(start, goal)
        route: Route | None
        if has_approach(request, goal):
            route = self._by_approach(request, start, goal, metres, watch)
        elif not (route := self._hop(request, start, goal)) or (route.leeway and not may_back_up):
            route = self.find(start, goal, metres, watch, onward)
        if limits := limits_of(request):
            ends = ends_of(request.view, goal, not may_back_up, onward is not None)
            find = partial(self._find_wider, start, goal, metres)
            route = smoothed(request, limits, route, ends, find)
        self.last_route = route
        return checked_plan(request, route, start, goal, began, self.made_by)

    def rejoin(
        self, start: Pose, goal: Pose, earlier: Plan, progress: float, tolerance: float | None
    ) -> Plan | None:
        """From the start onto an earlier plan, of which `progress` metres are driven, and along it.

        None if the rest of it is blocked or out of reach, or if it was made for another goal, by
        another kind of planner or with other parameters.
        """
        began, metres = time.monotonic(), checked_tolerance(self.request.view.config, tolerance)
        is_current = earlier.made_by == self.made_by and earlier.is_for(goal)
        if not is_current or earlier.goal_moved > metres:
            return None
        request = self.request_for(start, goal)
        limits = limits_of(request)

        def checked(route: Route | None, is_smooth: bool = False) -> Plan | None:
            if route and limits and not is_smooth:
                route = smoothed_onto(request, limits, route, earlier)
            if route is None:
                return None
            try:
                return checked_plan(request, route, start, goal, began, self.made_by)
            except UnsafeError:
                return None

        eased = limits and eased_onto(request, limits, start, earlier, progress)
        if plan := checked(
            eased or self._merge_before_approach(start, earlier, progress), bool(eased)
        ):
            return replace(plan, spares_loop=True) if earlier.spares_loop else plan
        plan = checked(self.finish(start, earlier, progress, metres))
        return plan and replace(plan, spares_loop=True)

    def request_for(self, start: Pose, goal: Pose) -> Request:
        """With all the rules that bind a trip between these."""
        return self.request

    def _by_approach(
        self, request: Request, start: Pose, goal: Pose, tolerance: float, watch: Watch
    ) -> Route:
        def find(entry: Pose) -> Route:
            return self.find(start, entry, 0, watch, None)

        direct = partial(self.direct, request, start)
        return by_approach(request, start, goal, tolerance, find, direct)

    def _merge_before_approach(self, start: Pose, earlier: Plan, progress: float) -> Route | None:
        """So that the way onto the route cuts off none of that, unless the robot is at it."""
        if parts := up_to_approach(self.request, start, earlier, progress):
            before, line = parts
            if route := self.merge(start, before, progress):
                return route._replace(track=route.track + line, cost=math.nan)
        return self.merge(start, earlier, progress)

    def _find_wider(
        self,
        start: Pose,
        goal: Pose,
        tolerance: float,
        radius: float,
        first: GridPose | None,
        last: GridPose | None,
    ) -> Route:
        """With arcs of this radius, and with these poses in place of the ends."""
        grid, planner = self.request.view.grid, self.serving(self.request.turning_at(radius))
        start, goal = (
            ExactPose(*Track([pose]).in_world(grid.origin, grid.resolution)[0]) if pose else end
            for pose, end in ((first, start), (last, goal))
        )
        return planner.find(start, goal, 0 if last else tolerance, None, None)

    def _hop(self, request: Request, start: Pose, goal: Pose) -> Route | None:
        """To a goal within the leeway, which the robot may have just passed."""
        view, model = request.view, request.model
        if not model.has_traffic_rules or math.dist(start[:2], goal[:2]) > LEEWAY + 1e-9:
            return None
        if not (model.robot.can_spin or model.robot.can_reverse):  # it has no way to back up
            return None
        lenient = request.bound_by(view.rules.strictly_one_way if view.rules else None, None)
        track, leeway = self.direct(lenient, start, goal), LEEWAY / view.grid.resolution
        if track is None or model.first_unsafe(track, 0, leeway) < math.inf:
            return None
        return Route(track, leeway=leeway if model.first_breach(track)[1] else 0.0)

    @abstractmethod
    def serving(self, request: Request) -> "PathPlanner":
        """Another, for a request on the same costmap."""

    @abstractmethod
    def direct(self, request: Request, start: Pose, goal: Pose) -> Track | None:
        """With no search, under the rules of this `request`; None if that is not clear."""

    @abstractmethod
    def find(
        self, start: Pose, goal: Pose, tolerance: float, watch: Watch, onward: Pose | None
    ) -> Route: ...

    @abstractmethod
    def merge(self, start: Pose, earlier: Plan, progress: float) -> Route | None:
        """None if the robot cannot get onto it. The rest of it is left to the check."""

    def finish(self, start: Pose, earlier: Plan, progress: float, tolerance: float) -> Route | None:
        """To beside the goal, for a car at the end of a route that it can no longer keep to."""
        return None

    def costs_between(self, poses: Sequence[Pose], by_floor: np.ndarray) -> np.ndarray:
        """Those by which to order a tour, given the grid's from each pose to each."""
        return by_floor


class PlannerSource(Protocol):
    """Lasts from one request to the next, as `Planner` and `LanePlanner` do."""

    def begin(self, cancelled: Cancelled = None, goals: int = 1) -> PathPlanner:
        """Prepare the newest map, and then allow `max_planning_time` for each of the goals."""
