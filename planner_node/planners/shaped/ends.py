"""Where a shaped robot's path may end. Poses are (u, v, heading)."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from planner_node.config.robot import Robot
from planner_node.geometry.poses import GridPose, Point, Pose
from planner_node.geometry.track import Track
from planner_node.planners.grid.ends import goal_occupied, nearest_in_sight
from planner_node.planners.request import Request
from planner_node.planners.shaped.steer import LocalPlanner
from planner_node.validity.model import RobotModel
from planner_node.validity.obstruction import obstruction_at
from planner_node.world.view import View

LEAST_HEADINGS = 16  # so that they include the grid's axes and diagonals, along which bays lie
RINGS, BEARINGS = 8, 16  # of the places that may spare a loop: 6 cm apart, by default


class ExactPose(NamedTuple):
    """A goal in the world whose yaw binds, whatever `goal_heading_mode` says."""

    x: float
    y: float
    yaw: float


class Goal(NamedTuple):
    poses: list[GridPose]  # all at one point, and the body fits at each
    any_heading: bool = False  # if so, the poses are only a sample

    @property
    def ends(self) -> list[GridPose]:
        """Those to aim curves at."""
        return self.poses[:1] if self.any_heading else self.poses

    def least_cost(self, local: LocalPlanner, start: GridPose) -> float:
        """That on open floor."""
        return min(local.steering.least_cost(start, end, self.any_heading) for end in self.ends)


def headings_for(view: View, goal: Pose) -> list[float] | None:
    """Those that a goal accepts; None for any."""
    mode = "default" if isinstance(goal, ExactPose) else view.config.goal_heading_mode
    if len(goal) < 3 or mode == "all_direction":
        return None
    heading = math.remainder(goal[2] - view.grid.origin[2], math.tau)
    return [heading, heading + math.pi] if mode == "bidirectional" else [heading]


def goal_at(model: RobotModel, point: Point, headings: list[float] | None) -> Goal:
    # Half way between two of these, no corner is farther than the spare from where it was.
    count = 4 * math.ceil(math.pi * model.robot.body.reach / model.robot.spare / 2)
    poses = [(*point, heading) for heading in headings or _all_round(count)]
    return Goal(list(filter(model.validator.fits, poses)), headings is None)


def moved_goal(
    request: Request,
    start: GridPose,
    point: Point,
    headings: list[float] | None,
    tolerance: float,
    will_do: Callable[[GridPose], bool] = lambda pose: True,
) -> Goal:
    """The nearest that is in sight, with clearance to spare if it can have that: one that only
    just fits may be out of a robot's reach.
    """
    model, sample = request.model, headings or _all_round(0)

    def nearest(spare: float) -> Point | None:
        def is_good(place: Point) -> bool:
            poses = ((*place, heading) for heading in sample)
            free = (pose for pose in poses if model.validator.fits(pose, spare))
            return any(model.may_lead(start, pose) and will_do(pose) for pose in free)

        return nearest_in_sight(
            request, point, tolerance, lambda t: np.ones(t.shape, bool), is_good
        )

    if moved := (not model.robot.is_round and nearest(model.robot.spare)) or nearest(0):
        return goal_at(model, moved, headings)
    where, cure = obstruction_at(model, (*point, sample[0]))
    why = f", which is {where}"
    if headings and goal_at(model, point, None).poses:
        why, cure = " with that yaw, though it would with another", "turn it"
    raise goal_occupied(f"the robot's body does not fit at the goal{why}", cure, tolerance)


def without_a_loop(
    local: LocalPlanner, robot: Robot, start: GridPose, goal: Goal, tolerance: float, limit: float
) -> Track | None:
    """A curve that costs under the limit, to the nearest place within `tolerance` of the goal."""
    (u, v, _), radius = goal.poses[0], robot.turning_radius
    if limit < 0:
        return None
    ends = [
        (u + ring * math.cos(bearing), v + ring * math.sin(bearing), heading)
        for *_, heading in goal.ends
        for ring in np.linspace(0, tolerance, RINGS + 1)[1:]
        for bearing in _all_round(BEARINGS)
    ]
    # The places that one arc and a line lead to are too few for the rings to hit.
    for heading in [start[2]] if goal.any_heading else [pose[2] for pose in goal.poses]:
        turn = math.remainder(heading - start[2], math.tau)
        bend = Track([start]).then(abs(turn) * radius, 0, turn)
        ahead = (u - bend[-1][0]) * math.cos(heading) + (v - bend[-1][1]) * math.sin(heading)
        ends.append(bend.then(max(ahead, 0), 0, 0)[-1])
    for gap, end in sorted((math.dist(end[:2], (u, v)), end) for end in ends):
        is_free = gap <= tolerance and local.validator.fits(end)
        if is_free and (track := local.curve(start, end, 0, goal.any_heading, limit)[0]):
            return track
    return None


def _all_round(count: int) -> list[float]:
    count = max(count, LEAST_HEADINGS)
    count += -count % LEAST_HEADINGS
    return [math.tau * index / count for index in range(count)]
