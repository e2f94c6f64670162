"""The ways over the graph between the ramps of one request, the cheapest first."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point
from planner_node.lanes.access import Ramp
from planner_node.lanes.route_graph import GraphRoute, RouteGraph
from planner_node.lanes.search.problem import Node
from planner_node.planners.plan import Route

FLOOR_COST = 2.0  # of a metre of ramp, in metres of lane: a robot is to keep to the lanes

Lane = tuple[Node, Node]
Search = Callable[[RouteGraph, Node, Node], GraphRoute]


@dataclass
class Trip:
    """Onto one lane, over the graph, and off another."""

    onto: Ramp
    off: Ramp
    turning: float  # metres of cost that the robot's headings add; an estimate until it is driven
    is_last_resort: bool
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
    """A queue. `graph` has the costs by which to choose, and `blocked` are the lanes to keep off."""

    def __init__(self, graph: RouteGraph, search: Search) -> None:
        self.blocked: dict[Lane, None] = {}
        self.in_the_way: dict[Lane, None] = {}  # of some trip, if only for a part of their length
        self._graph, self._search, self._serial_numbers = graph, search, count()
        self._queue: list[tuple[bool, float, int, Trip]] = []

    def __bool__(self) -> bool:
        return bool(self._queue)

    def __iter__(self) -> Iterator[Trip]:
        """Each is taken out. More may be put in meanwhile."""
        while self._queue:
            yield heapq.heappop(self._queue)[-1]

    def route(self, trip: Trip) -> None:
        """Find its nodes anew, and put it in if there are any that lead its way.

        It never turns back along its first or its last lane: other trips do that, and pay for it.
        """
        entry, leaving = trip.onto.point, trip.off.point
        (a, b, _), (c, d, _) = entry.lane, leaving.lane
        if (a, b) == (d, c):
            return
        if (a, b) != (c, d) or entry.share > leaving.share:
            graph = self._graph.without({(b, a), (d, c), *self.blocked, *trip.avoids})
            try:
                trip.nodes = self._search(graph, b, c)
            except PlanningError as error:
                if error.reason is Reason.NO_PATH:
                    return
                raise
        self.put(trip)

    def put(self, trip: Trip) -> None:
        entry, leaving, places = trip.onto.point, trip.off.point, self._graph.nodes
        first, last = (self._graph.edges[a][b] for a, b, _ in (entry.lane, leaving.lane))
        cost = (
            trip.nodes.cost + first * (bool(trip.nodes.nodes) - entry.share) + last * leaving.share
        )
        # The graph's costs may be in any unit.
        length = sum(math.dist(places[a], places[b]) for a, b, _ in (entry.lane, leaving.lane))
        rate = (first + last) / length if length else 1.0
        cost += rate * (FLOOR_COST * (trip.onto.cost + trip.off.cost) + trip.turning)
        heapq.heappush(self._queue, (trip.is_last_resort, cost, next(self._serial_numbers), trip))
