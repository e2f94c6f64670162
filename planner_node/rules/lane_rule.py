"""No driving along a closed lane, or against a one-way lane. Lengths are in cells.

The base point drives along a lane if it is within the rule's width of it, moves within 30 degrees
of its line, and no lane that permits the motion is as near. So a lane may be crossed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, ceil, fabs, floor, sqrt
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.geometry.motion import norm
from cython.cimports.planner_node.geometry.segment import Spot, point_to_segment, spot_of
from cython.cimports.planner_node.growth import zeroed
from cython.cimports.planner_node.rules.lane_rule import Lane, Lanes
from cython.cimports.planner_node.rules.traffic import (
    CHECK,
    Breach,
    Chord,
    Stage,
    TrafficRule,
    add_breach,
)

LANE_WIDTH = 0.75  # metres to each side
# Metres about the start and the goal within which planning is not bound, since a station on a node
# lies a little way into one lane or another. The check counts them towards its leeway.
AT_AN_END = 0.1

ALONG = cython.declare(cython.double, sqrt(0.75))  # the cosine of 30 degrees
SAMPLING = cython.declare(cython.double, 0.5)
AS_NEAR = cython.declare(cython.double, 1e-6)  # the two ways of one lane differ by rounding
TILE = cython.declare(cython.int, 32)  # each lists the lanes that bear on it


@cython.final
@cython.cclass
class LaneRule(TrafficRule):
    lanes: Lanes
    width: cython.double
    ends: Spot[2]
    excused: cython.double[2]  # about each of them
    rows: cython.int  # of tiles
    columns: cython.int
    first_listed: cython.p_int  # of each tile, and then the number of all
    listed: cython.p_int

    def __init__(
        self, lanes: list, describe: Callable, grid: Any, ends: tuple, at_start: float
    ) -> None:
        """Each lane, one for each way, is its name, its two ends, and whether it is open.

        All points are in the world. `describe` puts a name into words. Planning is not bound within
        `at_start` metres of the first of the `ends`.
        """
        self.width = LANE_WIDTH / grid.resolution
        index: cython.int
        for index, metres in enumerate((at_start, AT_AN_END)):
            self.ends[index] = spot_of(grid.to_grid(*ends[index][:2]))
            self.excused[index] = metres / grid.resolution
        self.rows, self.columns = (side // TILE + 1 for side in grid.data.shape)
        self.culprit = partial(_described, describe, lanes)
        count: cython.int = len(lanes)
        self.lanes = cython.cast(Lanes, zeroed(count + 1, cython.sizeof(Lane)))
        for index, (_, origin, target, is_open) in enumerate(lanes):
            a: Spot = spot_of(grid.to_grid(*origin))
            b: Spot = spot_of(grid.to_grid(*target))
            span: Spot = Spot(b.u - a.u, b.v - a.v)
            self.lanes[index] = Lane(a, span, norm(span.u, span.v), is_open)

        tiles: cython.int = self.rows * self.columns
        self.first_listed = cython.cast(cython.p_int, zeroed(tiles + 1, cython.sizeof(cython.int)))
        self.list_lanes(count)
        for index in range(tiles):
            self.first_listed[index + 1] += self.first_listed[index]
        size: cython.int = self.first_listed[tiles] + 1
        self.listed = cython.cast(cython.p_int, zeroed(size, cython.sizeof(cython.int)))
        self.list_lanes(count)

    def __dealloc__(self) -> None:
        free(self.lanes)
        free(self.first_listed)
        free(self.listed)

    def forbids(self, points: Any, velocities: Any) -> np.ndarray:
        """For each row (u, v) of the one, and that of the other."""
        rows = np.hstack([points, velocities]).tolist()
        return np.array(
            [
                self.culprit_at(Spot(u, v), Spot(du / norm(du, dv), dv / norm(du, dv))) >= 0
                for u, v, du, dv in rows
            ]
        )

    @cython.cfunc
    @cython.exceptval(check=False)
    def list_lanes(self, count: cython.int) -> cython.void:
        """The first pass counts each tile's. The second fills its list from the end."""
        index: cython.int
        row: cython.int
        column: cython.int
        reach: cython.double = self.width + 0.71 * TILE
        for index in range(count):
            lane: Lanes = self.lanes + index
            a: Spot = lane.origin
            b: Spot = Spot(a.u + lane.span.u, a.v + lane.span.v)
            bottom: cython.int = tile_at(min(a.v, b.v) - self.width, self.rows)
            left: cython.int = tile_at(min(a.u, b.u) - self.width, self.columns)
            for row in range(bottom, tile_at(max(a.v, b.v) + self.width, self.rows) + 1):
                for column in range(left, tile_at(max(a.u, b.u) + self.width, self.columns) + 1):
                    if distance_to(lane, Spot((column + 0.5) * TILE, (row + 0.5) * TILE)) < reach:
                        first: cython.p_int = self.first_listed + row * self.columns + column
                        first[0] += -1 if self.listed else 1
                        if self.listed:
                            self.listed[first[0]] = index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def on_chord(self, chord: Chord, stage: Stage) -> Breach:
        total: Breach = Breach(1, 0, 0)
        u, v = chord.first.u + chord.last.u, chord.first.v + chord.last.v
        way: Spot = Spot(u / norm(u, v), v / norm(u, v))
        count: cython.double = ceil(chord.length / SAMPLING)
        index: cython.int
        for index in range(cython.cast(cython.int, count)):
            share: cython.double = (index + 0.5) / count
            point: Spot = Spot(
                chord.a.u + share * (chord.b.u - chord.a.u),
                chord.a.v + share * (chord.b.v - chord.a.v),
            )
            culprit: cython.int = self.culprit_at(point, way)
            if culprit >= 0 and (stage == CHECK or not self.is_at_an_end(point)):
                part: Breach = Breach(index / count, chord.length / count, culprit)
                add_breach(cython.address(total), part)
                if stage != CHECK:
                    break
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def culprit_at(self, point: Spot, way: Spot) -> cython.int:
        """The lane along which this motion is forbidden; -1 if there is none."""
        tile: cython.int = tile_at(point.v, self.rows) * self.columns
        tile += tile_at(point.u, self.columns)
        to_forbidding: cython.double = self.width
        to_permitting: cython.double = INFINITY
        culprit: cython.int = -1
        entry: cython.int
        for entry in range(self.first_listed[tile], self.first_listed[tile + 1]):
            lane: Lanes = self.lanes + self.listed[entry]
            along: cython.double = way.u * lane.span.u + way.v * lane.span.v
            if fabs(along) > ALONG * lane.length:
                distance: cython.double = distance_to(lane, point)
                if lane.is_open and along > 0:
                    to_permitting = min(to_permitting, distance)
                elif distance <= to_forbidding:
                    to_forbidding, culprit = distance, self.listed[entry]
        return culprit if to_permitting > to_forbidding + AS_NEAR else -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_at_an_end(self, point: Spot) -> cython.bint:
        to_start: cython.double = norm(point.u - self.ends[0].u, point.v - self.ends[0].v)
        to_goal: cython.double = norm(point.u - self.ends[1].u, point.v - self.ends[1].v)
        return to_start < self.excused[0] or to_goal < self.excused[1]


def _described(describe: Callable, lanes: list, index: int) -> str:
    return f"{'one-way' if lanes[index][3] else 'closed'} {describe(lanes[index][0])}"


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def distance_to(lane: Lanes, point: Spot) -> cython.double:
    u, v = point.u - lane.origin.u, point.v - lane.origin.v
    return point_to_segment(u, v, lane.span.u, lane.span.v)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def tile_at(position: cython.double, count: cython.int) -> cython.int:
    return cython.cast(cython.int, min(max(floor(position / TILE), 0.0), count - 1.0))
