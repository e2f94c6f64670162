"""The ways over the graph between the ramps of one request, the cheapest first."""

import heapq
import math
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import Any

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point, Pose, without_repeats
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track
from planner_node.lanes.access import Ramp
from planner_node.lanes.detours import Detours, is_open
from planner_node.lanes.driver import LaneDriver
from planner_node.lanes.route_graph import GraphRoute, Lane, RouteGraph
from planner_node.lanes.weighing import part_cost
from planner_node.planners.plan import Route
from planner_node.planners.request import Request
from planner_node.rules.traffic import LEEWAY

FLOOR_COST = 2.0  # of a metre of ramp, in metres of lane: a robot is to keep to the lanes
MAX_DETOURS = 8  # lanes on which detours may fail, before every obstructed lane is taken as blocked


@dataclass
class Trip:
    """Onto one lane, over the graph, and off another."""

    onto: Ramp
    off: Ramp
    turning: float  # metres of cost that the robot's headings add; an estimate until it is driven
    finishing: list[Lane]  # its first lane, if that has closed under the robot: a last resort
    avoids: set[Lane] = field(default_factory=set)  # which the robot cannot turn onto on this trip
    nodes: GraphRoute = field(default_factory=lambda: GraphRoute([], 0.0, 0, 0))
    driven: Route | None = None

    @property
    def lanes(self) -> list[Lane]:
        """One for each leg of its `line`."""
        first, last = self.onto.point.lane[:2], self.off.point.lane[:2]
        return [first, *pairwise(self.nodes.nodes), last] if self.nodes.nodes else [first]

    def line(self, graph: RouteGraph) -> list[Point]:
        between = [graph.nodes[name] for name in self.nodes.nodes]
        return [self.onto.point.place, *between, self.off.point.place]

    def route_in(self, graph: RouteGraph) -> GraphRoute:
        """From the node nearest to where it joins the lanes, to that nearest to where it leaves."""
        edges, first, last = graph.edges, self.onto.point.nearer_node, self.off.point.nearer_node
        nodes = list(self.nodes.nodes) or [first]
        if first != nodes[0] and nodes[0] in edges[first]:
            nodes.insert(0, first)
        if last != nodes[-1] and last in edges[nodes[-1]]:
            nodes.append(last)
        return self.nodes._replace(nodes=nodes, cost=sum(edges[a][b] for a, b in pairwise(nodes)))


class Trips:
    """A queue. `graph` has the costs to choose by, and `options` are those of its search."""

    def __init__(
        self, graph: RouteGraph, options: dict[str, Any], request: Request, detours: Detours
    ) -> None:
        self.in_the_way: dict[Lane, None] = {}  # the lanes on which some trip was blocked
        self._graph, self._options, self._request, self._detours = graph, options, request, detours
        self._blocked: set[Lane] = set()  # from end to end
        self._queue: list[tuple[bool, float, int, Trip]] = []
        self._serial_numbers = count()

    def __bool__(self) -> bool:
        return bool(self._queue)

    def best(self, driver: LaneDriver) -> Trip | None:
        """A trip that has been driven goes back in at its true cost, and wins if it comes first."""
        while self._queue:
            if (trip := heapq.heappop(self._queue)[-1]).driven:
                return trip
            if (line := self._line_of(trip)) is None:
                continue
            if route := driver.along(line, trip.finishing):
                turning = driver.floor.turning_cost_of(route.track, line.track)
                trip.driven, trip.turning = route, max(trip.turning, turning)
                self._put(trip)
            elif place := driver.failures[-1].place:
                self._avoid(trip, place)
        return None

    def route(self, trip: Trip) -> None:
        """Find its nodes anew, and put it in if there are any that lead its way.

        It never turns back along its first or its last lane: other trips do that, and pay for it.
        """
        entry, leaving = trip.onto.point, trip.off.point
        (a, b, _), (c, d, _) = entry.lane, leaving.lane
        if (a, b) == (d, c):
            return
        if (a, b) != (c, d) or entry.share > leaving.share:
            graph = self._graph.without({(b, a), (d, c), *self._blocked, *trip.avoids})
            try:
                trip.nodes = graph.search(b, c, self._request.budget.poll, **self._options)
            except PlanningError as error:
                if error.reason is Reason.NO_PATH:
                    return
                raise
        self._put(trip)

    def _put(self, trip: Trip) -> None:
        entry, leaving, places = trip.onto.point, trip.off.point, self._graph.nodes
        parts = [(entry.lane, entry.share, 1.0), (leaving.lane, 0.0, leaving.share)]
        if not trip.nodes.nodes:
            parts = [(entry.lane, entry.share, leaving.share)]
        cost = trip.nodes.cost + sum(part_cost(self._request, self._graph, *each) for each in parts)
        # The graph's costs may be in any unit.
        length = sum(math.dist(places[a], places[b]) for a, b, _ in (entry.lane, leaving.lane))
        rate = (entry.lane[2] + leaving.lane[2]) / length if length else 1.0
        cost += rate * (FLOOR_COST * (trip.onto.cost + trip.off.cost) + trip.turning)
        heapq.heappush(self._queue, (bool(trip.finishing), cost, next(self._serial_numbers), trip))

    def _line_of(self, trip: Trip) -> Route | None:
        """The circle's route, with its detours. If a lane is blocked, the trip is routed again."""
        points, legs = self._detours.passable(trip.line(self._graph))
        if not legs:
            return self._with_ramps(trip.onto.route, without_repeats(points), trip.off.route)
        lanes = trip.lanes
        self.in_the_way |= dict.fromkeys(lanes[leg] for leg in legs)
        self._block({lanes[leg] for leg in legs if 0 < leg < len(lanes) - 1})
        if not {0, len(lanes) - 1}.intersection(legs):
            self.route(trip)
        return None

    def _avoid(self, trip: Trip, place: Pose) -> None:
        """Route a trip again without its lane at this place, unless it must take that one."""
        legs = [Track.facing_along([*leg]) for leg in pairwise(trip.line(self._graph))]
        gap, leg = min((nearest_on(each, place)[1], index) for index, each in enumerate(legs))
        if gap <= LEEWAY + self._request.view.config.lane_detour and 0 < leg < len(legs) - 1:
            trip.avoids.add(trip.lanes[leg])
            self.route(trip)

    def _block(self, lanes: set[Lane]) -> None:
        if len(self._blocked) < MAX_DETOURS <= len(self._blocked | lanes):
            places, model = self._graph.nodes, self._request.model
            for a, b, _ in polled(self._graph.lanes(), self._request.budget.poll):
                if not is_open(model, places[a], places[b]):
                    lanes.add((a, b))
        self._blocked |= lanes

    def _with_ramps(self, onto: Route, points: list[Point], off: Route) -> Route:
        # An end that lies on its lane takes the place of that point exactly.
        between = [self._request.view.grid.to_grid(*point) for point in points[1:-1]]
        corners = [onto.track[-1][:2], *between, off.track[0][:2]]
        along = Track.facing_along(corners if len(points) > 1 else corners[:1])
        parts = [track for track in (onto.track, along, off.track) if len(track) > 1] or [along]
        cost = onto.cost + self._request.for_circle.model.cost.of_track(along) + off.cost
        return Route(Track.joined(parts), cost, onto.way_out, onto.expanded + off.expanded)
