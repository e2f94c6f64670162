"""Graphs of lanes, the searches over them, and planning along them on a map."""

from planner_node.lanes.planner import LanePlanner
from planner_node.lanes.route_graph import GraphRoute, RouteGraph

__all__ = ["GraphRoute", "LanePlanner", "RouteGraph"]
