"""A request's failure, whether it was the planner's or the node's."""

import traceback

from planner_node.errors import PlanningError


class Failure(Exception):
    """`reason` is a name from `Reason`, or NO_START, TF_ERROR, INACTIVE, BUSY or INTERNAL_ERROR."""

    def __init__(self, reason: str, message: str, trace: str = "") -> None:
        super().__init__(f"{reason}: {message}")
        self.reason, self.message, self.trace = reason, message, trace

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, Failure):
            return error
        if isinstance(error, PlanningError):
            return cls(error.reason.name, error.message)
        if isinstance(error, MemoryError):
            return cls("INTERNAL_ERROR", "out of memory; crop the map or use a coarser resolution")
        return cls("INTERNAL_ERROR", repr(error), "".join(traceback.format_exception(error)))
