"""One request over the lanes: the graph guides the robot, and the lanes' rule binds it."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track
from planner_node.lanes.access import GOAL, SLACKS, START, Access, Ramp
from planner_node.lanes.binding import bound_request, rule_of
from planner_node.lanes.detours import Detours
from planner_node.lanes.driver import LaneDriver
from planner_node.lanes.route_graph import Lane, RouteGraph
from planner_node.lanes.tour_costs import lane_costs
from planner_node.lanes.trips import Trip, Trips
from planner_node.lanes.weighing import weighed
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.interface import PathPlanner
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Request, Watch
from planner_node.planners.shaped.planner import ShapedPlanner
from planner_node.rules.lane_rule import LANE_WIDTH
from planner_node.rules.traffic import LEEWAY
from planner_node.rules.zones import named
from planner_node.tours.matrix import departure
from planner_node.validity.obstruction import zones_across

MAX_NAMED = 5  # lanes, in a message


class _Ends(NamedTuple):
    start: Pose
    goal: Pose
    first: Pose  # where the widest circle in the body sets out
    last: Pose  # and where it ends
    finishing: list[Lane]  # those that have closed under the robot


class LaneRouter(PathPlanner):
    """The lanes are chosen for the widest circle in the robot's body. `floor` then drives them."""

    def __init__(
        self,
        graph: RouteGraph,
        options: dict[str, Any],
        floor: GridPlanner | ShapedPlanner,
        made_by: str,
    ) -> None:
        super().__init__(floor.request, made_by)
        self._graph, self._options = graph, options
        self._floor, self._circle = floor, GridPlanner(floor.request.for_circle, floor.algorithm)
        rule = self._rule = rule_of(graph, floor.request)
        self._detours = Detours(floor.request, rule)
        self._access = Access(graph, rule, self._circle, self._detours)

    def serving(self, request: Request) -> "LaneRouter":
        return LaneRouter(self._graph, self._options, self._floor.serving(request), self.made_by)

    def request_for(self, start: Pose, goal: Pose) -> Request:
        return bound_request(
            self._graph, self.request, (start, goal), self._access.closed_under(start)
        )

    def find(
        self, start: Pose, goal: Pose, tolerance: float, watch: Watch, onward: Pose | None
    ) -> Route:
        ends = self._ends(start, goal, tolerance)
        if self._access.is_on_closed_lane(goal):
            raise self._no_route("the goal is on a closed lane")
        driver = LaneDriver(self._graph, self._rule, self._floor, start, goal, tolerance)
        onto, off = self._ramps(ends, SLACKS[0])
        direct = self._shorter_than_ramps(ends, onto, off)
        if direct and (route := driver.along(direct)):
            return route

        trips = self._trips(self._weighed, ends, onto, off)
        # A robot is not sent across the floor to get round a closure, as it is from a dead end.
        is_cut = not trips and bool(self._trips(self._graph.all_open(), ends, onto, off))
        for slack in SLACKS[1:]:
            if not trips:
                onto, off = self._ramps(ends, slack, stays_on_lanes=is_cut)
                trips = self._trips(self._weighed, ends, onto, off)
        if (best := trips.best(driver)) and best.driven:
            return best.driven._replace(nodes=best.route_in(self._graph))

        self._circle.find(ends.first, ends.last, 0, watch)  # it names a zone that leaves no way
        if driver.failures:
            raise self._no_route(driver.failures[0].message, place=driver.failures[0].place)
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
        driver = self._floor.serving(self.request_for(start, earlier.goal))
        return driver.merge(start, earlier, progress, at_once=True)

    def finish(self, start: Pose, earlier: Plan, progress: float, tolerance: float) -> Route | None:
        driver = self._floor.serving(self.request_for(start, earlier.goal))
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

    def _ends(self, start: Pose, goal: Pose, tolerance: float) -> _Ends:
        """It raises whatever is wrong with the ends themselves, and moves a blocked goal."""
        request, grid = self.request, self.request.view.grid
        self._floor.algorithm.check_is_suited()
        first, last = request.circle_start(start)[0][:2], request.circle_at(goal)[:2]
        moved = departure(request, start)[2](goal, tolerance).goal
        last = last if moved == grid.locate(*last) else grid.to_world(*moved)
        return _Ends(start, goal, first, last, self._access.closed_under(start))

    def _ramps(
        self, ends: _Ends, slack: float, stays_on_lanes: bool = False
    ) -> tuple[list[Ramp], list[Ramp]]:
        def slack_at(end: Pose) -> float:
            is_held = stays_on_lanes and self._access.is_on_a_lane(end)
            return min(slack, LANE_WIDTH) if is_held else slack

        onto = self._access.ramps(ends.first, START, slack_at(ends.first), ends.finishing)
        return onto, self._access.ramps(ends.last, GOAL, slack_at(ends.last))

    def _shorter_than_ramps(self, ends: _Ends, onto: list[Ramp], off: list[Ramp]) -> Route | None:
        """The route over the floor, if the lanes would take more floor than it does."""
        if not (onto and off):
            return None
        most = sum(min(ramp.cost for ramp in ramps) for ramps in (onto, off)) + 1e-9
        is_near = math.dist(ends.first, ends.last) <= most
        route = self._circle.reach(ends.first, ends.last) if is_near else None
        return route if route and route.cost * self.request.view.grid.resolution <= most else None

    def _trips(self, graph: RouteGraph, ends: _Ends, onto: list[Ramp], off: list[Ramp]) -> Trips:
        def turning(end: Pose, ramp: Ramp, sense: int) -> float:
            (ax, ay), (bx, by) = (graph.nodes[node] for node in ramp.point.lane[:2])
            on_lane = *ramp.point.place, math.atan2(by - ay, bx - ax)
            return self._floor.turning_cost_between(end, on_lane, sense)

        trips = Trips(graph, self._options, self.request, self._detours)
        for entry, leaving in polled(product(onto, off), self.request.budget.poll):
            cost = turning(ends.start, entry, 1) + turning(ends.goal, leaving, -1)
            finishing = [lane for lane in ends.finishing if lane == entry.point.lane[:2]]
            trips.route(Trip(entry, leaving, cost, finishing))
        return trips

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
        zones = [zone for a, b in ends for zone in zones_across(self.request.model, a, b)]
        if zones:
            message += f"; see {named(dict.fromkeys(zones))}"
        return PlanningError(Reason.NO_PATH, message, place)
