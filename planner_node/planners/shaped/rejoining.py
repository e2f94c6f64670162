"""From where the robot is onto the path that it has been following, by the same manoeuvre."""

import math

import numpy as np

from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.shaped.robot import Robot
from planner_node.planners.shaped.steer import Driver

TRIES = 24  # places ahead
SLOPE = 4  # the first is this many times as far ahead as the robot is off the path
SKIP_COST = 0.01  # cells of gap for each cell along, so that of two passes the earlier counts
ON_THE_ROUTE = 0.2  # metres by which a corner may be from its place
CUSP_ROOM = 0.25  # metres; a controller turns back within this of a cusp


def rejoined(
    driver: Driver, robot: Robot, start: GridPose, route: Track, since: float
) -> Track | None:
    """`route` has a pose every cell or so, and the robot is known to be `since` cells along it.

    A car that is a hair outside an arc at full lock cannot get back onto it without a shunt. So a
    robot that is all but on the route may be given the rest of it as it is, for its controller.
    """
    poses = np.array(route.poses())
    turns = np.abs(np.diff(np.unwrap(poses[:, 2]))) * robot.reach
    lengths = np.array(route.lengths())
    along = np.append(0, lengths.cumsum())
    travel = np.append(0, np.where(lengths > 0, lengths, turns).cumsum())
    askew = np.abs((poses[:, 2] - start[2] + math.pi) % math.tau - math.pi) * robot.reach
    gaps = np.hypot(*(poses[:, :2] - start[:2]).T) + askew
    first = min(int(along.searchsorted(since - robot.stride)), len(poses) - 1)
    here = first + int((gaps + SKIP_COST * travel)[first:].argmin())

    gap, span = gaps[here], math.tau * robot.turning_radius + 4 * robot.reach
    ahead = np.geomspace(max(SLOPE * gap, 1), span + SLOPE * gap, TRIES)
    targets = np.unique(np.minimum(travel.searchsorted(travel[here] + ahead), len(poses) - 1))
    past_cusp = int(along.searchsorted(along[here] + CUSP_ROOM / robot.resolution))
    for target in targets.tolist():
        stretch = route.part(here, target + 1)
        limit = 1.1 * driver.cost_of(stretch) + 2 * gap + robot.spare
        onto, _ = driver.curve(start, route[target], limit=limit)
        if onto is None:
            continue
        rest = route.part(target, len(route))
        manoeuvres = (route.part(index, len(route)).gears() for index in (here, past_cusp))
        if (onto + rest).gears() in manoeuvres:
            return onto + rest if driver.is_clear(rest) else None
    rest = route.part(here, len(route))
    is_on_it = gap <= ON_THE_ROUTE / robot.resolution
    return rest if is_on_it and driver.fits(rest[0]) and driver.is_clear(rest) else None
