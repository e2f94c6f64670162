"""Joining the exact ends to a chain of cell centres, without a hook. Points are (u, v)."""

import cython
from cython.cimports.libc.math import INFINITY, fabs, hypot, sqrt
from cython.cimports.planner_node.costs.cost_grid import CostGrid, cell_at
from cython.cimports.planner_node.geometry.segment import Spot, Walk
from cython.cimports.planner_node.search.sight import line_cost

from planner_node.concurrency.budget import Poll, never_stop
from planner_node.costs.costmap import Costmap
from planner_node.geometry.poses import Point, between

COLLINEAR = cython.declare(cython.double, 1e-12)  # the sine of a turn that is only rounding
POLL_EVERY = cython.declare(cython.Py_ssize_t, 1024)  # corners


def polyline_cost(cells: CostGrid, points: list, poll: Poll = never_stop) -> float:
    """The integral of the weight, with length in cells. The points must be on the map."""
    total: cython.double = 0
    leg: cython.Py_ssize_t
    for leg in range(1, len(points)):
        if leg % POLL_EVERY == 0:
            poll()
        total += leg_cost(cells, points[leg - 1], points[leg])
    return total


@cython.cfunc
def leg_cost(cells: CostGrid, origin: tuple, target: tuple) -> cython.double:
    a: Spot = spot(origin)
    b: Spot = spot(target)
    if not cells.cost_penalty:
        return sqrt((b.u - a.u) ** 2 + (b.v - a.v) ** 2)
    # Between two centres in sight of each other, the integral can skip over uniform floor.
    first: cython.int = free_cell_centred_on(cells, a)
    last: cython.int = free_cell_centred_on(cells, b)
    cost: cython.double = line_cost(cells, first, last, INFINITY) if first and last else INFINITY
    return cost if cost < INFINITY else cost_cell_by_cell(cells, origin, target)


@cython.cfunc
def cost_cell_by_cell(cells: CostGrid, origin: tuple, target: tuple) -> cython.double:
    walk: Walk = Walk(origin, target)
    total: cython.double = 0
    while True:
        total += walk.share * cells.weight[cells.levels[cell_at(cells, walk.row, walk.column)]]
        if not walk.advance():
            return total * walk.segment.length()


@cython.cfunc
@cython.inline
def spot(point: tuple) -> Spot:
    return Spot(point[0], point[1])


@cython.cfunc
@cython.exceptval(check=False)
def free_cell_centred_on(cells: CostGrid, point: Spot) -> cython.int:
    """0 if there is none."""
    row: cython.int = cython.cast(cython.int, point.v)
    column: cython.int = cython.cast(cython.int, point.u)
    cell: cython.int = cell_at(cells, row, column)
    is_centre: cython.bint = point.u == column + 0.5 and point.v == row + 0.5
    return cell if is_centre and not cells.flags[cell] else 0


def join_ends(
    costmap: Costmap, start: Point, chain: list, goal: Point, any_angle: cython.bint, poll: Poll
) -> list:
    """The corners of the whole path. `chain` holds cell numbers, from the first to the last."""
    stride: cython.int = costmap.cells.stride
    points: list = []
    cell: cython.int
    for cell in reversed(chain):
        points.append((cell % stride - 0.5, cell // stride - 0.5))
        if len(points) % POLL_EVERY == 0:
            poll()
    join = joined_at_any_angle if any_angle else joined_on_grid
    return corners_of(join(costmap, start, join(costmap, goal, points)[::-1]), poll)


def joined_on_grid(costmap: Costmap, end: Point, points: list) -> list:
    """Skips the first centre where that is cheaper, and any at which the path would turn back."""
    first: cython.bint = True
    while end != points[0] and len(points) > 1:
        corner, leg_end = points[0], points[1]
        steps = max(abs(leg_end[0] - corner[0]), abs(leg_end[1] - corner[1]))
        onward = leg_end if steps <= 1 else one_step(corner, leg_end, steps)
        hook: cython.bint = turns_back(end, corner, onward)
        if not (hook or first) or not cuts_corner(costmap, end, corner, onward, hook):
            break
        points = [onward, *points[1 + (onward == leg_end) :]]
        first = False
    return points if end == points[0] else [end, *points]


def joined_at_any_angle(costmap: Costmap, end: Point, points: list) -> list:
    """Skips the corners that `end` can see past, or else merges into the first leg far ahead."""
    if end == points[0]:
        return points
    head: cython.Py_ssize_t = 0
    while head + 1 < len(points) and cuts_corner(
        costmap, end, points[head], points[head + 1], False
    ):
        head += 1
    if head == 0 and len(points) > 1:
        return [end, merge_point(costmap, end, points[0], points[1]), *points[1:]]
    return points[head:] if end == points[head] else [end, *points[head:]]


def merge_point(costmap: Costmap, end: Point, corner: Point, onward: Point) -> Point:
    length: cython.double = hypot(onward[0] - corner[0], onward[1] - corner[1])
    share: cython.double = 0.5
    while share * length >= 0.5:
        point = between(corner, onward, share)
        if cuts_corner(costmap, end, corner, point, False):
            return point
        share /= 2
    return corner


def one_step(origin: Point, target: Point, steps: float) -> Point:
    return origin[0] + (target[0] - origin[0]) / steps, origin[1] + (target[1] - origin[1]) / steps


def cuts_corner(costmap: Costmap, a: Point, corner: Point, b: Point, at_any_cost: bool) -> bool:
    cells: CostGrid = costmap.cells
    affordable = (
        at_any_cost or cost_cell_by_cell(cells, a, b) <= polyline_cost(cells, [a, corner, b]) + 1e-9
    )
    return affordable and costmap.obstacles.is_safe(a, b)


@cython.cfunc
def turns_back(a: tuple, corner: tuple, b: tuple) -> cython.bint:
    return (corner[0] - a[0]) * (b[0] - corner[0]) + (corner[1] - a[1]) * (b[1] - corner[1]) <= 0


@cython.cfunc
@cython.exceptval(check=False)
def runs_straight(a: Spot, corner: Spot, b: Spot) -> cython.bint:
    u0: cython.double = corner.u - a.u
    v0: cython.double = corner.v - a.v
    u1: cython.double = b.u - corner.u
    v1: cython.double = b.v - corner.v
    return fabs(u0 * v1 - v0 * u1) <= COLLINEAR * (u0 * u1 + v0 * v1)


def corners_of(points: list, poll: Poll) -> list:
    kept: list = points[:1]
    index: cython.Py_ssize_t
    for index in range(1, len(points)):
        if index % POLL_EVERY == 0:
            poll()
        is_last: cython.bint = index == len(points) - 1
        if is_last or not runs_straight(
            spot(kept[len(kept) - 1]), spot(points[index]), spot(points[index + 1])
        ):
            kept.append(points[index])
    return kept
