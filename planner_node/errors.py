"""What can go wrong, by name."""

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


class PlanningError(Exception):
    """A request failed. `reason` is for programs; the message says what the user can change."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
