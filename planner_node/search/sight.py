"""Line of sight between two cell centres, and the cost along it.

The square between four free centres, and the edge between two, keep the robot's radius from every
obstacle at every point. So a line is safe when the centres around each point of it are free, and
no distance needs measuring.
"""

# mypy does not know fused types.
# mypy: disable-error-code="attr-defined, valid-type"

import cython
from cython.cimports.libc.math import INFINITY, sqrt
from cython.cimports.libc.stdlib import abs as magnitude
from cython.cimports.planner_node.costs.cost_grid import CostGrid, rules_word
from cython.cimports.planner_node.geometry.motion import norm
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.rules.cell_rules import cost_of_heading, factor_of
from cython.cimports.planner_node.search.sight import Heading, HeadingPointer

# The compiler makes a copy of each function that takes one of these: for a grid with rules, and for
# one without, which has no use for a heading.
Way = cython.fused_type(HeadingPointer, cython.bint)


def line_cost(
    grid: CostGrid, origin: cython.int, target: cython.int, budget: cython.double
) -> cython.double:
    """The integral of the weight from one free cell to another, with length in cells.

    Infinite when the line is unsafe or forbidden, and possibly when it costs more than `budget`.
    """
    if not grid.rules:
        return integral(grid, origin, target, budget, cython.cast(cython.bint, False))
    a: Spot = Spot(origin % grid.stride - 0.5, origin // grid.stride - 0.5)
    b: Spot = Spot(target % grid.stride - 0.5, target // grid.stride - 0.5)
    if grid.sense < 0:
        a, b = b, a
    length: cython.double = max(norm(b.u - a.u, b.v - a.v), 1.0)
    heading: Heading = Heading(Spot((b.u - a.u) / length, (b.v - a.v) / length), 0, 0, 1)
    way: HeadingPointer = cython.address(heading)
    cost: cython.double = integral(grid, origin, target, budget, way)
    if cost < INFINITY and grid.one_way is not None and not grid.one_way.allows_line(a, b):
        return INFINITY
    return cost


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def integral(
    grid: CostGrid,
    origin: cython.int,
    target: cython.int,
    budget: cython.double,
    way: Way,
) -> cython.double:
    # It is walked from the target: what blocks a line is mostly the corner that was just passed.
    origin, target = target, origin
    columns: cython.int = target % grid.stride - origin % grid.stride
    rows: cython.int = target // grid.stride - origin // grid.stride
    # The line advances one cell `ahead` at each step, and `rise / run` of a cell `aside`.
    ahead: cython.int = 1 if columns > 0 else -1
    aside: cython.int = grid.stride if rows > 0 else -grid.stride
    run: cython.int = magnitude(columns)
    rise: cython.int = magnitude(rows)
    if rise > run:
        ahead, aside, run, rise = aside, ahead, rise, run
    if run == 0:
        return 0
    step_length: cython.double = sqrt(1 + (cython.cast(cython.double, rise) / run) ** 2)
    affordable: cython.double = budget / step_length - run
    if affordable < 0:
        return INFINITY

    # The line is `offset / run` of the way from the centre of `cell` to the next one aside.
    cell: cython.int = origin
    offset: cython.int = 0
    extra: cython.double = 0
    remaining: cython.int = run
    while remaining:
        # Centres up to one cell aside of the line must be free, too.
        leap: cython.int = min(grid.uniform_radius[cell] - 1, remaining)
        if leap > 1:
            extra += leap * (weight_in(grid, cell, way) - 1)
            drift: cython.longlong = offset + cython.cast(cython.longlong, leap) * rise
            cell += leap * ahead + cython.cast(cython.int, drift // run) * aside
            offset = cython.cast(cython.int, drift % run)
            remaining -= leap
            continue
        remaining -= 1
        if not step_is_safe(grid, cell, ahead, aside, offset + rise, run):
            return INFINITY
        extra += step_weight(grid, cell, ahead, aside, offset, rise, run, way) - 1
        if extra > affordable:
            return INFINITY
        cell += ahead
        offset += rise
        if offset >= run:
            cell += aside
            offset -= run
    return step_length * (run + extra)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def weight_in(grid: CostGrid, cell: cython.int, heading: Way) -> cython.double:
    """As `weight_along`, but quicker where one cell's rules are mostly those of the last."""
    weight: cython.double = grid.weight[grid.levels[cell]]
    if Way is HeadingPointer:
        if rules_word(grid, cell) != heading.rules:
            heading.rules, heading.factor = rules_word(grid, cell), factor_of(grid.rules[cell])
            heading.cost = cost_of_heading(grid.rules[cell], grid.arrows, heading.way)
        weight = (weight + heading.cost) * heading.factor
    return weight


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def step_is_safe(
    grid: CostGrid,
    cell: cython.int,
    ahead: cython.int,
    aside: cython.int,
    end: cython.int,
    run: cython.int,
) -> cython.bint:
    """Whether the centres are free around a step that ends `end / run` aside of `cell`."""
    blocked: cython.uchar = grid.flags[cell + ahead]
    if end > 0:
        blocked |= grid.flags[cell + aside] | grid.flags[cell + aside + ahead]
    if end > run:
        blocked |= grid.flags[cell + 2 * aside] | grid.flags[cell + 2 * aside + ahead]
    return not blocked


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def step_weight(
    grid: CostGrid,
    cell: cython.int,
    ahead: cython.int,
    aside: cython.int,
    offset: cython.int,
    rise: cython.int,
    run: cython.int,
    way: Way,
) -> cython.double:
    """The mean weight over a step, whose halves lie in two successive cells ahead."""
    total: cython.double = 0
    half: cython.int
    for half in range(2):
        # In half units: `beyond` is how far this half ends past the side of the cell it starts in.
        begin: cython.int = 2 * offset + half * rise
        first: cython.int = cell + half * ahead
        if begin >= run:
            first += aside
            begin -= 2 * run
        beyond: cython.int = begin + rise - run
        weight: cython.double = weight_in(grid, first, way)
        if beyond > 0:
            weight += (weight_in(grid, first + aside, way) - weight) * beyond / rise
        total += weight
    return total / 2
