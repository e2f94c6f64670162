"""The lanes that the `graph_file` parameter names, and their picture in RViz."""

from typing import Any

from geometry_msgs.msg import Point
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from planner_node import Planner, RouteGraph
from planner_node.errors import PlanningError, Reason
from planner_node.lanes import LanePlanner
from planner_node.planners.interface import PlannerSource
from planner_node.ros.common.qos import LATCHED
from planner_node.ros.planner_node.map_feed import MapFeed

BLUE = ColorRGBA(r=0.2, g=0.4, b=0.9, a=0.8)
RED = ColorRGBA(r=0.85, g=0.05, b=0.1, a=1.0)


class LaneSource:
    def __init__(self, node: Node, floor: Planner, maps: MapFeed) -> None:
        self.file = ""
        self.graph: RouteGraph | None = None
        self._floor, self._maps = floor, maps
        self._lanes: LanePlanner | None = None
        self._publisher = node.create_publisher(MarkerArray, "lane_markers", LATCHED)

    def use(self, file: str, graph: RouteGraph | None) -> None:
        self.file, self._lanes = file, LanePlanner(self._floor, graph) if graph else None
        self.graph = graph
        markers = [Marker(action=Marker.DELETEALL)]
        if graph is not None:
            ends = [name for lane in graph.unclosed_lanes() for name in lane[:2]]
            markers.append(_marker(graph, "lanes", Marker.LINE_LIST, ends, 0.05))
            if graph.closed:
                ends = [name for lane in graph.closed for name in lane]
                markers.append(_marker(graph, "closed", Marker.LINE_LIST, ends, 0.1))
                markers[-1].color = RED
            markers.append(_marker(graph, "nodes", Marker.SPHERE_LIST, list(graph.nodes), 0.25))
        markers[0].header.frame_id = graph.frame if graph else self._maps.frame
        self._publisher.publish(MarkerArray(markers=markers))

    def planner(self) -> PlannerSource:
        """The one for the lanes or, with none, for open floor."""
        if self._lanes is None:
            return self._floor
        if (frame := self._lanes.graph.frame) != self._maps.frame:
            message = f"the lanes are in the frame {frame}, but the map is in {self._maps.frame}"
            raise PlanningError(Reason.TF_ERROR, message)
        return self._lanes


def _marker(graph: RouteGraph, name: str, kind: int, nodes: list[Any], size: float) -> Marker:
    points = [Point(x=graph.nodes[node][0], y=graph.nodes[node][1], z=0.02) for node in nodes]
    marker = Marker(
        header=Header(frame_id=graph.frame), ns=name, type=kind, points=points, color=BLUE
    )
    marker.scale.x = size
    if kind == Marker.SPHERE_LIST:
        marker.scale.y = marker.scale.z = size
    return marker
