"""The planning thread. Callbacks hand it jobs, and never wait for it."""

import threading
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from planner_node.errors import PlanningError, Reason, as_planning_error

T = TypeVar("T")

MAX_WAITING = 100  # requests


class Worker:
    """Runs jobs in order. Each outcome, a value or a `PlanningError`, goes back to the executor."""

    def __init__(self, node: Node) -> None:
        self.stopping = False
        self._node = node
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Callable[[Any], None]] | None]
        self._jobs = SimpleQueue()
        self._finished: deque[tuple[Callable[[Any], None], Any]] = deque()
        self._wake = node.create_guard_condition(self._deliver, ReentrantCallbackGroup())
        self._thread = threading.Thread(target=self._work, name="planning", daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], T], done: Callable[[T | PlanningError], None]) -> None:
        self._jobs.put((job, done))

    async def run(self, job: Callable[[], T]) -> T:
        """For a request that must be answered: the job's value, or its `PlanningError` raised."""
        if self._jobs.qsize() >= MAX_WAITING:
            raise PlanningError(
                Reason.BUSY, f"{MAX_WAITING} requests are waiting already; send fewer at once"
            )
        future = Future(executor=self._node.executor)
        self.submit(job, future.set_result)
        outcome = await future
        if isinstance(outcome, PlanningError):
            raise outcome
        return outcome

    def stop(self) -> None:
        self.stopping = True
        self._jobs.put(None)
        self._thread.join()

    def _work(self) -> None:
        while (entry := self._jobs.get()) and not self.stopping:
            job, done = entry
            try:
                self._finished.append((done, job()))
            except Exception as error:
                self._finished.append((done, as_planning_error(error)))
            self._wake.trigger()

    def _deliver(self) -> None:
        try:
            while self._finished:
                done, outcome = self._finished.popleft()
                done(outcome)
        finally:
            if self._finished:
                self._wake.trigger()


class CoalescedJob:
    """A job that only needs doing for the newest state, however often it is asked for."""

    def __init__(
        self, worker: Worker, job: Callable[[], None], failed: Callable[[PlanningError], None]
    ) -> None:
        self._worker, self._job, self._failed = worker, job, failed
        self._waiting = False

    def request(self) -> None:
        if not self._waiting:
            self._waiting = True
            self._worker.submit(self._run, self._done)

    def _run(self) -> None:
        self._waiting = False
        self._job()

    def _done(self, outcome: PlanningError | None) -> None:
        if outcome is not None:
            self._failed(outcome)
