"""The cost to a target for the widest circle in the body, on a clearance field's coarse blocks.

It is A* from the target towards the search's origin, and resumes when it is asked of a block that
it has not reached (Silver, 2005). guide.pxd declares the fields.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, M_SQRT1_2, M_SQRT2, fabs
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.costs.cost_grid import (
    STRAIGHT_DIRECTIONS,
    cell_at,
    is_barred,
    weight_under,
)
from cython.cimports.planner_node.geometry.motion import Place, on_floor, place_of
from cython.cimports.planner_node.geometry.segment import Spot, spot_of
from cython.cimports.planner_node.growth import zeroed
from cython.cimports.planner_node.planners.shaped.hybrid.guide import CREDIT, Estimate
from cython.cimports.planner_node.raster import raster_of
from cython.cimports.planner_node.rules.cell_rules import FIRST_AXIS, CellRules
from cython.cimports.planner_node.search.core.open_list import OpenList

from planner_node.validity.clearance import BLOCKED

KEY_SCALE = cython.declare(cython.double, 1024)  # a queue's keys are whole numbers
# Blocks that one question may have expanded. A bound serves for a place that is far off the way.
FOR_ONE_QUESTION = cython.declare(cython.int, 128)
# Blocks are too coarse to prove that a zone leaves no way, so a forbidden step only costs more. One
# against an arrow costs more than any way round. One across it may be only the blocks' rounding.
AGAINST = cython.declare(cython.double, 1000)
ACROSS = cython.declare(cython.double, 3)
ASKEW = cython.declare(cython.double, 0.38)  # the sine of half the angle between two steps


class Guide:
    def __init__(self, model: Any, origin: tuple, targets: list, sense: int) -> None:
        """The robot drives to the targets if `sense` is 1, and from them if it is -1."""
        field = model.field
        self.array, self.blocks = field.blocks, raster_of(field.blocks)
        self.side, self.size = field.block_side, field.blocks.size
        self.costs = cython.cast(cython.p_float, zeroed(self.size, cython.sizeof(cython.float)))
        self.steps = cython.cast(cython.p_uchar, zeroed(self.size, 1))
        self.grid = field.costmap.cells.backwards() if sense > 0 else field.costmap.cells
        step: cython.int
        for step in range(8):  # a grid with no rules serves both senses as it is
            way: Spot = self.grid.way[step if self.grid.sense != sense else step ^ 2]
            self.facing[step + 1] = way
        level: cython.int
        for level in range(256):
            self.weight[level] = self.grid.weight[level]
        self.cost = model.cost
        if model.extra_padding:  # less by as much as the circle may be from a cell's centre
            self.least_distance = model.robot.body.half_width + model.extra_padding - M_SQRT1_2
        self.weight[BLOCKED], self.centre = INFINITY, spot_of(field.robot.body.centre)
        self.origin, self.open_list = self.block_at(place_of(origin)), OpenList()
        self.open_list.reserve(len(targets))
        for first in {self.block_at(place_of(target)) for target in targets}:
            self.costs[first] = 1
            self.open_list.push(0, 0, first)

    def __dealloc__(self) -> None:
        free(self.costs)
        free(self.steps)

    def reach_origin(self, poll: Any) -> float:
        """Returns the cost from there."""
        is_over: cython.bint = False
        while not is_over:
            poll()
            self.renew_credit()
            with cython.nogil:
                is_over = self.has_reached(self.origin, CREDIT) or not self.open_list.size
        return self.estimate_at(self.origin).cost

    def renew_credit(self) -> cython.int:
        self.credit = CREDIT
        return self.open_list.reserve(8 * CREDIT)

    def block_at(self, place: Place) -> cython.int:
        """That of the circle's centre, or the nearest that is not in the border."""
        centre: Spot = on_floor(place, self.centre)
        row: cython.int = cython.cast(cython.int, max(centre.v, 0.0)) // self.side + 1
        column: cython.int = cython.cast(cython.int, max(centre.u, 0.0)) // self.side + 1
        width: cython.int = self.blocks.width
        return min(row, self.blocks.height - 2) * width + min(column, width - 2)

    def has_reached(self, block: cython.int, max_expansions: cython.int) -> cython.bint:
        while not self.costs[block] and self.open_list.size and max_expansions and self.credit:
            self.frontier = self.open_list.heap[0].f / KEY_SCALE
            best: cython.int = self.open_list.pop_best()
            if self.costs[best] > 0:
                self.expand(best)
                max_expansions -= 1
                self.credit -= 1
        return self.costs[block] != 0

    def estimate_at(self, block: cython.int) -> Estimate:
        """In cells; infinite if there is no way. For a block still far off, it is a bound."""
        if self.has_reached(block, FOR_ONE_QUESTION):
            return Estimate(
                (fabs(self.costs[block]) - 1) * self.side, self.facing[self.steps[block]]
            )
        bound: cython.double = max(self.frontier - self.to_origin(block), 0.0) * self.side
        return Estimate(bound if self.open_list.size else INFINITY, Spot(0, 0))

    def expand(self, block: cython.int) -> cython.void:
        cost: cython.float = self.costs[block]
        self.costs[block] = -cost
        width: cython.int = self.blocks.width
        if not (0 < block // width < self.blocks.height - 1 and 0 < block % width < width - 1):
            return
        row: cython.int = (block // width - 1) * self.side + self.side // 2
        column: cython.int = (block % width - 1) * self.side + self.side // 2
        direction: cython.int
        for direction in range(8):
            up: cython.int = self.grid.row_step[direction]
            other: cython.int = block + up * width + self.grid.column_step[direction]
            step: cython.float = self.weight[self.blocks.cells[other]]
            if self.costs[other] < 0 or step == INFINITY or self.is_narrow(other):
                continue
            if self.grid.rules:
                step = self.under_rules(row, column, self.side, direction, step)
            step = cost + (step if direction < STRAIGHT_DIRECTIONS else step * M_SQRT2)
            if step < (self.costs[other] or INFINITY):
                self.costs[other], self.steps[other] = step, direction + 1
                g: cython.longlong = cython.cast(cython.longlong, (step - 1) * KEY_SCALE)
                h: cython.longlong = cython.cast(cython.longlong, self.to_origin(other) * KEY_SCALE)
                self.open_list.push(g + h, g, other)

    def is_narrow(self, block: cython.int) -> cython.bint:
        """For the model's extra padding, of which the blocks know nothing."""
        if not (self.least_distance and self.blocks.cells[block]):
            return False
        left: cython.double = (block % self.blocks.width - 1) * self.side + 0.5
        bottom: cython.double = (block // self.blocks.width - 1) * self.side + 0.5
        cell: cython.int
        for cell in range(self.side * self.side):
            centre: Spot = Spot(left + cell % self.side, bottom + cell // self.side)
            if self.cost.distance_at(centre) >= self.least_distance:
                return False
        return True

    def under_rules(
        self,
        row: cython.int,
        column: cython.int,
        cells: cython.int,
        direction: cython.int,
        weight: cython.double,
    ) -> cython.double:
        """The mean weight of a step over so many cells, from this one."""
        way: Spot = self.grid.way[direction]
        total: cython.double = 0
        forbidden: cython.double = 0
        for _ in range(cells):
            row = min(max(row + self.grid.row_step[direction], 0), self.grid.height - 1)
            column = min(max(column + self.grid.column_step[direction], 0), self.grid.width - 1)
            cell: cython.int = cell_at(self.grid, row, column)
            rules: CellRules = self.grid.rules[cell]
            total += weight_under(self.grid, rules, weight, way)
            if is_barred(self.grid, cell - self.grid.offset[direction], direction):
                arrow: Spot = self.grid.arrows[rules.arrow]
                along: cython.double = way.u * arrow.u + way.v * arrow.v
                is_against: cython.bint = rules.arrow < FIRST_AXIS and along < -ASKEW
                forbidden = max(forbidden, AGAINST if is_against else ACROSS)
        return total / cells + forbidden

    def to_origin(self, block: cython.int) -> cython.double:
        rows: cython.double = fabs(block // self.blocks.width - self.origin // self.blocks.width)
        columns: cython.double = fabs(block % self.blocks.width - self.origin % self.blocks.width)
        return max(rows, columns) + (M_SQRT2 - 1) * min(rows, columns)
