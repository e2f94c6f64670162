"""One request over the lanes: the graph guides the robot, and the lanes' rule binds it."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, product, takewhile
from typing import Any

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose, without_repeats
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track
from planner_node.lanes.access import GOAL, START, SLACKS, Access, Ramp
from planner_node.lanes.detours import Detours, is_open
from planner_node.lanes.route_graph import GraphRoute, RouteGraph
from planner_node.lanes.search.problem import Node
from planner_node.lanes.tour_costs import lane_costs
from planner_node.lanes.trips import Lane, Trip, Trips
from planner_node.lanes.weighing import weighed
from planner_node.planners.grid.failures import WrongWayError
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.interface import PathPlanner
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Request, Watch
from planner_node.planners.shaped.planner import ShapedPlanner
from planner_node.rules.traffic import LEEWAY
from planner_node.rules.zones import named
from planner_node.tours.matrix import departure
from planner_node.validity.obstruction import zones_across

MAX_DETOURS = 8  # lanes on which detours may fail, before every obstructed lane is taken as blocked
MAX_NAMED = 5  # lanes, in a message


class LaneRouter(PathPlanner):
    """The lanes are chosen for the widest circle in the robot's body. `floor` then drives them.

    `nodes` is the graph's route for the last path that was found.
    """

    def __init__(
        self,
        graph: RouteGraph,
        options: dict[str, Any],
        floor: GridPlanner | ShapedPlanner,
        made_by: str,
    ) -> None:
        super().__init__(floor.request, made_by)
        self.nodes: GraphRoute | None = None
        self._graph, self._options = graph, options
        self._floor, self._circle = floor, GridPlanner(floor.request.for_circle, floor.algorithm)
        self._detours = Detours(floor.request)
        self._access = Access(graph, self._circle, self._detours)
        self._bound: tuple[object, Request] = None, self.request

    def request_for(self, start: Pose, goal: Pose) -> Request:
        ends, access = ((start[0], start[1]), (goal[0], goal[1])), self._access
        if ends != self._bound[0]:
            rule = access.rule_for(*ends, access.closed_under(start))
            self._bound = ends, self.request.bound_by(self.request.view.one_way, rule)
        return self._bound[1]

    def find(
        self, start: Pose, goal: Pose, tolerance: float, watch: Watch, onward: Pose | None
    ) -> Route:
        request, grid = self.request, self.request.view.grid
        self._floor.algorithm.check_is_suited()
        # This raises whatever is wrong with the ends themselves, and moves a blocked goal.
        first, last = request.circle_start(start)[0][:2], request.circle_at(goal)[:2]
        ends = departure(request, start)[2](goal, tolerance)
        last = last if ends.goal == grid.locate(*last) else grid.to_world(*ends.goal)
        if self._access.is_on_closed_lane(goal):
            raise self._no_route("the goal is on a closed lane", {})
        onto, off = self._access.ramps(first, START), self._access.ramps(last, GOAL)
        failures: list[PlanningError] = []

        def drive(line: Route) -> Route | None:
            try:
                return self._drive(start, goal, tolerance, line)
            except PlanningError as error:
                if error.reason is not Reason.NO_PATH:
                    raise
                failures.append(error)
                return None

        direct = self._shorter_than_ramps(first, last, onto, off)
        if direct and (route := drive(direct)):
            self.nodes = None
            return route

        trips = self._trips(start, goal, onto, off)
        for slack in takewhile(lambda _: not trips, SLACKS[1:]):
            onto, off = (
                self._access.ramps(first, START, slack),
                self._access.ramps(last, GOAL, slack),
            )
            trips = self._trips(start, goal, onto, off)
        for trip in trips:
            if trip.driven:
                self.nodes = trip.route_in(self._graph)
                return trip.driven
            if (line := self._line_of(trip, trips)) is None:
                continue
            if (route := drive(line)) is None:
                self._avoid(trip, trips, failures[-1])
                continue
            trip.driven = route
            trip.turning = max(trip.turning, self._floor.turning_cost_of(route.track, line.track))
            trips.put(trip)

        self._circle.find(first, last, 0, watch)  # this names a zone that leaves no way at all
        if failures:
            raise failures[0]
        if not (onto and off or self._graph.closed):
            end = GOAL if onto else START
            message = f"no open lane near {end} can be reached; check that the graph fits the map"
            raise self._no_route(message, {})
        raise self._no_route(f"no open lanes lead from {START} to {GOAL}", trips.in_the_way)

    def direct(self, request: Request, start: Pose, goal: Pose) -> Track | None:
        is_refused = self._access.is_on_closed_lane(goal)
        return None if is_refused else self._floor.direct(request, start, goal)

    def merge(self, start: Pose, earlier: Plan, progress: float) -> Route | None:
        """At the nearest point, since a point ahead may lie round a corner of the lanes."""
        if nearest_on(earlier.track, start, progress)[1] > LEEWAY:
            return None
        return self._driver(start, earlier.goal).merge(start, earlier, progress, at_once=True)

    def finish(self, start: Pose, earlier: Plan, progress: float, tolerance: float) -> Route | None:
        return self._driver(start, earlier.goal).finish(start, earlier, progress, tolerance)

    def costs_between(self, poses: Sequence[Pose], by_floor: np.ndarray) -> np.ndarray:
        poll, places = self.request.budget.poll, self._graph.nodes
        lanes = [
            lane
            for lane in polled(self._weighed.unclosed_lanes(), poll)
            if self._detours.is_passable(places[lane[0]], places[lane[1]])
        ]
        return lane_costs(self._weighed, lanes, self._access, poses, by_floor, poll)

    @cached_property
    def _weighed(self) -> RouteGraph:
        return weighed(self._graph, self.request)

    def _driver(self, start: Pose, goal: Pose) -> GridPlanner | ShapedPlanner:
        return type(self._floor)(self.request_for(start, goal), self._floor.algorithm)

    def _drive(self, start: Pose, goal: Pose, tolerance: float, line: Route) -> Route:
        """The robot's own route along the circle's."""
        driver = self._driver(start, goal)
        route = driver.find_along(start, goal, tolerance, line)
        extent, culprit = driver.request.model.first_breach(route.track)
        if culprit:
            raise WrongWayError(self.request, route.track, extent, culprit)
        return route

    def _shorter_than_ramps(
        self, first: Pose, last: Pose, onto: list[Ramp], off: list[Ramp]
    ) -> Route | None:
        """The route over the floor, if the lanes would take more floor than it does."""
        if not (onto and off):
            return None
        by_ramps = sum(min(ramp.cost for ramp in ramps) for ramps in (onto, off)) + 1e-9
        route = self._circle.reach(first, last) if math.dist(first, last) <= by_ramps else None
        return (
            route if route and route.cost * self.request.view.grid.resolution <= by_ramps else None
        )

    def _trips(self, start: Pose, goal: Pose, onto: list[Ramp], off: list[Ramp]) -> Trips:
        graph, poll, finishing = (
            self._graph,
            self.request.budget.poll,
            self._access.closed_under(start),
        )

        def search(open_lanes: RouteGraph, origin: Node, target: Node) -> GraphRoute:
            return open_lanes.search(origin, target, poll, **self._options)

        def turning(end: Pose, ramp: Ramp, sense: int) -> float:
            (ax, ay), (bx, by) = (graph.nodes[node] for node in ramp.point.lane[:2])
            on_lane = *ramp.point.place, math.atan2(by - ay, bx - ax)
            return self._floor.turning_cost_between(end, on_lane, sense)

        trips = Trips(self._weighed, search)
        for entry, leaving in polled(product(onto, off), poll):
            cost = turning(start, entry, 1) + turning(goal, leaving, -1)
            trips.route(Trip(entry, leaving, cost, is_last_resort=entry.point.lane in finishing))
        return trips

    def _line_of(self, trip: Trip, trips: Trips) -> Route | None:
        """The circle's route, with detours. If a lane is blocked, the trip is routed again."""
        grid, model = self.request.view.grid, self.request.model
        points, blocked = self._detours.passable(trip.line(self._graph))
        if blocked:
            whole = [trip.lanes[leg] for leg in blocked if 0 < leg < len(trip.lanes) - 1]
            trips.blocked |= dict.fromkeys(whole)
            trips.in_the_way |= dict.fromkeys(trip.lanes[leg] for leg in blocked)
            if len(trips.blocked) - len(whole) < MAX_DETOURS <= len(trips.blocked):
                places, lanes = (
                    self._graph.nodes,
                    polled(self._graph.lanes(), self.request.budget.poll),
                )
                trips.blocked |= {
                    (a, b): None for a, b, _ in lanes if not is_open(model, places[a], places[b])
                }
            if len(whole) == len(blocked):
                trips.route(trip)
            return None
        onto, off, points = trip.onto.route, trip.off.route, without_repeats(points)
        # An end that lies on its lane takes the place of that point exactly.
        corners = [onto.track[-1][:2], *(grid.to_grid(*point) for point in points[1:-1])]
        along = Track.facing_along([*corners, off.track[0][:2]] if len(points) > 1 else corners)
        parts = [track for track in (onto.track, along, off.track) if len(track) > 1]
        cost = onto.cost + self._circle.request.model.cost.of_track(along) + off.cost
        return Route(
            Track.joined(parts or [along]), cost, onto.way_out, onto.expanded + off.expanded
        )

    def _avoid(self, trip: Trip, trips: Trips, error: PlanningError) -> None:
        """Route a trip again without the lane on which it failed, unless it must take that one."""
        legs = [Track.facing_along([*leg]) for leg in pairwise(trip.line(self._graph))]
        gaps = [nearest_on(leg, error.place)[1] for leg in legs] if error.place else [math.inf]
        leg = gaps.index(min(gaps))
        if gaps[leg] <= LEEWAY + self.request.view.config.lane_detour and 0 < leg < len(legs) - 1:
            trip.avoids.add(trip.lanes[leg])
            trips.route(trip)

    def _no_route(self, message: str, blocked: dict[Lane, None]) -> PlanningError:
        """It names the lanes that were wanted and are blocked, and those that are closed."""
        graph, view = self._graph, self.request.view
        for state, lanes in ("blocked", list(blocked)), ("closed", sorted(graph.closed, key=str)):
            if lanes:
                names = ", ".join(map(graph.describe, lanes[:MAX_NAMED]))
                message += f"; {state}: {names}{', and more' * (len(lanes) > MAX_NAMED)}"
        ends = ([view.grid.to_grid(*graph.nodes[node]) for node in lane] for lane in blocked)
        zones = {zone: None for a, b in ends for zone in zones_across(self.request.model, a, b)}
        return PlanningError(Reason.NO_PATH, f"{message}; see {named(zones)}" if zones else message)
