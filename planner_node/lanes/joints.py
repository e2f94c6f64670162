"""Where the ends of a request join the lanes."""

import heapq
import math
from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point, Pose, between
from planner_node.lanes.detours import is_open, passable
from planner_node.lanes.problem import Node
from planner_node.lanes.route_graph import RouteGraph
from planner_node.planners.grid.planner import GridPlanner

SLIDE = 2.0  # metres along a lane that a joint may move, to be on free floor
LEEWAY = 0.5  # metres: an end this near a lane is on it, and may go this far the wrong way
START, GOAL = "the start", "the goal"  # the nodes that are added for a request

Edge = tuple[Node, Node, float]


class Joint(NamedTuple):
    """The point of a lane that is nearest to an end."""

    gap: float
    place: Point
    lane: Edge
    share: float  # of the way along the lane

    @property
    def nearer_node(self) -> Node:
        return self.lane[self.share > 0.5]


class Joints:
    """Those of one request, on these `lanes`. `floor` tells which of them an end can reach."""

    def __init__(self, graph: RouteGraph, lanes: list[Edge], floor: GridPlanner) -> None:
        self._graph, self._lanes, self._floor = graph, lanes, floor

    def nearest(self, end: Pose, name: str) -> tuple[list[Joint], float]:
        """Every lane through the usable place that is cheapest to reach by the floor; that cost."""
        best, least = None, math.inf
        for group in self._by_place(end):
            if group[0].gap >= least:
                break
            if not (group := self._on_free_floor(group, name)):
                continue
            plan = self._floor.reach(end, group[0].place)
            # A robot that is on a blocked lane is not sent across the floor to another.
            if (
                plan
                and plan.cost < least
                and (group[0].gap <= LEEWAY or self._leads_on(group, name))
            ):
                best, least = group, plan.cost
        if best is None:
            message = f"no open lane near {name} can be reached; check that the graph fits the map"
            raise PlanningError(Reason.NO_PATH, message)
        return best, least

    def within(self, entries: list[Joint], exits: list[Joint]) -> list[Edge]:
        """The parts of lanes that lead from START to GOAL, past no node."""
        return [
            piece
            for entry in entries
            for leaving in exits
            if leaving.lane == entry.lane
            for piece in self._piece(entry.lane, START, GOAL, entry.share, leaving.share)
        ]

    def _on_free_floor(self, group: list[Joint], name: str) -> list[Joint]:
        """If the place is blocked, the next along a lane: after a start, or before a goal."""
        costmap, places = self._floor.request.costmap, self._graph.nodes
        if is_open(costmap, group[0].place, group[0].place):
            return group
        for metres in np.arange(1, 21) * SLIDE * (1 if name == START else -1) / 20:
            for joint in group:
                a, b = places[joint.lane[0]], places[joint.lane[1]]
                share = joint.share + float(metres) / (math.dist(a, b) or 1)
                if 0 <= share <= 1 and is_open(costmap, place := between(a, b, share), place):
                    return [joint._replace(place=place, share=share)]
        return []

    def _leads_on(self, group: list[Joint], name: str) -> bool:
        places = ChainMap({name: group[0].place}, self._graph.nodes)
        pieces = self.pieces(group, name)
        return any(
            not passable(self._floor.request, [places[a], places[b]])[1] for a, b, _ in pieces
        )

    def _by_place(self, end: Pose) -> Iterator[list[Joint]]:
        """The joints of all lanes, those at one place together, and the nearest first."""
        poll = self._floor.request.budget.poll
        groups: dict[tuple[float, ...], list[Joint]] = {}
        spots: list[tuple[float, ...]] = []
        for lane in polled(self._lanes, poll):
            joint = self._joint(lane, end)
            spot = tuple(round(number, 6) for number in (joint.gap, *joint.place))
            if spot not in groups:
                heapq.heappush(spots, spot)
            groups.setdefault(spot, []).append(joint)
        while spots:
            poll()
            yield groups[heapq.heappop(spots)]

    def _joint(self, lane: Edge, end: Pose) -> Joint:
        (ax, ay), (bx, by) = a, b = self._graph.nodes[lane[0]], self._graph.nodes[lane[1]]
        along = (end[0] - ax) * (bx - ax) + (end[1] - ay) * (by - ay)
        share = float(min(max(along / (math.dist(a, b) ** 2 or 1), 0), 1))
        place = between(a, b, share)
        return Joint(math.dist(end[:2], place), place, lane, share)

    def pieces(self, joints: list[Joint], name: str) -> list[Edge]:
        """The edges that lead from the start's joints, or to the goal's."""
        edges = []
        for _, _, lane, share in joints:
            for at, node in enumerate(lane[:2]):
                ends = (START, node, share, at) if name == START else (node, GOAL, at, share)
                edges += self._piece(lane, *ends)
        return edges

    def _piece(
        self, lane: Edge, origin: Node, target: Node, begin: float, end: float
    ) -> list[Edge]:
        """Part of a lane as an edge, unless it runs the wrong way."""
        places = self._graph.nodes
        a, b = (between(places[lane[0]], places[lane[1]], share) for share in (begin, end))
        allowed = begin <= end or math.dist(a, b) <= LEEWAY
        return [(origin, target, lane[2] * abs(end - begin))] if allowed else []
