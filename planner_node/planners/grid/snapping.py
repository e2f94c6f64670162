"""Between exact ends and the cell centres that a search joins. Points are (u, v)."""

import cython
from cython.cimports.libc.math import fabs, floor, hypot
from cython.cimports.planner_node.costs.cost_grid import CostGrid, cell_at
from cython.cimports.planner_node.geometry.segment import Spot, spot_of

from planner_node.concurrency.budget import Poll
from planner_node.geometry.poses import Point, between
from planner_node.validity.model import RobotModel

COLLINEAR = cython.declare(cython.double, 1e-12)  # the sine of a turn that is only rounding
POLL_EVERY = cython.declare(cython.Py_ssize_t, 1024)  # corners


def anchors(model: RobotModel, point: Point, sense: int = 1) -> list:
    """The free cells around a point on the map that a clear segment joins to it, the best first.

    Each is (row, column). The robot must be round. It drives from the point if `sense` is 1, and
    to it if that is -1.
    """
    free, is_line_clear = (
        free_cells_around(model.cost.grid, point, 1),
        model.validator.is_line_clear,
    )
    one_way = model.view.one_way
    is_bound = one_way is not None and one_way.bears_on(point, 3)
    if len(free) == 4 and not is_bound:
        return free  # the square between four free centres is safe everywhere

    def is_joined(cell: tuple, way: int = sense) -> bool:
        return is_line_clear(*[point, (cell[1] + 0.5, cell[0] + 0.5)][::way])

    joined = list(filter(is_joined, free))
    if not is_bound:
        return joined
    # A strict zone may allow none of the four. And a cell from which there is no way back may be
    # just inside a zone that the robot is just outside of.
    joined = joined or list(filter(is_joined, free_cells_around(model.cost.grid, point, 2)))
    return sorted(joined, key=lambda cell: not is_joined(cell, -sense))


@cython.cfunc
def free_cells_around(cells: CostGrid, point: Point, reach: cython.int) -> list:
    """Within so many rows and columns to each side, the nearest first."""
    u: cython.double = point[0] - 0.5
    v: cython.double = point[1] - 0.5
    left: cython.int = cython.cast(cython.int, floor(u)) + 1
    bottom: cython.int = cython.cast(cython.int, floor(v)) + 1
    row: cython.int
    column: cython.int
    free = []
    for row in range(max(bottom - reach, 0), min(bottom + reach, cells.height)):
        for column in range(max(left - reach, 0), min(left + reach, cells.width)):
            if not cells.flags[cell_at(cells, row, column)]:
                free.append((hypot(column - u, row - v), row, column))
    free.sort()
    return [(row, column) for _, row, column in free]


def join_ends(
    model: RobotModel, start: Point, chain: list, goal: Point, any_angle: cython.bint, poll: Poll
) -> list:
    """The corners of the whole path, with no hook at its ends. `chain` holds cell numbers."""
    stride: cython.int = model.cost.grid.stride
    points: list = []
    cell: cython.int
    for cell in reversed(chain):
        points.append((cell % stride - 0.5, cell // stride - 0.5))
        if len(points) % POLL_EVERY == 0:
            poll()
    join = joined_at_any_angle if any_angle else joined_on_grid
    return corners_of(join(model, start, join(model, goal, points, -1)[::-1], 1), poll)


def joined_on_grid(model: RobotModel, end: Point, points: list, sense: cython.int) -> list:
    """Skips the first centre where that is cheaper, and any at which the path would turn back."""
    first: cython.bint = True
    while end != points[0] and len(points) > 1:
        corner, leg_end = points[0], points[1]
        steps = max(abs(leg_end[0] - corner[0]), abs(leg_end[1] - corner[1]))
        onward = leg_end if steps <= 1 else one_step(corner, leg_end, steps)
        hook: cython.bint = turns_back(end, corner, onward)
        if not (hook or first) or not cuts_corner(model, end, corner, onward, sense, hook):
            break
        points = [onward, *points[1 + (onward == leg_end) :]]
        first = False
    return points if end == points[0] else [end, *points]


def joined_at_any_angle(model: RobotModel, end: Point, points: list, sense: cython.int) -> list:
    """Skips the corners that `end` can see past, or else merges into the first leg far ahead."""
    if end == points[0]:
        return points
    head: cython.Py_ssize_t = 0
    while head + 1 < len(points) and cuts_corner(
        model, end, points[head], points[head + 1], sense, False
    ):
        head += 1
    if head == 0 and len(points) > 1:
        return [end, merge_point(model, end, points[0], points[1], sense), *points[1:]]
    return points[head:] if end == points[head] else [end, *points[head:]]


def merge_point(model: RobotModel, end: Point, corner: Point, onward: Point, sense: int) -> Point:
    length: cython.double = hypot(onward[0] - corner[0], onward[1] - corner[1])
    share: cython.double = 0.5
    while share * length >= 0.5:
        point = between(corner, onward, share)
        if cuts_corner(model, end, corner, point, sense, False):
            return point
        share /= 2
    return corner


def one_step(origin: Point, target: Point, steps: float) -> Point:
    return origin[0] + (target[0] - origin[0]) / steps, origin[1] + (target[1] - origin[1]) / steps


def cuts_corner(
    model: RobotModel, a: Point, corner: Point, b: Point, sense: int, at_any_cost: bool
) -> bool:
    """The robot drives from `a` to `b` if `sense` is 1, and the other way if it is -1."""
    cost_of = model.cost.of_polyline
    affordable = at_any_cost or cost_of([a, b][::sense]) <= cost_of([a, corner, b][::sense]) + 1e-9
    return affordable and model.validator.is_line_clear(*[a, b][::sense])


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
            spot_of(kept[len(kept) - 1]), spot_of(points[index]), spot_of(points[index + 1])
        ):
            kept.append(points[index])
    return kept
