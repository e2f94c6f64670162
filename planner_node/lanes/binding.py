"""The rule that a graph's closed and one-way lanes make."""

import math
from collections.abc import Collection

from planner_node.concurrency.budget import polled
from planner_node.geometry.poses import Pose
from planner_node.lanes.route_graph import Lane, RouteGraph
from planner_node.planners.request import Request
from planner_node.rules.lane_rule import AT_AN_END, LaneRule

NOWHERE = math.inf, math.inf


def rule_of(
    graph: RouteGraph,
    request: Request,
    ends: tuple[Pose, Pose] = (NOWHERE, NOWHERE),
    finishing: Collection[Lane] = (),
    at_start: float = AT_AN_END,
) -> LaneRule | None:
    """None if every lane is open both ways. The robot may be `finishing` some closed ones."""
    closed, places = graph.closed.difference(finishing), graph.nodes
    if not (closed or graph.has_one_way_lanes):
        return None
    rows = [
        ((a, b), places[a], places[b], (a, b) not in closed)
        for a, b, _ in polled(graph.lanes(), request.budget.poll)
    ]
    return LaneRule(rows, graph.describe, request.view.grid, ends, at_start)


def bound_request(
    graph: RouteGraph,
    request: Request,
    ends: tuple[Pose, Pose],
    finishing: Collection[Lane],
    at_start: float = AT_AN_END,
) -> Request:
    """The same request, under that rule too."""
    return request.bound_by(
        request.view.one_way, rule_of(graph, request, ends, finishing, at_start)
    )
