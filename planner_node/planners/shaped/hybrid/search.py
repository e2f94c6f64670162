"""The full search: a tree from each end, and curves that try to join the two.

The tree from the more confined end grows first. If either is exhausted without having come near
the other's root, there is no path.
"""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, M_PI, NAN, fabs
from cython.cimports.planner_node.geometry.curves import Curve, Query
from cython.cimports.planner_node.geometry.motion import norm, wrapped
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.planners.shaped.hybrid.guide import Guide
from cython.cimports.planner_node.planners.shaped.hybrid.tree import (
    MOVED_DOWN,
    NO_STATE,
    States,
    Tree,
)
from cython.cimports.planner_node.planners.shaped.steer import LocalPlanner

from planner_node.planners.shaped.hybrid.levels import levels_of
from planner_node.validity.manoeuvres import steering_away

# Multiplies the guide's estimate, at a weight of 1. That knows nothing of turning, and without
# this the search would try every heading along the way.
GREED = 1.3
BATCH = cython.declare(cython.int, 64)  # expansions between two polls: under a millisecond
# Expansions of the first tree for each coarse step of the way, before the second begins. An easy
# trip needs no more, and is spared the second guide.
HEAD_START = 3
# An analytic expansion, which tries curves to the other tree, costs several plain ones. So it is
# made at each new place of the two coarsest levels, and otherwise at every so many.
ANALYTIC_EVERY = cython.declare(cython.int, 8)
ANALYTIC_TRIES = cython.declare(cython.int, 3)  # curves; the next expansion will try others
# After a path is found, the search goes on for this share of its work so far, and a batch more:
# the first curve that fits is often not the best.
EXTRA_SEARCH = 0.5
WORTH_FINDING = cython.declare(cython.double, 0.98)  # of the cost in hand; smoothing gains as much
MAX_CRAMPED = 4  # roots; a goal in any heading that lies along a wall has only a few


@cython.final
@cython.cclass
class ShapedSearch:
    local: LocalPlanner
    robot: Any
    forward: Tree
    backward: Tree
    last_grown: Tree
    expanded = cython.declare(cython.Py_ssize_t, visibility="readonly")
    any_heading: cython.bint
    span: cython.double  # of a curve that joins two places gently
    near: cython.double
    has_neared: cython.bint[2]  # the other's root, by the forward tree and by the backward
    # The best path so far: these states of the two trees, and a curve between.
    cost: cython.double
    departure: cython.int
    arrival: cython.int
    curve: Curve
    log: cython.int[64]  # the states of this batch

    def __init__(
        self,
        model: Any,
        robot: Any,
        local: LocalPlanner,
        start: tuple,
        gear: int,
        goal: Any,
        limit: float,
    ) -> None:
        """`goal` is a `Goal`. Only a path that costs less than the limit is wanted."""
        field, greed = model.field, GREED * model.view.config.weight
        levels, ends = levels_of(robot), goal.poses
        self.local, self.any_heading, self.cost = local, goal.any_heading, limit
        to_goal, to_start = Guide(field, start, ends, 1), Guide(field, ends[0], [start], -1)
        self.forward = Tree(local, to_goal, levels, [start], gear, 1, greed)
        self.backward = Tree(local, to_start, levels, ends, 0, -1, greed)
        self.forward.limit = self.backward.limit = limit * WORTH_FINDING
        self.span, self.near = 2 * robot.turning_radius + 2 * robot.body.reach, 1.5 * levels[0].side
        self.departure, self.last_grown = NO_STATE, self.forward
        self.robot = robot

    def run(self, poll: Callable, max_expansions: float, watch: Callable | None) -> Track | None:
        """None if there is no path, or none within `max_expansions` expansions.

        `watch` is given rows of u, v, whether it is an expansion, g and f.
        """
        trees = [self.forward, self.backward]
        if self.roots_clearance(self.backward) < min(
            self.roots_clearance(self.forward), self.span / 4
        ):
            trees.reverse()
        first: Tree = trees[0]
        self.begin(first, poll)
        head_start = HEAD_START * first.guide.cost_from(first.guide.origin) / self.near
        growing, stop = trees[:1], max_expansions
        while growing and self.expanded < stop:
            poll()
            tree: Tree = growing.pop(0)
            had_path = self.departure != NO_STATE
            if self.grow(tree, watch):
                growing.append(tree)
            elif not (had_path or self.has_neared[tree.sense < 0]):
                growing, trees = [], []
            if self.departure != NO_STATE:
                if not had_path:
                    stop = self.expanded * (1 + EXTRA_SEARCH) + BATCH
            elif len(trees) > 1 and (self.expanded > head_start + 2 * BATCH or not growing):
                tree = trees.pop()
                self.begin(tree, poll)
                growing.append(tree)
        if self.departure == NO_STATE:
            return None
        track: Track = self.forward.track_to(self.departure)
        is_free_end: cython.bint = self.any_heading and self.arrival < self.backward.roots
        track.add_curve(cython.address(self.curve), self.backward.place(self.arrival), is_free_end)
        return track if is_free_end else track + self.backward.track_to(self.arrival)

    def where_stuck(self) -> tuple:
        """The pose of the tree that was last grown from which the other end seemed nearest."""
        return self.last_grown.nearest_approach()

    @cython.cfunc
    def begin(self, tree: Tree, poll: Callable) -> cython.int:
        """No move of the tree's own is gentle enough to leave a wall that the robot lies along."""
        tree.guide.reach_origin(poll)
        robot, validator = self.robot, tree.validator
        gears = [tree.sense, -tree.sense] if robot.can_reverse else [tree.sense]
        root: cython.int
        for root in range(tree.roots if tree.roots <= MAX_CRAMPED else 0):
            pose = tree.states[root].u, tree.states[root].v, tree.states[root].heading
            if not validator.fits(pose, robot.spare):
                for track in steering_away(robot, pose, gears, validator.is_clear):
                    tree.graft(root, track)
        return 0

    @cython.cfunc
    def roots_clearance(self, tree: Tree) -> cython.double:
        return max([self.local.validator.clearance(tree.place(root)) for root in range(tree.roots)])

    @cython.cfunc
    def grow(self, tree: Tree, watch: Callable | None) -> cython.bint:
        """By one batch. False if the tree is exhausted."""
        other: Tree = self.backward if tree is self.forward else self.forward
        self.last_grown = tree
        tree.reserve(BATCH)
        known: cython.Py_ssize_t = tree.count
        index: cython.int = 0
        done: cython.int = 0
        left: cython.int = BATCH
        with cython.nogil:
            while left and tree.guide.credit:
                index, left = tree.next_state(), left - 1
                if index == NO_STATE:
                    break
                if index == MOVED_DOWN:
                    continue
                state: States = tree.states + index
                if not state.is_expanded and (state.level < 2 or done % ANALYTIC_EVERY == 0):
                    self.analytic_expansion(tree, index, other)
                self.note_nearness(tree, state, other.states)
                tree.expand(index)
                self.log[done] = index
                done += 1
        self.expanded += done
        if watch is not None:
            watch(self.events(tree, done, known))
        return index != NO_STATE

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def note_nearness(self, tree: Tree, state: States, root: States) -> cython.void:
        if norm(state.u - root.u, state.v - root.v) < self.near:
            roots: cython.int = self.backward.roots if tree.sense > 0 else 1
            index: cython.int
            for index in range(roots):
                if fabs(wrapped(state.heading - root[index].heading)) < M_PI / 6:
                    self.has_neared[tree.sense < 0] = True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def analytic_expansion(self, tree: Tree, index: cython.int, other: Tree) -> cython.void:
        """Try curves to the other's roots if they are near, and to its branch if one is here."""
        state: States = tree.states + index
        target: cython.int
        if state.h < 2 * self.span:
            for target in range(1 if self.any_heading else other.roots):
                self.join(tree, index, target)
        target = other.visitors[tree.guide.block_at(tree.place(index))] - 1
        if target != NO_STATE:
            met: cython.double = other.states[target].g
            while target >= other.roots and other.states[target].g > met - self.span:
                target = other.states[target].parent
            if target >= other.roots:
                self.join(tree, index, target)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def join(self, tree: Tree, departure: cython.int, arrival: cython.int) -> cython.void:
        if tree.sense < 0:
            departure, arrival = arrival, departure
        before: States = self.forward.states + departure
        after: States = self.backward.states + arrival
        query: Query = Query(
            self.forward.place(departure),
            self.backward.place(arrival),
            self.any_heading and arrival < self.backward.roots,
            before.run,
            after.run,
            self.cost - before.g - after.g,
        )
        cost: cython.double = self.local.link(query, ANALYTIC_TRIES, cython.address(self.curve))
        if cost < INFINITY:
            self.cost, self.departure, self.arrival = before.g + cost + after.g, departure, arrival
            self.forward.limit = self.backward.limit = self.cost * WORTH_FINDING

    @cython.cfunc
    def events(self, tree: Tree, expansions: cython.int, opened: cython.Py_ssize_t) -> object:
        rows: list = []
        step: cython.int
        for step in range(expansions):
            state: States = tree.states + self.log[step]
            rows.append((state.u, state.v, True, state.g, NAN))
            while opened < tree.count and tree.states[opened].parent == self.log[step]:
                state = tree.states + opened
                rows.append((state.u, state.v, False, state.g, state.g + tree.greed * state.h))
                opened += 1
        return np.reshape(rows, (-1, 5))
