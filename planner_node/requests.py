"""Checking what a caller asks for, and stopping when they no longer want it."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from planner_node.config import PlannerConfig
from planner_node.errors import PlanningError, Reason
from planner_node.maps.occupancy import OccupancyMap, Point
from planner_node.paths.ends import locate

Pose = Sequence[float]  # x, y and optionally yaw
Cancelled = Callable[[], bool] | None


def checked_pose(name: str, pose: Pose) -> tuple[float, ...]:
    try:
        numbers = () if isinstance(pose, str) else tuple(map(float, pose))
        if len(numbers) in (2, 3) and all(map(math.isfinite, numbers)):
            return numbers
    except (TypeError, ValueError):
        pass
    message = f"the {name} must be finite numbers, (x, y) or (x, y, yaw), not {pose!r}"
    raise PlanningError(Reason.INVALID_REQUEST, message)


def check_count(what: str, count: int, limit: int) -> None:
    if not 0 < count <= limit:
        message = (
            f"a request takes 1 to {limit:,} {what}, and this has {'more' if count else 'none'}"
        )
        raise PlanningError(Reason.INVALID_REQUEST, message)


def on_map(grid: OccupancyMap, name: str, pose: Pose, reason: Reason) -> Point:
    point = locate(grid, pose[0], pose[1])
    if point is None:
        where = f"({pose[0]:g}, {pose[1]:g})"
        message = f"the {name} {where} is off the map, which spans {grid.describe_bounds()}"
        raise PlanningError(reason, message)
    return point


def with_tolerance(config: PlannerConfig, tolerance: float) -> PlannerConfig:
    try:
        return replace(config, tolerance=tolerance)
    except ValueError as error:
        raise PlanningError(Reason.INVALID_REQUEST, str(error)) from None


def poller(
    seconds: float, cancelled: Cancelled, name: str = "max_planning_time"
) -> Callable[[], None]:
    """A function that raises once the request is cancelled, or `seconds` from now."""
    deadline = time.monotonic() + seconds

    def poll() -> None:
        if cancelled is not None and cancelled():
            raise PlanningError(Reason.CANCELLED, "the request was cancelled")
        if time.monotonic() >= deadline:
            message = f"no answer within {name} ({seconds:g} s); raise it, or use a faster search"
            raise PlanningError(Reason.TIMEOUT, message)

    return poll
