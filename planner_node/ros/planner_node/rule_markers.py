"""The site's zones and lanes, for RViz."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from planner_node import OccupancyMap, RouteGraph
from planner_node.ros.common.markers import lines_marker
from planner_node.ros.common.messages import pose_message
from planner_node.ros.common.qos import LATCHED
from planner_node.rules.signs import Sign, signs_of
from planner_node.rules.zones import ZoneSet

BLUE = ColorRGBA(r=0.2, g=0.4, b=0.9, a=0.8)
RED = ColorRGBA(r=0.85, g=0.05, b=0.1, a=1.0)
LETTER = 0.4  # metres high
HEIGHT = 0.02  # metres: over the maps, and under the path


class RuleMarkers:
    def __init__(self, node: Node) -> None:
        self._zones = node.create_publisher(MarkerArray, "zone_markers", LATCHED)
        self._lanes = node.create_publisher(MarkerArray, "lane_markers", LATCHED)
        self._shown: tuple[Any, ...] = ()

    def show_zones(self, zones: ZoneSet | None, grid: OccupancyMap, frame: str) -> None:
        """It does nothing for a map that changes only its cells."""
        if (shown := (zones, frame, zones and grid.bounds())) != self._shown:
            self._shown, markers = shown, [_cleared(frame)]
            for number, sign in enumerate(signs_of(zones, grid)):
                markers += _zone(frame, number, sign)
            self._zones.publish(MarkerArray(markers=markers))

    def show_lanes(self, graph: RouteGraph | None, frame: str) -> None:
        markers = [_cleared(graph.frame if graph else frame)]
        if graph is not None:
            markers.append(_lines(graph, "lanes", graph.unclosed_lanes(), BLUE, 0.05))
            if graph.closed:
                markers.append(_lines(graph, "closed", graph.closed, RED, 0.1))
            dots = _lines(graph, "nodes", [(name, name) for name in graph.nodes], BLUE, 0.25)
            dots.type, dots.points = Marker.SPHERE_LIST, dots.points[::2]
            dots.scale.y = dots.scale.z = dots.scale.x
            markers.append(dots)
        self._lanes.publish(MarkerArray(markers=markers))


def _cleared(frame: str) -> Marker:
    return Marker(header=Header(frame_id=frame), action=Marker.DELETEALL)


def _zone(frame: str, number: int, sign: Sign) -> list[Marker]:
    """Each kind has a namespace, which RViz can hide, and so have the names."""
    red, green, blue = (byte / 255 for byte in bytes.fromhex(sign.colour[1:]))
    colour = ColorRGBA(r=red, g=green, b=blue, a=1.0)
    outline = np.vstack([sign.outline, sign.outline[:1]])
    lines = lines_marker(frame, sign.kind, outline[np.newaxis], colour, 0.07, HEIGHT)
    lines.points += lines_marker(frame, "", sign.arrow[np.newaxis], colour, 0.07, HEIGHT).points
    name = Marker(header=lines.header, ns="names", type=Marker.TEXT_VIEW_FACING, color=colour)
    x, y = sign.middle
    name.text, name.pose = sign.text, pose_message((x, y + LETTER * bool(len(sign.arrow)), 0))
    name.pose.position.z, name.frame_locked = LETTER, True
    name.scale.z, name.scale.x = LETTER, LETTER / 3  # x is the width of a space
    lines.id = name.id = number
    return [lines, name]


def _lines(graph: RouteGraph, name: str, lanes: Iterable, colour: ColorRGBA, size: float) -> Marker:
    ends = np.reshape([(graph.nodes[a], graph.nodes[b]) for a, b, *_ in lanes], (-1, 2, 2))
    return lines_marker(graph.frame, name, ends, colour, size, HEIGHT)
