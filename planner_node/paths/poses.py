"""Evenly spaced poses along a polyline, facing the way that it runs."""

import cython
import numpy as np
from cython.cimports.libc.math import atan2, ceil, hypot

from planner_node.errors import PlanningError, Reason

MAX_POSES = 1_000_000


def even_poses(waypoints: cython.double[:, ::1], spacing: cython.double) -> tuple:
    """Rows of x, y and yaw with every waypoint among them, and the length. The yaw of a lone one is 0."""
    last: cython.Py_ssize_t = waypoints.shape[0] - 1
    leg: cython.Py_ssize_t
    length: cython.double = 0
    count: cython.double = 1
    for leg in range(last):
        length += leg_length(waypoints, leg)
        count += gaps(leg_length(waypoints, leg), spacing)
    if count > MAX_POSES:
        raise PlanningError(
            Reason.INVALID_REQUEST,
            f"a pose every {spacing:g} m over {length:.0f} m is more than the limit of "
            f"{MAX_POSES:,}; raise pose_spacing",
        )

    array = np.empty((int(count), 3))
    poses: cython.double[:, ::1] = array
    row: cython.Py_ssize_t = 0
    yaw: cython.double = 0
    for leg in range(last):
        dx: cython.double = waypoints[leg + 1, 0] - waypoints[leg, 0]
        dy: cython.double = waypoints[leg + 1, 1] - waypoints[leg, 1]
        yaw = atan2(dy, dx)
        steps: cython.int = cython.cast(cython.int, gaps(leg_length(waypoints, leg), spacing))
        step: cython.int
        for step in range(steps):
            poses[row, 0] = waypoints[leg, 0] + dx * step / steps
            poses[row, 1] = waypoints[leg, 1] + dy * step / steps
            poses[row, 2] = yaw
            row += 1
    poses[row, 0], poses[row, 1], poses[row, 2] = waypoints[last, 0], waypoints[last, 1], yaw
    return array, length


@cython.cfunc
@cython.exceptval(check=False)
def leg_length(waypoints: cython.double[:, ::1], leg: cython.Py_ssize_t) -> cython.double:
    return hypot(
        waypoints[leg + 1, 0] - waypoints[leg, 0], waypoints[leg + 1, 1] - waypoints[leg, 1]
    )


@cython.cfunc
@cython.exceptval(check=False)
def gaps(length: cython.double, spacing: cython.double) -> cython.double:
    # A leg of exactly n spacings, give or take rounding, has n gaps.
    return max(ceil(length / spacing - 1e-9), 1.0)
