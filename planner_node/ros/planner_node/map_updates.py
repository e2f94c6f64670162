"""Patches to a map. The only module that imports map_msgs, which the rclpy wheels lack."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.subscription import Subscription

from planner_node.maps.occupancy import OccupancyMap
from planner_node.maps.windows import Window
from planner_node.ros.common.messages import cells_from

try:
    from map_msgs.msg import OccupancyGridUpdate
except ImportError:
    OccupancyGridUpdate = None

DEPTH = 100  # unlike a whole map, a patch is not made good by the next one


def subscribe(node: Node, topic: str, callback: Callable[[Any], None]) -> Subscription | None:
    """None where map_msgs is not installed."""
    if OccupancyGridUpdate is None:
        return None
    return node.create_subscription(OccupancyGridUpdate, topic, callback, DEPTH)


def patched(grid: OccupancyMap, patch: Any) -> OccupancyMap:
    window = Window.whole((patch.height, patch.width)).moved(patch.y, patch.x)
    return grid.patched([(window, cells_from(patch.data, patch.width, patch.height))])
