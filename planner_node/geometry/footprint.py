"""A robot's outline: reading and checking it, and measuring it."""

import json
import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.poses import Point

Footprint = tuple[Point, ...]
Points = NDArray[np.float64]  # rows of x and y

MAX_CORNERS = 128
MAX_REACH = 50.0  # metres from the base point
SAMPLES = 65  # along each side of the outline's box; odd, so that its middle lines are among them
MAX_SPINE = 6  # circles; each is looked up at every pose that is costed
BASE_POINT: Footprint = ((0.0, 0.0),)


def checked_footprint(pairs: Any) -> Footprint | None:
    """From pairs of x and y. A ValueError says what is wrong."""
    try:
        if pairs is None or (isinstance(pairs, list | tuple) and not pairs):
            return None
        corners = np.array(pairs, float)
    except (TypeError, ValueError, OverflowError):
        corners = np.empty(0)
    if corners.shape[1:] != (2,):
        raise ValueError("is not a list of pairs")
    if not np.isfinite(corners).all():
        raise ValueError("is not finite")
    corners = without_repeated_corners(corners)
    if not 3 <= len(corners) <= MAX_CORNERS:
        raise ValueError(f"has {len(corners)} corners, and needs from 3 to {MAX_CORNERS}")
    if np.hypot(*corners.T).max() > MAX_REACH:
        raise ValueError(f"reaches over {MAX_REACH:g} m from the base point; is it in metres?")
    if crosses_itself(corners):
        raise ValueError("crosses or touches itself; give the corners in order round the robot")
    return _points(corners)


def without_repeated_corners(corners: Points) -> Points:
    """A closed ring repeats its first."""
    return corners[(corners != np.roll(corners, -1, axis=0)).any(axis=1)]


def anticlockwise(corners: Points) -> Footprint:
    offsets = corners - corners[0]
    return _points(corners[:: -1 if _cross(offsets, np.roll(offsets, -1, axis=0)).sum() < 0 else 1])


def footprint_text(footprint: Footprint | None) -> str:
    return json.dumps(footprint or [])


class Body(NamedTuple):
    """All that must keep clear: whatever is within `padding` of the outline."""

    outline: Footprint  # anticlockwise about the base point; a circle's is that point alone
    padding: float
    spine: Footprint  # the centres of the widest circles inside it
    half_width: float  # their radius
    centre: Point  # that of the widest circle which is nearest to the base point
    reach: float  # from the base point to its farthest
    covers_base: bool  # the base point of a forklift may lie between its forks

    @property
    def is_circle(self) -> bool:
        return len(self.outline) == 1

    def covers(self, points: Points) -> bool:
        return bool(_depths(np.array(self.outline), points).min() + self.padding >= 0)

    def scaled(self, factor: float) -> "Body":
        return self._replace(
            outline=_points(np.multiply(self.outline, factor)),
            padding=self.padding * factor,
            spine=_points(np.multiply(self.spine, factor)),
            half_width=self.half_width * factor,
            centre=(self.centre[0] * factor, self.centre[1] * factor),
            reach=self.reach * factor,
        )

    def drawn_at(self, poses: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each row of x, y and yaw, the points of a closed line round the body."""
        corners = np.dot(self.outline, [1, 1j])
        if len(corners) == 1:
            corners = self.padding * np.exp(1j * np.linspace(0, math.tau, 24, endpoint=False))
        places = poses[:, :1] + 1j * poses[:, 1:2]
        line = places + np.append(corners, corners[0]) * np.exp(1j * poses[:, 2:])
        return np.dstack([line.real, line.imag])


@lru_cache(maxsize=8)
def body_of(footprint: Footprint | None, padding: float) -> Body:
    """Without a footprint, the `padding` is a circle's radius."""
    if footprint is None:
        return Body(BASE_POINT, padding, BASE_POINT, padding, BASE_POINT[0], padding, True)
    outline = np.array(anticlockwise(np.array(footprint)))
    xs, ys = np.linspace(outline.min(axis=0), outline.max(axis=0), SAMPLES).T
    samples = np.vstack([BASE_POINT, outline, np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2)])
    depths = _depths(outline, samples)
    deepest = depths >= 0.99 * depths.max() - 1e-9
    spine = _spread_out(samples[deepest], 0.75 * depths.max())
    x, y = samples[deepest][np.hypot(*samples[deepest].T).argmin()].tolist()
    half_width, reach = float(depths[deepest].min()), float(np.hypot(*outline.T).max())
    return Body(
        _points(outline),
        padding,
        _points(spine),
        half_width + padding,
        (x, y),
        reach + padding,
        covers_base=bool(depths[0] + padding >= 0),
    )


def _points(rows: Points) -> Footprint:
    return tuple(map(tuple, rows.tolist()))


def _cross(a: Points, b: Points) -> NDArray[np.float64]:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _distances_to_edges(outline: Points, points: Points) -> NDArray[np.float64]:
    """A row for each point, and a column for the edge from each corner to the next."""
    edges, offsets = np.roll(outline, -1, axis=0) - outline, points[:, np.newaxis] - outline
    squares = np.maximum((edges**2).sum(axis=-1), 1e-30)
    along = np.clip((offsets * edges).sum(axis=-1) / squares, 0, 1)
    return np.linalg.norm(offsets - along[..., np.newaxis] * edges, axis=-1)


def _depths(outline: Points, points: Points) -> NDArray[np.float64]:
    """Each point's distance from the outline, negative outside it."""
    to_corners = outline - points[:, np.newaxis]
    to_next = np.roll(to_corners, -1, axis=1)
    winding = np.arctan2(_cross(to_corners, to_next), (to_corners * to_next).sum(axis=-1))
    is_inside = winding.sum(axis=1) > math.pi
    return np.where(is_inside, 1, -1) * _distances_to_edges(outline, points).min(axis=1)


def crosses_itself(corners: Points) -> bool:
    edges = np.roll(corners, -1, axis=0) - corners
    sides = np.sign(_cross(edges, corners[:, np.newaxis] - corners))
    straddles = sides * np.roll(sides, -1, axis=0) < 0
    # Each corner lies on its own two edges.
    touches = (_distances_to_edges(corners, corners) < 1e-9).sum(axis=1) > 2
    np.fill_diagonal(straddles, False)
    is_own = np.roll(np.eye(len(corners), dtype=bool), 1, axis=0)
    straddles &= ~(is_own | is_own.T)
    return bool(touches.any() or (straddles & straddles.T).any())


def _spread_out(points: Points, spacing: float) -> Points:
    """The outermost, and then each that is farthest from those chosen, while it is so far."""
    chosen = [points[np.hypot(*(points - points.mean(axis=0)).T).argmax()]]
    while len(chosen) < MAX_SPINE:
        gaps = np.linalg.norm(points[:, np.newaxis] - chosen, axis=-1).min(axis=1)
        if gaps.max() <= (spacing if len(chosen) > 1 else spacing / 4):
            break
        chosen.append(points[gaps.argmax()])
    return np.array(chosen)
