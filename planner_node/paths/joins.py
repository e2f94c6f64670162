"""Joining the exact ends to a chain of cell centres, without a hook. Points are (u, v)."""

import math
from itertools import pairwise

from planner_node.costs.cost_grid import CostGrid
from planner_node.maps.occupancy import Point
from planner_node.paths.ends import Ends, between
from planner_node.paths.segments import Segment

COLLINEAR = 1e-12  # the sine of a turn that is only rounding


def polyline_cost(cells: CostGrid, points: list[Point]) -> float:
    """With length in cells."""
    return sum(Segment(cells, a, b).cost() for a, b in pairwise(points))


def join_ends(cells: CostGrid, ends: Ends, centres: list[Point], any_angle: bool) -> list[Point]:
    """The corners of the whole path. `centres` run from the first cell to the last."""
    points = _joined(cells, ends.goal, centres[::-1], any_angle)[::-1]
    if not ends.escaping:
        points = _joined(cells, ends.start, points, any_angle)
    elif ends.start != points[0]:
        points.insert(0, ends.start)
    return _corners(points, keep_second=ends.escaping)


def _joined(cells: CostGrid, end: Point, points: list[Point], any_angle: bool) -> list[Point]:
    """`end`, then `points` less those at their head that only snapping to a cell put there."""
    if end == points[0]:
        return points
    head = 0
    while head + 1 < len(points):
        corner, onward = points[head], points[head + 1]
        hook = _turns_back(end, corner, onward)
        if _cuts_corner(cells, end, corner, onward, at_any_cost=hook and not any_angle):
            head += 1
            if any_angle or (head + 1 < len(points) and _turns_back(end, *points[head : head + 2])):
                continue
        elif any_angle and head == 0:
            return [end, _merge_point(cells, end, corner, onward), *points[1:]]
        break
    return points[head:] if end == points[head] else [end, *points[head:]]


def _merge_point(cells: CostGrid, end: Point, corner: Point, onward: Point) -> Point:
    """A far point of the leg corner-onward that `end` can head for, so that the kink is slight."""
    length = math.dist(corner, onward)
    share = 0.5
    while share * length >= 0.5:
        point = between(corner, onward, share)
        if _cuts_corner(cells, end, corner, point, at_any_cost=False):
            return point
        share /= 2
    return corner


def _cuts_corner(cells: CostGrid, a: Point, corner: Point, b: Point, at_any_cost: bool) -> bool:
    direct = Segment(cells, a, b)
    affordable = at_any_cost or direct.cost() <= polyline_cost(cells, [a, corner, b]) + 1e-9
    return affordable and direct.is_safe()


def _turns_back(a: Point, corner: Point, b: Point) -> bool:
    return (corner[0] - a[0]) * (b[0] - corner[0]) + (corner[1] - a[1]) * (b[1] - corner[1]) <= 0


def _corners(points: list[Point], keep_second: bool) -> list[Point]:
    kept = points[: 1 + keep_second]
    for corner, b in pairwise(points[len(kept) :]):
        a = kept[-1]
        cross = (corner[0] - a[0]) * (b[1] - corner[1]) - (corner[1] - a[1]) * (b[0] - corner[0])
        if abs(cross) > COLLINEAR * math.dist(a, corner) * math.dist(corner, b) or _turns_back(
            a, corner, b
        ):
            kept.append(corner)
    return kept + points[max(len(points) - 1, 1 + keep_second) :]
