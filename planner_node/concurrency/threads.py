"""Work on other threads. They suffice, since scipy, numpy and the kernels release the GIL.

All are daemons, started for the occasion. An executor's threads would hold up the exit of the
process, and it takes no work once the main thread has ended.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from planner_node.concurrency.budget import Poll, never_stop

T = TypeVar("T")

MAX_THREADS = 4
POLL_PERIOD = 0.005  # seconds, while waiting for another thread


def for_each(parts: Sequence[T], work: Callable[[T], None]) -> None:
    """On several cores. After a failure no other part is begun, and the failure is raised."""
    waiting = deque(parts)
    failures: list[BaseException] = []

    def take_parts() -> None:
        while not failures:
            try:
                part = waiting.popleft()
            except IndexError:
                return
            try:
                work(part)
            except BaseException as failure:
                failures.append(failure)

    threads = min(MAX_THREADS, os.cpu_count() or 1, len(parts))
    helpers = [started(take_parts) for _ in range(threads - 1)]
    take_parts()
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]


def while_polling(work: Callable[[], T], poll: Poll) -> T:
    """The result of work that cannot poll for itself, such as scipy's on a whole map.

    If `poll` raises, the caller stops waiting and the work runs on to its end.
    """
    if poll is never_stop:
        return work()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as failure:
            outcome.set_exception(failure)

    thread = started(run)
    while thread.is_alive():
        poll()
        thread.join(POLL_PERIOD)
    return outcome.result()


def started(target: Callable[[], None], name: str | None = None) -> threading.Thread:
    thread = threading.Thread(target=target, name=name, daemon=True)
    thread.start()
    return thread


class PerProcess(Generic[T]):
    """A lock or an event that a forked child makes anew: the thread that held it is gone."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._by_process: dict[int, T] = {}

    def get(self) -> T:
        process = os.getpid()
        return self._by_process.get(process) or self._by_process.setdefault(process, self._make())
