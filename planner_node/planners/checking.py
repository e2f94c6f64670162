"""Putting a plan, or a user's own points or poses, to the one check."""

import math
from contextlib import suppress
from itertools import takewhile

from planner_node.concurrency.budget import never_stop
from planner_node.errors import PlanningError
from planner_node.geometry.path import AnyPath, Path
from planner_node.geometry.sampling import track_through
from planner_node.geometry.track import Track
from planner_node.rules.traffic import LEEWAY
from planner_node.validity.model import RobotModel
from planner_node.validity.way_out import ways_out

FAR_OFF = 1e9  # cells; no map is as large, and the kernels' integers hold it


def first_unsafe(model: RobotModel, path: AnyPath) -> tuple[Track, float | None]:
    """The path's track on the grid, and the cells along it to where it first is not safe."""
    track, is_whole = track_of(model, path)
    if not track:
        return track, 0.0
    resolution = model.view.grid.resolution
    is_a_hop = math.dist(track[0][:2], track[-1][:2]) * resolution <= LEEWAY
    leeway = path.leeway if isinstance(path, Path) else LEEWAY * is_a_hop
    unsafe = model.first_unsafe(track, _way_out(model, path, track), leeway / resolution)
    return track, None if is_whole and unsafe == math.inf else track.length(unsafe)


def track_of(model: RobotModel, path: AnyPath) -> tuple[Track, bool]:
    """It stops short of a pose that is nowhere near the map, and tells whether there is none.

    Points with no yaw, and any of a round robot, are driven forwards with a spin at each corner.
    """
    grid = model.view.grid
    if isinstance(path, Path):
        return path.track.on_grid(grid.origin, grid.resolution), True
    given = [tuple(map(float, row[:3])) for row in path]
    has_yaws = not model.robot.is_round and all(len(row) == 3 for row in given)
    points = (grid.locate(*row[:2]) or grid.to_grid(*row[:2]) for row in given)
    headings = (row[2] - grid.origin[2] if has_yaws else 0 for row in given)
    poses = ((*point, heading) for point, heading in zip(points, headings, strict=True))
    near = list(takewhile(lambda pose: sum(map(abs, pose)) < FAR_OFF, poses))
    if has_yaws or not near:
        return track_through(near), len(near) == len(given)
    return Track.facing_along([pose[:2] for pose in near]), len(near) == len(given)


def _way_out(model: RobotModel, path: AnyPath, track: Track) -> float | None:
    """The cells that it may take to leave its start. Bare points get what planning would take."""
    grid = model.view.grid
    if grid.locate(*grid.to_world(*track[0][:2])) is None:
        return None
    if isinstance(path, Path):
        return path.way_out / grid.resolution
    for end in track[0], track[-1]:
        model.fill_mask_along(Track([end]))
    if not model.validator.fits(track[0]) and model.first_unsafe(Track([track[-1]]), None) > 0:
        with suppress(PlanningError):
            return max(way.length() for way in ways_out(model, track[0], never_stop))
    return None
