"""Small graphs in plain Python: routes over lanes, and the order of a tour's stops."""

from planner_node.graphs.route_graph import GraphRoute, RouteGraph

__all__ = ["GraphRoute", "RouteGraph"]
