"""A* for eight neighbours with the waste taken out, and a greedy search that shares its steps.

On uniform floor most paths have twins of the same cost. Only the twin that goes diagonally first
is followed (the canonical ordering of Sturtevant and Rabin, 2016). So there a cell entered
diagonally has three successors, and one entered straight has one, which needs no queue.
"""

# mypy does not know fused types.
# mypy: disable-error-code="attr-defined, valid-type"

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.planner_node.costs.cost_grid import STRAIGHT, can_step, step_cost
from cython.cimports.planner_node.search.best_first import note_opened, settle
from cython.cimports.planner_node.search.bucket_queue import push_falling
from cython.cimports.planner_node.search.bucket_search import BucketSearch, cost_to_go, relax
from cython.cimports.planner_node.search.workspace import improves, is_closed, reach

SWEEP = cython.declare(cython.int, 20)  # cells; a longer one overshoots the search's frontier
MAX_GREED = 1.5  # more saves little time, and gives paths that take longer to smooth
# Without landmarks a dive often fails. So it gets this many expansions for each cell between the
# ends, times (weight - 1) squared.
PATIENCE = 100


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
    """Takes cells in the order of g + greed * h, and expands none twice. It may find no path.

    Weighted A*'s bound is not proven for the canonical ordering. So a dive looks only for paths
    that cost at most `weight` times the start's h, which is at most the optimum.
    """

    greed: cython.double
    most_cost: cython.longlong
    most_expanded: cython.double

    def __init__(self, weight: float, *arguments: object) -> None:
        """The rest is as for BucketSearch."""
        BucketSearch.__init__(self, *arguments)
        stride: cython.int = self.grid.stride
        h: cython.longlong = cost_to_go(self, self.start // stride, self.start % stride)
        self.greed, self.most_cost = min(weight, MAX_GREED), int(weight * h)
        self.most_expanded = INFINITY
        if self.landmarks is None:
            self.most_expanded = PATIENCE * (weight - 1) ** 2 * h / STRAIGHT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        expand_pruned(self, cell)
        if self.expanded + self.in_batch > self.most_expanded:
            self.limit = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def reach_goal(self) -> cython.void:
        self.limit = 0


# The compiler makes a copy of each function below for each of the two.
Pruned = cython.fused_type(PrunedAStar, Dive)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def expand_pruned(search: Pruned, cell: cython.int) -> cython.void:
    if not search.grid.uniform_radius[cell] or cell == search.start:
        expand_all_ways(search, cell)
        return
    step: cython.int = cell - search.workspace.cells[cell].parent
    up: cython.int = (step > 1) - (step < -1)
    right: cython.int = step - up * search.grid.stride
    if up and right:
        expand_diagonally(search, cell, up, right)
    else:
        sweep(search, cell, step)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def expand_all_ways(search: Pruned, cell: cython.int) -> cython.void:
    g: cython.longlong = search.workspace.cells[cell].g
    row: cython.int = cell // search.grid.stride
    column: cython.int = cell % search.grid.stride
    direction: cython.int
    for direction in range(8):
        if can_step(search.grid, cell, direction):
            offer(
                search,
                cell,
                row + search.grid.row_step[direction],
                column + search.grid.column_step[direction],
                g + step_cost(search.grid, cell, direction),
            )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def expand_diagonally(
    search: Pruned, cell: cython.int, up: cython.int, right: cython.int
) -> cython.void:
    g: cython.longlong = search.workspace.cells[cell].g
    row: cython.int = cell // search.grid.stride
    column: cython.int = cell % search.grid.stride
    straight: cython.longlong = 2 * search.grid.half_step[0][search.grid.levels[cell]]
    diagonal: cython.longlong = 2 * search.grid.half_step[1][search.grid.levels[cell]]
    offer(search, cell, row + up, column, g + straight)
    offer(search, cell, row, column + right, g + straight)
    offer(search, cell, row + up, column + right, g + diagonal)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def sweep(search: Pruned, cell: cython.int, step: cython.int) -> cython.void:
    """Expand straight ahead while the floor is uniform, and queue the cell after that."""
    straight: cython.longlong = 2 * search.grid.half_step[0][search.grid.levels[cell]]
    g: cython.longlong = search.workspace.cells[cell].g + straight
    ahead: cython.int = cell + step
    for _ in range(SWEEP):
        if not search.grid.uniform_radius[ahead] or ahead == search.goal:
            break
        if not takes(search, ahead, g):
            return
        reach(search.workspace, ahead, g, ahead - step)
        settle(search, ahead)
        ahead += step
        g += straight
    offer(search, ahead - step, ahead // search.grid.stride, ahead % search.grid.stride, g)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def takes(search: Pruned, cell: cython.int, g: cython.longlong) -> cython.bint:
    if Pruned is Dive:
        return improves(search.workspace, cell, g) & (not is_closed(search.workspace, cell))
    else:
        return improves(search.workspace, cell, g)


@cython.cfunc
@cython.inline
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
        if g + h <= search.most_cost:
            f: cython.longlong = g + cython.cast(cython.longlong, search.greed * h)
            reach(search.workspace, cell, g, parent)
            push_falling(search.queue, f, cell)
            note_opened(search, cell, g, f)
