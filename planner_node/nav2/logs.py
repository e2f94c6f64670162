"""Sending the planner's log lines to the Nav2 server whose call gave rise to them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Write = Callable[[int, str], None]  # takes a level, which Python and ROS number alike, and a line

# One process may hold several servers, each with several plugins.
_write: ContextVar[Write | None] = ContextVar("write", default=None)


class _ToCaller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (write := _write.get()) is not None:
            write(record.levelno, self.format(record))


@contextmanager
def logging_to(write: Write) -> Iterator[None]:
    """For what this thread logs within the block."""
    token = _write.set(write)
    try:
        yield
    finally:
        _write.reset(token)


_logger = logging.getLogger("planner_node")
_logger.addHandler(_ToCaller())
_logger.setLevel(logging.INFO)
