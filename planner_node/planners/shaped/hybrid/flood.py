"""The cost to a target from each point and heading of a lattice, as the robot could drive it.

It is A* from the target towards the search's origin, in which all the headings that reach a point
at about one cost move on together. Each heading moves as a line is drawn on a raster. A car turns
by one heading at every so many columns or rows, and a robot that can spin or shunt turns as far as
it fits.

It is far quicker than the tree, but not exact, and errs towards finding a way. flood.pxd declares
the fields.
"""

import math
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.limits import LLONG_MAX
from cython.cimports.libc.math import INFINITY, M_PI, M_SQRT2, lrint
from cython.cimports.libc.stdlib import abs, free
from cython.cimports.libc.string import memset
from cython.cimports.planner_node.costs.cost_grid import STRAIGHT_DIRECTIONS
from cython.cimports.planner_node.geometry.motion import Place, norm
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.growth import assert_reserved, grown
from cython.cimports.planner_node.planners.shaped.hybrid.flood import (
    PERIOD,
    Arrival,
    Arrivals,
    Mark,
    Marks,
)
from cython.cimports.planner_node.planners.shaped.hybrid.guide import Estimate, Guide
from cython.cimports.planner_node.planners.shaped.hybrid.lattice import (
    BLOCK,
    HEADINGS,
    TILE,
    Headings,
    Lattice,
    block_of,
    node_in,
    rotated,
)
from cython.cimports.planner_node.search.core.bucket_queue import (
    BUCKET_BITS,
    NO_ENTRY,
    BucketQueue,
    pop_below,
    push,
)

BATCH = cython.declare(cython.int, 4096)  # expansions between two polls: under a millisecond
TILES_IN_BATCH = cython.declare(cython.int, 12)  # an expansion may need 4
ALL = cython.declare(Headings, 2**64 - 1)
# Those within 45 degrees of the x axis, either way, which take a step at every column.
SHALLOW = cython.declare(Headings, 0xFF0001FFFF0001FF)
# The mean length of a step is 1.12 sides. A little more lets a car turn wherever it really can.
STEP_LENGTH = 1.2


class Flood:
    def __init__(
        self, lattice: Lattice, guide: Guide, robot: Any, origin: tuple, sense: int
    ) -> None:
        """The robot drives to the seeds if `sense` is 1, and from them if it is -1."""
        self.lattice, self.guide, self.sense, self.queue = lattice, guide, sense, BucketQueue()
        self.origin_column, self.origin_row = origin[0] // lattice.side, origin[1] // lattice.side
        self.can_reverse, self.reverse_penalty = robot.can_reverse, robot.reverse_penalty
        self.turn_rate = STEP_LENGTH * lattice.side / robot.turning_radius * HEADINGS / math.tau
        self.turns_freely = robot.can_spin or robot.can_reverse or self.turn_rate > 8
        self.count = 1
        self.queue.restart(0)
        heading: cython.int
        direction: cython.int
        at: cython.int
        for heading in range(HEADINGS):
            u, v = (f(heading * math.tau / HEADINGS) for f in (math.cos, math.sin))
            is_shallow: cython.bint = SHALLOW >> heading & 1
            major: cython.int = 1 if (u if is_shallow else v) > 0 else -1
            slope: cython.double = round(PERIOD * (v / u if is_shallow else u / v)) / PERIOD
            for direction in range(8):
                across: cython.int = guide.grid.column_step[direction]
                up: cython.int = guide.grid.row_step[direction]
                is_slide: cython.bint = robot.can_slide and across * u + up * v > -0.5
                if not is_shallow:
                    across, up = up, across
                for at in range(PERIOD):
                    minor = lrint((at + major) * slope + 1e-3) - lrint(at * slope + 1e-3)
                    if is_slide or (across == major and up == minor):
                        if is_shallow:
                            self.by_column[at][direction] |= rotated(1, heading)
                        else:
                            self.by_row[at][direction] |= rotated(1, heading)

    def __dealloc__(self) -> None:
        free(self.arrivals)
        free(self.marks)

    def reserve(self, expansions: cython.int) -> cython.int:
        self.reserved = self.count + 16 * expansions
        memory: cython.p_void = grown(
            self.arrivals, cython.sizeof(Arrival), cython.address(self.capacity), self.reserved
        )
        self.arrivals = cython.cast(Arrivals, memory)
        self.lattice.reserve(TILES_IN_BATCH)
        needed: cython.Py_ssize_t = self.lattice.reserved
        memory = grown(self.marks, cython.sizeof(Mark), cython.address(self.mark_capacity), needed)
        self.marks = cython.cast(Marks, memory)
        memset(self.marks + self.marked, 0, max(needed - self.marked, 0) * cython.sizeof(Mark))
        self.marked = max(needed, self.marked)
        return self.queue.reserve(16 * expansions)

    def seed(self, place: Place, cost: cython.double) -> cython.int:
        """A pose from which the target is known to cost this much."""
        self.reserve(1)
        row: cython.int = cython.cast(cython.int, place.v) // self.lattice.side
        column: cython.int = cython.cast(cython.int, place.u) // self.lattice.side
        self.offer(row, column, about(place.heading), cost, 0)
        return 0

    def spread(self) -> cython.bint:
        """By one batch. False once it has reached all that it can."""
        self.reserve(BATCH)
        left: cython.int = BATCH
        with cython.nogil:
            while left and self.lattice.count + 4 * TILE * TILE <= self.lattice.reserved:
                index: cython.int = pop_below(self.queue, LLONG_MAX)
                if index == NO_ENTRY:
                    break
                self.expand(index)
                left -= 1
        self.frontier = self.queue.current * self.lattice.side if self.queue.size else INFINITY
        return self.queue.size > 0

    def events(self, told: cython.Py_ssize_t) -> Any:
        """Rows for a watcher who knows of so many arrivals, as reporter.py reads them."""
        rows: cython.double[:, ::1] = np.empty((self.count - 1 - told, 7))
        side: cython.int = self.lattice.side
        index: cython.Py_ssize_t
        for index in range(len(rows)):
            arrival: Arrival = self.arrivals[1 + told + index]
            is_block: cython.bint = block_of(self.lattice, arrival.row, arrival.column)[0] < 0
            h: cython.double = to_origin(self, arrival.row, arrival.column)
            middle: cython.double = 0 if is_block else 0.5
            rows[index, 0] = (arrival.column + middle) * side
            rows[index, 1] = (arrival.row + middle) * side
            rows[index, 2], rows[index, 3], rows[index, 4] = arrival.cost, h, arrival.cost + h
            rows[index, 5], rows[index, 6] = -self.sense, side * (BLOCK if is_block else 1)
        return np.asarray(rows)

    def estimate_at(self, place: Place) -> Estimate:
        """By the first of the four nearest points that has been reached; else infinite."""
        u: cython.double = place.u / self.lattice.side
        v: cython.double = place.v / self.lattice.side
        row: cython.int = cython.cast(cython.int, v)
        column: cython.int = cython.cast(cython.int, u)
        up: cython.int = 1 if v - row > 0.5 else -1
        across: cython.int = 1 if u - column > 0.5 else -1
        which: cython.int
        for which in range(4):
            index: cython.int = self.arrival_at(
                row + which // 2 * up, column + which % 2 * across, about(place.heading)
            )
            if index:
                arrival: Arrival = self.arrivals[index]
                way: Spot = self.guide.facing[abs(arrival.step)]
                gear: cython.int = -1 if arrival.step < 0 else 1
                cost: cython.double = arrival.cost + (which > 0) * self.lattice.side
                return Estimate(cost, Spot(gear * way.u, gear * way.v))
        return Estimate(INFINITY, Spot(0, 0))

    def arrival_at(self, row: cython.int, column: cython.int, headings: Headings) -> cython.int:
        """The first of any of these; 0 for none."""
        if not (0 <= row < self.lattice.height and 0 <= column < self.lattice.width):
            return 0
        block: cython.int = block_of(self.lattice, row, column)[0]
        node: cython.int = node_in(block, row, column)
        if not (block and node < self.marked and headings & self.marks[node].closed):
            return 0
        headings &= self.marks[node].closed
        index: cython.int = self.marks[node].last
        while headings & ~self.arrivals[index].headings:
            headings &= ~self.arrivals[index].headings
            index = self.arrivals[index].earlier
        return index

    def expand(self, index: cython.int) -> cython.void:
        arrival: Arrival = self.arrivals[index]
        row: cython.int = arrival.row
        column: cython.int = arrival.column
        block: cython.int = block_of(self.lattice, row, column)[0]
        node: cython.int = node_in(block, row, column)
        mark: Marks = self.marks + node
        headings: Headings = arrival.headings & ~mark.closed
        if mark.waiting == index:
            mark.waiting = 0
        if not headings:
            return
        self.arrivals[index].headings, self.arrivals[index].earlier = headings, mark.last
        mark.closed, mark.last = mark.closed | headings, index
        points: cython.int = BLOCK if block < 0 else 1
        side: cython.int = self.lattice.side
        direction: cython.int
        for direction in range(8):
            along: Headings = self.by_column[column % PERIOD][direction]
            along |= self.by_row[row % PERIOD][direction]
            if self.sense > 0:  # time runs backwards
                along = rotated(along, HEADINGS // 2)
            ahead: Headings = ALL if block < 0 else headings & along
            back: Headings = headings & rotated(along, HEADINGS // 2) & ~ahead
            if not (ahead or (back and self.can_reverse)):
                continue
            step: cython.double = self.lattice.nodes[node].weight
            if self.guide.grid.rules:
                step = self.guide.under_rules(
                    row * side + side // 2,
                    column * side + side // 2,
                    points * side,
                    direction,
                    step,
                )
            step *= points * side * (1 if direction < STRAIGHT_DIRECTIONS else M_SQRT2)
            to_row: cython.int = row + points * self.guide.grid.row_step[direction]
            to_column: cython.int = column + points * self.guide.grid.column_step[direction]
            if ahead:
                self.offer(to_row, to_column, ahead, arrival.cost + step, direction + 1)
            if back and self.can_reverse:
                self.offer(
                    to_row,
                    to_column,
                    back,
                    arrival.cost + step * self.reverse_penalty,
                    -direction - 1,
                )

    def offer(
        self,
        row: cython.int,
        column: cython.int,
        headings: Headings,
        cost: cython.double,
        step: cython.int,
    ) -> cython.void:
        if not (0 <= row < self.lattice.height and 0 <= column < self.lattice.width):
            return
        block: cython.p_int = block_of(self.lattice, row, column)
        if not block[0]:
            self.lattice.measure(row, column)
        node: cython.int = node_in(block[0], row, column)
        mark: Marks = self.marks + node
        free: Headings = self.lattice.nodes[node].free
        if not free & ~mark.closed:
            return
        if block[0] < 0:
            up: cython.int = BLOCK // 2 - row % BLOCK
            across: cython.int = BLOCK // 2 - column % BLOCK
            row, column, headings = row + up, column + across, ALL
            cost += norm(up, across) * self.lattice.side
        else:
            headings = (
                self.turned(
                    row, column, headings, free & ~mark.closed if self.turns_freely else free
                )
                & ~mark.closed
            )
        if headings and mark.waiting:  # arrivals within a step of each other are merged
            waiting: Arrivals = self.arrivals + mark.waiting
            if cost >= waiting.cost:
                headings &= ~waiting.headings
                if cost <= waiting.cost + self.lattice.side:
                    waiting.headings |= headings
                    return
            elif cost >= waiting.cost - self.lattice.side:
                headings, waiting.headings = headings | waiting.headings, 0
        if not headings:
            return
        assert_reserved(self.count < self.reserved)
        self.arrivals[self.count] = Arrival(headings, cost, row, column, step, 0)
        if not mark.waiting or cost < self.arrivals[mark.waiting].cost:
            mark.waiting = self.count
        cost += to_origin(self, row, column)
        push(
            self.queue,
            cython.cast(cython.longlong, cost / self.lattice.side) << BUCKET_BITS,
            self.count,
        )
        self.count += 1

    def turned(
        self, row: cython.int, column: cython.int, headings: Headings, free: Headings
    ) -> Headings:
        """Those to which these can turn in the step to a point."""
        if self.turns_freely:
            return filled(widened(headings, 1) & free, free)
        shallow: Headings = widened(headings & SHALLOW, turns_at(column, self.turn_rate))
        return (shallow | widened(headings & ~SHALLOW, turns_at(row, self.turn_rate))) & free


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def to_origin(flood: Flood, row: cython.int, column: cython.int) -> cython.double:
    rows: cython.int = abs(row - flood.origin_row)
    columns: cython.int = abs(column - flood.origin_column)
    return (max(rows, columns) + (M_SQRT2 - 1) * min(rows, columns)) * flood.lattice.side


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def about(heading: cython.double) -> Headings:
    """The two on either side."""
    return rotated(3, lrint(heading * HEADINGS / (2 * M_PI) - 0.5))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def turns_at(index: cython.int, rate: cython.double) -> cython.int:
    return cython.cast(cython.int, (index + 1) * rate) - cython.cast(cython.int, index * rate)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def widened(headings: Headings, steps: cython.int) -> Headings:
    for _ in range(steps):
        headings |= rotated(headings, 1) | rotated(headings, -1)
    return headings


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def filled(headings: Headings, free: Headings) -> Headings:
    """All of each unbroken run of free headings that has one of these. Each pass doubles."""
    left: Headings = free
    right: Headings = free
    steps: cython.int = 1
    while steps < HEADINGS and headings:
        headings |= (rotated(headings, steps) & left) | (rotated(headings, -steps) & right)
        left, right = left & rotated(left, steps), right & rotated(right, -steps)
        steps *= 2
    return headings
