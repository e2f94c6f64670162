"""What a `Tracker` tells its owner."""

from dataclasses import dataclass

from planner_node.errors import PlanningError
from planner_node.geometry.poses import Pose
from planner_node.planners.plan import Plan


@dataclass(frozen=True)
class PathFound:
    """The robot is to follow this plan, in place of any other."""

    plan: Plan
    stops: list[Pose]  # those that remain, in order
    why: str = ""  # it was planned, in words


@dataclass(frozen=True)
class PathWithdrawn:
    """The robot is to stop."""


@dataclass(frozen=True)
class Failed:
    """Told once, however often the same reason recurs."""

    error: PlanningError
    stops: list[Pose]  # those that remain; none if they cannot be placed on the map


@dataclass(frozen=True)
class Visited:
    """The robot has come to one of the several stops of a tour."""

    stop: int  # its index, as the stops were sent
    remaining: list[Pose]


@dataclass(frozen=True)
class Arrived:
    """The robot rests at its last stop."""


Event = PathFound | PathWithdrawn | Failed | Visited | Arrived
