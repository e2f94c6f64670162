"""Saying why a robot may not stand somewhere."""

import numpy as np

from planner_node.costs.costmap import terrain_of
from planner_node.costs.kinds import INSCRIBED, OBSTACLE, OUTSIDE, UNKNOWN, UNMAPPED, ZONE
from planner_node.geometry.polygon import Polygon
from planner_node.geometry.poses import GridPose, Point
from planner_node.geometry.track import Track
from planner_node.rules.zones import Zone, named, zones_near
from planner_node.validity.collision import CollisionChecker
from planner_node.validity.model import RobotModel

GRAZE = 0.01  # cells by which a body may seem to be in a zone that it only touches

_IN = {
    OBSTACLE: ("inside {obstacle}", "check the map"),
    ZONE: ("inside a zone of the keepout mask", "change the mask"),
    UNKNOWN: ("in unknown space", "set allow_unknown"),
    INSCRIBED: ("on a cell that inscribed_threshold closes", "check the map"),
    OUTSIDE: ("off the map", "use a larger map"),
}
_NEAR = {
    OBSTACLE: ("{obstacle}", "check the robot's size"),
    ZONE: ("a zone of the keepout mask", "change the mask"),
    UNMAPPED: ("unknown space", "set allow_unknown"),
    OUTSIDE: ("the map's edge", "use a larger map"),
}


def closed_zones_under(model: RobotModel, pose: GridPose) -> list[Zone]:
    """Those that the bare body is in, by their exact outlines."""
    body, zones = model.robot.body, model.view.keepout.placed if model.view.keepout else []
    if body.is_circle or not zones:
        return zones_near(zones, pose[:2], body.padding - GRAZE)
    outline = Polygon(body.drawn_at(np.array([pose]))[0, :-1].tolist())
    return [each.zone for each in zones if outline.overlaps(each.polygon, GRAZE)]


def zones_across(model: RobotModel, a: Point, b: Point) -> list[Zone]:
    """Those that forbid a straight line for the widest circle in the body."""
    keepout, line = model.view.keepout, Track.facing_along([a, b])
    culprit, reach = model.first_breach(line)[1], model.robot.body.half_width + 2
    zones = [culprit] if isinstance(culprit, Zone) else []
    if keepout and keepout.placed:
        for extent in line.extents(reach, 0):
            zones += zones_near(keepout.placed, line.pose_at(extent)[:2], reach)
    return zones


def obstruction_at(model: RobotModel, pose: GridPose) -> tuple[str, str]:
    """Where the pose is, to follow "the start is", and what else than moving it would help."""
    view, body = model.view, model.robot.body
    if zones := closed_zones_under(model, pose) or _closed_zones_beside(model, pose):
        return f"in or against {named(zones)}", "change the zones"
    under = view.terrain.under(pose)
    if under and under != INSCRIBED:
        where, cure = _IN[under]
        return where.format(obstacle=view.config.obstacle), cure
    near = "within robot_radius of" if body.is_circle else "where the body is in contact with"
    for kind, (what, cure) in _NEAR.items():
        solid, padding = kind & view.inflation.solid, model.guard.on(body.padding)
        if not CollisionChecker(view.terrain, solid, body.outline, padding).fits(pose):
            return f"{near} {what.format(obstacle=view.config.obstacle)}", cure
    return _IN[under] if under else ("in a gap that holds no free cell", "check the robot's size")


def _closed_zones_beside(model: RobotModel, pose: GridPose) -> list[Zone]:
    """The nearest, if the cells of closed zones are all that the padded body touches."""
    view, body = model.view, model.robot.body
    if not (view.keepout and view.keepout.placed):
        return []
    fits_with, fits_without = (
        CollisionChecker(terrain, OBSTACLE, body.outline, model.guard.on(body.padding)).fits(pose)
        for terrain in (view.terrain, terrain_of(view.grid, view.inflation, None))
    )
    if fits_with or not fits_without:
        return []
    return zones_near(view.keepout.placed, pose[:2], body.reach + 2)[:1]
