"""The heading in which to pass a stop that leaves it open, so that the next leg begins well."""

import math

from planner_node.geometry.poses import GridPose
from planner_node.planners.shaped.connecting import BRIEFLY, Connector
from planner_node.planners.shaped.connection import Found
from planner_node.planners.shaped.ends import Goal


def through(connector: Connector, start: GridPose, gear: int, stop: Goal, onward: Goal) -> Found:
    """The leg to the stop which, with the leg from it, costs least of those that are tried."""
    arriving = connector.between(start, stop, gear)
    if arriving.track is None or not connector.model.may_lead(start, onward.poses[0]):
        return arriving
    legs = [arriving]
    for pose in _poses_to_try(connector, arriving.track[-1], stop, onward):
        legs.append(connector.between(start, Goal([pose]), gear, BRIEFLY))

    def with_the_next(leg: Found) -> float:
        if leg.track is None:
            return math.inf
        last_gear = leg.track.last_gear(gear)
        return leg.cost + connector.between(leg.track[-1], onward, last_gear, BRIEFLY).cost

    return min(legs, key=with_the_next)


def _poses_to_try(
    connector: Connector, arrival: GridPose, stop: Goal, onward: Goal
) -> list[GridPose]:
    u, v, heading = arrival
    if not stop.any_heading:
        return [pose for pose in stop.poses if math.cos(pose[2] - heading) < 0]
    route = connector.grid_route(arrival, onward)
    ahead = route.corners[min(1, len(route.corners) - 1)] if route else onward.poses[0]
    turn = math.remainder(math.atan2(ahead[1] - v, ahead[0] - u) - heading, math.tau)
    poses = [(u, v, heading + share * turn) for share in (0.5, 1) if abs(turn) > 0.01]
    return [pose for pose in poses if connector.model.validator.fits(pose)]
