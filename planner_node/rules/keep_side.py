"""The cost of driving on the wrong side, from the free floor to the left and to the right.

A scan along a column tells the side for a robot that crosses it, and so does one along a row. A
robot that goes at a slant pays for each in proportion.
"""

from functools import lru_cache
from typing import Any

import cython
import numpy as np
from cython.cimports.planner_node.raster import (
    Box,
    Boxes,
    Raster,
    box_of,
    raster_of,
    slices_of,
    stretch,
)
from cython.cimports.planner_node.rules.keep_side import Scan

from planner_node.maps.windows import Window
from planner_node.rules.cell_rules import CELL_RULES, SIDE_UNIT

# Lengths are metres, of the floor that the robot's centre can use. The values were chosen by the
# trade between shared path and extra length on five real maps: see `sides` in benchmarks/rules.py.
SIGHT = 5.0  # a wall that is farther off has no bearing
OPEN = 1.6  # with this and the body's width to its own side, the robot is not in an aisle
PASSING_GAP = 0.1  # between two robots, at least, for an aisle to be wide enough for both
WANTED_GAP = 0.3  # between two that each keep to their side
FROM_WALL = 0.1  # that is kept on the robot's own side, even if the gap is then less
# For aisles with this much to spare between two robots: what a metre on the wrong side costs, and
# the distance over which it rises to that. In a narrow one it must outweigh the wall's soft cost.
# In a wide one, as much would make the robot cross at right angles.
SPARE, WRONG_SIDE, RAMP = (0.7, 1.6), (1.875, 1.0), (0.2, 0.8)
# The cost rises in steps, since the search leaps over floor of one cost. Finer ones take it twice
# as long, and keep the two directions no farther apart.
STEP, ROUNDS_UP = 3 * SIDE_UNIT, 0.7
MAX_SIGHT = 400  # cells, which bounds the table


@cython.final
@cython.cclass
class KeepSide:
    sight = cython.declare(cython.int, visibility="readonly")  # cells
    tables: tuple

    def __init__(self, side: str, half_width: float, resolution: float) -> None:
        """`half_width` is the body's, in cells."""
        self.sight = min(max(round(SIGHT / resolution), 1), MAX_SIGHT)
        self.tables = _tables(side, half_width * resolution, resolution, self.sight)

    def affected_by(self, window: Window) -> tuple:
        """The cells whose column scans cross the window, and those whose row scans do."""
        rows, columns = window.grown(self.sight)
        return Window(rows, window.columns), Window(window.rows, columns)

    def measure(self, flags: Any, cells: Any, window: Any, axis: cython.int) -> Window | None:
        """Fill `side_u` (for axis 0) or `side_v` of the map's `CELL_RULES`, in a window.

        Returns the least window that holds what has changed.
        """
        closed: Raster = raster_of(flags)
        rules: Raster = raster_of(cells["side_v" if axis else "side_u"][:, :1])
        table: Raster = raster_of(self.tables[axis])
        size: cython.Py_ssize_t = CELL_RULES.itemsize
        box: Box = box_of(window)
        if not axis:
            box = Box(box.left, box.right, box.bottom, box.top)
        changed: Box = Box(0, 0, 0, 0)
        line: cython.int
        with cython.nogil:
            for line in range(box.bottom, box.top):
                scan: Scan = Scan(
                    closed.cells + line * (closed.stride if axis else 1),
                    1 if axis else closed.stride,
                    rules.cells + line * (rules.stride if axis else size),
                    size if axis else rules.stride,
                    closed.width if axis else closed.height,
                )
                scan_line(scan, table, line, box.left, box.right, cython.address(changed))
        return Window(*slices_of(changed)[:: 1 if axis else -1]) if changed.top else None


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def scan_line(
    scan: Scan,
    table: Raster,
    line: cython.int,
    first: cython.int,
    stop: cython.int,
    changed: Boxes,
) -> cython.void:
    sight: cython.int = table.width - 1
    begin: cython.int = first  # of the run of free cells, as far as it is in sight
    while begin > max(first - sight, 0) and not scan.flags[(begin - 1) * scan.flag_step]:
        begin -= 1
    end: cython.int = first
    at: cython.int
    for at in range(first, stop):
        cost: cython.uchar = 0
        if scan.flags[at * scan.flag_step]:
            begin = end = at + 1
        else:
            while end < min(at + sight + 1, scan.length) and not scan.flags[end * scan.flag_step]:
                end += 1
            cost = table.cells[min(at - begin, sight) * table.stride + end - at - 1]
        if scan.costs[at * scan.cost_step] != cost:
            scan.costs[at * scan.cost_step] = cost
            stretch(changed, line, at, at + 1)


@lru_cache(maxsize=4)
def _tables(side: str, half_width: float, resolution: float, sight: int) -> tuple:
    """Of `side_u` and `side_v`, by the free cells before a cell in its scan, and after it."""
    farthest = sight * resolution
    free = np.append((np.arange(sight) + 0.5) * resolution, farthest)
    far, near = free[:, np.newaxis], free  # on the oncoming side, and on the robot's own
    spare, in_an_aisle = far + near - 2 * half_width, OPEN + 2 * half_width
    wanted = np.minimum((far + near + WANTED_GAP) / 2 + half_width, far + near - FROM_WALL)
    short = np.clip((np.minimum(wanted, in_an_aisle) - far) / np.interp(spare, SPARE, RAMP), 0, 1)
    in_aisle = short * np.interp(spare, SPARE, WRONG_SIDE) * (spare >= PASSING_GAP)
    # In the open the cost falls evenly, so that even a short trip bows away from the other's side.
    cost = np.where(near > in_an_aisle, 1 - far / farthest, in_aisle) * (far < farthest)
    cost = (np.floor(cost / STEP + ROUNDS_UP) * STEP / SIDE_UNIT).astype(np.uint8)
    # Going up a column, the left comes before the cell in its row. Going along a row, it is after.
    wall_before, wall_after = (cost | cost.T << 4), (cost.T | cost << 4)
    tables = (wall_after, wall_before) if side == "right" else (wall_before, wall_after)
    return tuple(map(np.ascontiguousarray, tables))
