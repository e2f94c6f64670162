"""The headings in which the body fits, at points a few centimetres apart.

A point's headings are the bits of one word, so a search can move them all at once. Each solid cell
stamps the headings that it rules out on the points round it. Where the robot can turn every way,
a block of points is **open**, and is a single node. Tiles are measured when a search first comes to
them. Lengths are in cells. lattice.pxd declares the fields.
"""

from typing import Any

import cython
from cython.cimports.libc.math import M_PI, M_SQRT1_2, ceil, fabs
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memset
from cython.cimports.planner_node.costs.cost_grid import cell_at
from cython.cimports.planner_node.geometry.motion import norm, place_at, seen_from
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.growth import assert_reserved, grown, zeroed
from cython.cimports.planner_node.planners.shaped.hybrid.lattice import (
    BLOCK,
    HEADINGS,
    MAX_SIDE,
    SAMPLES,
    TILE,
    Headings,
    Node,
    Nodes,
    Stamp,
    block_of,
    rotated,
)
from cython.cimports.planner_node.validity.collision import clearance_at

from planner_node.concurrency.budget import Poll
from planner_node.costs import kinds as bits
from planner_node.costs.inflation import LEVELS_PER_UNIT

CLOSED = cython.declare(cython.int, bits.CLOSED)
FILLED = cython.declare(cython.int, bits.OBSTACLE | bits.ZONE | bits.UNKNOWN | bits.OUTSIDE)
TOP_LEVEL = cython.declare(cython.int, LEVELS_PER_UNIT)
ALL = cython.declare(Headings, 2**64 - 1)
NOWHERE = cython.declare(cython.int, 1)  # the first node of all blocks where the body never fits
# The share of a side by which a real pose may be from the nearest that is tested.
ERROR = cython.declare(cython.double, 0.3)
PITCH = 0.1  # metres between two points, unless the body is very narrow or very long


class Lattice:
    def __init__(self, model: Any, robot: Any, margin: float, poll: Poll) -> None:
        """The body keeps this margin, or less wherever that would lose a promised path."""
        self.cost, self.validator, self.body = model.cost, model.validator, model.validator.body
        self.spare, self.margin, body = robot.spare, margin, robot.body
        reach, padding = body.reach + model.extra_padding, body.padding + model.extra_padding
        wanted = max(PITCH / model.view.grid.resolution, reach / 24)
        self.side = min(max(round(min(wanted, body.half_width / 2.5)), 1), MAX_SIDE)
        self.height, self.width = (-(-cells // self.side) for cells in model.costmap.flags.shape)
        self.stride = (self.width + TILE - 1) // TILE * TILE // BLOCK
        blocks: cython.Py_ssize_t = self.stride * (self.height + TILE) // BLOCK
        self.table = cython.cast(cython.p_int, zeroed(blocks, cython.sizeof(cython.int)))
        self.count = NOWHERE + BLOCK * BLOCK
        self.reserve(0)
        memset(self.nodes, 0, self.count * cython.sizeof(Node))

        turning = 0 if robot.can_spin or robot.can_reverse else robot.turning_radius
        swept = max([norm(u, fabs(v) + turning) for u, v in body.outline]) + padding
        self.open_radius = max(swept, BLOCK * self.side) + BLOCK * self.side * M_SQRT1_2
        self.base_depth = -self.body.signed_distance(Spot(0, 0)) + body.padding * body.is_circle
        self.span = cython.cast(
            cython.int, ceil((reach + min(margin, self.spare) + 0.5) / self.side)
        )
        heading: cython.int
        for heading in range(HEADINGS):
            self.facing[heading] = place_at(0, 0, heading * 2 * M_PI / HEADINGS)
        self.quadrant_side = 2 * (self.span + 1) * self.side + 1
        self.quadrant = cython.cast(Stamp, zeroed(self.quadrant_side**2, cython.sizeof(Headings)))
        phase: cython.int
        for phase in range(self.side * self.side):
            poll()
            self.make_stamp(phase)

    def __dealloc__(self) -> None:
        free(self.table)
        free(self.nodes)
        free(self.quadrant)
        phase: cython.int
        for phase in range(MAX_SIDE * MAX_SIDE):
            free(self.stamps[phase])

    def reserve(self, tiles: cython.int) -> cython.int:
        """Claim memory ahead, so that this many calls of `measure` cannot fail."""
        self.reserved = self.count + tiles * TILE * TILE
        memory: cython.p_void = grown(
            self.nodes, cython.sizeof(Node), cython.address(self.capacity), self.reserved
        )
        self.nodes = cython.cast(Nodes, memory)
        return 0

    def measure(self, row: cython.int, column: cython.int) -> cython.void:
        """The tile that holds this point."""
        blocked = cython.declare(Headings[4096])  # SAMPLES for each point
        row, column = row - row % TILE, column - column % TILE
        is_stamped: cython.bint = False
        up: cython.int
        across: cython.int
        for up in range(0, TILE, 4):  # BLOCK
            for across in range(0, TILE, 4):
                assert_reserved(self.count + BLOCK * BLOCK <= self.reserved)
                if self.is_open(row + up, column + across):
                    cell: cython.int = self.cell_of_point(row + up + 2, column + across + 2)
                    weight: cython.double = self.cost.grid.weight[self.cost.grid.levels[cell]]
                    self.nodes[self.count] = Node(ALL, weight)
                    block_of(self, row + up, column + across)[0] = -self.count
                    self.count += 1
                    continue
                if not is_stamped:
                    self.stamp_solids(row, column, blocked)
                    is_stamped = True
                self.add_block(row + up, column + across, blocked + (up * TILE + across) * SAMPLES)

    def add_block(self, row: cython.int, column: cython.int, blocked: Stamp) -> cython.void:
        any_free: Headings = 0
        index: cython.int
        for index in range(BLOCK * BLOCK):
            up: cython.int = index // BLOCK
            across: cython.int = index % BLOCK
            cell: cython.int = self.cell_of_point(row + up, column + across)
            words: Stamp = blocked + (up * TILE + across) * SAMPLES
            node: Node = Node(~(words[0] & words[1] & words[2] & words[3]), 1)
            if node.free and self.is_closed(row + up, column + across):
                node.free = 0
            if node.free and self.cost.grid.levels[cell]:
                # What the body feels at the least, whichever way it faces.
                node.weight = self.cost.grid.weight[min(self.cost.grid.levels[cell], TOP_LEVEL)]
                spot: Spot = Spot((column + across + 0.5) * self.side, (row + up + 0.5) * self.side)
                node.weight += self.cost.weight_of_gap(
                    self.cost.distance_at(spot) - self.base_depth
                )
            self.nodes[self.count + index] = node
            any_free |= node.free
        block_of(self, row, column)[0] = self.count if any_free else NOWHERE
        self.count += BLOCK * BLOCK if any_free else 0

    def is_open(self, row: cython.int, column: cython.int) -> cython.bint:
        """For the block that begins here. Beyond the clearances' reach, any is taken to be."""
        middle: Spot = Spot((column + BLOCK / 2.0) * self.side, (row + BLOCK / 2.0) * self.side)
        needed: cython.double = min(self.open_radius, 254 * self.body.unit) - self.body.padding
        of_base: cython.double = min(1.5 * BLOCK * self.side, 253 * self.validator.base.unit)
        return (
            clearance_at(self.body, middle) >= needed
            and clearance_at(self.validator.base, middle) >= of_base
        )

    def is_closed(self, row: cython.int, column: cython.int) -> cython.bint:
        """To the base point, in every cell about a point. On a costmap that is already inflated,
        the strip that a door leaves open may lie between two points.
        """
        v: cython.int
        u: cython.int
        for v in range(row * self.side, min((row + 1) * self.side, self.cost.grid.height)):
            for u in range(column * self.side, min((column + 1) * self.side, self.cost.grid.width)):
                if not self.cost.grid.flags[cell_at(self.cost.grid, v, u)] & CLOSED:
                    return False
        return True

    def cell_of_point(self, row: cython.int, column: cython.int) -> cython.int:
        """One in the costmap's border, for a point that is off the map."""
        row = min(row * self.side + self.side // 2, self.cost.grid.height)
        column = min(column * self.side + self.side // 2, self.cost.grid.width)
        return cell_at(self.cost.grid, row, column)

    def stamp_solids(self, row: cython.int, column: cython.int, blocked: Stamp) -> cython.void:
        """Fill a tile with the headings in which the body meets the rim of something."""
        memset(blocked, 0, TILE * TILE * SAMPLES * cython.sizeof(Headings))
        side: cython.int = self.side
        size: cython.int = 2 * self.span + 1
        left: cython.int = max((column - self.span) * side, -1)
        right: cython.int = min((column + TILE + self.span) * side, self.cost.grid.width + 1)
        top: cython.int = min((row + TILE + self.span) * side, self.cost.grid.height + 1)
        v: cython.int
        u: cython.int
        up: cython.int
        across: cython.int
        for v in range(max((row - self.span) * side, -1), top):
            for u in range(left, right):
                if not self.is_on_a_rim(v, u):
                    continue
                stamp: Stamp = self.stamps[(v + side) % side * side + (u + side) % side]
                bottom: cython.int = (v + side) // side - 1 - self.span - row
                first: cython.int = (u + side) // side - 1 - self.span - column
                for up in range(max(bottom, 0), min(bottom + size, TILE)):
                    source: Stamp = stamp + ((up - bottom) * size - first) * SAMPLES
                    target: Stamp = blocked + up * TILE * SAMPLES
                    for across in range(max(first, 0) * SAMPLES, min(first + size, TILE) * SAMPLES):
                        target[across] |= source[across]

    def is_on_a_rim(self, row: cython.int, column: cython.int) -> cython.bint:
        """Whether the cell is solid, and beside floor."""
        cell: cython.int = cell_at(self.cost.grid, row, column)
        if not self.cost.grid.flags[cell] & FILLED:
            return False
        direction: cython.int
        for direction in range(4):
            beside: cython.int = cell + self.cost.grid.offset[direction]
            if 0 <= beside < self.cost.grid.size and not self.cost.grid.flags[beside] & FILLED:
                return self.body.next_solid(row, column, column + 1) == column
        return False

    def make_stamp(self, phase: cython.int) -> cython.int:
        size: cython.int = 2 * self.span + 1
        stamp = cython.cast(Stamp, zeroed(size * size * SAMPLES, cython.sizeof(Headings)))
        self.stamps[phase] = stamp
        # In half cells, from the first sample to the cell's centre.
        corner: cython.int = (
            1 + 2 * self.span * self.side - (0 if self.side % 2 else self.side // 2)
        )
        u: cython.int = corner + 2 * (phase % self.side)
        v: cython.int = corner + 2 * (phase // self.side)
        row: cython.int
        column: cython.int
        for row in range(size):
            for column in range(size * SAMPLES):
                stamp[row * size * SAMPLES + column] = self.by_symmetry(
                    u - (column // SAMPLES * 2 + column % 2) * self.side,
                    v - (row * 2 + column // 2 % 2) * self.side,
                )
        return 0

    def by_symmetry(self, u: cython.int, v: cython.int) -> Headings:
        """`covering` for half cells. It is worked out once, and turned for the other quadrants."""
        turns: cython.int = 0
        while u < 0 or v < 0:
            u, v, turns = v, -u, turns + 1
        known: Stamp = self.quadrant + v * self.quadrant_side + u
        known[0] = known[0] or self.covering(u / 2.0, v / 2.0)
        return rotated(known[0], turns * HEADINGS // 4)

    def covering(self, u: cython.double, v: cython.double) -> Headings:
        """Those in which the body meets a cell whose centre is this far from the base point."""
        step: cython.double = 2 * M_PI / HEADINGS
        between: cython.double = norm(u, v) * step  # how far the cell moves from one to the next
        margin: cython.double = min(
            self.margin, self.spare - ERROR * self.side - self.body.radius * step / 2
        )
        headings: Headings = 0
        heading: cython.int = 0
        while heading < HEADINGS:
            gap: cython.double = self.body.signed_distance(seen_from(self.facing[heading], u, v))
            gap -= self.body.padding + 0.5 + margin
            alike: cython.int = cython.cast(cython.int, min(1 + fabs(gap) / (between + 1e-9), 64.0))
            if gap < 0:
                headings |= ALL >> (HEADINGS - alike) << heading
            heading += alike
        return headings
