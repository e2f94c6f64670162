"""The planner for a robot with a footprint, or one that steers like a car."""

import math

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.curves import Steering
from planner_node.geometry.poses import GridPose, Pose
from planner_node.geometry.progress import progress_along
from planner_node.geometry.track import Track
from planner_node.planners.approach import has_approach, stopping_short, up_to_approach
from planner_node.planners.interface import PathPlanner, is_finishing
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Request, Watch, on_map
from planner_node.planners.shaped import corners, passing
from planner_node.planners.shaped.back_out import (
    Connect,
    backed_by,
    backing_out,
    can_turn_round,
    is_nose_in,
)
from planner_node.planners.shaped.connecting import Connector
from planner_node.planners.shaped.ends import (
    Goal,
    goal_at,
    headings_for,
    moved_goal,
    without_a_loop,
)
from planner_node.planners.shaped.failures import no_path, with_back_out
from planner_node.planners.shaped.keeping_clear import keeping_clear
from planner_node.planners.shaped.rejoining import rejoined
from planner_node.planners.shaped.steer import LocalPlanner
from planner_node.search.algorithms import Algorithm
from planner_node.search.core.events import Purpose, labelled

MAX_WAYS_OUT = 3  # that are tried, since the cheapest may lead into a dead end


class ShapedPlanner(PathPlanner):
    """`algorithm` is the one that is prepared for the request's costmap."""

    def __init__(self, request: Request, algorithm: Algorithm) -> None:
        super().__init__(request, f"shaped {request.view.config_checksum}")
        self.algorithm, self._model, self._robot = algorithm, request.model, request.model.robot

    def serving(self, request: Request) -> "ShapedPlanner":
        """Another, for a request on the same costmap."""
        return ShapedPlanner(request, self.algorithm)

    def find(
        self, start: Pose, goal: Pose, tolerance: float, watch: Watch, onward: Pose | None
    ) -> Route:
        def connect(connector: Connector, first: GridPose, gear: int, end: Goal) -> Track | None:
            if after := (end.any_heading or end.poses[1:]) and self._goal_if_free(onward):
                track = passing.through(connector, first, gear, end, after).track
            else:
                track = connector.between(first, end, gear).track
            return track and keeping_clear(connector, track, gear)

        return self._route(start, goal, tolerance, watch, connect)

    def direct(self, request: Request, start: Pose, goal: Pose) -> Track | None:
        """One curve, unless it is a loop."""
        first, end = request.start_on_grid(start), self._goal_if_free(goal)
        if not (end and request.model.validator.fits(first)):
            return None
        local = LocalPlanner(request.model, self._robot)
        curves = [local.curve(first, pose, 0, end.any_heading) for pose in end.ends]
        track = min(curves, key=lambda curve: curve[1])[0]
        longest = math.dist(first[:2], end.poses[0][:2]) + math.pi * self._robot.turning_radius
        return track if track and track.length() < longest else None

    def find_along(self, start: Pose, goal: Pose, tolerance: float, line: Route) -> Route:
        """One that keeps to a round robot's route between the same ends, as far as it can."""

        def connect(connector: Connector, first: GridPose, gear: int, end: Goal) -> Track | None:
            return corners.along(connector, first, gear, [pose[:2] for pose in line.track], end)

        route = self._route(start, goal, tolerance, None, connect)
        return route._replace(expanded=route.expanded + line.expanded)

    def turning_cost_between(self, end: Pose, on_lane: Pose, sense: int) -> float:
        """Metres that it would cost on open floor to turn from the start onto a lane, for a `sense`
        of 1, or off one to the goal, for -1.
        """
        view, steering = self.request.view, Steering(self._robot)
        headings = [end[2] - view.grid.origin[2]] if sense > 0 else headings_for(view, end)
        lane = Track([on_lane]).on_grid(view.grid.origin, view.grid.resolution)
        there = lane.then(sense * corners.run_up_of(self._robot), 0, 0)[-1]
        point = view.grid.to_grid(end[0], end[1])
        trips = ([(*point, heading), there][::sense] for heading in headings or ())
        costs = [steering.least_cost(first, last) for first, last in trips]
        return (min(costs) - math.dist(point, there[:2])) * view.grid.resolution if costs else 0.0

    def turning_cost_of(self, track: Track, line: Track) -> float:
        """Metres by which its track is longer than the line that it keeps to, counting cusps."""
        cusps = self._robot.cusp_penalty * max(len(track.gears()) - 1, 0)
        return (track.length() + cusps - line.length()) * self.request.view.grid.resolution

    def merge(
        self, start: Pose, earlier: Plan, progress: float, at_once: bool = True
    ) -> Route | None:
        grid, first = self.request.view.grid, self.request.start_on_grid(start)
        if not self._model.validator.fits(first):
            return None
        old = earlier.track.on_grid(grid.origin, grid.resolution)
        # From a little way back: it may have been nearest to a place that it has yet to pass.
        if (since := progress / grid.resolution - self._robot.stride) > 0:
            old = old.between(old.extent_at(since))
        local = LocalPlanner(self._model, self._robot)
        track = rejoined(local, self._robot, grid.resolution, first, old)
        return Route(track) if track else None

    def finish(self, start: Pose, earlier: Plan, progress: float, tolerance: float) -> Route | None:
        request, robot, grid = self.request, self._robot, self.request.view.grid
        along, gap = progress_along(earlier.track, start, progress)
        first, fits = request.start_on_grid(start), self._model.validator.fits
        left = earlier.length - along
        if not is_finishing(left, request.view.config) or gap > tolerance or not fits(first):
            return None
        rest = earlier.track.between(earlier.track.extent_at(along))
        rest, local = rest.on_grid(grid.origin, grid.resolution), LocalPlanner(self._model, robot)
        point, reach = grid.to_grid(*earlier.goal[:2]), tolerance / grid.resolution
        if fits(rest[-1]):
            goal = None if robot.can_reverse else self._goal_if_free(earlier.goal)
            if not goal or up_to_approach(request, start, earlier, progress):
                return None
        elif has_approach(request, earlier.goal):
            route = self._merge_before_approach(start, earlier, progress)
            track = route and stopping_short(request, route.track, point, reach)
            return Route(track) if track else None
        else:
            goal = Goal([(*point, rest[-1][2])], headings_for(request.view, earlier.goal) is None)
        limit = self._model.cost.of_track(rest) + reach
        track = without_a_loop(local, robot, first, goal, reach, limit)
        return Route(track) if track else None

    def _route(
        self, start: Pose, goal: Pose, tolerance: float, watch: Watch, connect: Connect
    ) -> Route:
        request, model = self.request, self._model
        self.algorithm.check_is_suited()
        first, headings = self.request.start_on_grid(start), headings_for(request.view, goal)
        point = on_map(request.view.grid, "goal", goal, Reason.GOAL_OUTSIDE_MAP)
        ways, failure = self._ways_out(first)
        end = goal_at(model, point, headings)
        if not end.poses:
            end = moved_goal(request, ways[0][-1] if ways else first, point, headings, tolerance)
        connector, route = Connector(request, self.algorithm, self._robot, watch), None
        try:
            route = self._onward_from(ways, connector, end, connect)
        except corners.TurnError as error:
            failure = error
        limit = self._back_out_limit()
        if limit > 0 and (
            is_nose_in(model, first)
            if route
            else not (can_turn_round(model, first) or connector.is_goal_shut_in(limit))
        ):
            watch = labelled(watch, Purpose.BACKING_OUT)
            backing = Connector(request, self.algorithm, self._robot, watch)
            to_beat = model.cost.of_track(route.track) if route else math.inf
            route = backing_out(request, backing, first, end, connect, limit, to_beat) or route
            connector.expanded += backing.expanded
        if route:
            return route._replace(expanded=connector.expanded)
        failure = failure or no_path(request, connector, ways[0][-1], end)
        raise with_back_out(failure, request, connector, first, end, connect)

    def _ways_out(self, start: GridPose) -> tuple[list[Track], PlanningError | None]:
        """Those that need no back-out, or else why there are none."""
        if self._model.validator.fits(start):
            return [Track([start])], None
        try:
            return self.request.ways_out(start)[:MAX_WAYS_OUT], None
        except PlanningError as error:
            if error.reason is not Reason.START_OCCUPIED or self._robot.can_reverse:
                raise
            return [], error

    def _onward_from(
        self, ways: list[Track], connector: Connector, goal: Goal, connect: Connect
    ) -> Route | None:
        for way in ways:
            if not self._robot.can_reverse and backed_by(way):
                continue
            if track := connect(connector, way[-1], way.last_gear(0), goal):
                return Route(way + track, math.nan, way.length())
        return None

    def _back_out_limit(self) -> float:
        view = self.request.view
        metres = 0 if self._robot.can_reverse else view.config.back_out_distance
        return (metres - self.request.driven) / view.grid.resolution

    def _goal_if_free(self, stop: Pose | None) -> Goal | None:
        view = self.request.view
        if stop is None or (point := view.grid.locate(stop[0], stop[1])) is None:
            return None
        goal = goal_at(self._model, point, headings_for(view, stop))
        return goal if goal.poses else None
