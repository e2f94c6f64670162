"""What can go wrong, by name."""

from collections.abc import Sequence
from enum import Enum, auto


class MapError(ValueError):
    """A map, or its file, cannot be used."""


class Reason(Enum):
    """Why a request has no path."""

    NO_MAP = auto()
    INVALID_REQUEST = auto()
    START_OUTSIDE_MAP = auto()
    GOAL_OUTSIDE_MAP = auto()
    START_OCCUPIED = auto()
    GOAL_OCCUPIED = auto()
    NO_PATH = auto()
    TIMEOUT = auto()
    CANCELLED = auto()
    INTERNAL_ERROR = auto()
    # The rest arise only in a running node.
    NO_START = auto()
    TF_ERROR = auto()
    INACTIVE = auto()
    BUSY = auto()


# The fault is with this goal, and another might be reached.
UNREACHABLE = Reason.NO_PATH, Reason.GOAL_OCCUPIED, Reason.GOAL_OUTSIDE_MAP


class PlanningError(Exception):
    """A request failed. `reason` is for programs; the message says what the user can change."""

    def __init__(self, reason: Reason, message: str, place: Sequence[float] | None = None) -> None:
        super().__init__(reason, message, place)
        self.place = place  # the x and y at which the robot sticks, if that is known
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message

    @property
    def summary(self) -> str:
        """The reason's name and the message, for a log."""
        return f"{self.reason.name}: {self.message}"


class ReversingError(PlanningError):
    """A failure that the robot would not meet if it might reverse."""

    CURE = "set allow_reversing, since reversing would do it"


def as_planning_error(error: Exception) -> PlanningError:
    """For callers that must outlive any failure. A fault of ours is kept as the `__cause__`."""
    if isinstance(error, PlanningError):
        return error
    if isinstance(error, MemoryError):
        message = "out of memory; crop the map or use a coarser resolution"
        return PlanningError(Reason.INTERNAL_ERROR, message)
    failure = PlanningError(Reason.INTERNAL_ERROR, repr(error))
    failure.__cause__ = error
    return failure
