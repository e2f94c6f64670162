"""Planning over a graph of lanes on a map: blocked lanes are avoided, and the ends joined on."""

import math
import time
import weakref
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from planner_node.errors import PlanningError, Reason
from planner_node.graphs import GraphRoute, RouteGraph
from planner_node.graphs.problem import Node
from planner_node.maps.occupancy import Point
from planner_node.paths.segments import between
from planner_node.plan import Plan, join_plans, plan_along
from planner_node.planner import Planner
from planner_node.requests import Cancelled, Pose, checked_pose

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


class LanePlanner:
    """`options` are those of `RouteGraph.route`."""

    def __init__(self, planner: Planner, graph: RouteGraph, **options: Any) -> None:
        self.graph = graph
        self._planner, self._options = planner, options
        self._open: list[Edge] = []
        self._checked_on: Callable[[], object] = lambda: None

    def open_lanes(self) -> list[Edge]:
        """Those that are safe on the newest map."""
        costmap, places = self._planner.costmap(), self.graph.nodes
        if self._checked_on() is not costmap:
            self._open = [
                e for e in self.graph.lanes() if self._is_safe(places[e[0]], places[e[1]])
            ]
            self._checked_on = weakref.ref(costmap)
        return self._open

    def plan(self, start: Pose, goal: Pose, **options: Any) -> Plan:
        """As `Planner.plan`, with its options."""
        return self.route(start, goal, **options)[1]

    def route(self, start: Pose, goal: Pose, **options: Any) -> tuple[GraphRoute, Plan]:
        """The route begins and ends at the nodes nearest to where the path joins the lanes."""
        planner, cancelled = self._planner, options.get("cancelled")
        start, goal = checked_pose("start", start), checked_pose("goal", goal)
        # This raises whatever is wrong with the ends themselves, and moves a blocked goal.
        direct = planner.plan(start, goal, **options)
        began = time.monotonic() - direct.seconds
        entries = self._joints(start, START, cancelled)
        exits = self._joints(direct.waypoints[-1], GOAL, cancelled)
        places = self.graph.nodes | {START: entries[0].place, GOAL: exits[0].place}
        edges = self.open_lanes() + self._pieces(entries, START) + self._pieces(exits, GOAL)
        for entry in entries:
            for leaving in (joint for joint in exits if joint.lane == entry.lane):
                edges += self._piece(entry.lane, START, GOAL, entry.share, leaving.share)
        route = RouteGraph(places, edges, directed=True).route(START, GOAL, **self._options)

        points = [places[name] for name in route.nodes]
        points[1:] = [b for a, b in pairwise(points) if math.dist(a, b) > 1e-6]
        whole = direct if len(points) == 1 else self._joined(start, points, goal, options)
        whole = replace(whole, seconds=time.monotonic() - began)
        return self._between_nodes(route, entries[0], exits[0]), whole

    def _joined(
        self, start: Pose, points: list[Point], goal: Pose, options: dict[str, Any]
    ) -> Plan:
        planner = self._planner
        onto = planner.plan(start, points[0], **options)
        along = plan_along(np.array(points), planner.cost_of(points), planner.config.pose_spacing)
        if onto.goal_moved or math.isinf(along.cost):
            raise PlanningError(Reason.NO_PATH, "a lane closed while the route was being planned")
        # An end that lies on its lane takes the joint's place exactly.
        if len(onto.poses) == 1:
            along.poses[0, :2] = along.waypoints[0] = start[:2]
        off = planner.plan(points[-1], goal, **options)
        if len(off.poses) == 1 and not off.goal_moved:
            off.poses[0, :2] = off.waypoints[0] = goal[:2]
        joined = join_plans([onto, along, off])
        if len(goal) == 2:
            joined.poses[-1, 2] = joined.poses[-2, 2]
        return joined

    def _between_nodes(self, route: GraphRoute, entry: Joint, leaving: Joint) -> GraphRoute:
        """The same route in the graph's own nodes and edges."""
        edges = self.graph.edges
        nodes = route.nodes[1:-1] or [entry.nearer_node]
        if entry.nearer_node != nodes[0] and nodes[0] in edges[entry.nearer_node]:
            nodes.insert(0, entry.nearer_node)
        if leaving.nearer_node != nodes[-1] and leaving.nearer_node in edges[nodes[-1]]:
            nodes.append(leaving.nearer_node)
        return route._replace(nodes=nodes, cost=sum(edges[a][b] for a, b in pairwise(nodes)))

    def _joints(self, end: Pose, name: str, cancelled: Cancelled) -> list[Joint]:
        """Every lane through the one usable place that is nearest to an end, by the floor."""

        def spot(joint: Joint) -> tuple[float, ...]:
            return tuple(round(number, 6) for number in (joint.gap, *joint.place))

        joints = sorted((self._joint(lane, end) for lane in self.graph.lanes()), key=spot)
        groups = (list(group) for _, group in groupby(joints, spot))
        # A robot that is on a blocked lane is not sent across the floor to another.
        usable = (
            group
            for group in groups
            if self._is_safe(group[0].place)
            and (group[0].gap <= LEEWAY or self._pieces(group, name))
        )
        best, least = None, math.inf
        for group in islice(usable, CANDIDATES):
            if group[0].gap >= least:
                break
            try:
                length = self._planner.plan(end, group[0].place, cancelled=cancelled).length
            except PlanningError as error:
                if error.reason is not Reason.NO_PATH:
                    raise
                continue
            if length < least:
                best, least = group, length
        if best is None:
            message = f"no open lane near {name} can be reached; check that the graph fits the map"
            raise PlanningError(Reason.NO_PATH, message)
        return best

    def _joint(self, lane: Edge, end: Pose) -> Joint:
        (ax, ay), (bx, by) = a, b = self.graph.nodes[lane[0]], self.graph.nodes[lane[1]]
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
        a, b = (
            between(self.graph.nodes[lane[0]], self.graph.nodes[lane[1]], s) for s in (begin, end)
        )
        allowed = (begin <= end or math.dist(a, b) <= LEEWAY) and self._is_safe(a, b)
        return [(origin, target, lane[2] * abs(end - begin))] if allowed else []

    def _is_safe(self, *points: Point) -> bool:
        """With no allowance for a way out of the margin."""
        return self._planner.cost_of(points[:1]) + self._planner.cost_of(points) < math.inf
