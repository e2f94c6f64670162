"""The directed zones that forbid some directions, tested against their exact outlines."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import M_SQRT2, cos, fabs, sin
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.geometry.polygon import Polygon, Spots, Stretch, boxes_meet
from cython.cimports.planner_node.geometry.segment import Spot
from cython.cimports.planner_node.growth import zeroed
from cython.cimports.planner_node.raster import Box, Raster, box_of, raster_of, row_of
from cython.cimports.planner_node.rules.one_way import Arrow, Arrows
from cython.cimports.planner_node.rules.traffic import (
    CHECK,
    LINE,
    MOVE,
    STEP,
    Breach,
    Chord,
    Stage,
    TrafficRule,
    add_breach,
    ignored_length,
)

from planner_node.rules.cell_rules import DIRECTIONS

# Radians beyond a zone's limit that each `Stage` allows. An arc needs more than a line, since a
# car whose yaw is typed as 1.571 must be able to turn from square to the arrow.
SLACKS = 1e-9, 1e-7, 2e-3, 3e-3
# Planning also tests a chord this far to each side. So a line along a border counts as inside, and
# so does an arc that bulges in.
BESIDE_LINE = cython.declare(cython.double, 2e-7)
BESIDE_ARC = cython.declare(cython.double, 0.05)
# An arc must have turned to an allowed direction this far before a zone, since a controller joins
# its poses by straight lines.
BEYOND_ARC = cython.declare(cython.double, 0.5)


@cython.final
@cython.cclass
class OneWayZones(TrafficRule):
    placed = cython.declare(list, visibility="readonly")  # it keeps the polygons alive
    arrows: Arrows
    count: cython.int

    def __init__(self, placed: list) -> None:
        """Of these `PlacedZone`s."""
        self.placed, self.count = placed, len(placed)
        self.culprit = [each.zone for each in placed].__getitem__
        self.arrows = cython.cast(Arrows, zeroed(self.count, cython.sizeof(Arrow)))
        index: cython.int
        stage: cython.int
        for index, each in enumerate(placed):
            arrow: Arrows = self.arrows + index
            arrow.polygon = cython.cast(cython.p_void, each.polygon)
            arrow.way = Spot(cos(each.direction), sin(each.direction))
            arrow.is_axis = each.zone.type == "BIDIRECTED"
            for stage, slack in enumerate(SLACKS):
                arrow.least_cosine[stage] = cos(each.zone.max_deviation + slack)

    def __dealloc__(self) -> None:
        free(self.arrows)

    def barred_steps(self, window: Any) -> np.ndarray:
        """For each cell of a window, a bit for each step from it that the first zone forbids."""
        arrow: Arrows = self.arrows
        barred = np.zeros(window.shape, np.uint8)
        cells: Raster = raster_of(barred)
        box: Box = box_of(window)
        steps = cython.declare(Spot[8])
        forbidden: cython.int = 0
        direction: cython.int
        for direction, (columns, rows) in enumerate(DIRECTIONS):
            steps[direction] = Spot(columns, rows)
            way: Spot = step_from(Spot(0, 0), steps[direction]).first
            forbidden |= forbids(arrow, way, STEP) << direction
        row: cython.int
        with cython.nogil:
            for row in range(cells.height):
                first: Spot = Spot(box.left + 0.5, box.bottom + row + 0.5)
                bar_row(arrow, steps, forbidden, first, row_of(cells, row), cells.width)
        return barred

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_near(self, centre: Spot, radius: cython.double) -> cython.bint:
        index: cython.int
        for index in range(self.count):
            if boxes_meet(cython.cast(Polygon, self.arrows[index].polygon), centre, centre, radius):
                return True
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def on_chord(self, chord: Chord, stage: Stage) -> Breach:
        total: Breach = Breach(1, 0, 0)
        stage = LINE if stage == MOVE and not chord.is_arc else stage
        index: cython.int
        for index in range(self.count):
            arrow: Arrows = self.arrows + index
            if boxes_meet(cython.cast(Polygon, arrow.polygon), chord.a, chord.b, 1):
                part: Breach = breach_of(arrow, chord, stage)
                part.culprit = index
                add_breach(cython.address(total), part)
        return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def forbids(arrow: Arrows, way: Spot, stage: Stage) -> cython.bint:
    along: cython.double = way.u * arrow.way.u + way.v * arrow.way.v
    least: cython.double = arrow.least_cosine[cython.cast(cython.int, stage)]
    return (fabs(along) if arrow.is_axis else along) < least


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def breach_of(arrow: Arrows, chord: Chord, stage: Stage) -> Breach:
    """Where a chord's two ends differ, the check gives it the benefit of the doubt."""
    wrong_ends: cython.int = forbids(arrow, chord.first, stage) + forbids(arrow, chord.last, stage)
    if wrong_ends < (2 if stage == CHECK else 1):
        return Breach(1, 0, 0)
    sides: cython.int = stage != CHECK
    beside: cython.double = (BESIDE_ARC if chord.is_arc else BESIDE_LINE) / chord.length
    beyond: cython.double = BEYOND_ARC / chord.length if sides and chord.is_arc else 0
    du, dv = chord.b.u - chord.a.u, chord.b.v - chord.a.v
    worst: Stretch = Stretch(1, 0)
    side: cython.int
    for side in range(-sides, sides + 1):
        u, v = -side * beside * dv, side * beside * du
        inside: Stretch = cython.cast(Polygon, arrow.polygon).inside(
            Spot(chord.a.u + u - beyond * du, chord.a.v + v - beyond * dv),
            Spot(chord.b.u + u + beyond * du, chord.b.v + v + beyond * dv),
        )
        if inside.total > 0:
            worst = Stretch(min(worst.begin, inside.begin), max(worst.total, inside.total))
    return Breach(0 if beyond else worst.begin, worst.total * chord.length * (1 + 2 * beyond), 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def step_from(centre: Spot, step: Spot) -> Chord:
    length: cython.double = M_SQRT2 if step.u and step.v else 1
    way: Spot = Spot(step.u / length, step.v / length)
    return Chord(centre, Spot(centre.u + step.u, centre.v + step.v), length, way, way, False)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bar_row(
    arrow: Arrows,
    steps: Spots,
    forbidden: cython.int,
    first: Spot,
    barred: cython.p_uchar,
    width: cython.int,
) -> cython.void:
    """Only within a step of the border need each step be tested."""
    column: cython.int = 0
    direction: cython.int
    at: cython.int
    while column < width:
        centre: Spot = Spot(first.u + column, first.v)
        distance: cython.double = cython.cast(Polygon, arrow.polygon).signed_distance(centre)
        alike: cython.int = cython.cast(
            cython.int, min(max(fabs(distance) - 1.5, 1.0), width - column)
        )
        if distance < -1.5:
            for at in range(column, column + alike):
                barred[at] |= forbidden
        elif distance < 1.5:
            for direction in range(8):
                breach: Breach = breach_of(arrow, step_from(centre, steps[direction]), STEP)
                barred[column] |= (breach.length > ignored_length(STEP)) << direction
        column += alike
