"""Hybrid A* (Dolgov, Thrun, Montemerlo and Diebel, 2008) from one end, at several resolutions.

Each level has bins in position and heading, each of which holds one exact place, and a queue. A new
place takes the coarsest bin that it can. Once expanded there it moves down a level, to be expanded
with shorter moves, unless it has ample room. The levels take turns, so the coarse ones cross the
map while the fine ones work where the best places are stuck. tree.pxd declares the fields.
"""

# mypy cannot see the fields that the .pxd file declares.
# mypy: disable-error-code="attr-defined, has-type"

import cython
from cython.cimports.libc.math import INFINITY, M_PI, fabs, lrint
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    gear_of,
    length_of,
    moved,
    on_floor,
    place_at,
    place_of,
    scaled,
    turned,
)
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.growth import grown
from cython.cimports.planner_node.planners.shaped.hybrid.bins import (
    BinPointer,
    bin_for,
    hold,
    reserve_bins,
)
from cython.cimports.planner_node.planners.shaped.hybrid.guide import Guide
from cython.cimports.planner_node.planners.shaped.hybrid.tree import (
    MAX_MOVES,
    NO_STATE,
    LevelPointer,
    State,
    States,
)
from cython.cimports.planner_node.planners.shaped.steer import Driver
from cython.cimports.planner_node.search.core.open_list import OpenList

KEY_SCALE = cython.declare(cython.double, 1024)
HANDICAP = cython.declare(cython.int, 100)  # turns that a level waits longer than the one above
SMALL_TREE = cython.declare(cython.int, 50_000)  # states, up to which the unneeded levels are tried
YOUNG_TREE = cython.declare(cython.int, 5000)  # states, up to which fine moves may go anywhere
ON_A_CURVE = cython.declare(cython.double, 1.04)  # so that of two equal ways the straight one wins
SHORTEST = cython.declare(cython.double, 0.25)  # the share of a move that is worth making


class Tree:
    def __init__(
        self,
        driver: Driver,
        guide: Guide,
        levels: list,
        roots: list,
        gear: cython.int,
        sense: cython.int,
        greed: float,
    ) -> None:
        """`sense` is 1 from the start, and -1 from the goal, where time runs backwards."""
        self.driver, self.guide, self.sense, self.greed = driver, guide, sense, greed
        self.depth, self.roots, self.limit = len(levels), len(roots), INFINITY
        self.visitors = cython.cast(cython.p_int, calloc(guide.size, cython.sizeof(cython.int)))
        if not self.visitors:
            raise MemoryError
        self.queues = [OpenList() for _ in levels]
        index: cython.int
        which: cython.int
        for index, given in enumerate(levels):
            level: LevelPointer = cython.address(self.levels[index])
            level.per_cell, level.headings = 1 / given.side, given.headings
            level.roomy, level.is_needed = given.roomy, given.is_needed
            level.count, level.turns = len(given.moves), index * HANDICAP
            level.queue = cython.cast(cython.p_void, self.queues[index])
            for which, (ahead, aside, turn) in enumerate(given.moves):
                level.moves[which] = Move(ahead, aside, turn)
                level.steps[which] = moved(place_at(0, 0, 0), level.moves[which], sense)
        self.reserve(len(roots))
        for root in roots:
            place: Place = place_of(root)
            self.states[self.count] = State(
                place.u, place.v, place.heading, 0, 0, NO_STATE, gear, 0, False
            )
            self.enqueue(self.count, 0)
            self.count += 1

    def __dealloc__(self) -> None:
        free(self.visitors)
        free(self.states)
        free(self.bins.slots)

    def nearest_approach(self) -> tuple:
        """The pose that the guide puts nearest to the target."""
        best: cython.Py_ssize_t = self.count - 1
        index: cython.Py_ssize_t
        for index in range(self.roots, self.count):
            if self.states[index].h < self.states[best].h:
                best = index
        return self.states[best].u, self.states[best].v, self.states[best].heading

    def reserve(self, expansions: cython.int) -> cython.int:
        """Claim memory ahead, so that expanding cannot fail."""
        more: cython.int = expansions * (MAX_MOVES + 1)
        room: cython.p_void = grown(
            self.states, cython.sizeof(State), cython.address(self.capacity), self.count + more
        )
        self.states = cython.cast(States, room)
        queue: OpenList
        for queue in self.queues:
            queue.reserve(more)
        self.guide.renew_credit()
        return reserve_bins(cython.address(self.bins), more)

    def next_state(self) -> cython.int:
        """The best of the level whose turn it is; NO_STATE when all is searched."""
        index: cython.int
        while True:
            level: cython.int = -1
            for index in range(self.depth):
                if (
                    cython.cast(OpenList, self.levels[index].queue).size
                    and (self.levels[index].is_needed or self.count < SMALL_TREE)
                    and (level < 0 or self.levels[index].turns < self.levels[level].turns)
                ):
                    level = index
            if level < 0:
                return NO_STATE
            index = cython.cast(OpenList, self.levels[level].queue).pop_best()
            state: States = self.states + index
            if state.g + state.h >= self.limit:
                continue
            key: cython.ulonglong = self.key(state.u, state.v, state.heading, state.gear, level)
            its_bin: BinPointer = bin_for(cython.address(self.bins), key)
            if not its_bin.key or its_bin.state == index or index < self.roots:
                hold(cython.address(self.bins), its_bin, key, index)
                self.levels[level].turns += 1
                return index
            # A place that lost its bin may be the only one from which a gap can be passed.
            if state.is_expanded:
                self.move_down(index, self.place(index))

    def expand(self, index: cython.int) -> cython.void:
        place: Place = self.place(index)
        level: cython.int = self.states[index].level
        block: cython.int = self.guide.block_at(place.u, place.v)
        self.visitors[block] = self.visitors[block] or index + 1
        self.states[index].is_expanded = True
        which: cython.int
        for which in range(self.levels[level].count):
            self.try_move(index, place, level, which)
        self.move_down(index, place)

    def move_down(self, index: cython.int, place: Place) -> cython.void:
        level: cython.int = self.states[index].level + 1
        if level < self.depth and (
            index < self.roots or self.driver.room(place) < self.levels[level].roomy
        ):
            self.enqueue(index, level)

    def try_move(
        self, index: cython.int, place: Place, level: cython.int, which: cython.int
    ) -> cython.void:
        """Below the coarsest level, a move that is blocked is made as far as it can be."""
        move: Move = self.levels[level].moves[which]
        step: Place = self.levels[level].steps[which]
        spot: Spot = on_floor(place, Spot(step.u, step.v))
        end: Place = turned(place, step.heading, step.cosine, step.sine)
        end.u, end.v = spot.u, spot.v
        gear: cython.int = gear_of(move) or self.states[index].gear
        g: cython.double = self.states[index].g
        g += self.driver.cusp_cost(place, self.states[index].gear, gear)
        price: cython.double = self.driver.steering.price_of(move)
        if move.turn:
            price = price * ON_A_CURVE if length_of(move) else max(price, fabs(move.turn))
        finest: cython.int = level
        if level and self.count > YOUNG_TREE:
            room: cython.double = self.driver.room(end)
            while room >= self.levels[finest].roomy:
                finest -= 1
        if self.open_level(end, gear, g + price, finest) < 0:
            return
        move = scaled(move, self.sense)
        share: cython.double = self.driver.free_share(place, move)
        if share < (SHORTEST if level else 1):
            return
        if share < 1:
            move, price = scaled(move, share), price * share
            end = moved(place, move, 1)
        g += self.driver.cost(place, move, price, INFINITY)
        level = self.open_level(end, gear, g, level if share < 1 else finest)
        if level >= 0:
            self.add(end, g, index, gear, level)

    def open_level(
        self, place: Place, gear: cython.int, g: cython.double, finest: cython.int
    ) -> cython.int:
        """The coarsest whose bin is empty, or waits with a dearer place; -1 if there is none.

        A place that holds a fine bin has been refused the coarser ones, so the rest need no look.
        """
        level: cython.int
        for level in range(finest, -1, -1):
            key: cython.ulonglong = self.key(place.u, place.v, place.heading, gear, level)
            its_bin: BinPointer = bin_for(cython.address(self.bins), key)
            if its_bin.key:
                holder: States = self.states + its_bin.state
                if holder.is_expanded or holder.g <= g:
                    return level + 1 if level < finest else -1
        return 0

    def add(
        self,
        place: Place,
        g: cython.double,
        parent: cython.int,
        gear: cython.int,
        level: cython.int,
    ) -> cython.void:
        h: cython.double = self.guide.cost_from(self.guide.block_at(place.u, place.v))
        if g + h < self.limit:
            self.states[self.count] = State(
                place.u, place.v, place.heading, g, h, parent, gear, level, False
            )
            key: cython.ulonglong = self.key(place.u, place.v, place.heading, gear, level)
            hold(
                cython.address(self.bins), bin_for(cython.address(self.bins), key), key, self.count
            )
            self.enqueue(self.count, level)
            self.count += 1

    def enqueue(self, index: cython.int, level: cython.int) -> cython.void:
        state: States = self.states + index
        state.level = level
        cython.cast(OpenList, self.levels[level].queue).push(
            lrint((state.g + self.greed * state.h) * KEY_SCALE), lrint(state.g * KEY_SCALE), index
        )

    def key(
        self,
        u: cython.double,
        v: cython.double,
        heading: cython.double,
        gear: cython.int,
        level: cython.int,
    ) -> cython.ulonglong:
        """Only the coarsest level tells the gears apart, to count cusps."""
        at: LevelPointer = cython.address(self.levels[level])
        turn: cython.longlong = lrint(heading * at.headings / (2 * M_PI)) % at.headings
        key: cython.ulonglong = 2 * (level + 1) + (gear < 0 and not level)
        key = key << 13 | (turn + at.headings if turn < 0 else turn)
        key = key << 23 | lrint(u * at.per_cell) & 0x7FFFFF
        return key << 23 | lrint(v * at.per_cell) & 0x7FFFFF

    def place(self, index: cython.int) -> Place:
        return place_at(self.states[index].u, self.states[index].v, self.states[index].heading)

    def track_to(self, index: cython.int) -> Track:
        """Between a state and its root, in the order that the robot drives it."""
        poses: list = []
        while index != NO_STATE:
            poses.append((self.states[index].u, self.states[index].v, self.states[index].heading))
            index = self.states[index].parent
        return Track(poses[:: -self.sense])
