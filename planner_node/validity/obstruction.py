"""Saying why a robot may not stand somewhere."""

from planner_node.costs.kinds import INSCRIBED, OBSTACLE, OUTSIDE, UNKNOWN, UNMAPPED, ZONE
from planner_node.geometry.poses import GridPose
from planner_node.validity.collision import CollisionChecker
from planner_node.validity.model import RobotModel

WITH_REVERSING = "set allow_reversing, since reversing would do it"

_IN = {
    OBSTACLE: ("inside an obstacle", "check the map"),
    ZONE: ("inside a zone of the keepout mask", "change the mask"),
    UNKNOWN: ("in unknown space", "set allow_unknown"),
    INSCRIBED: ("on a cell that inscribed_threshold closes", "check the map"),
}
_NEAR = {
    OBSTACLE: ("an obstacle", "check the robot's size"),
    ZONE: ("a zone of the keepout mask", "change the mask"),
    UNMAPPED: ("unknown space", "set allow_unknown"),
    OUTSIDE: ("the map's edge", "use a larger map"),
}


def obstruction_at(model: RobotModel, pose: GridPose) -> tuple[str, str]:
    """Where the pose is, to follow "the start is", and what else than moving it would help."""
    view, body = model.view, model.robot.body
    under = view.terrain.under(pose)
    if under and under != INSCRIBED:
        return _IN[under]
    near = "within robot_radius of" if body.is_circle else "where the body is in contact with"
    for kind, (what, cure) in _NEAR.items():
        solid, padding = kind & view.inflation.solid, model.guard.on(body.padding)
        if not CollisionChecker(view.terrain, solid, body.outline, padding).fits(pose):
            return f"{near} {what}", cure
    return _IN[under] if under else ("in a gap that holds no free cell", "check the robot's size")
