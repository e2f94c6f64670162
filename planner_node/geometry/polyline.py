"""Places along a polyline: rows of x and y, in metres unless any unit will do."""

import cython
import numpy as np
from cython.cimports.libc.math import hypot
from numpy.typing import ArrayLike, NDArray

from planner_node.geometry.poses import Pose

SAME_PLACE = 1e-3  # metres
# Where a path passes the robot twice, the later pass counts only if it is nearer: by this share of
# the path between the two, or else by this many metres.
SKIP_COST = 0.2
CLEARLY_NEARER = 0.5


def distances_along(points: ArrayLike) -> NDArray[np.float64]:
    """From the first point to each, in the points' own unit."""
    return np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())


def points_at(points: ArrayLike, distances: NDArray[np.floating]) -> NDArray[np.float64]:
    """A row for each of these distances along a polyline, in the points' own unit."""
    along = distances_along(points)
    return np.column_stack([np.interp(distances, along, axis) for axis in np.transpose(points)])


def nearest_on(
    points: NDArray[np.float64], position: Pose, since: float = 0.0
) -> tuple[float, float]:
    """How far along a polyline, at least `since`, its nearest point lies, and how far away."""
    along, gaps = _nearest_on_each_leg(_rows_beyond(points, since), position)
    gap = min(gaps)
    return since + along[gaps.index(gap)], gap


def progress_along(
    points: NDArray[np.float64], position: Pose, since: float = 0.0
) -> tuple[float, float]:
    """How far along a polyline a robot has come, at least `since`, and how far off it it is.

    A path may pass a place twice, and the later pass may be the nearer. The robot is then taken to
    be on the earlier one, so that no part of the path counts as driven before it has been.
    """
    along, gaps = np.array(_nearest_on_each_leg(_rows_beyond(points, since), position))
    first = np.argmax(gaps <= gaps.min() + CLEARLY_NEARER)
    leg = first + (gaps + SKIP_COST * along)[first:].argmin()
    # Among short legs, that cost has stopped it just short of the nearest point.
    while (
        leg + 1 < len(gaps)
        and gaps[leg + 1] < gaps[leg]
        and along[leg + 1] < along[leg] + gaps[leg]
    ):
        leg += 1
    return since + float(along[leg]), float(gaps[leg])


def beyond(points: NDArray[np.float64], distance: float) -> NDArray[np.float64]:
    """The rest of a polyline after `distance` metres; at least its last point."""
    return np.array(_rows_beyond(points, distance))


def _rows_beyond(points: NDArray[np.float64], distance: cython.double) -> list:
    rows: list = points[:, :2].tolist()
    along: cython.double = 0
    corner: cython.Py_ssize_t
    for corner in range(1, len(rows)):
        (x0, y0), (x1, y1) = rows[corner - 1], rows[corner]
        length: cython.double = hypot(x1 - x0, y1 - y0)
        along += length
        if along > distance:
            # So near a corner, rounding would give the first leg any heading.
            if along - distance < SAME_PLACE:
                return rows[corner:]
            share = 1 - (along - distance) / length if distance > 0 else 0.0
            return [[x0 + share * (x1 - x0), y0 + share * (y1 - y0)], *rows[corner:]]
    return rows[len(rows) - 1 :]


def _nearest_on_each_leg(rows: list, position: Pose) -> tuple[list, list]:
    """Its distance along the polyline, and from `position`. The last point is a leg, too."""
    distances, gaps = [], []
    along: cython.double = 0
    leg: cython.Py_ssize_t
    for leg in range(len(rows)):
        origin, target = rows[leg], rows[min(leg + 1, len(rows) - 1)]
        dx: cython.double = target[0] - origin[0]
        dy: cython.double = target[1] - origin[1]
        east: cython.double = position[0] - origin[0]
        north: cython.double = position[1] - origin[1]
        length: cython.double = hypot(dx, dy)
        share: cython.double = (east * dx + north * dy) / max(length * length, 1e-18)
        share = min(max(share, 0.0), 1.0)
        distances.append(along + share * length)
        gaps.append(hypot(east - share * dx, north - share * dy))
        along += length
    return distances, gaps
