"""A mask or a zone set, from the file or the topic that a parameter names."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from planner_node.config.node_settings import FILE_SUFFIXES
from planner_node.errors import PlanningError, Reason

T = TypeVar("T")


class Feed(Protocol):
    """The good messages of one topic."""

    topic: str
    frame: str  # of the last one; empty if they have none

    def close(self) -> None: ...


class Source(Generic[T]):
    """`update` is given each value, or None for no source, and `changed` is called after it.

    `listen` opens a feed, or raises ValueError for a name that no topic can have.
    """

    def __init__(
        self,
        parameter: str,
        noun: str,
        load: Callable[[str], T],
        listen: Callable[[str, Callable[[T], None]], Feed],
        update: Callable[[T | None], None],
        changed: Callable[[], None] = lambda: None,
    ) -> None:
        self.parameter, self._noun = parameter, noun
        self._load, self._listen, self._update, self._changed = load, listen, update, changed
        self._name, self._is_awaited = "", False
        self._feed: Feed | None = None

    def opened(self, name: str, undo: ExitStack) -> Callable[[], None]:
        """Read the file, even if it is the same one, or subscribe. It may raise ValueError.

        Nothing changes until the result is called, so that several sources can change as one.
        """
        if Path(name).suffix.lower() in FILE_SUFFIXES:
            return partial(self._use, name, None, self._load(name))
        if name == self._name:
            return lambda: None
        if not name:
            return partial(self._use, name, None, None)
        try:
            feed = self._listen(name, self._receive)
        except ValueError:
            files = ", ".join(FILE_SUFFIXES)
            message = f"{self.parameter} must be a file ({files}) or a topic, not {name!r}"
            raise ValueError(message) from None
        undo.callback(feed.close)
        return partial(self._use, name, feed, None)

    def require(self, frame: str) -> None:
        """Fail unless what was named is here, and in the map's frame."""
        if (feed := self._feed) is None:
            return
        if self._is_awaited:
            advice = f"publish it, or empty `{self.parameter}`"
            raise PlanningError(
                Reason.NO_MAP, f"no {self._noun} has come on {feed.topic}; {advice}"
            )
        if feed.frame not in ("", frame):
            message = f"the {self._noun} is in the frame {feed.frame}, but the map is in {frame}"
            raise PlanningError(Reason.TF_ERROR, message)

    def close(self) -> None:
        if self._feed is not None:
            self._feed.close()

    def _use(self, name: str, feed: Feed | None, value: T | None) -> None:
        """The old value stays while a new one is awaited, for a request that has just begun."""
        self.close()
        if feed is None:
            self._update(value)
        self._name, self._is_awaited, self._feed = name, feed is not None, feed
        self._changed()

    def _receive(self, value: T) -> None:
        self._update(value)
        self._is_awaited = False
        self._changed()
