"""The keepout mask that the `keepout` parameter names."""

from collections.abc import Callable
from pathlib import Path

from rclpy.node import Node

from planner_node.config.node_settings import FILE_SUFFIXES
from planner_node.errors import PlanningError, Reason
from planner_node.maps import OccupancyMap, load_map
from planner_node.ros.common.log import Log
from planner_node.ros.planner_node.map_feed import MapFeed


class KeepoutSource:
    def __init__(
        self, node: Node, log: Log, received: Callable[[OccupancyMap | None], None]
    ) -> None:
        self._node, self._log, self._received = node, log, received
        self._name = ""
        self._feed: MapFeed | None = None

    def use(self, name: str) -> None:
        """A ValueError, for a bad file or topic name, leaves the present mask in place."""
        if name == self._name:
            return
        mask = feed = None
        if Path(name).suffix.lower() in FILE_SUFFIXES:
            mask = load_map(name)
        elif name:
            feed = MapFeed(self._node, self._log, self._checked_topic(name), self._received)
        if self._feed is not None:
            self._feed.close()
        self._name, self._feed = name, feed
        self._received(mask)

    def _checked_topic(self, name: str) -> str:
        try:
            return self._node.resolve_topic_name(name, only_expand=True)
        except (RuntimeError, ValueError):
            raise ValueError(f"keepout must be a map's YAML or a topic, not {name!r}") from None

    def require(self, frame: str) -> None:
        """Fail unless the mask, if there is to be one, is here and in this frame."""
        feed = self._feed
        if feed is not None and feed.grid is None:
            message = f"no keepout mask has come on {feed.topic}; publish it, or empty `keepout`"
            raise PlanningError(Reason.NO_MAP, message)
        if feed is not None and feed.frame != frame:
            message = f"the keepout mask is in the frame {feed.frame}, but the map is in {frame}"
            raise PlanningError(Reason.TF_ERROR, message)
