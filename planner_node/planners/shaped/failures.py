"""Saying why a shaped robot has no path, and what would give it one."""

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import GridPose
from planner_node.planners.request import Request
from planner_node.planners.shaped.connecting import BRIEFLY, Connector
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.robot import robot_of

WITH_REVERSING = "reversing would do it: set allow_reversing"


def no_path(
    request: Request, failed: Connector, reversing: Connector, start: GridPose, goal: Goal
) -> PlanningError:
    """After an exhausted search. `reversing` is for the same robot, if it were allowed to."""
    config, where, place = request.view.config, "", None
    if failed.last_search is not None:
        x, y = place = request.view.grid.to_world(*failed.last_search.where_stuck()[:2])
        where = f" near ({x:.2f}, {y:.2f})"
    cure = "look for a corner or a door that is too tight for it"
    spare = robot_of(config, request.view.grid.resolution).spare
    if not any(failed.driver.fits(pose, spare / 2) for pose in goal.poses):
        cure = "the goal leaves it little room to spare, so move that away from the wall"
    try:
        if not config.allow_reversing and reversing.between(start, goal, 0, BRIEFLY).track:
            cure = WITH_REVERSING
    except PlanningError as error:
        if error.reason is not Reason.TIMEOUT:
            raise
    message = f"the robot fits at the goal, but cannot turn or pass{where} to get there; {cure}"
    return PlanningError(Reason.NO_PATH, message, place)


def no_way_out(request: Request, start: GridPose, could_reverse: bool) -> PlanningError:
    trouble = "the robot's body is in contact at the start"
    cure = "move it clear, or check its pose and its footprint"
    if request.costmap.obstacles.is_in_unknown(start[:2]):
        trouble, cure = "the start is in unknown space", "set allow_unknown"
    elif request.costmap.obstacles.is_in_obstacle(start[:2]):
        trouble = "the start is inside an obstacle"
    if could_reverse:
        cure = WITH_REVERSING
    message = f"{trouble}, and no move leads out without going deeper; {cure}"
    return PlanningError(Reason.START_OCCUPIED, message)
