"""One robot in one view: which motions are valid, what they cost, and the one check."""

import cmath
import copy
import math
from dataclasses import replace
from functools import cached_property

from planner_node.concurrency.budget import never_stop
from planner_node.config.robot import Robot
from planner_node.costs.costmap import Costmap, terrain_of
from planner_node.costs.kinds import CLOSED, OBSTACLE, OUTSIDE
from planner_node.geometry.footprint import BASE_POINT, body_of
from planner_node.geometry.poses import GridPose, Point
from planner_node.geometry.track import Track
from planner_node.maps.windows import Window
from planner_node.rules.traffic import LEEWAY, TrafficRule
from planner_node.validity.clearance import ClearanceField
from planner_node.validity.collision import CollisionChecker
from planner_node.validity.contact import STEP, Contact, first_where
from planner_node.validity.guards import Guard, checking_guard, planning_guard
from planner_node.validity.motion_cost import MotionCost
from planner_node.validity.validator import MotionValidator
from planner_node.world.view import View

# A way out ends at a cell's centre, so it may come clear a little sooner. With this many cells to
# spare it is over. Planning ends it with less, since it measures at other poses than the check.
CLEARLY_OUT, PLANNED_OUT = 1.5, 1.0
CLEARANCE = 0.1  # metres from the bare body, which a controller's error does not use up
MASK_SPACING = 64  # cells between the places along a path around which the mask is filled


class RobotModel:
    """Poses and tracks are on the grid. Any number of threads may use it at once.

    Validity needs only the view. Costs need its `costmap` and, for a shaped robot, the `field`,
    which also speeds up the rest. `validator` is for planning: what it passes, the check does too.
    """

    def __init__(
        self,
        view: View,
        costmap: Costmap | None = None,
        field: ClearanceField | None = None,
        robot: Robot | None = None,
    ) -> None:
        self.view, self.costmap, self.field = view, costmap, field
        self.robot = robot or view.robot
        self.guard = planning_guard(self.robot, view.grid.rounding)
        self.lanes: TrafficRule | None = None
        self.extra_padding = 0.0  # that the validator adds to the robot's own
        self.validator = self._validator(self.guard, view.one_way)
        self._checker = self._validator(checking_guard(view.grid.rounding))
        if costmap is not None:
            self.cost = MotionCost(costmap, self.robot, self.validator.body)

    def bound_by(self, one_way: TrafficRule | None, lanes: TrafficRule | None) -> "RobotModel":
        """The same, with a `validator` that goes by these. The check still goes by every zone."""
        model = copy.copy(self)
        model.validator = MotionValidator(self.validator.body, self.validator.base, one_way, lanes)
        model.lanes = lanes
        return model

    @cached_property
    def wary_body(self) -> CollisionChecker:
        """One that keeps `CLEARANCE` from the bare body, or its padding if that is more."""
        return self._validator(
            self.guard, padding=self.robot.body.padding + self._for_clearance
        ).body

    def wary(self) -> "RobotModel":
        """The same, with a `validator` that goes by the `wary_body`."""
        model = copy.copy(self)
        model.validator = self.validator.with_body(self.wary_body)
        model.extra_padding = self._for_clearance
        return model

    @property
    def _for_clearance(self) -> float:
        body = self.robot.body
        return max(CLEARANCE / self.view.grid.resolution - body.padding * (not body.is_circle), 0)

    def first_unsafe(self, track: Track, way_out: float | None, leeway: float = 0.0) -> float:
        """The one check: the extent at which a track first is not safe, or breaks a rule; infinite
        if all of it is in order. It runs no search.

        Up to `way_out` cells at its beginning may lead out of contact, and up to `leeway` cells of
        it may go against an arrow.
        """
        touch = self._first_touch(track, way_out)
        return min(touch, self.first_breach(track, leeway)[0]) if self.has_traffic_rules else touch

    @property
    def has_traffic_rules(self) -> bool:
        return self.lanes is not None or self.view.one_way is not None

    def first_breach(self, track: Track, leeway: float = 0.0) -> tuple[float, object]:
        """Where it breaks a rule of direction, and the zone or the lane; or infinity and None."""
        rules, of_lanes = self.view.rules, LEEWAY / self.view.grid.resolution
        strict = rules.strictly_one_way if rules and leeway else None
        leeways = (self.view.one_way, leeway), (strict, 0), (self.lanes, of_lanes)
        breaches = [rule.first_breach(track, cells) for rule, cells in leeways if rule is not None]
        return min(breaches, key=lambda breach: breach[0], default=(math.inf, None))

    def first_fit(self, track: Track, spare: float, end: float) -> float:
        """The first extent at which the robot fits with this much to spare, or else the end."""
        fits, reach = self.validator.fits, 0 if self.robot.is_round else self.robot.body.reach
        return min(first_where(lambda pose: fits(pose, spare), track, end, STEP, reach), end)

    def cost_of(self, track: Track) -> float:
        """The same as for the poses along it."""
        spacing = self.view.config.pose_spacing / self.view.grid.resolution
        return self.cost.of_track(track, 0, spacing)

    def least_gap(self, track: Track, most: float) -> float:
        """From the bare body to an obstacle, at the poses of a track."""
        body = self.robot.body
        radius = body.padding if body.is_circle else 0.0
        terrain = terrain_of(self.view.grid, self.view.inflation, None)
        checker = CollisionChecker(terrain, OBSTACLE, body.outline, most + radius)
        return min(map(checker.gap_at, track), default=most + radius) - radius

    def centre_at(self, pose: GridPose) -> Point:
        """That of the widest circle inside the body, or the nearest point to it on the map."""
        centre = complex(*pose[:2]) + complex(*self.robot.body.centre) * cmath.rect(1, pose[2])
        height, width = self.view.grid.data.shape
        return min(max(centre.real, 0.5), width - 0.5), min(max(centre.imag, 0.5), height - 0.5)

    def may_lead(self, start: GridPose, end: GridPose) -> bool:
        """False if the costmap's regions show that no path joins two valid poses."""
        centres, costmap = map(self.centre_at, (start, end)), self.costmap
        first, last = (costmap and costmap.regions.of(int(v), int(u)) for u, v in centres)
        return first == last or not (first and last)

    @cached_property
    def circle(self) -> "RobotModel":
        """The round robot that the costmap is inflated for. It goes wherever this one can."""
        return self if self.robot.is_round else self._round(self.view.inflation.radius)

    @cached_property
    def widest_circle(self) -> "RobotModel":
        return self if self.robot.is_round else self._round(self.robot.body.half_width)

    def fill_mask_along(self, track: Track) -> None:
        """Resample as much of the keepout mask as the robot could meet. A costmap has all of it."""
        if self.costmap is None and (keepout := self.view.keepout):
            around = math.ceil(self.robot.body.reach) + MASK_SPACING
            for extent in track.extents(MASK_SPACING, 0):
                keepout.filled(Window.holding(track.pose_at(extent)[:2]).grown(around))

    def _first_touch(self, track: Track, way_out: float | None) -> float:
        self.fill_mask_along(track)
        unsafe = self._checker.first_contact(track)
        if unsafe == math.inf or way_out is None or self.validator.fits(track[0]):
            return unsafe
        guard = checking_guard(self.view.grid.rounding)
        contact = Contact(self.view, self.robot, track[0], guard, never_stop, crosses_zones=True)
        out = self.first_fit(track, CLEARLY_OUT, track.extent_at(way_out))
        after = self._checker.first_contact(track, out)
        return min(contact.first_breach(track, out), after) if after > out else unsafe

    def _round(self, radius: float) -> "RobotModel":
        robot = replace(self.robot, body=body_of(None, radius), can_spin=True)
        return RobotModel(self.view, self.costmap, robot=robot)

    def _validator(
        self, guard: Guard, one_way: TrafficRule | None = None, padding: float = 0.0
    ) -> MotionValidator:
        terrain, solid, body = self.view.terrain, self.view.inflation.solid, self.robot.body
        of_body, of_base = (self.field.of_body, self.field.of_base) if self.field else (None, None)
        return MotionValidator(
            CollisionChecker(
                terrain, solid, body.outline, guard.on(padding or body.padding), of_body
            ),
            CollisionChecker(terrain, CLOSED | OUTSIDE, BASE_POINT, guard.least, of_base),
            one_way,
        )
