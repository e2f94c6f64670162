"""Saying why a shaped robot has no path, and what would give it one."""

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.grid.failures import WrongWayError
from planner_node.planners.request import Request
from planner_node.planners.shaped.connecting import BRIEFLY, Connector
from planner_node.planners.shaped.ends import Goal
from planner_node.validity.obstruction import WITH_REVERSING


def no_path(request: Request, failed: Connector, start: GridPose, goal: Goal) -> PlanningError:
    """After an exhausted search."""

    def found_by(freer: Connector) -> Track | None:
        try:
            return freer.between(start, goal, 0, BRIEFLY).track
        except PlanningError as error:
            if error.reason is not Reason.TIMEOUT:
                raise
            return None

    if failed.wrong_way:
        return failed.wrong_way
    if request.model.has_traffic_rules and (
        way := found_by(failed.with_freedom(obeys_rules=False))
    ):
        extent, culprit = request.model.first_breach(way)
        if culprit:
            return WrongWayError(request, way, extent, culprit)
    where, place = "", None
    if failed.last_search is not None:
        x, y = place = request.view.grid.to_world(*failed.last_search.where_stuck()[:2])
        where = f" near ({x:.2f}, {y:.2f})"
    cure = "look for a corner or a door that is too tight for it"
    if not any(request.model.validator.fits(pose, failed.robot.spare / 2) for pose in goal.poses):
        cure = "the goal leaves it little clearance, so move that away from the wall"
    if not failed.robot.can_reverse and found_by(failed.with_freedom(can_reverse=True)):
        cure = WITH_REVERSING
    message = f"the robot fits at the goal, but cannot turn or pass{where} to get there; {cure}"
    return PlanningError(Reason.NO_PATH, message, place)
