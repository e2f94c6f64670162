"""A robot on one floor: which moves it can make there, and what they cost, in cells.

A move costs its price on open floor times the mean weight along it. The weight of a place is the
greatest that the body feels, along its spine or at a corner. driver.pxd declares the fields.
"""

# mypy cannot see the fields that the .pxd file declares.
# mypy: disable-error-code="attr-defined, has-type"

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, exp, fabs
from cython.cimports.planner_node.costs.cost_grid import cell_at
from cython.cimports.planner_node.geometry.curves import Curve, CurvePointer, Query
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    gear_of,
    length_of,
    moved,
    on_floor,
    place_of,
    scaled,
)
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.validity.collision import clearance_at, room_at

MANY_TRIES = cython.declare(cython.int, 16)  # curves
FEW_TRIES = cython.declare(cython.int, 4)  # up to which only curves near the cheapest are tried


class Driver:
    """One thread uses it at a time."""

    def __init__(self, floor: Any, steering: Any) -> None:
        robot, inflation = floor.robot, floor.costmap.inflation
        self.body, self.base = floor.sweeps()
        self.steering, self.grid = steering, floor.costmap.cells
        self.reach, self.margin = robot.reach, inflation.margin
        self.sampling = max(robot.half_width / 3, 1.0)
        self.spine_count, self.feeler_count = len(robot.spine), len(robot.feelers)
        index: cython.int
        for index, (u, v) in enumerate(robot.spine):
            self.spine[index] = Spot(u, v)
        for index, (u, v) in enumerate(robot.feelers):
            self.feelers[index] = Spot(u, v)
        decay: cython.double = inflation.decay
        for index in range(256):
            # A corner lies half a cell inside its square, on average.
            beyond: cython.double = max(index * self.body.unit + 0.5 - self.body.padding, 0.0)
            soft: cython.double = exp(-decay * beyond) if beyond < self.margin else 0
            self.feeler_weight[index] = 1 + self.grid.cost_penalty * soft * (index < 254)

    def fits(self, pose: tuple, spare: float = 0) -> bool:
        return self.base.fits(pose) and self.body.fits(pose, spare)

    def is_clear(self, track: Track) -> bool:
        """Its first pose must fit."""
        moves = len(track) - 1
        return self.base.free_extent(track) == moves and self.body.free_extent(track) == moves

    def cost_of(self, track: Track, gear: cython.int = 0) -> float:
        """Clear or not, and whether or not the robot may reverse. `gear` is the one before it."""
        total: cython.double = 0
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(track.count - 1):
                move: Move = track.move(index)
                price: cython.double = self.steering.price_of(move)
                if price == INFINITY:
                    price = length_of(move) * self.steering.reverse_penalty
                total += self.cost(track.places[index], move, price, INFINITY)
                total += self.cusp_cost(track.places[index], gear, gear_of(move))
                gear = gear_of(move) or gear
        return total

    def curve(
        self,
        start: tuple,
        end: tuple,
        gear: cython.int = 0,
        any_heading: cython.bint = False,
        limit: float = INFINITY,
    ) -> tuple:
        """The cheapest clear curve under the limit as a `Track`, or None, and its cost."""
        query: Query = Query(place_of(start), place_of(end), any_heading, gear, 0, limit)
        best = cython.declare(Curve)
        with cython.nogil:
            cost: cython.double = self.link(query, MANY_TRIES, cython.address(best))
        if cost == INFINITY:
            return None, cost
        track: Track = Track([start])
        track.add_curve(cython.address(best), query.end, any_heading)
        return track, cost

    def free_share(self, place: Place, move: Move) -> cython.double:
        share: cython.double = self.body.free_share(place, move)
        return share * self.base.free_share(place, scaled(move, share)) if share else 0

    def weight_at(self, place: Place) -> cython.double:
        weight: cython.double = 1
        steady: cython.double = INFINITY
        index: cython.int
        for index in range(self.spine_count):
            spot: Spot = on_floor(place, self.spine[index])
            row: cython.int = cython.cast(cython.int, min(max(spot.v, 0.0), self.grid.height - 1.0))
            u: cython.double = min(max(spot.u, 0.0), self.grid.width - 1.0)
            cell: cython.int = cell_at(self.grid, row, cython.cast(cython.int, u))
            weight = max(weight, self.grid.weight[self.grid.levels[cell]])
            steady = min(steady, self.grid.uniform_radius[cell] - 1.0)
        for index in range(self.feeler_count):
            clearance: cython.int = clearance_at(self.body, on_floor(place, self.feelers[index]))
            weight = max(weight, self.feeler_weight[clearance])
            steady = min(steady, clearance * self.body.unit - self.body.padding - self.margin)
        self.steady = steady
        return weight

    def room(self, place: Place) -> cython.double:
        """About how far the body is from an obstacle, or its base point from closed cells."""
        least: cython.double = INFINITY
        index: cython.int
        for index in range(self.body.count):
            a: Spot = self.body.corners[index]
            b: Spot = self.body.corners[index + 1]
            middle: Spot = Spot((a.u + b.u) / 2, (a.v + b.v) / 2)
            least = min(least, room_at(self.body, on_floor(place, a)))
            least = min(least, room_at(self.body, on_floor(place, middle)))
        return min(least, room_at(self.base, Spot(place.u, place.v)))

    def cost(
        self, place: Place, move: Move, price: cython.double, limit: cython.double
    ) -> cython.double:
        """It may stop short, with any cost over the limit."""
        if not (self.grid.cost_penalty and price):
            return price
        travel: cython.double = length_of(move) + fabs(move.turn) * self.reach
        affordable: cython.double = (limit / price - 1) * travel
        extra: cython.double = 0
        done: cython.double = 0
        while done < travel and extra <= affordable:
            step: cython.double = min(self.sampling, travel - done)
            weight: cython.double = self.weight_at(moved(place, move, (done + step / 2) / travel))
            step = max(self.sampling, self.steady)
            extra += (weight - 1) * min(step, travel - done)
            done += step
        return price * (1 + extra / travel)

    def cusp_cost(self, place: Place, before: cython.int, after: cython.int) -> cython.double:
        """Between two gears. It is weighted too, or soft cost would make a shunt seem cheap."""
        return self.steering.cusp_price * self.weight_at(place) if before * after < 0 else 0

    def link(self, query: Query, tries: cython.int, best: CurvePointer) -> cython.double:
        """The cost of the cheapest clear curve among those of the least price; else infinite."""
        self.steering.find(query, 2 * self.steering.radius if tries <= FEW_TRIES else INFINITY)
        least: cython.double = query.limit
        while tries:
            tries -= 1
            curve: CurvePointer = self.steering.take_cheapest()
            if not curve or curve.price >= least:
                break
            # Under a tight limit the cost is the quicker to rule a curve out.
            is_tight: cython.bint = least < 1.5 * curve.price
            if not (is_tight or self.is_free(query.start, curve)):
                continue
            cost: cython.double = self.curve_cost(query, curve, least)
            if cost < least and (not is_tight or self.is_free(query.start, curve)):
                least, best[0] = cost, curve[0]
        return least if least < query.limit else INFINITY

    def curve_cost(self, query: Query, curve: CurvePointer, limit: cython.double) -> cython.double:
        """Each part's cost takes the place of its price in turn, until the limit is passed."""
        total: cython.double = curve.price
        place: Place = query.start
        gear: cython.int = query.gear_before
        index: cython.int
        for index in range(curve.count + 1):
            onward: cython.int = (
                gear_of(curve.moves[index]) if index < curve.count else query.gear_after
            )
            if gear * onward < 0:
                total += self.cusp_cost(place, gear, onward) - self.steering.cusp_price
            if index == curve.count or total >= limit:
                break
            price: cython.double = self.steering.price_of(curve.moves[index])
            total += self.cost(place, curve.moves[index], price, limit - total + price) - price
            place, gear = moved(place, curve.moves[index], 1), onward or gear
        return total

    def is_free(self, place: Place, curve: CurvePointer) -> cython.bint:
        index: cython.int
        for index in range(curve.count):
            if self.free_share(place, curve.moves[index]) < 1:
                return False
            place = moved(place, curve.moves[index], 1)
        return True
