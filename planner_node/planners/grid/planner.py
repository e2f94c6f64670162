"""The planner for a round robot on open floor."""

import math
import time
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from planner_node.concurrency.budget import Budget
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.polyline import beyond, nearest_on
from planner_node.geometry.poses import Pose
from planner_node.geometry.spacing import in_world
from planner_node.planners.grid.checking import cost_if_safe
from planner_node.planners.grid.ends import choose_ends, depart
from planner_node.planners.grid.route import find_route
from planner_node.planners.grid.snapping import polyline_cost
from planner_node.planners.plan import Plan, final_yaw, plan_along
from planner_node.planners.request import Request, Watch, checked_tolerance, on_map
from planner_node.search.algorithms import Algorithm
from planner_node.search.core.events import in_metres

REJOIN_AHEAD = 1.0  # metres along the route, at least, at which the robot rejoins it
REJOIN_SLOPE = 3.0  # or this many times its distance from the route


class GridPlanner:
    """A `PathPlanner`. `algorithm` is the one that is prepared for the request's costmap."""

    def __init__(self, request: Request, algorithm: Algorithm) -> None:
        self.request, self._algorithm = request, algorithm
        self._made_by = f"grid {request.view.config_checksum}"

    def within(self, budget: Budget) -> "GridPlanner":
        """The same planner, on another budget."""
        return GridPlanner(self.request._replace(budget=budget), self._algorithm)

    def plan(
        self,
        start: Pose,
        goal: Pose,
        tolerance: float | None = None,
        watch: Watch = None,
        onward: Pose | None = None,
    ) -> Plan:
        began = time.monotonic()
        view, costmap, budget = request = self.request
        grid, config = view.grid, view.config
        tolerance = checked_tolerance(config, tolerance)
        self._algorithm.check_connectivity()
        origin = on_map(grid, "start", start, Reason.START_OUTSIDE_MAP)
        target = on_map(grid, "goal", goal, Reason.GOAL_OUTSIDE_MAP)

        departure = depart(request, origin)
        ends = choose_ends(request, departure, target, tolerance)
        watch_raw = None if watch is None else lambda raw: watch(in_metres(costmap, raw))
        (corners, cost), expanded = find_route(self._algorithm, ends, budget.poll, watch_raw)
        way_out = 0.0
        if len(departure.way_out) > 1:
            corners = departure.way_out + corners[1:]
            cost += polyline_cost(costmap.cells, departure.way_out)
            way_out = sum(math.dist(a, b) for a, b in pairwise(departure.way_out))

        # The ends are exactly as they were given, whatever the conversion to cells has rounded.
        waypoints = in_world(grid.origin, grid.resolution, corners)
        if ends.goal == target:
            waypoints[-1] = goal[:2]
        waypoints[0] = start[:2]
        return plan_along(
            waypoints,
            config.pose_spacing,
            final_yaw(config.goal_heading_mode, start, goal, waypoints),
            way_out=way_out * grid.resolution,
            cost=cost * grid.resolution,
            goal_moved=0.0 if ends.goal == target else math.dist(waypoints[-1], goal[:2]),
            expanded=expanded,
            seconds=time.monotonic() - began,
            made_by=self._made_by,
        )

    def costs_between(self, poses: Sequence[Pose], by_floor: np.ndarray) -> np.ndarray:
        return by_floor

    def rejoin(self, start: Pose, route: Plan, progress: float = 0.0) -> Plan | None:
        if route.made_by != self._made_by:
            return None
        # If that is on a later pass, the approach to it is planned and checked like any path.
        along, gap = nearest_on(route.waypoints, start, progress)
        return self.merge_onto(start, route, along + max(REJOIN_AHEAD, REJOIN_SLOPE * gap))

    def merge_onto(self, start: Pose, route: Plan, distance: float) -> Plan | None:
        """To the point `distance` metres along a route, and on by it. None if either is blocked."""
        began, request = time.monotonic(), self.request
        rest = beyond(route.waypoints, max(distance, route.way_out))
        cost = cost_if_safe(request.view, request.costmap, rest, allow_way_out=False)
        approach = self.reach(start, rest[0]) if cost < math.inf else None
        if approach is None:
            return None
        return plan_along(
            np.concatenate([approach.waypoints, rest[1:]]),
            request.view.config.pose_spacing,
            route.poses[-1, 2],
            way_out=approach.way_out,
            cost=approach.cost + cost,
            goal_moved=route.goal_moved,
            expanded=approach.expanded,
            seconds=time.monotonic() - began,
            made_by=route.made_by,
        )

    def reach(self, start: Pose, place: Pose, watch: Watch = None) -> Plan | None:
        """A plan to exactly that place, or None if it is blocked or cut off."""
        # Nearer than rounding can tell apart, the step between them would have any heading.
        grid = self.request.view.grid
        is_there = math.dist(start[:2], place[:2]) <= grid.rounding * grid.resolution
        try:
            return self.plan(start, start[:2] if is_there else place, 0, watch)
        except PlanningError as error:
            if error.reason in (Reason.NO_PATH, Reason.GOAL_OCCUPIED):
                return None
            raise
