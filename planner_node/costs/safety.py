"""The one check: where a path first becomes unsafe, by the map, the mask and the robot together.

Points are (u, v) on the map, and distances are in cells.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from planner_node.costs.obstacles import IGNORED, Obstacles
from planner_node.geometry.poses import Point, between

# The robot may touch something where it starts, so this many roundings of a way out are not tested.
FIRST_TOUCH = 1000
PRECISION = 0.01  # cells, of the place where a path becomes unsafe


class Allowance(NamedTuple):
    """How much of a path's beginning may be a way out from an unsafe start."""

    straight: float  # must only keep the start's clearance, and may begin in closed cells
    through_zones: float = 0.0  # follows that; if there is any, both may cross keepout zones


class Stretch(NamedTuple):
    """What the next `length` of a path must keep to."""

    length: float
    from_obstacles: float
    from_zones: float
    may_begin_closed: bool

    def allows(self, obstacles: Obstacles, origin: Point, target: Point) -> bool:
        return obstacles.keeps(origin, target, *self[1:])


def first_unsafe(
    obstacles: Obstacles, points: Sequence[Point], allowance: Allowance | None = None
) -> float | None:
    """The distance along the path at which it first is not safe, or None if all of it is."""
    stretches = _stretches(obstacles, obstacles.clearances(points[0]), allowance)
    along = 0.0
    for origin, target, stretch in _pieces(points, stretches):
        if not stretch.allows(obstacles, origin, target):
            return along + _safe_length(obstacles, origin, target, stretch)
        along += math.dist(origin, target)
    return None


def is_way_out(obstacles: Obstacles, start: Point, clearances: Point, target: Point) -> bool:
    """Whether the check would pass a straight way out. `clearances` are the start's."""
    stretches = _stretches(obstacles, clearances, Allowance(math.dist(start, target)))
    return all(
        stretch.allows(obstacles, origin, end)
        for origin, end, stretch in _pieces([start, target], stretches)
    )


def _stretches(
    obstacles: Obstacles, clearances: Point, allowance: Allowance | None
) -> list[Stretch]:
    radius, (from_obstacles, from_zones) = obstacles.radius, clearances
    rest = Stretch(math.inf, radius, radius, False)
    if allowance is None:
        return [rest]
    straight, through_zones = allowance
    untested = min(FIRST_TOUCH * obstacles.rounding, straight)
    return [
        Stretch(untested, IGNORED, IGNORED, True),
        Stretch(
            straight - untested, from_obstacles, IGNORED if through_zones else from_zones, True
        ),
        Stretch(through_zones, radius, IGNORED, False),
        rest,
    ]


def _pieces(
    points: Sequence[Point], stretches: Sequence[Stretch]
) -> Iterator[tuple[Point, Point, Stretch]]:
    """The path's legs, cut where one stretch gives way to the next, and then its end."""
    index, left = 0, stretches[0].length
    for origin, target in pairwise(points):
        while (length := math.dist(origin, target)) > left:
            if left:
                cut = between(origin, target, left / length)
                yield origin, cut, stretches[index]
                origin = cut
            index += 1
            left = stretches[index].length
        yield origin, target, stretches[index]
        left -= length
    yield points[-1], points[-1], stretches[-1]


def _safe_length(obstacles: Obstacles, origin: Point, target: Point, stretch: Stretch) -> float:
    """Of a leg that is not safe as a whole, by bisection."""
    length = math.dist(origin, target)
    safe, unsafe = 0.0, length
    while unsafe - safe > PRECISION:
        middle = (safe + unsafe) / 2
        if stretch.allows(obstacles, origin, between(origin, target, middle / length)):
            safe = middle
        else:
            unsafe = middle
    return safe
