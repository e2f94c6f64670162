"""The lanes' costs under the site's speed limits, penalties and priorities."""

import math

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.lanes.route_graph import RouteGraph
from planner_node.planners.request import Request
from planner_node.rules.cell_rules import factors_of


def weighed(graph: RouteGraph, request: Request) -> RouteGraph:
    """Each lane's cost is multiplied by the mean factor of the cells along it."""
    plane, grid = request.costmap.rule_plane, request.view.grid
    if plane is None or not plane.rules.has_factors:
        return graph
    lanes, last = [], np.subtract(grid.data.shape[::-1], 1)
    for a, b, cost in polled(graph.lanes(), request.budget.poll):
        origin, target = (grid.to_grid(*graph.nodes[node]) for node in (a, b))
        samples = 2 + int(min(math.dist(origin, target), last.sum()))
        columns, rows = np.linspace(origin, target, samples).clip(0, last).astype(int).T
        lanes.append((a, b, cost * factors_of(plane.cells[rows, columns]).mean()))
    return RouteGraph(graph.nodes, lanes, directed=True).without(graph.closed)
