"""From corners on the grid to evenly spaced poses in the world, facing along the path."""

import cython
import numpy as np
from cython.cimports.libc.math import atan2, ceil, cos, sin, sqrt

from planner_node.errors import PlanningError, Reason

MAX_POSES = 1_000_000


def check_pose_count(count: float) -> None:
    if not count <= MAX_POSES:
        message = f"the path needs more poses than the limit of {MAX_POSES:,}; raise pose_spacing"
        raise PlanningError(Reason.INVALID_REQUEST, message)


def in_world(origin: tuple, resolution: cython.double, points: list) -> np.ndarray:
    """`OccupancyMap.to_world` for a list of (u, v), without its overhead for each point."""
    x: cython.double
    y: cython.double
    yaw: cython.double
    x, y, yaw = origin
    cosine: cython.double = cos(yaw)
    sine: cython.double = sin(yaw)
    array = np.empty((len(points), 2))
    world: cython.double[:, ::1] = array
    row: cython.Py_ssize_t
    u: cython.double
    v: cython.double
    for row, (u, v) in enumerate(points):
        world[row, 0] = x + resolution * (cosine * u - sine * v)
        world[row, 1] = y + resolution * (sine * u + cosine * v)
    return array


def even_poses(waypoints: cython.double[:, ::1], spacing: cython.double) -> tuple:
    """Rows of x, y and yaw that include every waypoint, and the length. A lone pose has yaw 0."""
    last: cython.Py_ssize_t = waypoints.shape[0] - 1
    leg: cython.Py_ssize_t
    dx: cython.double
    dy: cython.double
    length: cython.double = 0
    count: cython.double = 1
    for leg in range(last):
        dx, dy = (
            waypoints[leg + 1, 0] - waypoints[leg, 0],
            waypoints[leg + 1, 1] - waypoints[leg, 1],
        )
        length += sqrt(dx * dx + dy * dy)
        count += gaps(dx, dy, spacing)
    check_pose_count(count)

    array = np.empty((int(count), 3))
    poses: cython.double[:, ::1] = array
    row: cython.Py_ssize_t = 0
    yaw: cython.double = 0
    for leg in range(last):
        x: cython.double = waypoints[leg, 0]
        y: cython.double = waypoints[leg, 1]
        dx, dy = waypoints[leg + 1, 0] - x, waypoints[leg + 1, 1] - y
        yaw = atan2(dy, dx)
        steps: cython.int = cython.cast(cython.int, gaps(dx, dy, spacing))
        dx, dy = dx / steps, dy / steps
        step: cython.int
        for step in range(steps):
            poses[row, 0], poses[row, 1], poses[row, 2] = x + step * dx, y + step * dy, yaw
            row += 1
    poses[row, 0], poses[row, 1], poses[row, 2] = waypoints[last, 0], waypoints[last, 1], yaw
    return array, length


@cython.cfunc
@cython.exceptval(check=False)
def gaps(dx: cython.double, dy: cython.double, spacing: cython.double) -> cython.double:
    # A leg of exactly n spacings, give or take rounding, has n gaps.
    return max(ceil(sqrt(dx * dx + dy * dy) / spacing - 1e-9), 1.0)
