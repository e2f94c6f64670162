"""One request over the lanes: the graph guides the robot, and the lanes' rule binds it."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track
from planner_node.lanes.access import GOAL, SLACKS, START, Access, Ramp
from planner_node.lanes.binding import rule_of
from planner_node.lanes.detours import Detours
from planner_node.lanes.route_graph import GraphRoute, Lane, RouteGraph
from planner_node.lanes.tour_costs import lane_costs
from planner_node.lanes.trips import Trip, Trips
from planner_node.lanes.weighing import weighed
from planner_node.planners.grid.failures import WrongWayError
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.interface import PathPlanner
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Request, Watch
from planner_node.planners.shaped.corners import LONGER
from planner_node.planners.shaped.planner import ShapedPlanner
from planner_node.rules.lane_rule import AT_AN_END
from planner_node.rules.traffic import LEEWAY
from planner_node.rules.zones import named
from planner_node.tours.matrix import departure
from planner_node.validity.obstruction import zones_across

MAX_NAMED = 5  # lanes, in a message

Drive = Callable[[Route, list[Lane]], Route | None]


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
        rule = self._rule = rule_of(graph, floor.request)
        self._detours = Detours(floor.request, rule)
        self._access = Access(graph, rule, self._circle, self._detours)

    def request_for(self, start: Pose, goal: Pose) -> Request:
        return self._bound(start, goal, self._access.closed_under(start))

    def find(
        self, start: Pose, goal: Pose, tolerance: float, watch: Watch, onward: Pose | None
    ) -> Route:
        request, grid = self.request, self.request.view.grid
        self._floor.algorithm.check_is_suited()
        # This raises whatever is wrong with the ends themselves, and moves a blocked goal.
        first, last = request.circle_start(start)[0][:2], request.circle_at(goal)[:2]
        moved = departure(request, start)[2](goal, tolerance).goal
        last = last if moved == grid.locate(*last) else grid.to_world(*moved)
        if self._access.is_on_closed_lane(goal):
            raise self._no_route("the goal is on a closed lane")

        failures: list[PlanningError] = []
        drive = partial(self._drive, start, goal, tolerance, failures)
        onto, off = self._access.ramps(first, START), self._access.ramps(last, GOAL)
        direct = self._shorter_than_ramps(first, last, onto, off)
        if direct and (route := drive(direct, [])):
            self.nodes = None
            return route
        trips = self._trips(self._weighed, start, goal, onto, off)
        # A robot is not sent across the floor to get round a closure, as it is from a dead end.
        is_cut = not trips and bool(self._trips(self._graph.all_open(), start, goal, onto, off))
        for slack in SLACKS[1:]:
            if not trips:
                onto = self._access.ramps(first, START, slack, stays_on_lane=is_cut)
                off = self._access.ramps(last, GOAL, slack, stays_on_lane=is_cut)
                trips = self._trips(self._weighed, start, goal, onto, off)
        if route := self._best_of(trips, drive, failures):
            return route

        self._circle.find(first, last, 0, watch)  # this names a zone that leaves no way at all
        if failures:
            raise self._no_route(failures[0].message, place=failures[0].place)
        if not ((onto and off) or self._graph.closed):
            end = GOAL if onto else START
            message = f"no open lane near {end} can be reached; check that the graph fits the map"
            raise self._no_route(message)
        raise self._no_route(f"no open lanes lead from {START} to {GOAL}", list(trips.in_the_way))

    def direct(self, request: Request, start: Pose, goal: Pose) -> Track | None:
        is_refused = self._access.is_on_closed_lane(goal)
        return None if is_refused else self._floor.direct(request, start, goal)

    def merge(self, start: Pose, earlier: Plan, progress: float) -> Route | None:
        """At the nearest point, since a point ahead may lie round a corner of the lanes."""
        if nearest_on(earlier.track, start, progress)[1] > LEEWAY:
            return None
        driver = self._driver(self.request_for(start, earlier.goal))
        return driver.merge(start, earlier, progress, at_once=True)

    def finish(self, start: Pose, earlier: Plan, progress: float, tolerance: float) -> Route | None:
        driver = self._driver(self.request_for(start, earlier.goal))
        return driver.finish(start, earlier, progress, tolerance)

    def costs_between(self, poses: Sequence[Pose], by_floor: np.ndarray) -> np.ndarray:
        poll, places = self.request.budget.poll, self._graph.nodes
        lanes = [
            lane
            for lane in polled(self._weighed.unclosed_lanes(), poll)
            if self._detours.is_passable(places[lane[0]], places[lane[1]])
        ]
        return lane_costs(self._weighed, lanes, self._access, poses, by_floor, self.request)

    @cached_property
    def _weighed(self) -> RouteGraph:
        return weighed(self._graph, self.request)

    def _bound(
        self, start: Pose, goal: Pose, finishing: list[Lane], at_start: float = AT_AN_END
    ) -> Request:
        rule = rule_of(self._graph, self.request, (start, goal), finishing, at_start)
        return self.request.bound_by(self.request.view.one_way, rule)

    def _driver(self, request: Request) -> GridPlanner | ShapedPlanner:
        return type(self._floor)(request, self._floor.algorithm)

    def _shorter_than_ramps(
        self, first: Pose, last: Pose, onto: list[Ramp], off: list[Ramp]
    ) -> Route | None:
        """The route over the floor, if the lanes would take more floor than it does."""
        if not (onto and off):
            return None
        most = sum(min(ramp.cost for ramp in ramps) for ramps in (onto, off)) + 1e-9
        route = self._circle.reach(first, last) if math.dist(first, last) <= most else None
        return route if route and route.cost * self.request.view.grid.resolution <= most else None

    def _trips(
        self, graph: RouteGraph, start: Pose, goal: Pose, onto: list[Ramp], off: list[Ramp]
    ) -> Trips:
        def turning(end: Pose, ramp: Ramp, sense: int) -> float:
            (ax, ay), (bx, by) = (self._graph.nodes[node] for node in ramp.point.lane[:2])
            on_lane = *ramp.point.place, math.atan2(by - ay, bx - ax)
            return self._floor.turning_cost_between(end, on_lane, sense)

        trips = Trips(graph, self._options, self.request, self._detours)
        for entry, leaving in polled(product(onto, off), self.request.budget.poll):
            cost = turning(start, entry, 1) + turning(goal, leaving, -1)
            trips.route(Trip(entry, leaving, cost, entry.point.lane[:2] in self._graph.closed))
        return trips

    def _best_of(self, trips: Trips, drive: Drive, failures: list[PlanningError]) -> Route | None:
        """A trip that has been driven goes back in at its true cost, and wins if it comes first."""
        for trip in trips:
            if trip.driven:
                self.nodes = trip.route_in(self._graph)
                return trip.driven
            if (line := trips.line_of(trip)) is None:
                continue
            if route := drive(line, [trip.onto.point.lane[:2]] * trip.is_finishing):
                turning = self._floor.turning_cost_of(route.track, line.track)
                trip.driven, trip.turning = route, max(trip.turning, turning)
                trips.put(trip)
            elif place := failures[-1].place:
                trips.avoid(trip, place)
        return None

    def _drive(
        self,
        start: Pose,
        goal: Pose,
        tolerance: float,
        failures: list[PlanningError],
        line: Route,
        finishing: list[Lane],
    ) -> Route | None:
        """The robot's own route along the circle's. If it has none, `failures` is told why."""
        # A car that faces the wrong way along a lane needs its leeway to steer off it.
        for at_start in [AT_AN_END, LEEWAY - AT_AN_END][: 2 - self.request.model.robot.can_spin]:
            request = self._bound(start, goal, finishing, at_start)
            try:
                route = self._driver(request).find_along(start, goal, tolerance, line)
                extent, culprit = self._first_breach(request, route.track, finishing)
                if not culprit:
                    return route
                failures.append(WrongWayError(request, route.track, extent, culprit))
            except PlanningError as error:
                if error.reason is not Reason.NO_PATH:
                    raise
                failures.append(error)
            if request.model.lanes is None:
                break
        return None

    def _first_breach(
        self, request: Request, track: Track, finishing: list[Lane]
    ) -> tuple[float, object]:
        """A closed lane is excused only for as long as it takes to turn round and finish it."""
        breach, grid = request.model.first_breach(track), request.view.grid
        if breach[1] or not (finishing and self._rule):
            return breach
        to_end = math.dist(track[0][:2], grid.to_grid(*self._graph.nodes[finishing[0][1]]))
        excused = track.extent_at(LONGER * to_end + math.pi * request.model.robot.turning_radius)
        extent, culprit = self._rule.first_breach(track.between(excused), LEEWAY / grid.resolution)
        return math.floor(excused) + extent, culprit

    def _no_route(
        self, message: str, blocked: Sequence[Lane] = (), place: Pose | None = None
    ) -> PlanningError:
        """It names the lanes that were wanted and are blocked, and those that are closed."""
        graph, view = self._graph, self.request.view
        for state, lanes in ("blocked", blocked), ("closed", sorted(graph.closed, key=str)):
            if lanes:
                names = ", ".join(map(graph.describe, lanes[:MAX_NAMED]))
                message += f"; {state}: {names}{', and more' * (len(lanes) > MAX_NAMED)}"
        ends = ([view.grid.to_grid(*graph.nodes[node]) for node in lane] for lane in blocked)
        if zones := {
            zone: None for a, b in ends for zone in zones_across(self.request.model, a, b)
        }:
            message += f"; see {named(zones)}"
        return PlanningError(Reason.NO_PATH, message, place)
