"""What a smooth path is held to, for one robot on one map. Lengths are in cells."""

import math
from typing import NamedTuple

from planner_node.config.robot import SPARE_METRES
from planner_node.geometry.poses import Pose
from planner_node.planners.request import Request
from planner_node.planners.shaped.ends import headings_for
from planner_node.world.view import View

MAX_ARC_TURN = 0.1  # radians, as between two poses
MAX_ARC = 0.05  # metres; a piece of a ramp then lies within 0.02 mm of its clothoid
MIN_ARC = 0.005  # however close the poses are, so that a long path has a bounded number
MAX_LOSS = 0.05  # metres of clearance that `smoothing: curves` may give up
# A robot that can spin has no radius to go by. A curve of about this many metres lets one at
# 1.5 m/s keep its speed. On a coarse map, a curve needs some cells to lie in.
SPINNING_SCALE, MIN_SCALE_CELLS = 1.0, 4
WINDOW = 3.0  # scales to each side of a corner, by when a curve has died away
RAMPS = 2.0  # and this many more of a car's ramps, which take it from lock to lock
KNOTS_IN_SCALE, MAX_KNOTS_IN_SCALE = 4, 10  # the second is for a ramp that is short
MAX_RAMP = 1.5  # scales, after which a car has turned by over a radian


class Limits(NamedTuple):
    curvature: float
    sharpness: float  # the change of curvature over a cell; infinite, unless it is a promise
    tolerated: float  # the same, up to which a route may stay as it is
    loss: float  # of clearance
    scale: float  # the length over which a corner is rounded
    span: float  # between two knots
    arc: float  # the longest piece of a curve, which is one step between poses
    offset: float  # that it may be from its route
    reversing: float  # in all
    least_stretch: float  # in one gear
    spare: float  # clearance that is kept wherever the route has it
    is_pinched: bool = False  # if so, only as far as the other limits allow

    @property
    def is_promised(self) -> bool:
        """Whether a path that cannot be smoothed is no path."""
        return self.sharpness < math.inf

    @property
    def ramp(self) -> float:
        """From straight to full lock, or to as much of it as a turn reaches."""
        return (
            min(self.curvature / self.sharpness, MAX_RAMP * self.scale) if self.is_promised else 0
        )

    @property
    def reach(self) -> float:
        """Of a window, to each side of a corner."""
        return WINDOW * self.scale + RAMPS * self.ramp


class Ends(NamedTuple):
    """What binds a route's ends. A car arrives with its wheels straight if it can, in any case."""

    starts_straight: bool  # a car's wheels
    ends_straight: bool
    any_heading: bool  # at the goal
    approach: float  # the length at its end that stays as it is


def ends_of(view: View, goal: Pose, passes_start: bool, passes_goal: bool) -> Ends:
    """A robot need not stop at an end that it passes on its way to another goal."""
    if headings_for(view, goal) is None:
        # A shaped robot's heading has then been chosen to suit the next leg.
        return Ends(passes_start, passes_goal, view.robot.is_round or not passes_goal, 0.0)
    return Ends(
        passes_start, passes_goal, False, view.config.approach_distance / view.grid.resolution
    )


def limits_of(request: Request) -> Limits | None:
    """None if paths stay as they are found."""
    view = request.view
    config, robot = view.config, view.robot
    steers_slowly = config.steering_distance > 0 and not robot.can_spin
    if not (steers_slowly or config.smoothing == "curves"):
        return None
    metre = 1 / view.grid.resolution
    radius, ramp = config.minimum_turning_radius * metre, config.steering_distance * metre
    if robot.can_spin:
        scale = max(SPINNING_SCALE * metre, MIN_SCALE_CELLS, radius)
    else:  # one that steers very slowly turns as if its radius were larger
        scale = math.sqrt(radius * max(radius, ramp))
    span, sharpness = scale / KNOTS_IN_SCALE, math.inf
    if steers_slowly:
        span, sharpness = min(span, max(ramp / 2, scale / MAX_KNOTS_IN_SCALE)), 1 / radius / ramp
    arc = min(max(config.pose_spacing, MIN_ARC), MAX_ARC) * metre
    back_out = max(config.back_out_distance - request.driven, 0) * metre
    return Limits(
        curvature=1 / radius if radius else math.inf,
        sharpness=sharpness,
        tolerated=0 if config.smoothing == "curves" else sharpness,
        loss=math.inf if steers_slowly else MAX_LOSS * metre,
        scale=scale,
        span=span,
        arc=arc if robot.can_spin else min(arc, MAX_ARC_TURN * radius),
        offset=math.inf,
        reversing=math.inf if robot.can_reverse else back_out,
        least_stretch=robot.least_stretch,
        spare=0 if robot.is_round else SPARE_METRES * metre,
    )
