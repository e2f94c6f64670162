"""The result of planning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Plan:
    """A path, in metres and radians in the map's frame."""

    poses: NDArray[np.float64]  # rows of x, y, yaw, at most `pose_spacing` apart
    waypoints: NDArray[np.float64]  # rows of x, y: the ends and the corners
    length: float
    cost: float  # the integral of 1 + cost_penalty * soft cost over the length
    goal_moved: float  # how far a blocked goal was moved
    expanded: int  # cells that the grid search expanded
    seconds: float  # not counting the preparation of the map


def join_plans(legs: Sequence[Plan]) -> Plan:
    """Legs that each begin where the one before ends, as one plan with no repeated pose."""
    *earlier, last = legs
    return Plan(
        poses=np.vstack([*(leg.poses[:-1] for leg in earlier), last.poses]),
        waypoints=np.vstack([*(leg.waypoints[:-1] for leg in earlier), last.waypoints]),
        length=sum(leg.length for leg in legs),
        cost=sum(leg.cost for leg in legs),
        goal_moved=last.goal_moved,
        expanded=sum(leg.expanded for leg in legs),
        seconds=sum(leg.seconds for leg in legs),
    )
