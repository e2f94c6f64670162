"""The cheapest valid curve between two poses. steer.pxd declares the fields."""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.planner_node.geometry.curves import Curve, CurvePointer, Query, Steering
from cython.cimports.planner_node.geometry.motion import Place, gear_of, moved, place_of, run_with
from cython.cimports.planner_node.geometry.track import Track

MANY_TRIES = cython.declare(cython.int, 16)  # curves; those beyond these loop or shunt needlessly
FEW_TRIES = cython.declare(cython.int, 4)  # up to which only curves near the cheapest are tried
# Under a limit of less than this many times a curve's cost on open floor, its cost is the quicker
# to rule it out. Otherwise the collision test is.
TIGHT = cython.declare(cython.double, 1.5)


class LocalPlanner:
    """`robot` is the model's, or one that may make other moves. One thread uses it at a time."""

    def __init__(self, model: Any, robot: Any) -> None:
        self.robot, self.steering = robot, Steering(robot)
        self.validator, self.cost = model.validator, model.cost

    def curve(
        self,
        start: tuple,
        end: tuple,
        gear: cython.int = 0,
        any_heading: cython.bint = False,
        limit: float = INFINITY,
    ) -> tuple:
        """The cheapest clear curve under the limit as a `Track`, or None, and its cost."""
        run: cython.double = gear * self.steering.least_stretch
        query: Query = Query(place_of(start), place_of(end), any_heading, run, 0, limit)
        best = cython.declare(Curve)
        with cython.nogil:
            cost: cython.double = self.link(query, MANY_TRIES, cython.address(best))
        if cost == INFINITY:
            return None, cost
        track: Track = Track([start])
        track.add_curve(cython.address(best), query.end, any_heading)
        return track, cost

    def cost_of(self, track: Track, gear: cython.int = 0) -> float:
        """As planning sees it: with the penalty for each stretch that is too short."""
        total: cython.double = self.cost.of_track(track, gear)
        run: cython.double = gear * self.steering.least_stretch
        has_cusp: cython.bint = False
        index: cython.Py_ssize_t
        for index in range(track.count - 1):
            if gear_of(track.move(index)) * run < 0:
                total, has_cusp = total + self.steering.cost_of_stop(run), True
            run = run_with(run, track.move(index))
        return total + has_cusp * self.steering.cost_of_stop(run)

    def link(self, query: Query, tries: cython.int, best: CurvePointer) -> cython.double:
        """The cost of the cheapest clear curve among the cheapest on open floor; else infinite."""
        self.steering.find(query, 2 * self.steering.radius if tries <= FEW_TRIES else INFINITY)
        least: cython.double = query.limit
        while tries:
            curve: CurvePointer = self.steering.take_cheapest()
            if not curve or curve.open_cost >= least:
                break
            if not self.is_allowed(query.start, curve):
                continue
            tries -= 1
            is_tight: cython.bint = least < TIGHT * curve.open_cost
            if not (is_tight or self.is_free(query.start, curve)):
                continue
            cost: cython.double = self.curve_cost(query, curve, least)
            if cost < least and (not is_tight or self.is_free(query.start, curve)):
                least, best[0] = cost, curve[0]
        return least if least < query.limit else INFINITY

    def curve_cost(self, query: Query, curve: CurvePointer, limit: cython.double) -> cython.double:
        """Each part's soft cost is added in turn, until the limit is passed."""
        total: cython.double = curve.open_cost
        place: Place = query.start
        gear: cython.double = query.run_before
        index: cython.int
        for index in range(curve.count + 1):
            onward: cython.double = (
                gear_of(curve.moves[index]) if index < curve.count else query.run_after
            )
            if gear * onward < 0:
                total += self.cost.of_cusp(place, gear, onward) - self.steering.cusp_penalty
            if index == curve.count or total >= limit:
                break
            least: cython.double = self.steering.cost_of(curve.moves[index])
            total += (
                self.cost.of_move(place, curve.moves[index], least, limit - total + least) - least
            )
            place, gear = moved(place, curve.moves[index], 1), onward or gear
        return total

    def is_allowed(self, place: Place, curve: CurvePointer) -> cython.bint:
        """By the zones. Where they forbid the cheapest curves, a dearer one may do."""
        index: cython.int
        for index in range(curve.count if self.validator.one_way is not None else 0):
            if self.validator.one_way.free_share(place, curve.moves[index], 1) < 1:
                return False
            place = moved(place, curve.moves[index], 1)
        return True

    def is_free(self, place: Place, curve: CurvePointer) -> cython.bint:
        index: cython.int
        for index in range(curve.count):
            if self.validator.free_share(place, curve.moves[index]) < 1:
                return False
            place = moved(place, curve.moves[index], 1)
        return True
