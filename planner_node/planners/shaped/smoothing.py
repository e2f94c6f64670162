"""Making a path cheaper and plainer, with the same curves and the same check that made it.

The path is a chain of knots, each joined to the one before by a curve. Short cuts choose the knots
from a row of stations. Each knot is then nudged, or dropped, wherever that lowers the cost.
"""

from collections.abc import Callable

import cython
from cython.cimports.libc.math import INFINITY, atan2, fabs
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.geometry.curves import Query
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    gear_of,
    moved,
    norm,
    place_at,
    run_with,
    wrapped,
)
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.growth import zeroed
from cython.cimports.planner_node.planners.shaped.smoothing import Knot, Knots
from cython.cimports.planner_node.planners.shaped.steer import LocalPlanner

BATCH = cython.declare(cython.int, 64)  # knots between two polls
# Curves for each link. A third is seldom the cheapest once soft cost is counted.
TRIES = cython.declare(cython.int, 2)
# Links to a station that may fail before it looks no farther back. Each looks twice as far.
MISSES = cython.declare(cython.int, 2)
# Stations in a row that no link reaches, after which the rest are given up: a car needs a few to
# come round a corner, and more mean that it is stuck.
MAX_STRANDED = cython.declare(cython.int, 16)
# Costs that only smoothing counts, as shares of the robot's stride. They drop a knot or a wobble
# that gains next to nothing.
FOR_A_KNOT, FOR_A_RADIAN = 0.03, 0.25


class Smoother:
    def __init__(
        self, local: LocalPlanner, stride: float, gear: int, any_heading: bool, poll: Callable
    ) -> None:
        """For paths that follow a move in this `gear`, and may or may not end in any heading."""
        self.local, self.stride, self.poll = local, stride, poll
        self.gear, self.any_heading = gear, any_heading
        self.knot_penalty = FOR_A_KNOT * stride

    def __dealloc__(self) -> None:
        free(self.knots)

    def through(self, stations: Track, is_driveable: cython.bint, nudges: tuple) -> Track | None:
        """The best chain from the first station to the last, if any is found.

        If the stations are themselves a clear and driveable track, one always is. `nudges` are the
        distances to try, as shares of the stride.
        """
        free(self.knots)
        self.count = stations.count
        self.knots = cython.cast(Knots, zeroed(self.count, cython.sizeof(Knot)))
        self.local.steering.turn_penalty = FOR_A_RADIAN * self.stride
        try:
            if not self.take_short_cuts(stations, is_driveable):
                return None
            for nudge in nudges:
                self.nudge_all(nudge * self.stride)
        finally:
            self.local.steering.turn_penalty = 0
        track: Track = stations.part(0, 1)
        index: cython.int = self.knots[0].after
        while index:
            knot: Knots = self.knots + index
            track.add_curve(cython.address(knot.curve), knot.place, self.is_free_end(index))
            index = knot.after
        return track

    def take_short_cuts(self, stations: Track, is_driveable: cython.bint) -> cython.bint:
        index: cython.int
        run: cython.double = 0
        for index in range(self.count - 1, -1, -1):
            self.knots[index].place, self.knots[index].total = stations.places[index], INFINITY
            if is_driveable and index < self.count - 1:
                run = run_with(run, stations.move(index))
            self.knots[index].run_after = run
        self.knots[0].total = 0
        self.knots[0].curve.run = self.gear * self.local.steering.least_stretch
        reached: cython.int = 0
        index = 1
        while index < self.count:
            self.poll()
            stop: cython.int = min(index + BATCH, self.count)
            with cython.nogil:
                while index < stop and index - reached <= MAX_STRANDED:
                    if is_driveable:
                        self.keep_move(index, stations.move(index - 1))
                    self.reach(index, reached)
                    reached = index if self.knots[index].total < INFINITY else reached
                    index += 1
            if index < stop:
                return False
        index = self.count - 1
        while index and reached == self.count - 1:
            self.knots[self.knots[index].before].after = index
            index = self.knots[index].before
        return reached == self.count - 1

    def keep_move(self, index: cython.int, move: Move) -> cython.void:
        knot: Knots = self.knots + index
        before: Knots = knot - 1
        run: cython.double = before.curve.run
        knot.curve.count, knot.curve.moves[0], knot.curve.run = 1, move, run_with(run, move)
        least: cython.double = self.local.steering.cost_of(move)
        if least == INFINITY:  # rounding has tipped a slide backwards
            least = norm(move.ahead, move.aside)
        knot.cost = self.local.cost.of_move(before.place, move, least, INFINITY) + self.knot_penalty
        knot.cost += self.local.steering.turn_penalty * fabs(move.turn)
        if run * knot.curve.run < 0:
            knot.cost += self.local.cost.of_cusp(before.place, 1, -1)
            knot.cost += self.local.steering.cost_of_stop(run)
        knot.before, knot.total = index - 1, before.total + knot.cost

    def reach(self, index: cython.int, last_reached: cython.int) -> cython.void:
        """From the last station's own origin, as in Theta*, and then from ever farther back."""
        inherited: cython.int = self.knots[last_reached].before
        self.offer(inherited, index)
        misses: cython.int = 0
        back: cython.int = 0 if self.knots[index].total == INFINITY else 1
        while misses < MISSES + 2 * (
            index == self.count - 1 or self.knots[index].total == INFINITY
        ):
            origin: cython.int = max(last_reached - back, 0)
            while self.knots[origin].total == INFINITY:
                origin -= 1
            if origin != inherited:
                misses += not self.offer(origin, index)
            if not origin:
                break
            back = 2 * (last_reached - origin) + 1

    def offer(self, origin: cython.int, index: cython.int) -> cython.bint:
        knot: Knots = self.knots + index
        before: Knots = self.knots + origin
        limit: cython.double = knot.total + self.joint_cost(knot) - before.total
        trial: Knot = knot[0]
        if not self.join(before, cython.address(trial), self.is_free_end(index), limit):
            return False
        trial.before, trial.total = origin, before.total + trial.cost
        knot[0] = trial
        return True

    def join(
        self, before: Knots, knot: Knots, any_heading: cython.bint, limit: cython.double
    ) -> cython.bint:
        """Give the knot a curve, if one costs less than the limit with its `joint_cost`."""
        limit -= self.knot_penalty
        if limit <= norm(knot.place.u - before.place.u, knot.place.v - before.place.v):
            return False
        query: Query = Query(
            before.place, knot.place, any_heading, before.curve.run, knot.run_after, limit
        )
        cost: cython.double = self.local.link(query, TRIES, cython.address(knot.curve))
        knot.cost = cost + self.knot_penalty - self.joint_cost(knot)
        return cost < INFINITY

    def joint_cost(self, knot: Knots) -> cython.double:
        """What a curve's cost includes, but a knot's leaves to the next."""
        cusp: cython.double = self.local.cost.of_cusp(knot.place, knot.curve.run, knot.run_after)
        return cusp + self.local.steering.cost_of_joint(knot.curve.run, knot.run_after)

    def run_after(self, index: cython.int) -> cython.double:
        """Along the chain, and as far as it matters."""
        run: cython.double = 0
        step: cython.int
        while self.knots[index].after and fabs(run) < self.local.steering.least_stretch:
            index = self.knots[index].after
            for step in range(self.knots[index].curve.count):
                move: Move = self.knots[index].curve.moves[step]
                if gear_of(move) * run < 0:
                    return run
                run = run_with(run, move)
        return run

    def is_free_end(self, index: cython.int) -> cython.bint:
        return self.any_heading and index == self.count - 1

    def nudge_all(self, distance: cython.double) -> cython.int:
        index: cython.int = self.knots[0].after
        while index and self.knots[index].after:
            self.poll()
            left: cython.int = BATCH // 4
            with cython.nogil:
                while left and self.knots[index].after:
                    self.nudge(index, distance)
                    index = self.knots[index].after
                    left -= 1
        return 0

    def nudge(self, index: cython.int, distance: cython.double) -> cython.void:
        knot: Knots = self.knots + index
        before: Knots = self.knots + knot.before
        after: Knots = self.knots + knot.after
        after.run_after = self.run_after(knot.after)
        trial: Knot = after[0]
        limit: cython.double = knot.cost + after.cost + self.joint_cost(after)
        if self.join(before, cython.address(trial), self.is_free_end(knot.after), limit):
            trial.before, before.after = knot.before, knot.after
            after[0] = trial
            return
        # As a line from the knot before to the one after would run.
        chord: cython.double = atan2(after.place.v - before.place.v, after.place.u - before.place.u)
        turn: cython.double = wrapped(2 * (chord - knot.place.heading)) / 2
        step: cython.double = distance / self.stride / 2
        turn = min(max(turn, -2 * step), 2 * step) if fabs(turn) > step / 2 else step
        way: cython.int
        for way in range(3):
            move: Move = Move(distance * (way == 2), distance * (way == 0), turn * (way == 1))
            if not self.shift(index, move, 1):
                self.shift(index, move, -1)

    def shift(self, index: cython.int, move: Move, sign: cython.int) -> cython.bint:
        knot: Knots = self.knots + index
        after: Knots = self.knots + knot.after
        first: Knot = knot[0]
        second: Knot = after[0]
        shifted: Place = moved(knot.place, move, sign)
        first.place, first.run_after = place_at(shifted.u, shifted.v, shifted.heading), 0
        limit: cython.double = (
            knot.cost + after.cost + self.joint_cost(after) - self.knot_penalty / 4
        )
        rest: cython.double = norm(after.place.u - shifted.u, after.place.v - shifted.v)
        if not (
            self.join(self.knots + knot.before, cython.address(first), False, limit - rest)
            and self.join(
                cython.address(first),
                cython.address(second),
                self.is_free_end(knot.after),
                limit - first.cost,
            )
        ):
            return False
        knot[0], after[0] = first, second
        return True
