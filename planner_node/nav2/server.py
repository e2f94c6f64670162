"""What the C++ half tells of the planner server that holds the plugin."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from planner_node.nav2.logs import Write, logging_to
from planner_node.sources.zone_feed import Subscription


class Server(NamedTuple):
    frame: str  # the costmap's
    filters: Sequence[Sequence[Any]]  # the fields of each `Filter`
    # Takes a message's type, a topic, whether it is latched, and a callback for a tuple of fields.
    subscribe: Callable[[str, str, bool, Callable[[tuple], None]], tuple[str, Callable[[], None]]]

    def listen(
        self,
        write: Write,
        kind: str,
        topic: str,
        callback: Callable[..., None],
        latched: bool = True,
    ) -> Subscription:
        """A message that the executor has already taken may come after the end, and is dropped."""
        is_open = True

        def receive(fields: tuple) -> None:
            if is_open:
                with logging_to(write):
                    callback(*fields)

        def close() -> None:
            nonlocal is_open
            is_open = False
            unsubscribe()

        in_full, unsubscribe = self.subscribe(kind, topic, latched, receive)
        return Subscription(in_full, close)


def _no_topics(kind: str, topic: str, *_: Any) -> Any:
    raise ValueError(f"there is no server to subscribe to {topic}")


DETACHED = Server("map", (), _no_topics)  # for a plugin that is called from Python
