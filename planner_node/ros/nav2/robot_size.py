"""The robot's size, taken from the footprint that the costmap publishes."""

import math
from collections import deque
from typing import Any

import numpy as np
from geometry_msgs.msg import PolygonStamped
from rclpy.parameter import Parameter
from rclpy.time import Time

from planner_node.errors import PlanningError
from planner_node.geometry.footprint import footprint_radii
from planner_node.ros.common.messages import frame_of
from planner_node.ros.common.qos import NEWEST
from planner_node.ros.planner_node.core import PlanningNode

TOPIC = "global_costmap/published_footprint"
REGULAR = 3  # footprints
JITTER = 0.002  # metres; a posed footprint is float32, and each change means a new inflation


class RobotSize:
    """Sets `robot_radius` and `outer_radius`, unless the user has given `robot_radius`."""

    def __init__(self, node: PlanningNode[Any]) -> None:
        self._node = node
        self._radii: tuple[float, float] | None = None
        self._heard, self._heard_at = 0, node.get_clock().now()
        self._recent: deque[PolygonStamped] = deque(maxlen=2)
        node.create_subscription(PolygonStamped, TOPIC, self._on_footprint, NEWEST)

    @property
    def is_known(self) -> bool:
        return self._radii is not None or "robot_radius" in self._node.parameters.given

    def silence(self) -> float:
        """Seconds since the last footprint, once they have been coming: one follows each update."""
        if self._heard < REGULAR:
            return 0.0
        return (self._node.get_clock().now() - self._heard_at).nanoseconds / 1e9

    def _on_footprint(self, message: PolygonStamped) -> None:
        self._heard, self._heard_at = self._heard + 1, self._node.get_clock().now()
        if "robot_radius" in self._node.parameters.given:
            return
        # It is posed where the robot was at its stamp. Our TF may not have come that far yet.
        self._recent.appendleft(message)
        for footprint in self._recent:
            corners = np.array([(point.x, point.y) for point in footprint.polygon.points])
            frame = frame_of(footprint.header, self._node.maps.frame)
            try:
                x, y, _ = self._node.frames.robot(frame, Time.from_msg(footprint.header.stamp))
            except PlanningError:
                continue
            if len(corners) >= 3 and np.isfinite(corners).all():
                self._adopt(*footprint_radii(corners, (x, y)))
            return

    def _adopt(self, inner: float, outer: float) -> None:
        if self._radii is not None and math.dist(self._radii, (inner, outer)) < JITTER:
            return
        self._radii = inner, outer
        sizes = {"robot_radius": round(inner, 4), "outer_radius": round(outer, 4)}
        names = sizes.keys() - self._node.parameters.given
        self._node.set_parameters_atomically([Parameter(name, value=sizes[name]) for name in names])
        self._node.parameters.given -= names
        text = (
            f"from the costmap's footprint: robot_radius {inner:.3f} m, outer_radius {outer:.3f} m"
        )
        self._node.log.info("footprint", text)
