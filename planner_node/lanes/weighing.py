"""The lanes' costs under the site's speed limits, penalties and priorities."""

import math

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.geometry.poses import Point, between
from planner_node.lanes.route_graph import Edge, RouteGraph
from planner_node.planners.request import Request
from planner_node.rules.cell_rules import factors_of


def mean_factor(request: Request, a: Point, b: Point) -> float:
    """Of the cells along a stretch of lane."""
    plane, grid = request.costmap.rule_plane, request.view.grid
    if plane is None or not plane.rules.has_factors:
        return 1.0
    origin, target, last = grid.to_grid(*a), grid.to_grid(*b), np.subtract(grid.data.shape[::-1], 1)
    samples = 2 + int(min(math.dist(origin, target), last.sum()))
    columns, rows = np.linspace(origin, target, samples).clip(0, last).astype(int).T
    return float(factors_of(plane.cells[rows, columns]).mean())


def part_cost(request: Request, graph: RouteGraph, lane: Edge, begin: float, end: float) -> float:
    """Between two shares of a lane, which comes with its own cost."""
    a, b = (between(graph.nodes[lane[0]], graph.nodes[lane[1]], share) for share in (begin, end))
    return lane[2] * (end - begin) * mean_factor(request, a, b)


def weighed(graph: RouteGraph, request: Request) -> RouteGraph:
    if not (request.view.rules and request.view.rules.has_factors):
        return graph
    lanes = polled(graph.lanes(), request.budget.poll)
    edges = [(*lane[:2], part_cost(request, graph, lane, 0, 1)) for lane in lanes]
    return RouteGraph(graph.nodes, edges, directed=True).without(graph.closed)
