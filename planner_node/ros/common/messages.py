"""Between ROS messages and the planner's own types."""

import array
import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from std_msgs.msg import Header

from planner_node.errors import MapError
from planner_node.geometry.poses import yaw_of
from planner_node.maps.occupancy import OccupancyMap, check_size
from planner_node.ros.common.rclpy_internals import stamped_poses

DEFAULT_FRAME = "map"
MAX_TILT = 1e-2  # of a unit quaternion's x and y: about a degree


def frame_of(header: Header, default: str) -> str:
    """A header that names no frame means the default. A leading slash is a ROS 1 habit."""
    return header.frame_id.lstrip("/") or default


def yaw_from(q: Quaternion) -> float:
    """It need not be normalised, and all zeros is no rotation."""
    return yaw_of(q.w, q.x, q.y, q.z)


def pose_from(message: Pose) -> tuple[float, float, float]:
    return message.position.x, message.position.y, yaw_from(message.orientation)


def pose_message(pose: Sequence[float]) -> Pose:
    x, y, yaw = map(float, pose)
    return Pose(position=Point(x=x, y=y), orientation=_quaternion(yaw))


def _quaternion(yaw: float) -> Quaternion:
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def path_message(header: Header, poses: NDArray[np.float64] | None = None) -> Path:
    """For publishing only: see `stamped_poses`."""
    path, turned = Path(header=header), cache(_quaternion)
    rows = [] if poses is None else poses.tolist()
    path.poses.extend(stamped_poses(header, [(x, y, turned(yaw)) for x, y, yaw in rows]))
    return path


def points_from(path: Path) -> NDArray[np.float64]:
    positions = [(stamped.pose.position.x, stamped.pose.position.y) for stamped in path.poses]
    return np.array(positions).reshape(-1, 2)


def poses_from(path: Path) -> NDArray[np.float64]:
    return np.array([pose_from(stamped.pose) for stamped in path.poses]).reshape(-1, 3)


def cells_from(data: "array.array[int]", width: int, height: int) -> NDArray[np.int8]:
    check_size(width, height)
    if len(data) != width * height:
        raise MapError(
            f"its data has {len(data)} cells, but width {width} x height {height} "
            f"makes {width * height}"
        )
    return np.frombuffer(data, np.int8).reshape(height, width)


def map_from(message: OccupancyGrid) -> OccupancyMap:
    info, q = message.info, message.info.origin.orientation
    if math.hypot(q.x, q.y) > MAX_TILT * math.hypot(q.z, q.w):
        raise MapError("its origin is tilted out of the x-y plane; only a yaw can be planned on")
    # The field is float32. Its shortest decimal is the 0.05 that the publisher meant.
    resolution = float(str(np.float32(info.resolution)))
    cells = cells_from(message.data, info.width, info.height)
    return OccupancyMap(cells, resolution, pose_from(info.origin))


def map_message(header: Header, grid: OccupancyMap) -> OccupancyGrid:
    message = OccupancyGrid(header=header)
    message.info.map_load_time = header.stamp
    message.info.resolution = grid.resolution
    message.info.height, message.info.width = grid.data.shape
    message.info.origin = pose_message(grid.origin)
    message.data = array.array("b", grid.data.tobytes())
    return message
