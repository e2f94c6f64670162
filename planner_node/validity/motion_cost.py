"""What a robot's motions cost, in cells. Each is asked for in the direction of travel.

A move costs what it would on open floor, times the mean weight along it. A round robot feels the
weight at its centre, which is integrated exactly. Any other feels the greatest along its spine or
at a corner, which is sampled, and far more in the last centimetres before it would touch. Of the
rules, it feels a speed limit along its spine, and the others at its base point. motion_cost.pxd
declares the fields.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, exp, fabs, floor
from cython.cimports.planner_node.costs.cost_grid import (
    CostGrid,
    cell_at,
    weight_along,
    weight_under,
)
from cython.cimports.planner_node.geometry.motion import (
    Move,
    Place,
    gear_of,
    length_of,
    moved,
    norm,
    on_floor,
    open_cost,
    scaled,
    steps_for,
    travel_direction,
)
from cython.cimports.planner_node.geometry.segment import Spot, spot_of
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.geometry.walk import Walk
from cython.cimports.planner_node.rules.cell_rules import CellRules
from cython.cimports.planner_node.search.sight import line_cost
from cython.cimports.planner_node.validity.collision import CollisionChecker, units_at
from cython.cimports.planner_node.validity.motion_cost import MAX_PROBES, Weight

SAMPLES_IN_HALF_WIDTH = 3  # so that no band of soft cost lies wholly between two
# Within this many metres of something, the soft cost rises as a square, by this much at contact.
# It then holds a path a little over 0.1 m from a corner, wherever that is possible.
CLOSE, AT_CONTACT = 0.15, 4.0


class MotionCost:
    def __init__(self, costmap: Any, robot: Any, body: CollisionChecker) -> None:
        """Unless the robot is round, `body` must have a `ClearanceField`'s clearances."""
        self.grid, self.body, self.is_round = costmap.cells, body, robot.is_round
        if self.is_round:
            return
        self.reverse_penalty, self.cusp_penalty = robot.reverse_penalty, robot.cusp_penalty
        self.spin_penalty, self.reach = robot.spin_penalty, robot.body.reach
        self.sampling = max(robot.body.half_width / SAMPLES_IN_HALF_WIDTH, 1.0)
        self.spine_count, self.margin = len(robot.body.spine), costmap.inflation.margin
        is_polygon: cython.bint = body.count > 1
        self.spine_radius = robot.body.half_width - robot.body.padding * is_polygon
        self.close = min(CLOSE / costmap.grid.resolution, self.margin)
        self.contact_weight = AT_CONTACT * self.grid.cost_penalty
        index: cython.int
        for index in range(self.spine_count):
            self.spine[index] = spot_of(robot.body.spine[index])
        # Corners stick out beyond the circles about the spine.
        self.corner_count = min(body.count, MAX_PROBES) if is_polygon else 0
        for index in range(self.corner_count):
            self.corners[index] = body.corners[index * body.count // self.corner_count]
        decay: cython.double = costmap.inflation.decay
        for index in range(256):
            # A corner lies half a cell inside its square, on average.
            beyond: cython.double = max(index * body.unit + 0.5 - body.padding, 0.0)
            soft: cython.double = exp(-decay * beyond) if beyond < self.margin else 0
            self.corner_weight[index] = 1 + self.grid.cost_penalty * soft * (index < 254)

    def of_track(self, track: Track, gear: cython.int = 0, spacing: cython.double = 0) -> float:
        """Its base point must stay on the map. `gear` is that of the move before it.

        With a `spacing`, it is sampled as finely as poses that far apart would be.
        """
        total: cython.double = 0
        index: cython.Py_ssize_t
        for index in range(track.count - 1):
            place: Place = track.places[index]
            if self.is_round:
                end: Place = track.places[index + 1]
                total += self.of_line(Spot(place.u, place.v), Spot(end.u, end.v))
                continue
            with cython.nogil:
                move: Move = track.move(index)
                steps: cython.double = steps_for(move, spacing) if spacing else 1
                step: Move = scaled(move, 1 / steps)
                least: cython.double = open_cost(step, self.reverse_penalty, self.spin_penalty)
                done: cython.int
                for done in range(cython.cast(cython.int, steps)):
                    total += self.of_move(moved(place, step, done), step, least, INFINITY)
                total += self.of_cusp(place, gear, gear_of(move))
                gear = gear_of(move) or gear
        return total

    def of_polyline(self, points: list) -> float:
        """For a round robot."""
        total: cython.double = 0
        leg: cython.Py_ssize_t
        for leg in range(1, len(points)):
            total += self.of_line(spot_of(points[leg - 1]), spot_of(points[leg]))
        return total

    def of_line(self, origin: Spot, target: Spot) -> cython.double:
        grid: CostGrid = self.grid
        length: cython.double = norm(target.u - origin.u, target.v - origin.v)
        if not ((grid.cost_penalty or grid.rules) and length):
            return length
        # Between two centres in sight of each other, the integral can skip over uniform floor.
        first: cython.int = free_cell_centred_on(grid, origin)
        last: cython.int = free_cell_centred_on(grid, target)
        total: cython.double = INFINITY
        if first and last:
            total = line_cost(grid, first, last, INFINITY)
        if total < INFINITY:
            return total
        walk: Walk = Walk()
        walk.begin(origin, target)
        way: Spot = Spot((target.u - origin.u) / length, (target.v - origin.v) / length)
        total = 0
        while True:
            total += walk.share * weight_along(grid, cell_at(grid, walk.row, walk.column), way)
            if not walk.advance():
                return total * length

    def of_move(
        self, place: Place, move: Move, on_open_floor: cython.double, limit: cython.double
    ) -> cython.double:
        """It may stop short, with any cost over the limit."""
        if not ((self.grid.cost_penalty or self.grid.rules) and on_open_floor):
            return on_open_floor
        travel: cython.double = length_of(move) + fabs(move.turn) * self.reach
        affordable: cython.double = (limit / on_open_floor - 1) * travel
        extra: cython.double = 0
        done: cython.double = 0
        while done < travel and extra <= affordable:
            step: cython.double = min(self.sampling, travel - done)
            weight: Weight = self.weight_at(moved(place, move, (done + step / 2) / travel), move)
            step = max(self.sampling, weight.steady)
            extra += (weight.value - 1) * min(step, travel - done)
            done += step
        return on_open_floor * (1 + extra / travel)

    def of_cusp(self, place: Place, before: cython.double, after: cython.double) -> cython.double:
        """Between two gears or runs. It is weighted, or soft cost would make a shunt cheap."""
        if before * after >= 0:
            return 0
        return self.cusp_penalty * self.weight_at(place, Move(0, 0, 0)).value

    def cell_under(self, spot: Spot) -> cython.int:
        """Or the nearest on the map."""
        v: cython.double = min(max(spot.v, 0.0), self.grid.height - 1.0)
        u: cython.double = min(max(spot.u, 0.0), self.grid.width - 1.0)
        return cell_at(self.grid, cython.cast(cython.int, v), cython.cast(cython.int, u))

    def weight_of_gap(self, gap: cython.double) -> cython.double:
        """What so small a gap between the bare body and something adds to the weight."""
        if gap >= self.close:
            return 0
        return self.contact_weight * (1 - max(gap, 0.0) / self.close) ** 2 if self.close else 0

    def is_measured(self, spot: Spot, within: cython.double) -> cython.bint:
        """Whether a solid may be this near, and the clearances reach as far."""
        units: cython.int = units_at(self.body, spot)
        return units < 254 and units * self.body.unit < within

    def distance_at(self, spot: Spot) -> cython.double:
        """To the nearest solid, to within a fifth of a cell, from the four cells round the spot."""
        u: cython.double = floor(spot.u - 0.5) + 0.5
        v: cython.double = floor(spot.v - 0.5) + 0.5
        below: cython.double = units_at(self.body, Spot(u, v))
        above: cython.double = units_at(self.body, Spot(u, v + 1))
        below += (units_at(self.body, Spot(u + 1, v)) - below) * (spot.u - u)
        above += (units_at(self.body, Spot(u + 1, v + 1)) - above) * (spot.u - u)
        # They are measured from each cell's square, and rounded down.
        return (below + (above - below) * (spot.v - v) + 0.5) * self.body.unit + 0.5

    def weight_at(self, place: Place, move: Move) -> Weight:
        slowness: cython.ushort = 0
        weight: cython.double = 1
        steady: cython.double = INFINITY
        gap: cython.double = self.close
        spot: Spot
        index: cython.int
        for index in range(self.spine_count):
            spot = on_floor(place, self.spine[index])
            cell: cython.int = self.cell_under(spot)
            if self.grid.rules:
                slowness = max(slowness, self.grid.rules[cell].slowness)
            weight = max(weight, self.grid.weight[self.grid.levels[cell]])
            steady = min(steady, self.grid.uniform_radius[cell] - 1.0)
            if self.grid.levels[cell] and self.is_measured(spot, self.spine_radius + gap):
                gap = min(gap, self.distance_at(spot) - self.spine_radius)
        for index in range(self.corner_count):
            spot = on_floor(place, self.corners[index])
            units: cython.int = units_at(self.body, spot)
            weight = max(weight, self.corner_weight[units])
            steady = min(steady, units * self.body.unit - self.body.padding - self.margin)
            if self.is_measured(spot, gap):
                gap = min(gap, self.distance_at(spot))
        weight += self.weight_of_gap(gap)
        if not self.grid.rules:
            return Weight(weight, steady)
        cell = self.cell_under(Spot(place.u, place.v))
        rules: CellRules = self.grid.rules[cell]
        length: cython.double = length_of(move)
        rules.slowness, rules.arrow = slowness, rules.arrow if length else 0
        is_turning: cython.bint = move.turn and (rules.arrow or rules.side_u or rules.side_v)
        steady = 0 if is_turning else min(steady, self.grid.uniform_radius[cell] - 1.0)
        way: Spot = travel_direction(place, move) if length else Spot(0, 0)
        return Weight(weight_under(self.grid, rules, weight, way), steady)


@cython.cfunc
@cython.exceptval(check=False)
def free_cell_centred_on(grid: CostGrid, point: Spot) -> cython.int:
    """0 if there is none."""
    row: cython.int = cython.cast(cython.int, point.v)
    column: cython.int = cython.cast(cython.int, point.u)
    cell: cython.int = cell_at(grid, row, column)
    is_centre: cython.bint = point.u == column + 0.5 and point.v == row + 0.5
    return cell if is_centre and not grid.flags[cell] else 0
