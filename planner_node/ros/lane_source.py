"""The lanes that the `graph_file` parameter names, and their picture in RViz."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from planner_node import Plan, RouteGraph
from planner_node.lanes import LanePlanner
from planner_node.ros.core import PlanningNode
from planner_node.ros.failure import Failure
from planner_node.ros.qos import LATCHED

BLUE = ColorRGBA(r=0.2, g=0.4, b=0.9, a=0.8)


class LaneSource:
    def __init__(self, node: PlanningNode[Any]) -> None:
        self.file = ""
        self._node = node
        self._lanes: LanePlanner | None = None
        self._publisher = node.create_publisher(MarkerArray, "lane_markers", LATCHED)

    def use(self, file: str, graph: RouteGraph | None) -> None:
        self.file, self._lanes = file, LanePlanner(self._node.planner, graph) if graph else None
        markers = [Marker(action=Marker.DELETEALL)]
        if graph is not None:
            ends = [name for lane in graph.lanes() for name in lane[:2]]
            markers.append(_marker(graph, "lanes", Marker.LINE_LIST, ends, 0.05))
            markers.append(_marker(graph, "nodes", Marker.SPHERE_LIST, list(graph.nodes), 0.25))
        markers[0].header.frame_id = graph.frame if graph else self._node.maps.frame
        self._publisher.publish(MarkerArray(markers=markers))

    def finder(self) -> Callable[..., Plan]:
        """`plan` over the lanes or, with none, over open floor."""
        if self._lanes is None:
            return self._node.planner.plan
        if (frame := self._lanes.graph.frame) != self._node.maps.frame:
            message = (
                f"the lanes are in the frame {frame}, but the map is in {self._node.maps.frame}"
            )
            raise Failure("TF_ERROR", message)
        return self._lanes.plan


def _marker(graph: RouteGraph, name: str, kind: int, nodes: list[Any], size: float) -> Marker:
    points = [Point(x=graph.nodes[node][0], y=graph.nodes[node][1], z=0.02) for node in nodes]
    marker = Marker(
        header=Header(frame_id=graph.frame), ns=name, type=kind, points=points, color=BLUE
    )
    marker.scale.x = size
    if kind == Marker.SPHERE_LIST:
        marker.scale.y = marker.scale.z = size
    return marker
