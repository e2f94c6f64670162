"""The lanes that the `graph_file` parameter names, and their picture in RViz."""

from collections.abc import Iterable

import numpy as np
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from planner_node import Planner, RouteGraph
from planner_node.errors import PlanningError, Reason
from planner_node.lanes import LanePlanner
from planner_node.planners.interface import PlannerSource
from planner_node.ros.common.markers import lines_marker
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
            markers.append(_lines(graph, "lanes", graph.unclosed_lanes(), BLUE, 0.05))
            if graph.closed:
                markers.append(_lines(graph, "closed", graph.closed, RED, 0.1))
            dots = _lines(graph, "nodes", [(name, name) for name in graph.nodes], BLUE, 0.25)
            dots.type, dots.points = Marker.SPHERE_LIST, dots.points[::2]
            dots.scale.y = dots.scale.z = dots.scale.x
            markers.append(dots)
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


def _lines(graph: RouteGraph, name: str, lanes: Iterable, colour: ColorRGBA, size: float) -> Marker:
    ends = np.reshape([(graph.nodes[a], graph.nodes[b]) for a, b, *_ in lanes], (-1, 2, 2))
    return lines_marker(graph.frame, name, ends, colour, size, height=0.02)
