"""The way that a robot is to drive."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.poses import Pose
from planner_node.geometry.track import Track

MAX_SHOWN = 200  # bodies along one path


@dataclass(frozen=True, eq=False)
class Path:
    """In metres and radians in the map's frame. Its arrays are read-only views of its track."""

    track: Track
    poses: NDArray[np.float64]  # rows of x, y, yaw, at most `pose_spacing` apart
    directions: NDArray[np.int8]  # of the step from each pose: 1 forwards, -1 back, 0 a spin
    waypoints: NDArray[np.float64]  # rows of x, y: the ends, the corners, and the poses on arcs
    length: float
    way_out: float  # how much of its beginning leads from an unsafe start to free floor
    leeway: float = field(default=0.0, kw_only=True)  # how much may go against a zone's arrow

    @property
    def cusps(self) -> NDArray[np.intp]:
        """The indices of the poses from which it sets off the other way."""
        moving = np.flatnonzero(self.directions)
        return moving[1:][np.diff(self.directions[moving]) != 0]

    def to_show(self, reach: float) -> NDArray[np.intp]:
        """The indices of poses at which to draw a body of this reach, about that far apart."""
        steps = np.abs(np.diff(self.poses[:, :2] @ [1, 1j]))
        turns = np.abs(np.diff(np.unwrap(self.poses[:, 2])))
        travel = np.append(0, (steps + turns * reach).cumsum())
        gap = max(reach, travel[-1] / MAX_SHOWN, 1e-3)
        return travel.searchsorted(np.arange(0, travel[-1], gap))

    def reversing_steps(self) -> NDArray[np.float64]:
        """For each, the x and y of its two ends."""
        return np.stack([self.poses[:-1, :2], self.poses[1:, :2]], axis=1)[self.directions[:-1] < 0]

    def __post_init__(self) -> None:
        self.poses.setflags(write=False)
        self.directions.setflags(write=False)
        self.waypoints.setflags(write=False)


AnyPath = Path | Iterable[Pose]
