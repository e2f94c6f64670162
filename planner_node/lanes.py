"""Planning over a graph of lanes on a map: blocked lanes are avoided, and the ends joined on."""

import math
import weakref
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from planner_node.errors import PlanningError, Reason
from planner_node.graphs import GraphRoute, RouteGraph
from planner_node.graphs.problem import Node
from planner_node.plan import Plan, join_plans, plan_along
from planner_node.planner import Planner
from planner_node.requests import Pose, checked_pose
from planner_node.tracking import beyond, nearest_on

CANDIDATES = 4  # nodes tried for each end, since the nearest may lie behind a wall


class LanePlanner:
    """`options` are those of `RouteGraph.route`."""

    def __init__(self, planner: Planner, graph: RouteGraph, **options: Any) -> None:
        self.graph = graph
        self._planner, self._options = planner, options
        self._open = graph
        self._checked_on: Callable[[], object] = lambda: None

    def open_lanes(self) -> RouteGraph:
        """The graph without the nodes and lanes that are unsafe on the newest map."""
        costmap = self._planner.costmap()
        if self._checked_on() is not costmap:

            def is_safe(*names: Node) -> bool:
                return self._planner.cost_of([self.graph.nodes[name] for name in names]) < math.inf

            nodes = {name: place for name, place in self.graph.nodes.items() if is_safe(name)}
            lanes = [lane for lane in self.graph.lanes() if lane[0] in nodes and is_safe(*lane[:2])]
            self._open = RouteGraph(
                nodes, [lane for lane in lanes if lane[1] in nodes], directed=True
            )
            self._checked_on = weakref.ref(costmap)
        return self._open

    def plan(self, start: Pose, goal: Pose, **options: Any) -> Plan:
        """As `Planner.plan`, with its options."""
        return self.route(start, goal, **options)[1]

    def route(self, start: Pose, goal: Pose, **options: Any) -> tuple[GraphRoute, Plan]:
        planner, graph = self._planner, self.open_lanes()
        start, goal = checked_pose("start", start), checked_pose("goal", goal)
        # This raises whatever is wrong with the ends themselves, and moves a blocked goal.
        direct = planner.plan(start, goal, **options)
        ends = [self._entry(graph, point, options) for point in (start, direct.waypoints[-1])]
        route = graph.route(*ends, **self._options)
        if len(route.nodes) == 1:
            return route, direct

        # Join the first lane and leave the last abreast of the ends, so as not to double back.
        points = np.array([graph.nodes[name] for name in route.nodes])
        for end in (start, goal):
            points = beyond(points, nearest_on(points[:2], end)[0])[::-1]
        onto = planner.plan(start, points[0], **options)
        along = plan_along(points, planner.cost_of(points.tolist()), planner.config.pose_spacing)
        legs = [onto, along, planner.plan(points[-1], goal, **options)]
        if onto.goal_moved or math.isinf(along.cost):
            raise PlanningError(Reason.NO_PATH, "a lane closed while the route was being planned")
        joined = join_plans(legs)
        if len(goal) == 2 and len(joined.poses) > 1:
            joined.poses[-1, 2] = joined.poses[-2, 2]
        return route, replace(joined, expanded=joined.expanded + route.expanded)

    def _entry(self, graph: RouteGraph, point: Pose, options: dict[str, Any]) -> Node:
        """The node that is nearest by the floor."""
        on_lanes = {name for lane in graph.lanes() for name in lane[:2]}
        lengths = {}
        for name in islice(filter(on_lanes.__contains__, graph.by_distance(point)), CANDIDATES):
            try:
                way = self._planner.plan(
                    point, graph.nodes[name], cancelled=options.get("cancelled")
                )
                lengths[name] = way.length
            except PlanningError as error:
                if error.reason is not Reason.NO_PATH:
                    raise
        if not lengths:
            message = f"no open lane near ({point[0]:g}, {point[1]:g}) can be reached"
            raise PlanningError(Reason.NO_PATH, f"{message}; check that the graph fits the map")
        return min(lengths, key=lengths.__getitem__)
