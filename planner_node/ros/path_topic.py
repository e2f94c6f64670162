"""The `plan` topic, on which no path is left standing once a map has blocked it."""

import math
import time
from typing import Any

from nav_msgs.msg import Path

from planner_node import Plan
from planner_node.ros.core import PlanningNode
from planner_node.ros.messages import path_message
from planner_node.ros.qos import LATCHED

GRACE = 0.5  # seconds that a blocked path may stand while its successor is planned


class PathTopic:
    def __init__(self, node: PlanningNode[Any]) -> None:
        self.standing: Plan | None = None
        self._node = node
        self._publisher = node.create_publisher(Path, "plan", LATCHED)
        self._blocked_since = math.inf

    def publish(self, plan: Plan | None) -> None:
        self.standing, self._blocked_since = plan, math.inf
        self._publisher.publish(path_message(self._node.header(), plan.poses if plan else None))

    @property
    def is_blocked(self) -> bool:
        return self._blocked_since < math.inf

    def recheck(self) -> None:
        """Against the newest map, at once: the planning thread may be busy for seconds."""
        if self.standing and not self._node.planner.is_clear(self.standing.waypoints.tolist()):
            self._blocked_since = min(self._blocked_since, time.monotonic())

    def withdraw_if_overdue(self) -> None:
        if time.monotonic() - self._blocked_since > GRACE:
            self.publish(None)
