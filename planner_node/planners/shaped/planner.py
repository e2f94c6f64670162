"""The planner for a robot with a footprint, or one that steers like a car."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from planner_node.concurrency.budget import Budget
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import GridPose, Pose
from planner_node.geometry.sampling import poses_along, track_through
from planner_node.geometry.track import Track
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.plan import Plan
from planner_node.planners.request import Request, Watch, checked_tolerance, on_map
from planner_node.planners.shaped import corners, passing
from planner_node.planners.shaped.connecting import Connector
from planner_node.planners.shaped.ends import (
    Goal,
    goal_at,
    headings_for,
    moved_goal,
    without_a_loop,
)
from planner_node.planners.shaped.failures import no_path, no_way_out
from planner_node.planners.shaped.rejoining import rejoined
from planner_node.planners.shaped.way_out import ways_out
from planner_node.search.algorithms import Algorithm
from planner_node.validity.clearance import ClearanceField
from planner_node.validity.contact import Contact

MAX_WAYS_OUT = 3  # that are tried, since the cheapest may lead into a dead end

Means = Callable[[Connector, GridPose, int, Goal], Track | None]  # given a start and its gear


class ShapedPlanner:
    """A `PathPlanner`. `algorithm` and `floor` are those prepared for the request's costmap."""

    def __init__(self, request: Request, algorithm: Algorithm, floor: ClearanceField) -> None:
        self.request, self._algorithm, self._floor = request, algorithm, floor
        self._robot, self._made_by = floor.robot, f"shaped {request.view.config_checksum}"

    def within(self, budget: Budget) -> "ShapedPlanner":
        """The same planner, on another budget."""
        return ShapedPlanner(self.request._replace(budget=budget), self._algorithm, self._floor)

    def for_the_base_point(self) -> GridPlanner:
        """That of the widest circle about the base point that lies inside the body."""
        return GridPlanner(self.request, self._algorithm)

    def plan(
        self,
        start: Pose,
        goal: Pose,
        tolerance: float | None = None,
        watch: Watch = None,
        onward: Pose | None = None,
    ) -> Plan:
        robot, grid = self._robot, self.request.view.grid
        tolerance = checked_tolerance(robot.config, tolerance)

        def means(connector: Connector, first: GridPose, gear: int, end: Goal) -> Track | None:
            left = 0.0  # cells of tolerance that may spare a loop
            if robot.is_car and not robot.config.allow_reversing:
                moved = math.dist(grid.to_world(*end.poses[0][:2]), goal[:2])
                left = max(tolerance - moved, 0) / grid.resolution
            sparing = partial(without_a_loop, connector.driver, robot, first, end, left)
            if left and (track := sparing(connector.least_cost(first, end))):
                return track
            if after := (end.any_heading or end.poses[1:]) and self._next_stop(connector, onward):
                track = passing.through(connector, first, gear, end, after).track
            else:
                track = connector.between(first, end, gear).track
            if left:
                return sparing(sum(track.lengths()) if track else math.inf) or track
            return track

        return self._plan(start, goal, tolerance, watch, means)

    def plan_along(self, start: Pose, goal: Pose, line: Plan, tolerance: float | None) -> Plan:
        """A plan that keeps to a polyline between the same ends, as far as the robot can."""
        us, vs = self.request.view.grid.to_grid(*line.waypoints.T)
        points = list(zip(us.tolist(), vs.tolist(), strict=True))

        def means(connector: Connector, first: GridPose, gear: int, end: Goal) -> Track | None:
            return corners.along(connector, self._robot, first, gear, points, end)

        plan = self._plan(
            start, goal, checked_tolerance(self._robot.config, tolerance), None, means
        )
        return replace(plan, expanded=plan.expanded + line.expanded, made_by=line.made_by)

    def costs_between(self, poses: Sequence[Pose], by_floor: np.ndarray) -> np.ndarray:
        return by_floor

    def rejoin(self, start: Pose, route: Plan, progress: float = 0.0) -> Plan | None:
        return self.merge_onto(start, route, progress) if route.made_by == self._made_by else None

    def merge_onto(self, start: Pose, route: Plan, progress: float) -> Plan | None:
        """As `rejoin`, whichever planner made the route for this robot."""
        began, grid, connector = time.monotonic(), self.request.view.grid, self._connector()
        first, (old, _) = (
            self._start(start),
            track_through(route.poses, grid.origin, grid.resolution),
        )
        if not connector.driver.fits(first):
            return None
        track = rejoined(connector.driver, self._robot, first, old, progress / grid.resolution)
        if track is None:
            return None
        if track[0] != first:
            start = (*grid.to_world(*track[0][:2]), track[0][2] + grid.origin[2])
        plan = self._finished(connector, track, start, route.poses[-1].tolist(), 0.0, began)
        return replace(plan, goal_moved=route.goal_moved, made_by=route.made_by)

    def _plan(self, start: Pose, goal: Pose, tolerance: float, watch: Watch, means: Means) -> Plan:
        began, request, robot = time.monotonic(), self.request, self._robot
        grid, connector = request.view.grid, self._connector(watch)
        self._algorithm.check_connectivity()
        first = self._start(start)
        point = on_map(grid, "goal", goal, Reason.GOAL_OUTSIDE_MAP)
        headings = self._headings(goal)
        ways = self._ways_out(connector, first)
        end = goal_at(connector.driver, robot, point, headings)
        if not end.poses:
            end = moved_goal(
                request, connector.driver, robot, ways[0][-1], point, headings, tolerance
            )
        for way in ways:
            if track := means(connector, way[-1], way.last_gear(0), end):
                way_out = sum(way.lengths()) * grid.resolution
                return self._finished(connector, way + track, start, goal, way_out, began)
        raise no_path(request, connector, self._reversing(), ways[0][-1], end)

    def _connector(self, watch: Watch = None) -> Connector:
        return Connector(self.request, self._floor, self._algorithm, self._robot.steering(), watch)

    def _reversing(self) -> Connector:
        """For a robot that is the same, but may reverse."""
        robot = self._robot._replace(config=replace(self._robot.config, allow_reversing=True))
        return Connector(self.request, self._floor, self._algorithm, robot.steering())

    def _start(self, start: Pose) -> GridPose:
        grid = self.request.view.grid
        if len(start) < 3:
            message = "the start needs a yaw, for a robot with a footprint or one that steers"
            raise PlanningError(Reason.INVALID_REQUEST, message)
        point = on_map(grid, "start", start, Reason.START_OUTSIDE_MAP)
        return *point, math.remainder(start[2] - grid.origin[2], math.tau)

    def _headings(self, goal: Pose) -> list[float] | None:
        yaw = self.request.view.grid.origin[2]
        heading = math.remainder(goal[2] - yaw, math.tau) if len(goal) == 3 else None
        return headings_for(self._robot, heading)

    def _next_stop(self, connector: Connector, stop: Pose | None) -> Goal | None:
        """None unless the body fits there."""
        if stop is None or (point := self.request.view.grid.locate(stop[0], stop[1])) is None:
            return None
        goal = goal_at(connector.driver, self._robot, point, self._headings(stop))
        return goal if goal.poses else None

    def _ways_out(self, connector: Connector, start: GridPose) -> list[Track]:
        """For a start that fits, the one of no length."""
        driver, robot, (view, _, budget) = connector.driver, self._robot, self.request
        if driver.fits(start):
            return [Track([start])]
        contact, may_reverse = (
            Contact(view, robot, start, budget.poll),
            robot.config.allow_reversing,
        )
        if ways := ways_out(contact, driver, robot, start, may_reverse):
            return ways[:MAX_WAYS_OUT]
        could_reverse = not may_reverse and ways_out(contact, driver, robot, start, True)
        raise no_way_out(self.request, start, bool(could_reverse))

    def _finished(
        self,
        connector: Connector,
        track: Track,
        start: Pose,
        goal: Pose,
        way_out: float,
        began: float,
    ) -> Plan:
        grid, spacing = self.request.view.grid, self._robot.config.pose_spacing
        poses, directions, bends, length = poses_along(track, grid.origin, grid.resolution, spacing)
        goal_moved = _pin(poses[::-1], goal, grid.resolution * (1e-4 + 8 * grid.rounding))
        _pin(poses[:-1] if length else poses, start, math.inf)
        # From the poses, as `cost_of` has it.
        cost = connector.driver.cost_of(track_through(poses, grid.origin, grid.resolution)[0])
        return Plan(
            poses=poses,
            directions=directions,
            waypoints=poses[bends, :2],
            length=length,
            way_out=way_out,
            cost=cost * grid.resolution,
            goal_moved=goal_moved,
            expanded=connector.expanded,
            seconds=time.monotonic() - began,
            made_by=self._made_by,
        )


def _pin(poses: np.ndarray, end: Pose, rounding: float) -> float:
    """Make the first pose, and any spin there, exactly the end that was given. Returns their gap
    instead if it is more than `rounding`.
    """
    u, v, yaw = poses[0].tolist()
    if len(end) == 3 and abs(math.remainder(yaw - end[2], math.tau)) < 1e-6:
        poses[0, 2] = end[2]
    if (gap := math.dist((u, v), end[:2])) > rounding:
        return gap
    for pose in poses:
        if pose[0] != u or pose[1] != v:
            break
        pose[:2] = end[:2]
    return 0.0
