"""A* for eight neighbours with the waste taken out, and a greedy search that shares its steps.

On uniform floor most paths have twins of the same cost. Only the twin that goes diagonally first
is followed (the canonical ordering of Sturtevant and Rabin, 2016). So there a cell entered
diagonally has three successors, and one entered straight has one, which needs no queue. Most
of the cells on such a straight run need not even be touched.

That holds under uniform rules too, since their cost is convex in the direction.
"""

# mypy does not know fused types.
# mypy: disable-error-code="attr-defined, valid-type"

import cython
from cython.cimports.planner_node.costs.cost_grid import (
    STRAIGHT,
    can_step,
    half_step_cost,
    is_barred,
    is_step_free,
    plain_step_cost,
    step_cost,
)
from cython.cimports.planner_node.search.core.best_first import note_opened, settle
from cython.cimports.planner_node.search.core.bucket_queue import push_falling
from cython.cimports.planner_node.search.core.bucket_search import (
    BucketSearch,
    cost_to_go,
    note_passed,
    relax,
)
from cython.cimports.planner_node.search.core.workspace import improves, is_closed, reach

# Cells in one run. It overshoots the search's frontier, which costs less if it leaps.
RUN = cython.declare(cython.int, 20)
LEAPING_RUN = cython.declare(cython.int, 64)
# Leaps land on every row or column that is a multiple of this, so that runs meet and the dearer
# one stops. Within EDGE cells of other floor, where runs begin, they land on every cell.
LEAP = cython.declare(cython.int, 16)
EDGE = cython.declare(cython.int, 2)


@cython.final
@cython.cclass
class PrunedAStar(BucketSearch):
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        expand_pruned(self, cell)


@cython.final
@cython.cclass
class Dive(BucketSearch):
    """Takes cells in the order of g + greed * h, and expands none twice.

    With the canonical ordering that proves no bound on the cost, and it may even find no path.
    """

    greed: cython.double
    coarsening: cython.int  # bits dropped from its keys, which would otherwise skip many buckets

    def __init__(self, greed: cython.double, *arguments: object) -> None:
        """The rest is as for BucketSearch."""
        BucketSearch.__init__(self, *arguments)
        self.greed = greed
        self.start_f = cython.cast(cython.longlong, greed * self.least_cost)
        self.coarsening = 4 if self.landmarks is None else 3  # the quickest, as measured

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        expand_pruned(self, cell)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def reach_goal(self) -> cython.void:
        self.limit = 0


# The compiler makes a copy of each function below for each of the two.
Pruned = cython.fused_type(PrunedAStar, Dive)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def expand_pruned(search: Pruned, cell: cython.int) -> cython.void:
    if not search.grid.uniform_radius[cell] or cell == search.start:
        expand_all_ways(search, cell)
        return
    stride: cython.int = search.grid.stride
    step: cython.int = cell - search.workspace.cells[cell].parent
    up: cython.int = (2 * step > stride) - (2 * step < -stride)
    right: cython.int = step - up * stride
    if not up:
        run_straight(search, cell, 0, 1 if step > 0 else -1)
    elif right == 1 or right == -1:
        expand_diagonally(search, cell, up, right)
    else:
        run_straight(search, cell, up, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def expand_all_ways(search: Pruned, cell: cython.int) -> cython.void:
    g: cython.longlong = search.workspace.cells[cell].g
    row: cython.int = cell // search.grid.stride
    column: cython.int = cell % search.grid.stride
    direction: cython.int
    up: cython.int
    right: cython.int
    if not search.grid.rules:
        for direction in range(8):
            if is_step_free(search.grid, cell, direction):
                up, right = search.grid.row_step[direction], search.grid.column_step[direction]
                onward: cython.longlong = g + plain_step_cost(search.grid, cell, direction)
                offer(search, cell, row + up, column + right, onward)
        return
    for direction in range(8):
        # Rules make a step's cost slow to work out, and most neighbours could not gain by it.
        may_gain = improves(search.workspace, cell + search.grid.offset[direction], g + STRAIGHT)
        if may_gain and can_step(search.grid, cell, direction):
            up, right = search.grid.row_step[direction], search.grid.column_step[direction]
            onward = g + step_cost(search.grid, cell, direction)
            offer(search, cell, row + up, column + right, onward)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def expand_diagonally(
    search: Pruned, cell: cython.int, up: cython.int, right: cython.int
) -> cython.void:
    g: cython.longlong = search.workspace.cells[cell].g
    row: cython.int = cell // search.grid.stride
    column: cython.int = cell % search.grid.stride
    upright: cython.int = 2 - up
    level: cython.int = 1 - right
    diagonal: cython.int = (4 + (right < 0)) if up > 0 else (6 + (right > 0))
    if not is_barred(search.grid, cell, upright):
        offer(search, cell, row + up, column, g + 2 * half_step_cost(search.grid, cell, upright))
    if not is_barred(search.grid, cell, level):
        offer(search, cell, row, column + right, g + 2 * half_step_cost(search.grid, cell, level))
    g += 2 * half_step_cost(search.grid, cell, diagonal)
    offer(search, cell, row + up, column + right, g)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def run_straight(
    search: Pruned, cell: cython.int, up: cython.int, right: cython.int
) -> cython.void:
    """Expand straight ahead while the floor is uniform, and queue the cell after that."""
    row: cython.int = cell // search.grid.stride
    column: cython.int = cell % search.grid.stride
    step: cython.int = up * search.grid.stride + right
    straight: cython.longlong = 2 * half_step_cost(search.grid, cell, 2 - up if up else 1 - right)
    g: cython.longlong = search.workspace.cells[cell].g
    length: cython.int = LEAPING_RUN if search.may_leap else RUN
    to_goal: cython.int = (search.goal_row - row) * up + (search.goal_column - column) * right
    if (search.goal_column == column if up else search.goal_row == row) and to_goal > 0:
        length = min(length, to_goal)
    done: cython.int = 0
    radius: cython.int = search.grid.uniform_radius[cell]
    while True:
        leap: cython.int = 1
        if search.may_leap and radius > EDGE:
            to_line: cython.int = LEAP - ((row * up + column * right + done) & (LEAP - 1))
            leap = min(radius - EDGE, to_line, length - done)
        ahead: cython.int = cell + leap * step
        done += leap
        g += leap * straight
        radius = search.grid.uniform_radius[ahead]
        if done == length or not radius:
            offer(search, cell, row + done * up, column + done * right, g)
            return
        if not takes(search, ahead, g):
            return
        reach(search.workspace, ahead, g, cell)
        if Pruned is Dive:
            note_passed(search, ahead, search.greed)
        else:
            note_passed(search, ahead, 1)
        settle(search, ahead)
        cell = ahead


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def takes(search: Pruned, cell: cython.int, g: cython.longlong) -> cython.bint:
    if Pruned is Dive:
        return improves(search.workspace, cell, g) & (not is_closed(search.workspace, cell))
    else:
        return improves(search.workspace, cell, g)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def offer(
    search: Pruned, parent: cython.int, row: cython.int, column: cython.int, g: cython.longlong
) -> cython.void:
    cell: cython.int = row * search.grid.stride + column
    if Pruned is PrunedAStar:
        relax(search, parent, row, column, g)
    elif takes(search, cell, g):
        h: cython.longlong = cost_to_go(search, row, column)
        f: cython.longlong = g + cython.cast(cython.longlong, search.greed * h)
        reach(search.workspace, cell, g, parent)
        push_falling(search.queue, f >> search.coarsening, cell)
        note_opened(search, cell, g, h, f)
