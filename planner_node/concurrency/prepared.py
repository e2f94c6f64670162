"""Whole-map work whose result is kept for later requests."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from planner_node.concurrency.budget import Poll
from planner_node.concurrency.threads import POLL_PERIOD, PerProcess, while_polling

T = TypeVar("T")


class Prepared(Generic[T]):
    """The value last made from a source that changes. One is made at a time.

    A request that is cancelled leaves the work running, so that the next finds it done. Otherwise
    a stream of goals, each cancelling the last, could keep a large map from ever being ready.
    """

    def __init__(self) -> None:
        self._kept: tuple[object, T] | None = None  # the source, and its value
        self._making = PerProcess(threading.Lock)

    @property
    def last(self) -> T | None:
        return self._kept[1] if self._kept else None

    def of(self, source: object) -> T | None:
        """The last value, if it was made from this very source."""
        kept = self._kept
        return kept[1] if kept is not None and kept[0] is source else None

    def get(
        self,
        source: object,
        make: Callable[[T | None], T],
        poll: Poll,
        make_at_once: Callable[[T | None], T | None] | None = None,
    ) -> T:
        """The value for this very source. `make` is given the last value, to reuse what it can.

        `make_at_once` is tried first, on this thread. It gives None if that would take too long.
        """
        if (value := self.of(source)) is not None:
            return value
        making = self._making.get()
        # Waiting here, and not on the other thread, keeps cancelled requests from queuing work.
        while not making.acquire(timeout=POLL_PERIOD):
            poll()
        try:
            value = self.of(source)
            if value is None and make_at_once:
                value = make_at_once(self.last)
            if value is not None:
                self._kept = source, value
                return value
        finally:
            making.release()

        def make_and_keep() -> T:
            with making:
                if self._kept is None or self._kept[0] is not source:
                    self._kept = source, make(self.last)
                return self._kept[1]

        return while_polling(make_and_keep, poll)
