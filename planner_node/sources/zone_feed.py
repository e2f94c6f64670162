"""The zone sets on a topic of `std_msgs/String`."""

from collections.abc import Callable
from typing import NamedTuple

from planner_node.errors import MapError
from planner_node.rules.zone_file import parse_zones
from planner_node.rules.zones import ZoneSet


class Subscription(NamedTuple):
    topic: str  # in full
    close: Callable[[], None]


# Takes a topic, a callback, and whether it is latched. A bad name raises ValueError.
Subscribe = Callable[[str, Callable[..., None], bool], Subscription]


class ZoneFeed:
    """Calls `received` for each good set. A bad one is warned of, and changes nothing.

    A latched subscription hears no volatile publisher, and a volatile one misses a set that was
    latched earlier. So there is one of each, and what comes by both counts once.
    """

    def __init__(
        self,
        subscribe: Subscribe,
        warn: Callable[[str], None],
        topic: str,
        received: Callable[[ZoneSet], None],
    ) -> None:
        self._warn, self._received = warn, received
        self._last: str | bytes | None = None
        self._has_good_set = False
        self._subscriptions = [subscribe(topic, self._on_text, kind) for kind in (True, False)]
        self.topic, self.frame = self._subscriptions[0].topic, ""

    def close(self) -> None:
        while self._subscriptions:
            self._subscriptions.pop().close()

    def _on_text(self, text: str | bytes) -> None:
        if text == self._last:
            return
        self._last = text
        try:
            zones = parse_zones(text)
        except MapError as error:
            kept = "; keeping the last good set" if self._has_good_set else ""
            self._warn(f"refused a zone set on {self.topic}: {error}{kept}")
            return
        self._has_good_set = True
        self._received(zones)
