"""Places along a polyline: rows of x and y, in metres."""

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.poses import Pose

SAME_PLACE = 1e-3  # metres
SAME_PASS = 0.5  # metres by which an earlier pass may be farther from the robot, and still count


def nearest_on(points: NDArray[np.float64], position: Pose) -> tuple[float, float]:
    """How far along a polyline its nearest point to `position` lies, and how far away that is."""
    along, gaps = _nearest_on_each_leg(points, position)
    leg = gaps.argmin()
    return float(along[leg]), float(gaps[leg])


def progress_along(
    points: NDArray[np.float64], position: Pose, since: float = 0.0
) -> tuple[float, float]:
    """How far along a polyline a robot has come, at least `since`, and how far off it it is.

    A path may pass a place twice, and the later pass may be the nearer. The robot is then taken to
    be on the earlier one, so that no part of the path counts as driven before it has been.
    """
    ahead = beyond(points, since)
    along, gaps = _nearest_on_each_leg(ahead, position)
    leg = int(np.argmax(gaps <= gaps.min() + SAME_PASS))
    # Follow that pass for as long as it comes nearer. It ends at a turn back, however near.
    legs = np.diff(ahead, axis=0)
    ends = np.hypot(*legs.T).cumsum()
    turns_back = np.append((legs[:-1] * legs[1:]).sum(axis=1) < 0, True)
    while leg < len(legs) and (
        along[leg] >= ends[leg] - SAME_PLACE or (gaps[leg + 1] < gaps[leg] and not turns_back[leg])
    ):
        leg += 1
    return since + float(along[leg]), float(gaps[leg])


def beyond(points: NDArray[np.float64], distance: float) -> NDArray[np.float64]:
    """The rest of a polyline after `distance` metres; at least its last point."""
    along = np.append(0, np.hypot(*np.diff(points[:, :2], axis=0).T).cumsum())
    later = points[along > distance, :2]
    if not len(later):
        return points[-1:, :2]
    cut = [np.interp(distance, along, points[:, axis]) for axis in (0, 1)]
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
