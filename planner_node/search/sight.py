"""Line of sight between two cell centres, and the cost along it.

The square between four free centres, and the edge between two, keep the robot's radius from every
obstacle at every point. So a line is safe when the centres around each point of it are free, and
no distance needs measuring.
"""

import cython
from cython.cimports.libc.math import INFINITY, sqrt
from cython.cimports.libc.stdlib import abs as magnitude
from cython.cimports.planner_node.costs.cost_grid import CostGrid, rules_word
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.rules.cell_rules import cost_of_heading, factor_of
from cython.cimports.planner_node.search.sight import Heading, HeadingPointer


def line_cost(
    grid: CostGrid, origin: cython.int, target: cython.int, budget: cython.double
) -> cython.double:
    """The integral of the weight from one free cell to another, with length in cells.

    Infinite when the line is unsafe or forbidden, and possibly when it costs more than `budget`.
    """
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

    length: cython.double = -grid.sense * step_length * run
    heading: Heading = Heading(Spot(columns / length, rows / length), 0, 0, 1)
    way: HeadingPointer = cython.address(heading)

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
    if grid.one_way is not None and not is_allowed(grid, target, origin):
        return INFINITY
    return step_length * (run + extra)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def weight_in(grid: CostGrid, cell: cython.int, heading: HeadingPointer) -> cython.double:
    """As `weight_along`, but quicker where one cell's rules are mostly those of the last."""
    weight: cython.double = grid.weight[grid.levels[cell]]
    if not grid.rules:
        return weight
    if rules_word(grid, cell) != heading.rules:
        heading.rules, heading.factor = rules_word(grid, cell), factor_of(grid.rules[cell])
        heading.cost = cost_of_heading(grid.rules[cell], grid.arrows, heading.way)
    return (weight + heading.cost) * heading.factor


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_allowed(grid: CostGrid, origin: cython.int, target: cython.int) -> cython.bint:
    a: Spot = Spot(origin % grid.stride - 0.5, origin // grid.stride - 0.5)
    b: Spot = Spot(target % grid.stride - 0.5, target // grid.stride - 0.5)
    return grid.one_way.allows_line(a, b) if grid.sense > 0 else grid.one_way.allows_line(b, a)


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
    way: HeadingPointer,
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
