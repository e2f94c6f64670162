"""A node's log, which no stream of requests or bad messages can flood."""

import logging
import time
from collections import defaultdict, deque

from rclpy.node import Node

BURST = 5  # lines on one subject
WINDOW = 10.0  # seconds
REMEMBERED = 100


class Log:
    def __init__(self, node: Node) -> None:
        self._logger = node.get_logger()
        self._times: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=BURST))
        self._said: deque[str] = deque(maxlen=REMEMBERED)

    def info(self, subject: str, text: str) -> None:
        if self._may_speak(subject):
            self._logger.info(text)

    def warning(self, subject: str, text: str) -> None:
        if self._may_speak(subject):
            self._logger.warning(text)

    def once(self, text: str) -> None:
        """Warn of something that saying again would add nothing to."""
        if text not in self._said:
            self._said.append(text)
            self._logger.warning(text)

    def _may_speak(self, subject: str) -> bool:
        times, now = self._times[subject], time.monotonic()
        if len(times) == BURST and now - times[0] < WINDOW:
            return False
        times.append(now)
        return True


class LibraryLog(logging.Handler):
    """Passes the planner's own warnings to ROS."""

    def __init__(self, log: Log) -> None:
        super().__init__()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        self._log.once(record.getMessage())
