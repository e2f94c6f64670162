"""The way that a robot is to drive."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.spacing import MAX_POSES

# A slice of this is the `directions` of any path that only drives forwards. It takes no memory.
ALL_FORWARDS = np.broadcast_to(np.int8(1), MAX_POSES)


@dataclass(frozen=True, eq=False)
class Path:
    """In metres and radians in the map's frame. Its arrays are read-only."""

    poses: NDArray[np.float64]  # rows of x, y, yaw, at most `pose_spacing` apart
    directions: NDArray[np.int8]  # of travel, at each pose: 1 is forwards
    waypoints: NDArray[np.float64]  # rows of x, y: the ends and the corners
    length: float
    way_out: float  # how much of its beginning leads from an unsafe start to free floor

    def __post_init__(self) -> None:
        self.poses.setflags(write=False)
        self.directions.setflags(write=False)
        self.waypoints.setflags(write=False)
