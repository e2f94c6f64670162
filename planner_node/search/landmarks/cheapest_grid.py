"""The cheapest that each cell has been, and the mending of a landmark table when that falls.

A table that holds for these costs holds for every one of the maps that went into them. The cost
of the wrong side is the exception: it stays as it first was, since each passer-by lowers it
somewhere. A path may then pay a little more of that cost than it need.
"""

from collections.abc import Callable, Sequence
from typing import Any

import cython
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.planner_node.costs.cost_grid import CostGrid, can_step, cell_at, step_cost
from cython.cimports.planner_node.raster import Box, box_of, slices_of, stretch
from cython.cimports.planner_node.rules.cell_rules import CellRules
from cython.cimports.planner_node.search.core.open_list import OpenList
from cython.cimports.planner_node.search.landmarks.table import LandmarkTable, nearness_at

from planner_node.maps.windows import Window

BATCH = cython.declare(cython.int, 8192)  # cells between two polls
ROUNDING = cython.declare(cython.int, 1)  # in the table's units; a gain this small is no gain
TILE = 256


@cython.final
@cython.cclass
class CheapestGrid:
    """It begins as a costmap, whose free cells all lie in the window."""

    grid: CostGrid
    window: object

    def __init__(self, costmap: Any, window: Window, cost_penalty: float) -> None:
        flags, levels = costmap.bordered[:2].copy()
        rules = costmap.rule_plane and costmap.rule_plane.bordered.copy()
        # Nothing reads its third plane.
        self.grid, self.window = CostGrid((flags, levels, flags), cost_penalty, rules), window

    def lower(self, new: CostGrid, windows: Sequence[Window]) -> list | None:
        """Take in these parts of another map. Returns windows around the cells that got cheaper.

        None if one of them lies outside this grid's window. That is not taken in.
        """
        lowered = []
        for window in [part for large in windows for part in _in_tiles(large)]:
            if (cheaper := self.around_cheaper(new, box_of(window))) is not None:
                if cheaper & self.window != cheaper:
                    return None
                self.take(new, box_of(cheaper))
                lowered.append(cheaper)
        return lowered

    @cython.cfunc
    def around_cheaper(self, new: CostGrid, box: Box) -> object:
        found: Box = Box(0, 0, 0, 0)
        row: cython.int
        column: cython.int
        for row in range(box.bottom, box.top):
            if self.has_cheaper(new, cell_at(new, row, box.left), box.right - box.left):
                for column in range(box.left, box.right):
                    cell: cython.int = cell_at(new, row, column)
                    if self.is_cheaper(new, cell) or (new.rules and self.is_freer(new, cell)):
                        stretch(cython.address(found), row, column, column + 1)
        return Window(*slices_of(found)) if found.top else None

    @cython.cfunc
    @cython.exceptval(check=False)
    def has_cheaper(self, new: CostGrid, first: cython.int, width: cython.int) -> cython.bint:
        """A row seldom has, and this loop vectorises."""
        found: cython.uchar = 0
        cell: cython.Py_ssize_t
        for cell in range(first, first + width):
            found |= self.is_cheaper(new, cell)
        for cell in range(first, first + width if new.rules else first):
            found |= self.is_freer(new, cell)
        return found

    @cython.cfunc
    @cython.exceptval(check=False)
    def take(self, new: CostGrid, box: Box) -> cython.void:
        row: cython.int
        cell: cython.int
        for row in range(box.bottom, box.top):
            for cell in range(cell_at(new, row, box.left), cell_at(new, row, box.right)):
                if new.rules and not new.flags[cell]:
                    rules = cython.cast(cython.pointer(CellRules), self.grid.rules) + cell
                    rules.barred &= new.rules[cell].barred
                    rules.arrow *= rules.arrow == new.rules[cell].arrow
                    rules.slowness = min(rules.slowness, new.rules[cell].slowness)
                    rules.penalty = min(rules.penalty, new.rules[cell].penalty)
                if self.is_cheaper(new, cell):
                    cython.cast(cython.p_uchar, self.grid.levels)[cell] = new.levels[cell]
                    cython.cast(cython.p_uchar, self.grid.flags)[cell] = 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_cheaper(self, new: CostGrid, cell: cython.Py_ssize_t) -> cython.uchar:
        levels_count: cython.uchar = self.grid.cost_penalty != 0
        is_lower: cython.uchar = levels_count & (new.levels[cell] < self.grid.levels[cell])
        return (new.flags[cell] == 0) & ((self.grid.flags[cell] != 0) | is_lower)

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_freer(self, new: CostGrid, cell: cython.Py_ssize_t) -> cython.uchar:
        """Whether a rule has been lifted from it, or eased."""
        was: CellRules = self.grid.rules[cell]
        now: CellRules = new.rules[cell]
        is_lifted: cython.bint = was.barred & ~now.barred or (was.arrow and was.arrow != now.arrow)
        is_eased: cython.bint = now.slowness < was.slowness or now.penalty < was.penalty
        return not new.flags[cell] and (is_lifted != 0 or is_eased)

    def mend(self, table: LandmarkTable, lowered: Sequence[Window], poll: Callable) -> None:
        """Dijkstra's search from around the cells that got cheaper, for as far as it gains."""
        queue: OpenList = OpenList()
        landmark: cython.int
        for landmark in range(table.count):
            grid: CostGrid = self.grid.backwards() if table.is_inward(landmark) else self.grid
            for window in lowered:
                poll()
                self.queue_window(table, landmark, box_of(window), queue)
            while queue.size:
                poll()
                queue.reserve(8 * BATCH)
                with cython.nogil:
                    self.spread_batch(grid, table, landmark, queue)

    @cython.cfunc
    def queue_window(
        self, table: LandmarkTable, landmark: cython.int, box: Box, queue: OpenList
    ) -> cython.int:
        """Every step that is new or cheaper begins in the window, or in the ring around it.

        Rows and columns here count from the border, as the table's do.
        """
        queue.reserve((box.top - box.bottom + 2) * (box.right - box.left + 2))
        row: cython.int
        column: cython.int
        with cython.nogil:
            for row in range(box.bottom, box.top + 2):
                for column in range(box.left, box.right + 2):
                    cell: cython.int = row * self.grid.stride + column
                    if not self.grid.flags[cell] and nearness_at(table, row, column)[landmark]:
                        cost: cython.longlong = INT_MAX - nearness_at(table, row, column)[landmark]
                        queue.push(cost << table.shift, 0, cell)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def spread_batch(
        self, grid: CostGrid, table: LandmarkTable, landmark: cython.int, queue: OpenList
    ) -> cython.void:
        direction: cython.int
        for _ in range(BATCH):
            if not queue.size:
                return
            g: cython.longlong = queue.heap[0].f
            cell: cython.int = queue.pop_best()
            row: cython.int = cell // self.grid.stride
            column: cython.int = cell % self.grid.stride
            if INT_MAX - (g >> table.shift) < nearness_at(table, row, column)[landmark]:
                continue
            for direction in range(8):
                if can_step(grid, cell, direction):
                    onward: cython.longlong = g + step_cost(grid, cell, direction)
                    known: cython.p_int = landmark + nearness_at(
                        table,
                        row + self.grid.row_step[direction],
                        column + self.grid.column_step[direction],
                    )
                    if INT_MAX - (onward >> table.shift) - ROUNDING > known[0]:
                        known[0] = INT_MAX - (onward >> table.shift)
                        queue.push(onward, 0, cell + self.grid.offset[direction])


def _in_tiles(window: Window) -> list:
    """So that cheaper cells that lie far apart do not share one window."""
    return [window] if max(window.shape) <= TILE else list(window.tiles(TILE))
