"""A graph of lanes, and routes over it.

No lane pays a robot to drive it, so negative costs are refused. There are no contraction
hierarchies: they pay only on a large graph that stays the same, and lanes are few and get blocked.
"""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from planner_node.concurrency.budget import Budget, Cancelled, Poll, cancel_poll
from planner_node.config.schema import Settings, parameter
from planner_node.errors import MapError, PlanningError, Reason
from planner_node.geometry.poses import Point
from planner_node.lanes.geojson import plain_name, read_geojson
from planner_node.lanes.search.astar import astar
from planner_node.lanes.search.ida import ida
from planner_node.lanes.search.problem import GraphRoute, Node, Problem
from planner_node.lanes.search.sma import sma

MAX_ALL_PAIRS = 10_000  # nodes

Lane = tuple[Node, Node]  # from and to
Edge = tuple[Node, Node, float]  # and its cost
Heuristic = str | Callable[[Node, Node], float]


@dataclass(frozen=True, kw_only=True)
class RouteOptions(Settings):
    heuristic: str = parameter(
        "euclidean",
        "The scaled straight line, or zero for Dijkstra.",
        choices=("euclidean", "zero"),
    )
    weight: float = parameter(1.0, "f = g + weight * h.", bounds=(1, 100))
    algorithm: str = parameter("astar", "The search.", choices=("astar", "ida", "sma"))
    max_nodes: int = parameter(
        1000, "The most nodes that sma holds, or that ida remembers.", bounds=(1, 1e9)
    )
    max_planning_time: float = parameter(5.0, "Seconds allowed.", positive=True)


def checked_options(heuristic: Heuristic = "euclidean", **options: Any) -> RouteOptions:
    try:
        return RouteOptions(heuristic="zero" if callable(heuristic) else heuristic, **options)
    except ValueError as error:
        raise PlanningError(Reason.INVALID_REQUEST, str(error)) from None


class RouteGraph:
    """`nodes` maps names to (x, y). An edge is (from, to), and then perhaps a cost and an id.

    Edges run both ways unless `directed`, and a missing cost is the length. Raises `MapError`.
    """

    def __init__(
        self,
        nodes: Mapping[Any, Sequence[float]],
        edges: Iterable[Sequence[Any]],
        directed: bool = False,
        frame: str = "map",
    ) -> None:
        self.nodes: dict[Node, Point] = {name: _place(name, nodes[name]) for name in nodes}
        self.edges: dict[Node, dict[Node, float]] = {name: {} for name in nodes}
        self.frame = frame
        self.closed: frozenset[Lane] = frozenset()  # as (from, to)
        self._by_id: dict[Any, list[Lane]] = {}
        rates = []
        for edge in edges:
            a, b, cost = self._checked(edge)
            for origin, target in [(a, b)] if directed else [(a, b), (b, a)]:
                self.edges[origin][target] = min(cost, self.edges[origin].get(target, math.inf))
                if len(edge) > 3 and edge[3] is not None:
                    self._by_id.setdefault(plain_name(str(edge[3])), []).append((origin, target))
            if length := math.dist(self.nodes[a], self.nodes[b]):
                rates.append(cost / length)
        self.has_one_way_lanes = any(a not in self.edges[b] for a, b, _ in self.lanes())
        # At this rate the straight line is consistent, whatever the costs' unit.
        self._least_rate = min(rates, default=0.0)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "RouteGraph":
        """From the GeoJSON of Nav2's route server, whose edges are directed."""
        file = Path(expanduser(path))
        try:
            nodes, edges, frame = read_geojson(file)
            return cls(nodes, edges, directed=True, frame=frame)
        except OSError as error:
            raise MapError(f"{file}: cannot be read: {error.strerror}") from error
        except MapError as error:
            raise MapError(f"{file}: {error}") from error

    def close(self, *lanes: Any) -> None:
        """Keep later routes off these. Each is an id, or (from, to) for one direction."""
        self.closed |= self.lanes_named(lanes)

    def open(self, *lanes: Any) -> None:
        self.closed -= self.lanes_named(lanes)

    def without(self, lanes: Iterable[Lane] = ()) -> "RouteGraph":
        """A copy in which these are closed too, and which later closures do not change."""
        graph = copy.copy(self)
        graph.closed = self.closed.union(lanes)
        return graph

    def all_open(self) -> "RouteGraph":
        graph = copy.copy(self)
        graph.closed = frozenset()
        return graph

    def lanes_named(self, lanes: Iterable[Any]) -> frozenset[Lane]:
        named = []
        for lane in lanes:
            is_pair = isinstance(lane, tuple) and len(lane) == 2
            if is_pair and lane[1] in self.edges.get(lane[0], ()):
                named.append(lane)
            elif found := self._by_id.get(plain_name(str(lane))):
                named += found
            else:
                raise MapError(f"the graph has no lane {lane!r}")
        return frozenset(named)

    def describe(self, lane: Sequence[Any]) -> str:
        ids = "".join(f"{name} " for name, ends in self._by_id.items() if lane[:2] in ends)
        return f"lane {ids}from {lane[0]} to {lane[1]}"

    def route(
        self,
        start: Node,
        goal: Node,
        heuristic: Heuristic = "euclidean",
        *,
        cancelled: Cancelled = None,
        **options: Any,
    ) -> GraphRoute:
        """Raises `PlanningError`. The options are those of `RouteOptions`.

        A function `heuristic(node, goal)` must not overestimate, but need not be consistent.
        """
        seconds = checked_options(heuristic, **options).max_planning_time
        poll = Budget(seconds, cancel_poll(cancelled)).poll
        return self.search(start, goal, poll, heuristic, **options)

    def search(
        self,
        start: Node,
        goal: Node,
        poll: Poll,
        heuristic: Heuristic = "euclidean",
        **options: Any,
    ) -> GraphRoute:
        """`route` as one stage of a request, whose `poll` stands for `max_planning_time`."""
        chosen = checked_options(heuristic, **options)
        for name in (start, goal):
            if name not in self.nodes:
                raise PlanningError(Reason.INVALID_REQUEST, f"the graph has no node {name!r}")
        rate = self._least_rate if chosen.heuristic == "euclidean" else 0.0

        def estimate(node: Node) -> float:
            if node == goal:
                return 0.0
            if callable(heuristic):
                return chosen.weight * heuristic(node, goal)
            return chosen.weight * rate * math.dist(self.nodes[node], self.nodes[goal])

        edges = dict(self.edges) if (closed := self.closed) else self.edges
        for origin, target in closed:
            edges[origin] = {name: cost for name, cost in edges[origin].items() if name != target}
        problem = Problem(edges, start, goal, estimate, poll)
        if chosen.algorithm == "astar":
            found = astar(problem)
        else:
            found = (ida if chosen.algorithm == "ida" else sma)(problem, chosen.max_nodes)
        if found is None:
            raise PlanningError(Reason.NO_PATH, f"no open lanes lead from {start} to {goal}")
        return found

    def all_pairs(self) -> NDArray[np.float64]:
        """The cost from each node to each, in the order of `nodes`; infinite with no route."""
        count = len(self.nodes)
        if count > MAX_ALL_PAIRS:
            message = f"all_pairs takes up to {MAX_ALL_PAIRS:,} nodes, not {count:,}"
            raise PlanningError(Reason.INVALID_REQUEST, message)
        return shortest_path(self.matrix(), method="D")

    def matrix(self) -> sparse.csr_matrix:
        """The costs of the lanes that are not closed, in the order of `nodes`."""
        index, count = {name: number for number, name in enumerate(self.nodes)}, len(self.nodes)
        rows = [(index[a], index[b], cost) for a, b, cost in self.unclosed_lanes()]
        origins, targets, costs = np.reshape(rows, (-1, 3)).T
        return sparse.csr_matrix(
            (costs, (origins.astype(int), targets.astype(int))), (count, count)
        )

    def lanes(self) -> list[Edge]:
        """Each edge, once for each way that it runs."""
        return [(a, b, cost) for a, targets in self.edges.items() for b, cost in targets.items()]

    def unclosed_lanes(self) -> list[Edge]:
        closed = self.closed
        return [lane for lane in self.lanes() if lane[:2] not in closed]

    def nearest(self, point: Sequence[float]) -> Node:
        return min(self.nodes, key=lambda name: math.dist(self.nodes[name], point[:2]))

    def _checked(self, edge: Sequence[Any]) -> Edge:
        if len(edge) not in (2, 3, 4):
            raise MapError(
                f"an edge is (from, to), and then perhaps a cost and an id, not {edge!r}"
            )
        a, b, given = (*edge, None)[:3]
        for name in (a, b):
            if name not in self.nodes:
                raise MapError(f"the edge from {a!r} to {b!r} names {name!r}, which is no node")
        try:
            cost = math.dist(self.nodes[a], self.nodes[b]) if given is None else float(given)
        except (TypeError, ValueError, OverflowError):
            cost = math.nan
        if not 0 <= cost < math.inf:
            raise MapError(
                f"the edge from {a!r} to {b!r} costs {given!r}; it must be finite, and 0 or more"
            )
        return a, b, cost


def _place(name: Node, position: Sequence[float]) -> Point:
    try:
        x, y = map(float, position[:2])
        if math.isfinite(x) and math.isfinite(y):
            return x, y
    except (TypeError, ValueError, LookupError, OverflowError):
        pass
    raise MapError(f"the node {name!r} must be at two finite numbers, not {position!r}")
