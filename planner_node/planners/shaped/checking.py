"""Putting a shaped robot's path, in the world's frame, to the one check in costs/sweep.py."""

import math

import numpy as np

from planner_node.concurrency.budget import never_stop
from planner_node.costs.solids import Solids
from planner_node.geometry.path import AnyPath, Path
from planner_node.geometry.sampling import track_through
from planner_node.geometry.track import Track
from planner_node.planners.shaped.robot import guard, robot_of
from planner_node.planners.shaped.steer import Driver
from planner_node.validity.clearance import ClearanceField
from planner_node.validity.collision import CollisionChecker
from planner_node.validity.contact import BASE_POINT, Contact
from planner_node.world.view import View

MAX_GAP = 2.0  # metres


def first_unsafe(view: View, path: AnyPath) -> float | None:
    """Metres along the path to where it first is not safe; None if all of it is."""
    track, stops_short = track_of(view, path)
    if not track:
        return 0.0
    extent = _safe_extent(view, track)
    if extent is None and not stops_short:
        return None
    travelled = np.append(0, np.cumsum(track.lengths()))
    along = np.interp(len(track) if extent is None else extent, range(len(track)), travelled)
    return float(along) * view.grid.resolution


def cost_if_safe(view: View, floor: ClearanceField, path: AnyPath) -> float:
    """Infinite if it is not."""
    track, stops_short = track_of(view, path)
    if not track or stops_short or _safe_extent(view, track) is not None:
        return math.inf
    return Driver(floor, floor.robot.steering()).cost_of(track) * view.grid.resolution


def least_gap(view: View, path: AnyPath) -> float:
    """From the bare body to an obstacle, at the path's poses; a round robot's too."""
    grid, config = view.grid, view.config
    radius = 0.0 if config.footprint else config.robot_radius
    solids = Solids.to_the_body(grid, None, view.inflation)
    outline = robot_of(config, grid.resolution).outline
    sweep = CollisionChecker(solids, outline, (MAX_GAP + radius) / grid.resolution)
    return sweep.least_gap(track_of(view, path)[0]) * grid.resolution - radius


def track_of(view: View, path: AnyPath) -> tuple[Track, bool]:
    """As `track_through`. Points with no yaw are driven forwards, with a spin at each corner."""
    grid = view.grid
    rows = path.poses if isinstance(path, Path) else [tuple(row[:3]) for row in path]
    if not len(rows):
        return Track(), False
    if isinstance(path, Path) or min(map(len, rows)) > 2:
        return track_through(np.asarray(rows), grid.origin, grid.resolution)
    points, stops_short = track_through(
        np.array([(x, y, 0) for x, y, *_ in rows]), grid.origin, grid.resolution
    )
    return Track.facing_along(
        [pose[:2] for pose in points.poses()]
    ) if points else points, stops_short


def _safe_extent(view: View, track: Track) -> float | None:
    """How many of its moves are safe, and what share of the next; None if all are."""
    grid, robot = view.grid, robot_of(view.config, view.grid.resolution)
    if grid.locate(*grid.to_world(*track[0][:2])) is None:
        return 0.0
    margin = guard(grid.rounding, for_check=True)
    base = CollisionChecker(Solids.to_the_base_point(grid, view.inflation), BASE_POINT, margin)
    zones = None
    if view.zones is not None:
        # No arc strays from its chord by more than half its length.
        reach = robot.reach + max(track.lengths(), default=0) / 2
        points = np.clip([pose[:2] for pose in track.poses()], 0, grid.data.shape[::-1])
        zones = view.zones_along(points.tolist(), reach)
    solids = Solids.to_the_body(grid, zones, view.inflation)
    body = CollisionChecker(solids, robot.outline, robot.padding + margin)

    def extent_of(part: Track) -> float:
        """The base point comes first, since it cannot leave the map."""
        extent = base.free_extent(part)
        if extent < len(part) - 1:
            whole, share = int(extent), extent % 1
            cut = part.part(0, whole + 1) + Track([part[whole], part.partway(whole, share)])
            by_body = body.free_extent(cut)
            return min(by_body, whole) + max(by_body - whole, 0) * share
        return body.free_extent(part)

    extent = None
    if base.fits(track[0]) and body.fits(track[0]):
        extent = extent_of(track)
        if extent == len(track) - 1:
            return None
    if not (contact := Contact(view, robot, track[0], never_stop, for_check=True)):
        return extent
    left, is_out = contact.follow(track)
    if not is_out:
        return extent or 0.0
    index = math.ceil(left) - 1
    rest = Track([track.partway(index, left - index)]) + track.part(index, len(track))
    extent = extent_of(rest)
    if extent == len(rest) - 1:
        return None
    return index + extent if extent >= 1 else left + extent * (index + 1 - left)
