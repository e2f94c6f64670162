"""The curves that join two places on open floor, each with its cost there.

A car's include the shortest forwards (Dubins, 1957) and with reversing (Reeds and Shepp, 1990).
Every curve leaves on a circle beside the start and arrives on one beside the goal. A side is 1 for
the left, -1 for the right, and 0 for a circle of no radius, which is a spin. The moves between the
two circles carry the one centre to the other by some `span`. So each family of curves needs only
the moves whose span is as long as the centres are apart; the first and last arcs then follow.

Inside, lengths are in turning radii and the start is the origin. curves.pxd declares the fields.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, M_PI, acos, asin, atan2, cos, fabs, sin, sqrt
from cython.cimports.planner_node.geometry.curves import MAX_CURVES, CurvePointer, Query
from cython.cimports.planner_node.geometry.motion import (
    Move,
    gear_of,
    length_of,
    norm,
    open_cost,
    place_of,
    run_with,
    seen_from,
    wrapped,
)
from cython.cimports.planner_node.geometry.segment import Spot

# Radians or radii. Less is rounding, which must not turn a line into a whole loop.
TINY = cython.declare(cython.double, 1e-8)
STILL = cython.declare(Move, Move(0, 0, 0))


class Steering:
    """For a `Robot` in cells. One thread uses it at a time."""

    def __init__(self, robot: Any) -> None:
        self.radius, self.may_reverse = robot.turning_radius, robot.can_reverse
        self.may_spin, self.may_slide = robot.can_spin, robot.can_slide
        self.reverse_penalty, self.cusp_penalty = robot.reverse_penalty, robot.cusp_penalty
        self.spin_penalty, self.least_stretch = robot.spin_penalty, robot.least_stretch
        # More than a loop or two more cusps, so that a short stretch is the last resort.
        self.short_penalty = 2 * (M_PI * self.radius + self.cusp_penalty) * (self.cusp_penalty > 0)
        self.turn_penalty = 0  # for each radian; smoothing sets it, to tell a wobble from a line

    def least_cost(self, start: tuple, end: tuple, any_heading: bool = False) -> float:
        """A lower bound, so it allows stretches of any length."""
        penalty: cython.double = self.short_penalty
        self.short_penalty = 0
        self.find(Query(place_of(start), place_of(end), any_heading, 0, 0, INFINITY), 0)
        self.short_penalty = penalty
        curve: CurvePointer = self.take_cheapest()
        return curve.open_cost if curve else INFINITY

    def cost_of(self, move: Move) -> cython.double:
        """Infinite for one that the robot may not make."""
        if gear_of(move) < 0 and not self.may_reverse:
            return INFINITY
        return open_cost(move, self.reverse_penalty, self.spin_penalty)

    def cost_of_stop(self, run: cython.double) -> cython.double:
        """The penalty for a stretch beside a cusp that ends after so short a run."""
        return self.short_penalty if fabs(run) < self.least_stretch else 0

    def cost_of_joint(self, before: cython.double, after: cython.double) -> cython.double:
        """The penalties for short stretches where these two runs meet."""
        if before * after < 0:
            return self.cost_of_stop(before) + self.cost_of_stop(after)
        return self.cost_of_stop(before + after)

    def find(self, query: Query, spread: cython.double) -> cython.void:
        """Those under the limit. Any that is `spread` dearer than the cheapest may be left out."""
        seen: Spot = seen_from(query.start, query.end.u, query.end.v)
        self.query, self.spread, self.count = query, spread, 0
        self.goal = Spot(seen.u / self.radius, seen.v / self.radius)
        self.turn = wrapped(query.end.heading - query.start.heading)
        self.turn_cosine, self.turn_sine = cos(self.turn), sin(self.turn)
        if self.may_slide:
            self.by_sliding()
        first: cython.int
        last: cython.int
        for first in range(-1, 2):
            for last in range(-1, 2):
                may_end: cython.bint = (
                    last == 0 if query.any_heading else last != 0 or self.may_spin
                )
                if may_end and (first or self.may_spin):
                    self.by_a_line(first, last)
        if self.may_spin and self.spin_penalty <= self.radius:  # a spin beats any further arc
            return
        with_a_cusp: cython.double = norm(seen.u, seen.v) + self.cusp_penalty
        for first in range(-1, 2, 2):
            for last in range(-1, 2):
                if (last == 0) == query.any_heading:
                    self.by_arcs(first, last)
                    if self.may_reverse and with_a_cusp < self.query.limit:
                        self.by_quarter_turns(first, last)

    def take_cheapest(self) -> CurvePointer:
        """Of those found and not yet taken, or NULL. It lasts until the next call."""
        if not self.count:
            return cython.NULL
        best: cython.int = 0
        index: cython.int
        for index in range(1, self.count):
            if self.curves[index].open_cost < self.curves[best].open_cost:
                best = index
        self.middle = self.curves[best]
        # Several families give the same curve where one of its moves has no length.
        for index in range(self.count - 1, -1, -1):
            if are_alike(cython.address(self.curves[index]), cython.address(self.middle)):
                self.count -= 1
                self.curves[index] = self.curves[self.count]
        return cython.address(self.middle)

    def between_centres(self, first: cython.int, last: cython.int) -> Spot:
        return Spot(
            self.goal.u - last * self.turn_sine, self.goal.v + last * self.turn_cosine - first
        )

    def by_a_line(self, first: cython.int, last: cython.int) -> cython.void:
        length: cython.double = other_leg(self.between_centres(first, last), last - first)
        if length >= 0:
            self.offer(first, last, Spot(length, last - first), self.line(length), STILL, STILL)
        if length > 0 and self.may_reverse:
            self.offer(first, last, Spot(-length, last - first), self.line(-length), STILL, STILL)

    def by_arcs(self, first: cython.int, last: cython.int) -> cython.void:
        """One arc the other way or, with a cusp, two that are equally long."""
        centres: Spot = self.between_centres(first, last)
        apart: cython.double = norm(centres.u, centres.v)
        turn: cython.double
        span: Spot
        way: cython.int
        for way in range(-1, 2, 2):
            if last == first and apart <= 4:
                turn = way * 2 * asin(apart / 4)
                span = Spot(-2 * first * sin(turn), 2 * first * (cos(turn) - 1))
            elif last == 0 and 1 <= apart <= 3:
                turn = way * acos((5 - apart * apart) / 4)
                span = Spot(-first * sin(turn), first * (cos(turn) - 2))
            else:
                break
            self.offer(first, last, span, self.arc(-first, turn), STILL, STILL)
            self.offer(first, last, span, self.arc(-first, long_way_round(turn)), STILL, STILL)
        if last != -first or not self.may_reverse:
            return
        for way in range(-1, 2, 2):
            if 2 <= apart <= 6:
                turn = way * acos((20 - apart * apart) / 16)
                span = Spot(-2 * first * sin(turn), 2 * first * (cos(turn) - 2))
                self.offer(first, last, span, self.arc(last, turn), self.arc(first, -turn), STILL)
            if apart <= 2:
                turn = way * acos((2 + apart) / 4)
                span = Spot(first * sin(turn), -first * cos(turn))
                self.offer(first, last, span, self.arc(last, turn), self.arc(first, turn), STILL)

    def by_quarter_turns(self, first: cython.int, last: cython.int) -> cython.void:
        """A line with a quarter turn before it, after it, or both."""
        centres: Spot = self.between_centres(first, last)
        sides: cython.int = first + last
        leg: cython.double = other_leg(centres, sides)
        longer_leg: cython.double = other_leg(centres, 2)
        line: Move
        span: Spot
        way: cython.int
        for way in range(-1, 2, 2):
            before: Move = self.arc(-first, way * M_PI / 2)
            if leg >= 2:
                line, span = self.line(way * first * (2 - leg)), Spot(-way * sides, -first * leg)
                self.offer(first, last, span, before, line, STILL)
            if leg >= 2 and last:
                line, span = self.line(way * last * (2 - leg)), Spot(-way * last * leg, -sides)
                self.offer(first, last, span, line, self.arc(-last, way * M_PI / 2), STILL)
            if longer_leg >= 4 and last == -first:
                line = self.line(way * first * (4 - longer_leg))
                span = Spot(-2 * first * way, -first * longer_leg)
                self.offer(first, last, span, before, line, self.arc(first, -way * M_PI / 2))

    def by_sliding(self) -> cython.void:
        """With the spin after it, or before."""
        u: cython.double = self.goal.u * self.radius
        v: cython.double = self.goal.v * self.radius
        spin: Move = Move(0, 0, 0 if self.query.any_heading else self.turn)
        self.middle.count, self.middle.moves[0] = 1, Move(u, v, 0)
        self.keep(STILL, spin)
        if spin.turn:
            self.middle.moves[0].ahead = self.turn_cosine * u + self.turn_sine * v
            self.middle.moves[0].aside = self.turn_cosine * v - self.turn_sine * u
            self.keep(spin, STILL)

    def arc(self, side: cython.int, turn: cython.double) -> Move:
        return Move(side * turn * self.radius, 0, turn)

    def line(self, radii: cython.double) -> Move:
        return Move(radii * self.radius, 0, 0)

    def offer(
        self, first: cython.int, last: cython.int, span: Spot, a: Move, b: Move, c: Move
    ) -> cython.void:
        """Put the first and last arcs about up to three moves, each either way round its circle."""
        cost: cython.double = self.cost_of(a) + self.cost_of(b) + self.cost_of(c)
        if not cost < self.query.limit:
            return
        self.middle.count = 3
        self.middle.moves[0], self.middle.moves[1], self.middle.moves[2] = a, b, c
        centres: Spot = self.between_centres(first, last)
        onto: cython.double = 0
        if fabs(centres.u) + fabs(centres.v) > TINY:
            across: cython.double = span.u * centres.v - span.v * centres.u
            onto = atan2(across, span.u * centres.u + span.v * centres.v)
        off: cython.double = 0
        if not self.query.any_heading:
            off = wrapped(self.turn - onto - a.turn - b.turn - c.turn)
        long_ways: cython.int
        for long_ways in range(4):
            if (long_ways & 1 and fabs(onto) < TINY) or (long_ways & 2 and fabs(off) < TINY):
                continue
            before: Move = self.arc(first, long_way_round(onto) if long_ways & 1 else onto)
            after: Move = self.arc(last, long_way_round(off) if long_ways & 2 else off)
            if fabs(onto) < TINY:
                before = STILL
            if fabs(off) < TINY:
                after = STILL
            if cost + self.cost_of(before) + self.cost_of(after) < self.query.limit:
                self.keep(before, after)

    def keep(self, before: Move, after: Move) -> cython.void:
        """The curve that has these about the `middle` moves, if it is cheap enough."""
        curve: CurvePointer = cython.address(self.curves[self.count])
        curve.count, curve.open_cost, curve.run = 0, 0, self.query.run_before
        is_alone: cython.bint = not (curve.run or self.query.run_after)  # one stretch in all
        move: Move
        index: cython.int
        for index in range(-1, self.middle.count + 1):
            if index < 0:
                move = before
            else:
                move = self.middle.moves[index] if index < self.middle.count else after
            if length_of(move) < TINY * self.radius and fabs(move.turn) < TINY:
                continue
            curve.open_cost += self.cost_of(move) + self.turn_penalty * fabs(move.turn)
            if gear_of(move) * curve.run < 0:
                curve.open_cost += self.cusp_penalty + self.cost_of_stop(curve.run)
                is_alone = False
            curve.moves[curve.count], curve.run = move, run_with(curve.run, move)
            curve.count += 1
        curve.open_cost += self.cusp_penalty * (curve.run * self.query.run_after < 0)
        curve.open_cost += 0 if is_alone else self.cost_of_joint(curve.run, self.query.run_after)
        if curve.open_cost < self.query.limit and self.count < MAX_CURVES - 1:
            self.count += 1
            self.query.limit = min(self.query.limit, curve.open_cost + self.spread)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def other_leg(hypotenuse: Spot, leg: cython.double) -> cython.double:
    """Of a right triangle; -1 if there is none."""
    squared: cython.double = hypotenuse.u**2 + hypotenuse.v**2 - leg * leg
    if leg and fabs(squared) < TINY:
        return 0
    return sqrt(squared) if squared >= 0 else -1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def long_way_round(turn: cython.double) -> cython.double:
    return turn - 2 * M_PI if turn > 0 else turn + 2 * M_PI


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def are_alike(a: CurvePointer, b: CurvePointer) -> cython.bint:
    if fabs(a.open_cost - b.open_cost) > TINY:
        return False
    return not (a.count and b.count) or (
        a.moves[0].turn * b.moves[0].turn >= 0 and gear_of(a.moves[0]) == gear_of(b.moves[0])
    )
