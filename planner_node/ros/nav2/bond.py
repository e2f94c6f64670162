"""Heartbeats to Nav2's lifecycle manager, which resets the whole stack if they stop."""

import threading
import uuid

from bond.msg import Status
from rclpy.node import Node

TIMEOUT = 4.0  # seconds; the manager's default


class Bond:
    """It beats from a thread of its own, so that neither work nor a paused clock can stall it."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(Status, "bond", 5)
        self._broken = threading.Event()
        self._thread: threading.Thread | None = None

    def keep(self, period: float) -> None:
        """Beat every `period` seconds from now on; not at all if it is not positive."""
        if self._thread is not None:
            self._broken.set()
            self._thread.join()
            self._broken.clear()
            self._thread = None
        if period > 0:
            self._thread = threading.Thread(target=self._beat, args=[period], daemon=True)
            self._thread.start()

    def _beat(self, period: float) -> None:
        status = Status(
            id=self._node.get_name(),
            instance_id=str(uuid.uuid4()),
            active=True,
            heartbeat_timeout=TIMEOUT,
            heartbeat_period=period,
        )
        while status.active:
            status.active = not self._broken.wait(period)
            status.header.stamp = self._node.get_clock().now().to_msg()
            self._publisher.publish(status)
