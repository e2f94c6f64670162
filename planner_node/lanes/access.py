"""Where the ends of a request join the lanes."""

import heapq
import math
from collections import ChainMap
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point, Pose, between
from planner_node.lanes.detours import Detours, is_open
from planner_node.lanes.route_graph import RouteGraph
from planner_node.lanes.search.problem import Node
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.plan import Route
from planner_node.tours.matrix import costs_from

ONE_BY_ONE = 4  # places that are planned to, before one search is made for all of the rest
GRID_EXCESS = 1.09  # a path on the grid may cost this many times a smoothed one
SLIDE = 2.0  # metres along a lane that an access point may move, to be on free floor
LEEWAY = 0.5  # metres: an end this near a lane is on it, and may go this far the wrong way
START, GOAL = "the start", "the goal"  # the nodes that are added for a request

Edge = tuple[Node, Node, float]


class AccessPoint(NamedTuple):
    """The point of a lane that is nearest to an end."""

    gap: float
    place: Point
    lane: Edge
    share: float  # of the way along the lane

    @property
    def nearer_node(self) -> Node:
        return self.lane[self.share > 0.5]


class Ramp(NamedTuple):
    """The way over the floor between an end and the lanes, in the direction of travel."""

    route: Route
    points: list[AccessPoint]  # every lane through the place where it meets them


class Access:
    """That of one request, for which these lanes are `closed`. `floor` reaches them."""

    def __init__(
        self, graph: RouteGraph, closed: frozenset, floor: GridPlanner, detours: Detours
    ) -> None:
        self._graph, self._closed, self._floor, self._detours = graph, closed, floor, detours
        self.resolution = floor.request.view.grid.resolution
        # An end this near to a lane, as in the middle of a detour, is on it.
        self._on_lane = LEEWAY + floor.request.view.config.lane_detour

    def cheapest(self, end: Pose, name: str) -> Ramp:
        """From the START or to the GOAL."""
        best, least = None, math.inf  # in metres

        def consider(group: list[AccessPoint]) -> None:
            nonlocal best, least
            if group := self._on_free_floor(group, name):
                route = self._floor.reach(*(end, group[0].place)[:: 1 if name == START else -1])
                cost = route.cost * self.resolution if route else math.inf
                # A robot that is on a shut lane is not sent across the floor to another.
                is_on_it = group[0].gap <= self._on_lane
                if route and cost < least and (is_on_it or self._leads_on(group, name)):
                    best, least = Ramp(route, group), cost

        groups = takewhile(lambda group: group[0].gap < least, self._by_place(end))
        for group in islice(groups, ONE_BY_ONE):
            consider(group)
        # The nearest lie behind a wall, so one search finds which of the rest are worth a plan.
        if rest := list(groups):
            costs = costs_from(self._floor.request, end, [group[0].place for group in rest], 0)
            for index in costs.argsort():
                if not costs[index] < least * GRID_EXCESS:
                    break
                consider(rest[index])
        if best is None:
            message = f"no open lane near {name} can be reached; check that the graph fits the map"
            raise PlanningError(Reason.NO_PATH, message)
        return best

    def within(self, entries: list[AccessPoint], exits: list[AccessPoint]) -> list[Edge]:
        """The parts of lanes that lead from START to GOAL, past no node."""
        return [
            piece
            for entry in entries
            for leaving in exits
            if leaving.lane == entry.lane
            for piece in self._piece(entry.lane, START, GOAL, entry.share, leaving.share)
        ]

    def _on_free_floor(self, group: list[AccessPoint], name: str) -> list[AccessPoint]:
        """If the place is blocked, the next along a lane: after a start, or before a goal."""
        model, places = self._detours.model, self._graph.nodes
        if is_open(model, group[0].place, group[0].place):
            return group
        for metres in np.arange(1, 21) * SLIDE * (1 if name == START else -1) / 20:
            for point in group:
                a, b = places[point.lane[0]], places[point.lane[1]]
                share = point.share + float(metres) / (math.dist(a, b) or 1)
                if 0 <= share <= 1 and is_open(model, place := between(a, b, share), place):
                    return [point._replace(place=place, share=share)]
        return []

    def _leads_on(self, group: list[AccessPoint], name: str) -> bool:
        places = ChainMap({name: group[0].place}, self._graph.nodes)
        pieces = self.pieces([point for point in group if point.lane[:2] not in self._closed], name)
        return any(self._detours.is_passable(places[a], places[b]) for a, b, _ in pieces)

    def _by_place(self, end: Pose) -> Iterator[list[AccessPoint]]:
        """The access points of all lanes, those at one place together, and the nearest first."""
        poll = self._floor.request.budget.poll
        groups: dict[tuple[float, ...], list[AccessPoint]] = {}
        spots: list[tuple[float, ...]] = []
        for lane in polled(self._graph.lanes(), poll):
            point = self._nearest_on(lane, end)
            spot = tuple(round(number, 6) for number in (point.gap, *point.place))
            if spot not in groups:
                heapq.heappush(spots, spot)
            groups.setdefault(spot, []).append(point)
        while spots:
            poll()
            yield groups[heapq.heappop(spots)]

    def _nearest_on(self, lane: Edge, end: Pose) -> AccessPoint:
        (ax, ay), (bx, by) = a, b = self._graph.nodes[lane[0]], self._graph.nodes[lane[1]]
        along = (end[0] - ax) * (bx - ax) + (end[1] - ay) * (by - ay)
        share = float(min(max(along / (math.dist(a, b) ** 2 or 1), 0), 1))
        place = between(a, b, share)
        return AccessPoint(math.dist(end[:2], place), place, lane, share)

    def pieces(self, points: list[AccessPoint], name: str) -> list[Edge]:
        """The edges that lead from the start's access points, or to the goal's."""
        # A robot that is well into a closed lane, with no other under it, may drive on out of it.
        is_shut_in = all(p.lane[:2] in self._closed and p.gap <= self._on_lane for p in points)
        edges = []
        for _, _, lane, share in points:
            if name == GOAL:
                for at, node in enumerate(lane[:2]):
                    edges += self._piece(lane, node, GOAL, at, share)
            else:
                back = self._piece(lane, START, lane[0], share, 0)
                edges += back + self._piece(lane, START, lane[1], share, 1, is_shut_in and not back)
        return edges

    def _piece(
        self, lane: Edge, origin: Node, target: Node, begin: float, end: float, leaves: bool = False
    ) -> list[Edge]:
        """Part of a lane as an edge, unless it runs the wrong way or is closed."""
        places = self._graph.nodes
        a, b = (between(places[lane[0]], places[lane[1]], share) for share in (begin, end))
        may_drive = begin <= end and (leaves or lane[:2] not in self._closed)
        allowed = may_drive or math.dist(a, b) <= LEEWAY
        return [(origin, target, lane[2] * abs(end - begin))] if allowed else []
