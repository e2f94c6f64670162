"""Places along a polyline: rows of x and y, in metres unless any unit will do."""

import numpy as np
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
    along, gaps = _nearest_on_each_leg(beyond(points, since) if since else points, position)
    leg = gaps.argmin()
    return since + float(along[leg]), float(gaps[leg])


def progress_along(
    points: NDArray[np.float64], position: Pose, since: float = 0.0
) -> tuple[float, float]:
    """How far along a polyline a robot has come, at least `since`, and how far off it it is.

    A path may pass a place twice, and the later pass may be the nearer. The robot is then taken to
    be on the earlier one, so that no part of the path counts as driven before it has been.
    """
    along, gaps = _nearest_on_each_leg(beyond(points, since), position)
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
    along = distances_along(points[:, :2])
    later = points[along > distance, :2]
    if not len(later):
        return points[-1:, :2]
    cut = points_at(points[:, :2], np.array([distance]))
    # So near a corner, rounding would give the first leg any heading.
    return later if along[-len(later)] - distance < SAME_PLACE else np.vstack([cut, later])


def _nearest_on_each_leg(
    points: NDArray[np.float64], position: Pose
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Its distance along the polyline, and from `position`. The last point is a leg, too."""
    offsets = np.asarray(position[:2]) - points[:, :2]
    legs = np.diff(points[:, :2], axis=0, append=points[-1:, :2])
    lengths = np.hypot(*legs.T)
    shares = np.clip((offsets * legs).sum(axis=1) / np.maximum(lengths**2, 1e-18), 0, 1)
    gaps = np.hypot(*(offsets - shares[:, np.newaxis] * legs).T)
    return lengths.cumsum() - (1 - shares) * lengths, gaps
