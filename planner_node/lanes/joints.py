"""Where the ends of a request join the lanes."""

import heapq
import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from planner_node.concurrency.budget import polled
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point, Pose, between
from planner_node.lanes.problem import Node
from planner_node.lanes.route_graph import RouteGraph
from planner_node.planners.grid.planner import GridPlanner

CANDIDATES = 4  # places tried for each end, since the nearest may lie behind a wall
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


def is_open(costmap: Costmap, a: Point, b: Point) -> bool:
    """Whether a stretch of lane, given in the world's frame, has room for the body's width."""
    origin, target = costmap.grid.locate(*a), costmap.grid.locate(*b)
    if origin is None or target is None:
        return False
    half_width = costmap.inflation.half_width
    return costmap.obstacles.keeps(origin, target, half_width, half_width, False)


class Joints:
    """Those of one request. `floor` tells which of them an end can reach."""

    def __init__(self, graph: RouteGraph, floor: GridPlanner) -> None:
        self._graph, self._floor, self._costmap = graph, floor, floor.request.costmap

    def nearest(self, end: Pose, name: str) -> list[Joint]:
        """Every lane through the one usable place that is nearest to an end, by the floor."""
        # A robot that is on a blocked lane is not sent across the floor to another.
        usable = (
            group
            for group in self._by_place(end)
            if is_open(self._costmap, group[0].place, group[0].place)
            and (group[0].gap <= LEEWAY or self._pieces(group, name))
        )
        best, least = None, math.inf
        for group in islice(usable, CANDIDATES):
            if group[0].gap >= least:
                break
            plan = self._floor.reach(end, group[0].place)
            if plan is not None and plan.length < least:
                best, least = group, plan.length
        if best is None:
            message = f"no open lane near {name} can be reached; check that the graph fits the map"
            raise PlanningError(Reason.NO_PATH, message)
        return best

    def edges(self, entries: list[Joint], exits: list[Joint]) -> list[Edge]:
        """The parts of lanes that lead from START, to GOAL, or from the one to the other."""
        edges = self._pieces(entries, START) + self._pieces(exits, GOAL)
        for entry in entries:
            for leaving in (joint for joint in exits if joint.lane == entry.lane):
                edges += self._piece(entry.lane, START, GOAL, entry.share, leaving.share)
        return edges

    def _by_place(self, end: Pose) -> Iterator[list[Joint]]:
        """The joints of all lanes, those at one place together, and the nearest first."""
        poll = self._floor.request.budget.poll
        groups: dict[tuple[float, ...], list[Joint]] = {}
        spots: list[tuple[float, ...]] = []
        for origin, targets in polled(self._graph.edges.items(), poll):
            for target, cost in targets.items():
                joint = self._joint((origin, target, cost), end)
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

    def _pieces(self, joints: list[Joint], name: str) -> list[Edge]:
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
        """Part of a lane as an edge, unless it is blocked or runs the wrong way."""
        places = self._graph.nodes
        a, b = (between(places[lane[0]], places[lane[1]], share) for share in (begin, end))
        allowed = (begin <= end or math.dist(a, b) <= LEEWAY) and is_open(self._costmap, a, b)
        return [(origin, target, lane[2] * abs(end - begin))] if allowed else []
