"""Where a shaped robot's path may end. Poses are (u, v, heading)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import GridPose, Point
from planner_node.geometry.track import Track
from planner_node.maps.windows import Window
from planner_node.planners.grid.nearest import Coordinates, nearest_centre
from planner_node.planners.request import Request
from planner_node.planners.shaped.robot import Robot
from planner_node.planners.shaped.steer import Driver

LEAST_HEADINGS = 16
RINGS, BEARINGS = 8, 16  # of the places within the tolerance that may spare a loop


class Goal(NamedTuple):
    poses: list[GridPose]  # all at one point, and the body fits at each
    any_heading: bool = False  # if so, the poses are only a sample

    @property
    def ends(self) -> list[GridPose]:
        """Those to aim curves at."""
        return self.poses[:1] if self.any_heading else self.poses


def headings_for(robot: Robot, heading: float | None) -> list[float] | None:
    """Those that a goal accepts; None for any."""
    mode = robot.config.goal_heading_mode
    if heading is None or mode == "all_direction":
        return None
    return [heading, heading + math.pi] if mode == "bidirectional" else [heading]


def goal_at(driver: Driver, robot: Robot, point: Point, headings: list[float] | None) -> Goal:
    # Half way between two of these, no corner is farther than the spare from where it was.
    sample = headings or _all_round(4 * math.ceil(math.pi * robot.reach / robot.spare / 2))
    return Goal([(*point, h) for h in sample if driver.fits((*point, h))], headings is None)


def moved_goal(
    request: Request,
    driver: Driver,
    robot: Robot,
    start: GridPose,
    point: Point,
    headings: list[float] | None,
    tolerance: float,
) -> Goal:
    """The nearest that is in sight, with room to spare if it can have that: one that only just
    fits may be out of a robot's reach.
    """
    costmap, poll = request.costmap, request.budget.poll
    regions = {costmap.regions.of(int(start[1]), int(start[0]))}
    sample = headings or _all_round(0)

    def candidates(tile: Window) -> NDArray[np.bool_]:
        if robot.covers_its_base:
            return costmap.regions.is_among(regions, tile)
        return np.ones(tile.shape, bool)

    def nearest(spare: float) -> Point | None:
        def first_good(us: Coordinates, vs: Coordinates) -> int | None:
            for index, (u, v) in polled(enumerate(zip(us, vs, strict=True)), poll):
                if any(driver.fits((u, v, heading), spare) for heading in sample) and (
                    costmap.obstacles.first_in_sight(point, [u], [v], poll) is not None
                ):
                    return index
            return None

        return nearest_centre(costmap.grid, point, tolerance, candidates, first_good, poll)

    if (moved := nearest(robot.spare) or nearest(0)) is None:
        raise _does_not_fit(request, driver, robot, point, headings, tolerance)
    return goal_at(driver, robot, moved, headings)


def without_a_loop(
    driver: Driver, robot: Robot, start: GridPose, goal: Goal, tolerance: float, cost: float
) -> Track | None:
    """A curve to the nearest place within `tolerance` cells that saves half a circle of `cost`."""
    (u, v, _), radius = goal.poses[0], robot.turning_radius
    limit = cost - math.pi * radius
    if limit < 0 or math.dist(start[:2], (u, v)) > min(limit, 4 * radius) + tolerance:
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
        if gap <= tolerance and (track := driver.curve(start, end, 0, goal.any_heading, limit)[0]):
            return track
    return None


def _all_round(count: int) -> list[float]:
    count = max(count, LEAST_HEADINGS)
    count += -count % LEAST_HEADINGS
    return [math.tau * index / count for index in range(count)]


def _does_not_fit(
    request: Request,
    driver: Driver,
    robot: Robot,
    point: Point,
    headings: list[float] | None,
    tolerance: float,
) -> PlanningError:
    obstacles = request.costmap.obstacles
    trouble, cure = "the robot's body does not fit at the goal", "raise tolerance"
    if obstacles.is_in_unknown(point):
        trouble, cure = "the goal is in unknown space", "set allow_unknown"
    elif obstacles.is_in_zone(point):
        trouble, cure = "the goal is inside a zone of the keepout mask", "change the mask"
    elif headings and goal_at(driver, robot, point, None).poses:
        trouble, cure = f"{trouble} with that yaw, though it would with another", "turn it"
    return PlanningError(
        Reason.GOAL_OCCUPIED,
        f"{trouble}, and there is no room in sight of it within the tolerance of {tolerance:g} m; "
        f"move the goal or {cure}",
    )
