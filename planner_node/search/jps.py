"""Jump point search (Harabor and Grastien, 2011), scanning a word at a time (ibid., 2014).

It finds the shortest path over free cells, with eight neighbours and no corner cutting. Soft cost
plays no part, so any landmarks must have been measured without it.
"""

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.planner_node.costs.cost_grid import DIAGONAL, STRAIGHT
from cython.cimports.planner_node.intrinsics import lowest_bit, prefetch
from cython.cimports.planner_node.search.core.best_first import settle
from cython.cimports.planner_node.search.core.bucket_search import BucketSearch, note_passed, relax
from cython.cimports.planner_node.search.core.workspace import improves, reach

STRIDE_BITS = cython.declare(cython.int, 56)  # what is left of a word read at any bit, less one
DIAGONAL_RUN = cython.declare(cython.int, 8)  # diagonal steps between two turns in the queue


@cython.final
@cython.cclass
class JumpPointSearch(BucketSearch):
    planes: cython.p_uchar[4]
    row_bytes: cython.Py_ssize_t[4]
    plane_arrays: list

    def __init__(self, planes: list, *arguments: object) -> None:
        """`planes` are the grid's `bit_planes`; the rest is as for BucketSearch."""
        BucketSearch.__init__(self, *arguments)
        self.plane_arrays = planes
        for direction in range(4):
            plane: cython.uchar[:, ::1] = planes[direction]
            self.planes[direction] = cython.address(plane[0, 0])
            self.row_bytes[direction] = plane.shape[1]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        stride: cython.int = self.grid.stride
        parent: cython.int = self.workspace.cells[cell].parent
        row: cython.int = cell // stride
        column: cython.int = cell % stride
        up: cython.int = (row > parent // stride) - (row < parent // stride)
        right: cython.int = (column > parent % stride) - (column < parent % stride)
        side: cython.int
        if cell == self.start:
            for side in range(4):
                self.jump(row, column, self.grid.row_step[side], self.grid.column_step[side])
                self.run_diagonally(
                    row, column, self.grid.row_step[4 + side], self.grid.column_step[4 + side]
                )
        elif up and right:
            self.jump(row, column, up, 0)
            self.jump(row, column, 0, right)
            self.run_diagonally(row, column, up, right)
        else:
            self.jump(row, column, up, right)
            # Where a wall beside the way has just ended, the path may turn round its corner.
            for side in range(-1, 2, 2):
                beside: cython.int = cell + side * (right * stride + up)
                if self.grid.flags[beside - up * stride - right] and not self.grid.flags[beside]:
                    self.jump(row, column, side * right, side * up)
                    self.run_diagonally(row, column, up + side * right, right + side * up)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def run_diagonally(
        self, row: cython.int, column: cython.int, up: cython.int, right: cython.int
    ) -> cython.void:
        """Step diagonally, and jump both ways from each cell."""
        flags = self.grid.flags
        vertical: cython.int = up * self.grid.stride
        cell: cython.int = row * self.grid.stride + column
        steps: cython.int
        # Each step is in another row, and waiting for those in turn would take most of the time.
        for steps in range(1, DIAGONAL_RUN + 1):
            prefetch(self.workspace.cells + cell + steps * (vertical + right))
        steps = 0
        while not (flags[cell + right] | flags[cell + vertical] | flags[cell + vertical + right]):
            g: cython.longlong = self.workspace.cells[cell].g + DIAGONAL
            ahead: cython.int = cell + vertical + right
            row, column, steps = row + up, column + right, steps + 1
            if (
                steps == DIAGONAL_RUN
                or ahead == self.goal
                or not improves(self.workspace, ahead, g)
            ):
                relax(self, cell, row, column, g)
                return
            reach(self.workspace, ahead, g, cell)
            note_passed(self, ahead, 1)
            settle(self, ahead)
            self.jump(row, column, up, 0)
            self.jump(row, column, 0, right)
            cell = ahead

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def jump(
        self, row: cython.int, column: cython.int, up: cython.int, right: cython.int
    ) -> cython.void:
        """Queue the goal or the next jump point straight ahead, unless a wall comes first."""
        steps: cython.int
        if right:
            ahead: cython.int = column if right > 0 else self.grid.width + 1 - column
            steps = self.scan(1 - right, row, ahead)
        else:
            steps = self.scan(2 - up, column, row if up > 0 else self.grid.height + 1 - row)
        to_goal: cython.int = (self.goal_row - row) * up + (self.goal_column - column) * right
        if (self.goal_row == row if right else self.goal_column == column) and 0 < to_goal < steps:
            steps = to_goal
        cell: cython.int = row * self.grid.stride + column
        if not self.grid.flags[cell + steps * (up * self.grid.stride + right)]:
            length: cython.longlong = cython.cast(cython.longlong, steps) * STRAIGHT
            g: cython.longlong = self.workspace.cells[cell].g + length
            relax(self, cell, row + steps * up, column + steps * right, g)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def scan(self, direction: cython.int, line: cython.int, origin: cython.int) -> cython.int:
        """Steps to the first cell that is blocked, or that has a wall just ending beside it."""
        width: cython.Py_ssize_t = self.row_bytes[direction]
        middle: cython.p_uchar = self.planes[direction] + line * width
        position: cython.int = origin
        while True:
            one_side: cython.ulonglong = bits_from(middle - width, position)
            other_side: cython.ulonglong = bits_from(middle + width, position)
            wall_ends: cython.ulonglong = (one_side << 1 & ~one_side) | (
                other_side << 1 & ~other_side
            )
            stops: cython.ulonglong = (bits_from(middle, position) | wall_ends) << 63 - STRIDE_BITS
            if stops:
                return position - origin + lowest_bit(stops) - (63 - STRIDE_BITS)
            position += STRIDE_BITS


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bits_from(row: cython.p_uchar, position: cython.int) -> cython.ulonglong:
    """At least 57 cells, the one at `position` in the lowest bit. ROS runs only little-endian."""
    word: cython.ulonglong = 0
    memcpy(cython.address(word), row + (position >> 3), 8)
    return word >> (position & 7)
