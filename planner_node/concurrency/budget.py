"""The one deadline and the one cancel that all the stages of a request share."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from planner_node.errors import PlanningError, Reason

T = TypeVar("T")

Cancelled = Callable[[], bool] | None  # a caller's way to give up
Poll = Callable[[], None]  # raises to stop the work; a stage calls it every few milliseconds


def never_stop() -> None:
    """The `Poll` of work that nobody can cancel."""


def cancel_poll(cancelled: Cancelled) -> Poll:
    """A `Poll` with no deadline, as for preparing a map."""
    if cancelled is None:
        return never_stop

    def poll() -> None:
        if cancelled():
            raise PlanningError(Reason.CANCELLED, "the request was cancelled")

    return poll


class Budget:
    """`seconds` for each of the request's `goals`, counted from now."""

    def __init__(self, seconds: float, poll_cancel: Poll = never_stop, goals: int = 1) -> None:
        self.poll_cancel = poll_cancel
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds * goals

    def poll(self) -> None:
        self.poll_cancel()
        if time.monotonic() >= self._deadline:
            raise PlanningError(
                Reason.TIMEOUT,
                f"no answer within max_planning_time ({self._seconds:g} s); raise it, or use a "
                "faster search",
            )


@contextmanager
def until_timeout() -> Iterator[None]:
    """For work that an answer can do without. A timeout ends only that work."""
    try:
        yield
    except PlanningError as error:
        if error.reason is not Reason.TIMEOUT:
            raise


def polled(items: Iterable[T], poll: Poll) -> Iterator[T]:
    """The same items, with a poll before each."""
    for item in items:
        poll()
        yield item
