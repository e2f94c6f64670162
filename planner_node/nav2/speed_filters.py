"""The costmap's speed filters. Each keeps its mask to itself, so we listen to the same topics."""

import logging
import posixpath
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from planner_node.maps.occupancy import OccupancyMap
from planner_node.nav2.costmap import Layout
from planner_node.planner import Planner
from planner_node.search.algorithms import BY_NAME
from planner_node.sources.zone_feed import Subscription

log = logging.getLogger("planner_node")

PERCENT, ABSOLUTE = 1, 2  # the types of CostmapFilterInfo that a SpeedFilter takes

# Takes the message's type, a latched topic and a callback. A bad name raises ValueError.
Listen = Callable[[str, str, Callable[..., None]], Subscription]


class Filter(NamedTuple):
    """A layer of the costmap that has a `filter_info_topic`, as the C++ half gives it."""

    plugin: str
    info_topic: str
    namespace: str  # in which it looks for its topics
    is_enabled: Callable[[], bool]  # a service can change that at any time


class SpeedFilter:
    """As in Nav2, new info applies to the last mask at once, and no mask means no limit."""

    def __init__(self, layer: Filter, frame: str, listen: Listen) -> None:
        self.is_enabled = layer.is_enabled
        self.mask: OccupancyMap | None = None
        self.scale: dict[str, Any] = {}  # the keywords of `update_speed_mask`
        self._namespace, self._frame, self._listen = layer.namespace, frame, listen
        self._subscriptions: dict[str, Subscription] = {}
        self._subscribe("CostmapFilterInfo", layer.info_topic, self._on_info)

    def close(self) -> None:
        while self._subscriptions:
            self._subscriptions.popitem()[1].close()

    def _subscribe(self, kind: str, topic: str, callback: Callable[..., None]) -> None:
        if earlier := self._subscriptions.pop(kind, None):
            earlier.close()
        try:
            in_full = posixpath.join(self._namespace, topic)
            self._subscriptions[kind] = self._listen(kind, in_full, callback)
        except ValueError:
            log.warning("not weighing the speed filter: %r is not a topic's name", topic)

    def _on_info(self, kind: int, mask_topic: str, base: float, multiplier: float) -> None:
        if kind in (PERCENT, ABSOLUTE):  # the filter itself logs any other
            self.scale = {"base": base, "multiplier": multiplier, "is_percent": kind == PERCENT}
            self._subscribe("OccupancyGrid", mask_topic, self._on_mask)

    def _on_mask(self, cells: bytes, fields: Sequence[Any], frame: str) -> None:
        """The origin's yaw is left out, since the filter ignores it."""
        topic, layout = self._subscriptions["OccupancyGrid"].topic, Layout(*fields)
        try:
            if frame != self._frame:
                raise ValueError(
                    f"it is in the frame {frame!r}, and the costmap in {self._frame!r}"
                )
            values = np.frombuffer(cells, np.int8).reshape(layout.height, layout.width)
            if (mask := OccupancyMap(values, layout.resolution, layout.origin)) != self.mask:
                self.mask = mask
                log.info("weighing the speed limits on %s, while their filter is enabled", topic)
        except ValueError as error:
            self.mask = None
            log.warning("not weighing the speed limits on %s: %s", topic, error)


class SpeedFilters:
    def __init__(self, layers: Sequence[Filter], frame: str, listen: Listen) -> None:
        ours = [layer for layer in layers if layer.plugin.endswith("SpeedFilter")]
        self._filters = [SpeedFilter(layer, frame, listen) for layer in ours]
        self._unable = ""  # the algorithm that was last warned of
        if len(ours) > 1:
            log.warning("of the costmap's speed filters, only the first that is enabled is weighed")

    def update(self, planner: Planner) -> None:
        """Give it the newest mask. That takes no time if it has it already.

        An algorithm that cannot weigh it plans without, since the controller still slows down.
        """
        live = ((each.mask, each.scale) for each in self._filters if each.is_enabled())
        mask, scale = next(live, (None, {}))
        if mask is not None and not BY_NAME[algorithm := planner.config.algorithm].obeys_rules:
            if algorithm != self._unable:
                log.warning("not weighing the speed limits, since algorithm %s cannot", algorithm)
            mask, self._unable = None, algorithm
        planner.update_speed_mask(mask, **scale)

    def close(self) -> None:
        for each in self._filters:
            each.close()
