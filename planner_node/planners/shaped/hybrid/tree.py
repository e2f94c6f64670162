"""Hybrid A* (Dolgov, Thrun, Montemerlo and Diebel, 2008) from one end, at several resolutions.

Each level has bins in position and heading, each of which holds one exact place, and a queue. A new
place takes the coarsest bin that it can. Once expanded there it moves down a level, to be expanded
with shorter moves, unless it is far from obstacles. The levels take turns, so the coarse ones cross
the map while the fine ones work where the best places are stuck.

tree.pxd declares the fields.
"""

import cython
from cython.cimports.libc.math import INFINITY, M_PI, acos, fabs, lrint
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    gear_of,
    length_of,
    moved,
    on_floor,
    place_at,
    place_of,
    run_with,
    scaled,
    turned,
)
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.growth import assert_reserved, grown, zeroed
from cython.cimports.planner_node.planners.shaped.hybrid.bins import (
    BinPointer,
    bin_for,
    hold,
    reserve_bins,
)
from cython.cimports.planner_node.planners.shaped.hybrid.flood import Flood
from cython.cimports.planner_node.planners.shaped.hybrid.guide import Estimate, Guide
from cython.cimports.planner_node.planners.shaped.hybrid.tree import (
    MAX_MOVES,
    MOVED_DOWN,
    NO_STATE,
    LevelPointer,
    State,
    States,
)
from cython.cimports.planner_node.planners.shaped.steer import LocalPlanner
from cython.cimports.planner_node.search.core.open_list import OpenList

KEY_SCALE = cython.declare(cython.double, 1024)  # a queue's keys are whole numbers
# Turns that a level waits longer than the one above, so that an easy trip is over before the fine
# levels begin.
HANDICAP = cython.declare(cython.int, 100)
# States up to which the levels that the promise does not need are tried. They are for a tight bay,
# and each would make it eight times slower to exhaust a room.
SMALL_TREE = cython.declare(cython.int, 50_000)
# The same once the other levels are exhausted, for a robot that cannot shunt and so gains little.
TINY_TREE = cython.declare(cython.int, 3000)
# States up to which fine moves may go anywhere. Later ones keep near obstacles, to save time.
YOUNG_TREE = cython.declare(cython.int, 5000)
ON_A_CURVE = cython.declare(cython.double, 1.04)  # so that of two equal ways the straight one wins
# The share of a blocked move that is worth making. The next level but one has moves that short.
SHORTEST = cython.declare(cython.double, 0.25)
TURNING = 1.5  # times its cost on open floor, for a turn onto the guide's way: it strays meanwhile


class Tree:
    def __init__(
        self,
        local: LocalPlanner,
        guide: Guide,
        levels: list,
        roots: list,
        gear: cython.int,
        sense: cython.int,
        greed: float,
    ) -> None:
        """`sense` is 1 from the start, and -1 from the goal, where time runs backwards."""
        self.local, self.guide, self.sense, self.greed = local, guide, sense, greed
        self.validator = local.validator if sense > 0 else local.validator.backwards()
        self.depth, self.roots, self.limit = len(levels), len(roots), INFINITY
        spin = local.steering.spin_penalty if local.steering.may_spin else INFINITY
        self.for_a_radian = TURNING * min(local.steering.radius, spin)
        self.for_reversing = local.steering.reverse_penalty - 1 if local.robot.can_reverse else 1e6
        self.seeds, self.least_h = self.roots, INFINITY
        self.visitors = cython.cast(cython.p_int, zeroed(guide.size, cython.sizeof(cython.int)))
        self.queues = [OpenList() for _ in levels]
        index: cython.int
        which: cython.int
        for index, given in enumerate(levels):
            level: LevelPointer = cython.address(self.levels[index])
            level.per_cell, level.headings = 1 / given.side, given.headings
            level.ample, level.is_needed = given.ample, given.is_needed
            level.count, level.turns = len(given.moves), index * HANDICAP
            level.queue = cython.cast(cython.p_void, self.queues[index])
            for which, (ahead, aside, turn) in enumerate(given.moves):
                level.moves[which] = Move(ahead, aside, turn)
                level.steps[which] = moved(place_at(0, 0, 0), level.moves[which], sense)
        self.reserve(len(roots))
        run: cython.double = 2 * gear * local.steering.least_stretch  # long enough for a cusp
        for root in roots:
            place: Place = place_of(root)
            self.states[self.count] = State(
                place.u, place.v, place.heading, 0, 0, 0, NO_STATE, run, 0, False
            )
            self.enqueue(self.count, 0)
            self.count += 1

    def __dealloc__(self) -> None:
        free(self.visitors)
        free(self.states)
        free(self.bins.slots)

    def clearance(self) -> float:
        """That of its roomiest root."""
        index: cython.int  # noqa: F842
        return max([self.validator.clearance(self.place(index)) for index in range(self.roots)])

    def nearest_approach(self) -> tuple:
        """The pose that the guide puts nearest to the target."""
        best: cython.Py_ssize_t = self.count - 1
        index: cython.Py_ssize_t
        for index in range(self.roots, self.count):
            if self.states[index].h < self.states[best].h:
                best = index
        return self.states[best].u, self.states[best].v, self.states[best].heading

    def seed(self, flood: Flood) -> None:
        """Give every state to a flood that is to guide the other tree."""
        index: cython.Py_ssize_t
        for index in range(self.count):
            flood.seed(self.place(index), self.states[index].g)

    def least_cost_by(self, flood: Flood, stride: cython.int) -> float:
        """Of a whole path through the states that it has reached, by every so many."""
        least: cython.double = INFINITY
        index: cython.Py_ssize_t = 0
        while index < self.count:
            least = min(least, self.states[index].g + flood.estimate_at(self.place(index)).cost)
            index += 1 + stride * index // self.count
        return least

    def follow(self, flood: Flood, least_cost: float, greed: float) -> None:
        """From now on, go by the flood's costs."""
        self.flood, self.greed, self.least_h = flood, greed, INFINITY
        index: cython.int
        for index in range(self.count):
            state: States = self.states + index
            estimate: Estimate = self.estimate(self.place(index), state.parent, state.g)
            state.h = estimate.cost if estimate.cost < INFINITY else least_cost
            state.turning = self.turning_at(self.place(index), estimate)
        for index in range(self.depth):
            self.levels[index].turns = index * HANDICAP
        self.reorder(greed)

    def reorder(self, greed: float) -> None:
        """Give the states that wait another multiplier for their estimates."""
        self.greed = greed
        level: cython.int
        index: cython.Py_ssize_t
        queue: OpenList
        for level, queue in enumerate(self.queues):
            size: cython.Py_ssize_t = queue.size
            queue.clear()
            queue.reserve(size)
            for index in range(size):  # the new heap grows over what has been read of the old
                self.enqueue(queue.heap[index].cell, level)

    def reserve(self, expansions: cython.int) -> cython.int:
        """Claim memory ahead, so that this many calls of `next_state` and `expand` cannot fail."""
        more: cython.int = expansions * (MAX_MOVES + 1)
        self.reserved = self.count + more
        memory: cython.p_void = grown(
            self.states, cython.sizeof(State), cython.address(self.capacity), self.reserved
        )
        self.states = cython.cast(States, memory)
        queue: OpenList
        for queue in self.queues:
            queue.reserve(more)
        self.guide.renew_credit()
        return reserve_bins(cython.address(self.bins), more)

    def graft(self, root: cython.int, track: Track) -> cython.int:
        """Add the poses of a valid track that leads from a root, as the tree grows."""
        self.reserve(track.count)
        parent: cython.int = root
        index: cython.Py_ssize_t
        for index in range(track.count - 1):
            move: Move = scaled(track.move(index), self.sense)
            place: Place = track.places[index]
            g: cython.double = self.states[parent].g
            g += self.cost_of_cusp(parent, place, move)
            g += self.cost_of(place, move, self.local.steering.cost_of(move))
            known: cython.Py_ssize_t = self.count
            self.add(track.places[index + 1], g, parent, run_with(self.states[parent].run, move), 0)
            if self.count == known:
                break
            parent, self.seeds = known, self.count
        return 0

    def next_state(self) -> cython.int:
        """The best of the level whose turn it is; NO_STATE when all is searched.

        MOVED_DOWN if that one has only been queued again, at the next level.
        """
        index: cython.int
        while True:
            level: cython.int = -1
            is_needed: cython.bint = False
            for index in range(self.depth):
                if cython.cast(OpenList, self.levels[index].queue).size and (
                    self.levels[index].is_needed or self.count < SMALL_TREE
                ):
                    is_needed |= self.levels[index].is_needed
                    if level < 0 or self.levels[index].turns < self.levels[level].turns:
                        level = index
            if level < 0 or not (
                is_needed or self.local.steering.may_reverse or self.count < TINY_TREE
            ):
                return NO_STATE
            index = cython.cast(OpenList, self.levels[level].queue).pop_best()
            state: States = self.states + index
            if state.g + state.h >= self.limit:
                continue
            key: cython.ulonglong = self.key(state.u, state.v, state.heading, state.run, level)
            its_bin: BinPointer = bin_for(cython.address(self.bins), key)
            if not its_bin.key or its_bin.state == index or index < self.seeds:
                hold(cython.address(self.bins), its_bin, key, index)
                self.levels[level].turns += 1 if self.levels[level].is_needed else 2
                return index
            # A place that lost its bin may be the only one from which a gap can be passed.
            if state.is_expanded:
                self.move_down(index, self.place(index))
                return MOVED_DOWN

    def expand(self, index: cython.int) -> cython.void:
        place: Place = self.place(index)
        level: cython.int = self.states[index].level
        block: cython.int = self.guide.block_at(place)
        self.spread += not self.visitors[block]
        self.visitors[block] = self.visitors[block] or index + 1
        self.states[index].is_expanded = True
        which: cython.int
        for which in range(self.levels[level].count):
            self.try_move(index, place, level, which)
        self.move_down(index, place)

    def move_down(self, index: cython.int, place: Place) -> cython.void:
        level: cython.int = self.states[index].level + 1
        if level < self.depth and (
            index < self.roots or self.validator.clearance(place) < self.levels[level].ample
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
        g: cython.double = self.states[index].g + self.cost_of_cusp(index, place, move)
        run: cython.double = run_with(self.states[index].run, move)
        least: cython.double = self.local.steering.cost_of(move)
        if move.turn:
            least = least * ON_A_CURVE if length_of(move) else max(least, fabs(move.turn))
        finest: cython.int = level
        if level and self.count > YOUNG_TREE:
            clearance: cython.double = self.validator.clearance(end)
            while clearance >= self.levels[finest].ample:
                finest -= 1
        if self.open_level(end, run, g + least, finest) < 0:
            return
        share: cython.double = self.validator.free_share(place, scaled(move, self.sense))
        if share < (SHORTEST if level else 1):
            return
        if share < 1:
            move, least = scaled(move, share), least * share
            end, run = moved(place, move, self.sense), run_with(self.states[index].run, move)
        g += self.cost_of(place, move, least)
        level = self.open_level(end, run, g, level if share < 1 else finest)
        if level >= 0:
            self.add(end, g, index, run, level)

    def cost_of_cusp(self, index: cython.int, place: Place, move: Move) -> cython.double:
        """If the move needs one at this state."""
        run: cython.double = self.states[index].run
        if run * gear_of(move) >= 0:
            return 0
        return self.local.cost.of_cusp(place, 1, -1) + self.local.steering.cost_of_stop(run)

    def cost_of(self, place: Place, move: Move, on_open_floor: cython.double) -> cython.double:
        """Of the move that the robot makes from a place or, in the goal's tree, to it."""
        begin: Place = place if self.sense > 0 else moved(place, move, -1)
        return self.local.cost.of_move(begin, move, on_open_floor, INFINITY)

    def open_level(
        self, place: Place, run: cython.double, g: cython.double, finest: cython.int
    ) -> cython.int:
        """The coarsest whose bin is empty, or waits with a dearer place; -1 if there is none.

        A place that holds a fine bin has been refused the coarser ones, so the rest need no look.
        """
        level: cython.int
        for level in range(finest, -1, -1):
            key: cython.ulonglong = self.key(place.u, place.v, place.heading, run, level)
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
        run: cython.double,
        level: cython.int,
    ) -> cython.void:
        estimate: Estimate = self.estimate(place, parent, g)
        if g + estimate.cost < self.limit:
            assert_reserved(self.count < self.reserved)
            self.states[self.count] = State(
                place.u,
                place.v,
                place.heading,
                g,
                estimate.cost,
                self.turning_at(place, estimate),
                parent,
                run,
                level,
                False,
            )
            key: cython.ulonglong = self.key(place.u, place.v, place.heading, run, level)
            hold(
                cython.address(self.bins), bin_for(cython.address(self.bins), key), key, self.count
            )
            self.enqueue(self.count, level)
            self.count += 1

    def estimate(self, place: Place, parent: cython.int, g: cython.double) -> Estimate:
        """Where the flood has not come, it is as if the robot had to go back to the parent."""
        if self.flood is None:
            return self.guide.estimate_at(self.guide.block_at(place))
        estimate: Estimate = self.flood.estimate_at(place)
        self.least_h = min(self.least_h, estimate.cost)
        if estimate.cost == INFINITY and parent != NO_STATE:
            before: States = self.states + parent
            estimate.cost = before.h + before.turning + g - before.g
        return estimate

    def turning_at(self, place: Place, estimate: Estimate) -> cython.float:
        """To face along the guide's way, or else to drive all of that in reverse."""
        along: cython.double = estimate.facing.u * place.cosine + estimate.facing.v * place.sine
        if along > 0.7 or not (estimate.facing.u or estimate.facing.v):
            return 0
        turn: cython.double = acos(max(along, -1.0))
        reversing: cython.double = self.for_reversing * estimate.cost + self.for_a_radian * max(
            3 * M_PI / 4 - turn, 0.0
        )
        return min(self.for_a_radian * (turn - M_PI / 4), reversing)

    def enqueue(self, index: cython.int, level: cython.int) -> cython.void:
        state: States = self.states + index
        state.level = level
        cython.cast(OpenList, self.levels[level].queue).push(
            lrint((state.g + self.greed * (state.h + state.turning)) * KEY_SCALE),
            lrint(state.g * KEY_SCALE),
            index,
        )

    def key(
        self,
        u: cython.double,
        v: cython.double,
        heading: cython.double,
        run: cython.double,
        level: cython.int,
    ) -> cython.ulonglong:
        """Only the coarsest level tells the gears apart, to count cusps."""
        at: LevelPointer = cython.address(self.levels[level])
        turn: cython.longlong = lrint(heading * at.headings / (2 * M_PI)) % at.headings
        key: cython.ulonglong = 2 * (level + 1) + (run < 0 and not level)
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
