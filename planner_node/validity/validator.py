"""Whether a robot may stand at a pose, or make a motion. Lengths are in cells.

Three things must hold: the body keeps off what is solid, the base point keeps off closed cells
and on the map, and it travels as the rules allow. Any number of threads may ask at once.
validator.pxd declares the fields.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.planner_node.geometry.motion import Move, Place, on_floor, scaled
from cython.cimports.planner_node.geometry.segment import Spot, spot_of
from cython.cimports.planner_node.geometry.track import Track
from cython.cimports.planner_node.rules.traffic import TrafficRule
from cython.cimports.planner_node.validity.collision import CollisionChecker, clearance_at


class MotionValidator:
    def __init__(
        self,
        body: CollisionChecker,
        base: CollisionChecker,
        one_way: TrafficRule = None,
        lanes: TrafficRule = None,
        sense: int = 1,
    ) -> None:
        self.body, self.base = body, base
        self.one_way, self.lanes, self.sense = one_way, lanes, sense

    def backwards(self) -> MotionValidator:
        """For a search from the goal, in which time runs the other way."""
        return MotionValidator(self.body, self.base, self.one_way, self.lanes, -self.sense)

    def with_body(self, body: CollisionChecker) -> MotionValidator:
        return MotionValidator(body, self.base, self.one_way, self.lanes, self.sense)

    def fits(self, pose: tuple, spare: float = 0) -> bool:
        return self.base.fits(pose) and self.body.fits(pose, spare)

    def first_contact(self, track: Track, begin: cython.double = 0) -> float:
        """The extent at which a track is first not valid; infinite if all of it is."""
        with cython.nogil:  # the base point comes first, since it cannot go far off the map
            of_base: cython.double = self.base.contact_along(track, begin, INFINITY)
            of_body: cython.double = self.body.contact_along(track, begin, of_base)
        first: cython.double = min(of_base, of_body)
        if self.one_way is not None:
            first = self.one_way.first_barred(track, begin, first, self.sense)
        return (
            first
            if self.lanes is None
            else self.lanes.first_barred(track, begin, first, self.sense)
        )

    def is_clear(self, track: Track) -> bool:
        return self.first_contact(track) == INFINITY

    def is_line_clear(self, origin: tuple, target: tuple) -> bool:
        """The same for a circle that goes between two points on the map. Lanes do not bind it."""
        a: Spot = spot_of(origin)
        b: Spot = spot_of(target)
        if self.one_way is not None and not self.one_way.allows_line(a, b):
            return False
        return self.body.is_line_clear(a, b) and self.base.is_line_clear(a, b)

    def free_share(self, place: Place, move: Move) -> cython.double:
        """Of a move from where the robot fits."""
        share: cython.double = 1
        if self.one_way is not None:
            share = self.one_way.free_share(place, move, self.sense)
        if share:
            share *= self.body.free_share(place, scaled(move, share))
        if share:
            share *= self.base.free_share(place, scaled(move, share))
        if share and self.lanes is not None:
            share *= self.lanes.free_share(place, scaled(move, share), self.sense)
        return share

    def clearance(self, place: Place) -> cython.double:
        """About how far the robot is from being invalid. It needs a `ClearanceField`."""
        least: cython.double = clearance_at(self.base, Spot(place.u, place.v))
        index: cython.int
        for index in range(self.body.count):
            a: Spot = self.body.corners[index]
            b: Spot = self.body.corners[index + 1]
            middle: Spot = Spot((a.u + b.u) / 2, (a.v + b.v) / 2)
            least = min(least, clearance_at(self.body, on_floor(place, a)))
            least = min(least, clearance_at(self.body, on_floor(place, middle)))
        return least
