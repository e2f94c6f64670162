"""The node's masks and zones, each from a file or a topic."""

from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from std_msgs.msg import String

from planner_node import Planner, load_map, load_zones
from planner_node.ros.common.distro import no_qos_warnings
from planner_node.ros.common.log import Log
from planner_node.ros.common.qos import LATCHED, NEWEST
from planner_node.ros.common.topics import full_name
from planner_node.ros.planner_node.map_feed import MapFeed
from planner_node.sources.source import Source
from planner_node.sources.zone_feed import Subscription, ZoneFeed


def rule_sources(
    node: Node, log: Log, planner: Planner, changed: Callable[[], None]
) -> list[Source]:
    masks = partial(MapFeed, node, log)
    zones = partial(ZoneFeed, partial(_subscribe, node), partial(log.warning, "zones"))
    return [
        Source("keepout", "keepout mask", load_map, masks, planner.update_keepout, changed),
        Source("speed_mask", "speed mask", load_map, masks, planner.update_speed_mask, changed),
        Source("zones", "zone set", load_zones, zones, planner.update_zones, changed),
    ]


def _subscribe(
    node: Node, topic: str, callback: Callable[[str], None], latched: bool
) -> Subscription:
    name = full_name(node, topic)
    subscription = node.create_subscription(
        String,
        topic,
        lambda message: callback(message.data),
        LATCHED if latched else NEWEST,
        event_callbacks=no_qos_warnings(),
    )
    return Subscription(name, partial(node.destroy_subscription, subscription))
