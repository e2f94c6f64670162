"""A tree from each end, and the curves that try to join the two."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, M_PI, NAN, fabs
from cython.cimports.planner_node.geometry.curves import Curve, Query
from cython.cimports.planner_node.geometry.motion import gear_of, move_between, norm, wrapped
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.planners.shaped.hybrid.tree import (
    MOVED_DOWN,
    NO_STATE,
    States,
    Tree,
)
from cython.cimports.planner_node.planners.shaped.steer import LocalPlanner

BATCH = 64  # expansions between two polls: under a millisecond
# An analytic expansion, which tries curves to the other tree, costs several plain ones. So it is
# made at each new place of the two coarsest levels, and otherwise at every so many.
ANALYTIC_EVERY = cython.declare(cython.int, 8)
ANALYTIC_TRIES = cython.declare(cython.int, 3)  # curves; the next expansion will try others

WORTH_FINDING = cython.declare(cython.double, 0.98)  # of the cost in hand; smoothing gains as much


@cython.final
@cython.cclass
class TreePair:
    local: LocalPlanner
    forward = cython.declare(Tree, visibility="readonly")
    backward = cython.declare(Tree, visibility="readonly")
    expanded = cython.declare(cython.Py_ssize_t, visibility="readonly")
    any_heading: cython.bint
    span: cython.double  # of a curve that joins two places gently
    near: cython.double
    has_neared: cython.bint[2]  # the other's root, by the forward tree and by the backward
    # The best path so far: these states of the two trees, and a curve between.
    cost = cython.declare(cython.double, visibility="readonly")
    departure: cython.int
    arrival: cython.int
    curve: Curve
    log: cython.int[64]  # the states that the last batch expanded
    logged: cython.int
    told: cython.Py_ssize_t[2]  # states of each tree of which a watcher knows

    def __init__(
        self,
        forward: Tree,
        backward: Tree,
        any_heading: bool,
        span: float,
        near: float,
        limit: float,
    ) -> None:
        """Only a path that costs less than the limit is wanted."""
        self.forward, self.backward, self.local = forward, backward, forward.local
        self.any_heading, self.span, self.near = any_heading, span, near
        self.cost, self.departure = limit, NO_STATE
        forward.limit = backward.limit = limit * WORTH_FINDING

    @property
    def is_joined(self) -> bool:
        return self.departure != NO_STATE

    def may_be_joined(self, exhausted: Tree) -> bool:
        """Whether the other tree is still worth growing."""
        return self.is_joined or self.has_neared[exhausted.sense < 0]

    def track(self) -> Track:
        """The best path so far, once the two are joined."""
        track: Track = self.forward.track_to(self.departure)
        is_free_end: cython.bint = self.any_heading and self.arrival < self.backward.roots
        track.add_curve(cython.address(self.curve), self.backward.place(self.arrival), is_free_end)
        return track if is_free_end else track + self.backward.track_to(self.arrival)

    def grow(self, tree: Tree) -> bool:
        """By one batch. False if the tree is exhausted."""
        other: Tree = self.backward if tree is self.forward else self.forward
        tree.reserve(BATCH)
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
        self.logged = done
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

    def events(self, tree: Tree) -> Any:
        """Rows for a watcher, who asks once the tree is planted, grafted or grown by a batch."""
        opened: cython.Py_ssize_t = self.told[tree.sense < 0]
        rows: list = []
        step: cython.int
        for step in range(self.logged):
            rows.append(row_of(tree, self.log[step], True))
            while opened < tree.count and tree.states[opened].parent == self.log[step]:
                rows.append(row_of(tree, opened, False))
                opened += 1
        rows += [row_of(tree, index, False) for index in range(opened, tree.count)]
        self.told[tree.sense < 0], self.logged = tree.count, 0
        return np.reshape(rows, (-1, 13))


@cython.cfunc
def row_of(tree: Tree, index: cython.int, is_expansion: cython.bint) -> tuple:
    """As reporter.py reads it. A root is its own parent."""
    state: States = tree.states + index
    parent: cython.int = index if state.parent == NO_STATE else state.parent
    before: States = tree.states + parent
    h: cython.double = NAN if is_expansion else state.h
    first: cython.int = parent if tree.sense > 0 else index  # as the robot drives
    gear: cython.int = gear_of(move_between(tree.place(first), tree.place(parent + index - first)))
    costs = state.g, h, state.g + tree.greed * (h + state.turning)
    move = before.u, before.v, wrapped(state.heading - before.heading), gear
    return state.u, state.v, *costs, tree.sense, is_expansion, state.heading, state.turning, *move
