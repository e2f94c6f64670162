"""What all the stages of one request share."""

from collections.abc import Callable
from typing import NamedTuple

from planner_node.concurrency.budget import Budget
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point, Pose
from planner_node.maps.occupancy import OccupancyMap
from planner_node.search.core.events import Events
from planner_node.world.view import View

Watch = Callable[[Events], None] | None  # is given a search's events, in batches

_TOLERANCE = PlannerConfig.parameters()["tolerance"]


class Request(NamedTuple):
    """One whole world and one budget, however many searches the answer takes."""

    view: View
    costmap: Costmap  # the view, inflated
    budget: Budget


def check_count(what: str, count: int, limit: int) -> None:
    if not 0 < count <= limit:
        message = (
            f"a request takes 1 to {limit:,} {what}, and this has {'more' if count else 'none'}"
        )
        raise PlanningError(Reason.INVALID_REQUEST, message)


def checked_tolerance(config: PlannerConfig, tolerance: float | None) -> float:
    """The caller's or, without one, the parameter's."""
    if tolerance is None:
        return config.tolerance
    try:
        return _TOLERANCE.checked("tolerance", tolerance)
    except ValueError as error:
        raise PlanningError(Reason.INVALID_REQUEST, str(error)) from None


def on_map(grid: OccupancyMap, name: str, pose: Pose, reason: Reason) -> Point:
    point = grid.locate(pose[0], pose[1])
    if point is None:
        where = f"({pose[0]:g}, {pose[1]:g})"
        message = f"the {name} {where} is off the map, which spans {grid.describe_bounds()}"
        raise PlanningError(reason, message)
    return point
