"""The nearest solid on each side of a body, and how the gap to it changes as the body moves.

It guides an optimiser, and is right to about a tenth of a cell. Only collision.py is exact.
"""

# mypy cannot see the fields that collision.pxd declares.
# mypy: disable-error-code="attr-defined"

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, copysign
from cython.cimports.planner_node.geometry.motion import Place, norm, on_floor, place_at, seen_from
from cython.cimports.planner_node.geometry.segment import Spot, cell_of
from cython.cimports.planner_node.raster import raster_of
from cython.cimports.planner_node.validity.collision import CollisionChecker

SECTORS = cython.declare(cython.int, 6)  # the tail, the middle and the nose, on each side
HALF_DIAGONAL = cython.declare(cython.double, 0.7072)


def nearest_solids(checker: CollisionChecker, poses: Any) -> Any:
    """`poses` has rows of u, v, heading, and the widest gap that is of interest there.

    For each of them and each sector, it gives the gap from the padding, which is negative in
    contact and infinite if it is of no interest, and its derivatives by u, v and heading.
    """
    poses = np.ascontiguousarray(poses, float)
    count: cython.Py_ssize_t = len(poses)
    table = np.zeros((count, SECTORS * 4))
    table[:, ::4] = INFINITY
    pose = cython.cast(cython.p_double, raster_of(poses.view(np.uint8)).cells)
    rows = cython.cast(cython.p_double, raster_of(table.view(np.uint8)).cells)
    with cython.nogil:
        while count:
            scan(checker, place_at(pose[0], pose[1], pose[2]), pose[3], rows)
            pose, rows, count = pose + 4, rows + SECTORS * 4, count - 1
    return table.reshape(-1, SECTORS, 4)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def scan(
    checker: CollisionChecker, place: Place, most: cython.double, rows: cython.p_double
) -> cython.void:
    low: Spot = Spot(INFINITY, INFINITY)
    high: Spot = Spot(-INFINITY, -INFINITY)
    index: cython.int
    for index in range(checker.count):
        corner: Spot = on_floor(place, checker.corners[index])
        low = Spot(min(low.u, corner.u), min(low.v, corner.v))
        high = Spot(max(high.u, corner.u), max(high.v, corner.v))
    reach: cython.double = checker.padding + most
    stop: cython.int = cell_of(high.u + reach) + 1
    row: cython.int
    for row in range(cell_of(low.v - reach), cell_of(high.v + reach) + 1):
        column: cython.int = checker.next_solid(row, cell_of(low.u - reach), stop)
        while column < stop:
            offer(checker, place, Spot(column + 0.5, row + 0.5), most, rows)
            column = checker.next_solid(row, column + 1, stop)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def offer(
    checker: CollisionChecker, place: Place, cell: Spot, most: cython.double, rows: cython.p_double
) -> cython.void:
    """Keep the square about this centre, if it is the nearest in its sector."""
    seen: Spot = seen_from(place, cell.u, cell.v)
    ahead: cython.double = 3 * (seen.u - checker.centre.u)
    third: cython.int = (ahead > -checker.radius) + (ahead > checker.radius)
    kept: cython.p_double = rows + 4 * (2 * third + (seen.v > checker.centre.v))
    most = min(most, kept[0])
    near: Spot = nearest_on_outline(checker, seen)
    if norm(near.u - seen.u, near.v - seen.v) - HALF_DIAGONAL - checker.padding >= most:
        return
    near = on_floor(place, near)
    solid: Spot = cell
    beyond: cython.double = 0.5  # how far the solid reaches past that point of it
    is_apart: cython.bint = max(abs(near.u - cell.u), abs(near.v - cell.v)) > 0.5
    if is_apart and checker.signed_distance(seen) > 0:
        solid.u += min(max(near.u - cell.u, -0.5), 0.5)
        solid.v += min(max(near.v - cell.v, -0.5), 0.5)
        seen, beyond = seen_from(place, solid.u, solid.v), 0
        near = on_floor(place, nearest_on_outline(checker, seen))
    distance: cython.double = checker.signed_distance(seen)
    if distance - beyond - checker.padding < most:
        kept[0] = distance - beyond - checker.padding
        distance = copysign(max(abs(distance), 1e-12), distance)
        kept[1], kept[2] = (near.u - solid.u) / distance, (near.v - solid.v) / distance
        kept[3] = kept[2] * (near.u - place.u) - kept[1] * (near.v - place.v)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def nearest_on_outline(checker: CollisionChecker, point: Spot) -> Spot:
    """In the body's frame."""
    nearest: Spot = checker.corners[0]
    least: cython.double = INFINITY
    index: cython.int
    for index in range(checker.count if checker.count > 1 else 0):
        a: Spot = checker.corners[index]
        du, dv = checker.corners[index + 1].u - a.u, checker.corners[index + 1].v - a.v
        share: cython.double = ((point.u - a.u) * du + (point.v - a.v) * dv) / (du * du + dv * dv)
        share = min(max(share, 0.0), 1.0)
        a = Spot(a.u + share * du, a.v + share * dv)
        squared: cython.double = (a.u - point.u) ** 2 + (a.v - point.v) ** 2
        if squared < least:
            least, nearest = squared, a
    return nearest
