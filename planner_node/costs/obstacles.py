"""Exact tests of a segment against a map's own cells and its keepout zones, with no inflation.

Points are (u, v) on the map, and distances are in cells. obstacles.pxd declares the fields.
"""

# mypy cannot see the fields that the .pxd file declares.
# mypy: disable-error-code="attr-defined, has-type"

from collections.abc import Callable
from typing import Any

import cython
from cython.cimports.planner_node.costs.obstacles import Kind, Plane
from cython.cimports.planner_node.geometry.segment import Segment, Walk
from cython.cimports.planner_node.maps.raster import raster_of

from planner_node.costs import inflation as inflation_rules
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN

IGNORED = -1.0  # as a distance to keep

# A path goes to its user in world coordinates and comes back to be checked, so its points shift by
# up to three roundings. Planning therefore keeps this many roundings more than the check asks.
GUARD = 8
POLL_EVERY = cython.declare(cython.int, 64)  # segments


class Obstacles:
    """`zones` are the values of `keepout.Zones`, or None. Tests are strict unless `for_check`."""

    def __init__(self, grid: Any, zones: Any, inflation: Any, for_check: bool = False) -> None:
        self.cell_array, self.zone_array = grid.data, zones
        self.cells = cython.cast(Plane, raster_of(grid.data).cells)
        if zones is not None:
            self.zones = cython.cast(Plane, raster_of(zones).cells)
        self.height, self.width = grid.data.shape
        self.threshold, self.zone_value = inflation.occupied_threshold, OCCUPIED
        self.inscribed_threshold = inflation.inscribed_threshold
        self.forbidden_value = UNKNOWN - inflation.allow_unknown
        self.radius, self.rounding = inflation.radius, grid.rounding
        self.free_radius = inflation.radius - inflation_rules.ROUNDING
        self.shortfall = grid.rounding * (GUARD if for_check else 1)
        self.touch = grid.rounding * (1 if for_check else GUARD)
        self.graze = 0 if for_check else grid.rounding * GUARD

    def is_in_obstacle(self, point: tuple) -> bool:
        return self.kind_of(int(point[1]), int(point[0]), False) == Kind.OBSTACLE

    def is_in_zone(self, point: tuple) -> bool:
        return self.kind_of(int(point[1]), int(point[0]), False) == Kind.ZONE

    def is_in_unknown(self, point: tuple) -> bool:
        return self.kind_of(int(point[1]), int(point[0]), True) == Kind.UNMAPPED

    def is_near_zone(self, point: tuple, leeway: cython.double = 0) -> bool:
        """Whether the robot, standing there, would reach into one, or within `leeway` of it."""
        spot: Segment = Segment(point, point)
        return not self.stays_away(spot, self.zones, self.zone_value, self.radius + leeway)

    def is_safe(self, origin: tuple, target: tuple) -> bool:
        """Whether every point keeps the radius, touches nothing and avoids closed cells."""
        return self.keeps(origin, target, self.radius, self.radius, False)

    def keeps(
        self,
        origin: tuple,
        target: tuple,
        from_obstacles: cython.double,
        from_zones: cython.double,
        may_begin_closed: cython.bint,
    ) -> cython.bint:
        """Whether it keeps these distances, touches nothing and goes into no closed cell."""
        if not (self.is_on_map(origin) and self.is_on_map(target)):
            return False
        walk: Walk = Walk(origin, target)
        return (
            (may_begin_closed or not self.kind_of(walk.row, walk.column, True))
            and self.stays_away(walk.segment, self.cells, self.threshold, from_obstacles)
            and self.stays_away(walk.segment, self.zones, self.zone_value, from_zones)
            and not self.runs_into(walk, True)
        )

    def clearances(self, point: tuple) -> tuple:
        """From the nearest obstacle's square and from the nearest zone's, each up to the radius."""
        spot: Segment = Segment(point, point)
        return (
            self.clearance(spot, self.cells, self.threshold, self.radius, 0),
            self.clearance(spot, self.zones, self.zone_value, self.radius, 0),
        )

    def is_free(self, centre: tuple) -> bool:
        """Whether inflation would leave the cell with this centre free."""
        spot: Segment = Segment(centre, centre)
        least: cython.double = self.free_radius
        return (
            not self.kind_of(int(spot.v), int(spot.u), False)
            and self.clearance(spot, self.cells, self.threshold, least, least) >= least
            and self.clearance(spot, self.zones, self.zone_value, least, least) >= least
        )

    def first_in_sight(self, origin: tuple, us: Any, vs: Any, poll: Callable) -> Any:
        """The index of the first point that a line reaches across nothing but what it begins in.

        The line may come out of an obstacle into a zone, and out of either into closed cells,
        since those lie under each other. None if there is no such point.
        """
        index: cython.Py_ssize_t
        for index in range(len(us)):
            if index % POLL_EVERY == POLL_EVERY - 1:
                poll()
            if not self.runs_into(Walk(origin, (us[index], vs[index])), False):
                return index
        return None

    def is_on_map(self, point: tuple) -> cython.bint:
        u: cython.double = point[0]
        v: cython.double = point[1]
        return 0 <= u < self.width and 0 <= v < self.height

    def kind_of(self, row: cython.int, column: cython.int, only_closed: cython.bint) -> Kind:
        cell: cython.Py_ssize_t = row * self.width + column
        value: cython.int = self.cells[cell]
        if not only_closed:
            if value >= self.threshold:
                return Kind.OBSTACLE
            if self.zones and self.zones[cell] == self.zone_value:
                return Kind.ZONE
        if self.inscribed_threshold <= value < self.threshold:
            return Kind.INSCRIBED
        return Kind.UNMAPPED if value == self.forbidden_value else Kind.FLOOR

    def runs_into(self, walk: Walk, only_closed: cython.bint) -> cython.bint:
        """Whether the walk ever steps into a cell of a higher kind than the one that it is in."""
        here: Kind = self.kind_of(walk.row, walk.column, only_closed)
        while True:
            if walk.leaves_by_corner(self.graze) and self.corner_blocks(walk, here, only_closed):
                return True
            if not walk.advance():
                return False
            ahead: Kind = self.kind_of(walk.row, walk.column, only_closed)
            if ahead > here:
                return True
            here = ahead

    def corner_blocks(self, walk: Walk, here: Kind, only_closed: cython.bint) -> cython.bint:
        """A corner may be passed on either side. It blocks the way if both sides do.

        For planning one closed side is enough, since rounding could tip the path that way. The
        ends of a segment are given, and cannot be tipped.
        """
        row: cython.int = walk.row + walk.up
        column: cython.int = walk.column + walk.right
        beyond: Kind = self.kind_of(row, column, only_closed)
        one: cython.bint = not here >= self.kind_of(walk.row, column, only_closed) >= beyond
        other: cython.bint = not here >= self.kind_of(row, walk.column, only_closed) >= beyond
        if only_closed and self.graze and 0 < walk.done < 1:
            return one or other
        return one and other

    def stays_away(
        self, segment: Segment, plane: Plane, solid: cython.int, distance: cython.double
    ) -> cython.bint:
        least: cython.double = max(distance - self.shortfall, self.touch)
        return distance < 0 or self.clearance(segment, plane, solid, least, least) >= least

    def clearance(
        self,
        segment: Segment,
        plane: Plane,
        solid: cython.int,
        limit: cython.double,
        enough: cython.double,
    ) -> cython.double:
        """The distance to the nearest square whose value is `solid` or more, up to `limit`.

        The first one that is nearer than `enough` ends the scan.
        """
        least: cython.double = limit
        if not plane:
            return least
        bottom: cython.double = min(segment.v, segment.v + segment.dv) - limit - 1
        top: cython.double = max(segment.v, segment.v + segment.dv) + limit
        row: cython.int
        column: cython.int
        for row in range(clamp(bottom, self.height), clamp(top, self.height) + 1):
            # Only the stretch of the segment near this row can be near its cells.
            u0: cython.double = segment.u_at(row - limit, 0)
            u1: cython.double = segment.u_at(row + 1 + limit, 1)
            first: cython.int = clamp(min(u0, u1) - limit - 1, self.width)
            for column in range(first, clamp(max(u0, u1) + limit, self.width) + 1):
                if plane[row * self.width + column] >= solid:
                    least = min(least, segment.distance_to_square(column + 0.5, row + 0.5))
                    if least < enough:
                        return least
        return least


@cython.cfunc
@cython.exceptval(check=False)
def clamp(position: cython.double, cells: cython.Py_ssize_t) -> cython.int:
    return cython.cast(cython.int, min(max(position, 0.0), cells - 1.0))
