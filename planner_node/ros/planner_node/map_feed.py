"""The newest good map on a topic, with its patches."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header

from planner_node.errors import MapError
from planner_node.maps.differences import are_equal
from planner_node.maps.occupancy import OccupancyMap
from planner_node.ros.common.distro import no_qos_warnings
from planner_node.ros.common.log import Log
from planner_node.ros.common.messages import DEFAULT_FRAME, frame_of, map_from
from planner_node.ros.common.qos import LATCHED, NEWEST
from planner_node.ros.common.topics import full_name
from planner_node.ros.planner_node import map_updates

OVERTAKING = 1.0  # seconds by which two topics can fall out of step


class MapFeed:
    """Calls `received` for each good map or patch. A bad one is logged, and changes nothing.

    A latched subscription hears no volatile publisher, and a volatile one misses a map that was
    latched earlier. So there is one of each, and what comes by both counts once.
    """

    def __init__(
        self, node: Node, log: Log, topic: str, received: Callable[[OccupancyMap], None]
    ) -> None:
        self.topic: str = full_name(node, topic)
        self.grid: OccupancyMap | None = None
        self.frame = DEFAULT_FRAME
        self._node, self._log, self._received = node, log, received
        self._stamp, self._mapped_at = 0, 0.0
        self._unpaired: tuple[bool, OccupancyGrid] | None = None
        self._subscriptions = [
            node.create_subscription(
                OccupancyGrid,
                topic,
                self._listener(latched=qos is LATCHED),
                qos,
                event_callbacks=no_qos_warnings(),
            )
            for qos in (LATCHED, NEWEST)
        ]
        if patches := map_updates.subscribe(node, f"{self.topic}_updates", self._on_patch):
            self._subscriptions.append(patches)
        else:
            log.once("map_msgs is not installed, so patches to a map are not followed")

    def header(self) -> Header:
        """For a message in the map's frame, sent now."""
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=self.frame)

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _listener(self, latched: bool) -> Callable[[OccupancyGrid], None]:
        return lambda message: self._on_map(latched, message)

    def _on_map(self, latched: bool, message: OccupancyGrid) -> None:
        earlier, self._unpaired = self._unpaired, (latched, message)
        if earlier and earlier[0] != latched and _same(earlier[1], message):
            self._unpaired = None
        else:
            self._take("a map", partial(map_from, message), message)

    def _on_patch(self, patch: Any) -> None:
        # One that a whole map overtook would undo it. Any later, the clock has been set back.
        just_mapped = time.monotonic() - self._mapped_at < OVERTAKING
        outdated = just_mapped and 0 < self._stamp - _nanoseconds(patch) < OVERTAKING * 1e9
        if self.grid is not None and not outdated:
            self._take("a patch", partial(map_updates.patched, self.grid, patch))

    def _take(
        self, what: str, read: Callable[[], OccupancyMap], whole: OccupancyGrid | None = None
    ) -> None:
        try:
            self.grid = read()
        except (MapError, MemoryError) as error:
            cause = error if isinstance(error, MapError) else "out of memory"
            kept = "" if self.grid is None else "; keeping the last good map"
            self._log.warning(self.topic, f"refused {what} on {self.topic}: {cause}{kept}")
            return
        if whole is not None:
            self.frame, self._stamp = frame_of(whole.header, DEFAULT_FRAME), _nanoseconds(whole)
            self._mapped_at = time.monotonic()
        self._received(self.grid)


def _nanoseconds(message: Any) -> int:
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def _same(a: OccupancyGrid, b: OccupancyGrid) -> bool:
    # Stamps alone cannot tell: some publishers leave them at zero.
    rows = (np.frombuffer(message.data, np.int8)[np.newaxis] for message in (a, b))
    return (a.header, a.info) == (b.header, b.info) and are_equal(*rows)
