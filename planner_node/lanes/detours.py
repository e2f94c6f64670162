"""Stepping round what stands on a lane, without straying far from it."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import ndimage

from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.polyline import distances_along, points_at
from planner_node.geometry.poses import Point, without_repeats
from planner_node.maps.occupancy import OCCUPIED, OccupancyMap
from planner_node.maps.windows import Window
from planner_node.planner import Planner
from planner_node.planners.request import Request
from planner_node.rules.keepout import with_zones

CLOSED = OCCUPIED - 1
RUN_UP = 2  # a detour leaves the lane this many times `lane_detour` before the obstruction


def is_open(costmap: Costmap, a: Point, b: Point) -> bool:
    """Whether a stretch of lane, given in the world's frame, has room for the body's width."""
    origin, target = costmap.grid.locate(*a), costmap.grid.locate(*b)
    if origin is None or target is None:
        return False
    half_width = costmap.inflation.half_width
    return costmap.obstacles.keeps(origin, target, half_width, half_width, False)


def passable(request: Request, points: list[Point]) -> tuple[list[Point], list[int]]:
    """The polyline with a detour round each obstruction, and the legs that have none.

    The points are of use only if there are no such legs.
    """
    costmap, config = request.costmap, request.view.config
    blocked = [leg for leg, ends in enumerate(pairwise(points)) if not is_open(costmap, *ends)]
    if not blocked or not config.lane_detour:
        return points, blocked
    corners, step = distances_along(points), 4 * costmap.grid.resolution
    stretches: list[tuple[float, float, list[int]]] = []
    for leg in blocked:
        request.budget.poll()
        if costmap.grid.locate(*points[leg]) is None or not costmap.grid.locate(*points[leg + 1]):
            return points, [leg]
        first, last = corners[leg], corners[leg + 1]
        cuts = np.linspace(first, last, 2 + int((last - first) / step))
        places = points_at(points, cuts).tolist()
        for (begin, end), piece in zip(pairwise(cuts), pairwise(places), strict=True):
            if not is_open(costmap, *piece):
                begin, end = begin - RUN_UP * config.lane_detour, end + RUN_UP * config.lane_detour
                legs = [leg]
                if stretches and begin <= stretches[-1][1]:
                    begin, _, legs = stretches.pop()
                stretches.append((max(begin, 0), min(end, corners[-1]), sorted({*legs, leg})))

    way, done, failed = points[:1], 0.0, []
    for begin, end, legs in stretches:
        along = np.linspace(begin, end, 2 + int(2 * (end - begin) / costmap.grid.resolution))
        detour = _detour(request, points_at(points, along))
        failed += [] if detour else legs
        way += [point for point, at in zip(points, corners, strict=True) if done < at < begin]
        way, done = way + detour, end
    way += [point for point, at in zip(points, corners, strict=True) if at > done]
    return without_repeats(way), failed


def _detour(request: Request, stretch: np.ndarray) -> list[Point]:
    """Between the ends of a row of close points, and within `lane_detour` of it; else none."""
    view, costmap, budget = request
    grid, config = view.grid, view.config
    columns, rows = (np.floor(axis).astype(int) for axis in grid.to_grid(*stretch.T))
    limit = config.lane_detour / grid.resolution
    around = Window(slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1))
    window = around.grown(math.ceil(limit) + costmap.inflation.reach) & Window.whole(
        grid.data.shape
    )
    off_lane = np.ones(window.shape, bool)
    off_lane[rows - window.rows.start, columns - window.columns.start] = False
    values = with_zones(grid, view.zones, window)
    is_closed = (values >= config.inscribed_threshold) | (
        ndimage.distance_transform_edt(off_lane) > limit - 1
    )
    values = np.select([values >= config.occupied_threshold, is_closed], [OCCUPIED, CLOSED], values)
    corner = grid.to_world(window.columns.start, window.rows.start)
    circle = replace(
        config,
        footprint=None,
        motion_model="differential",
        robot_radius=config.body.half_width + grid.rounding * grid.resolution * 8,
        occupied_threshold=OCCUPIED,
        inscribed_threshold=CLOSED,
        landmark_memory=0,
        tolerance=0,
    )
    corridor = Planner(OccupancyMap(values, grid.resolution, (*corner, grid.origin[2])), circle)
    try:
        plan = corridor.begin().within(budget).plan(*stretch[[0, -1]].tolist())
    except PlanningError as error:
        if error.reason in (Reason.TIMEOUT, Reason.CANCELLED):
            raise
        return []
    return [] if plan.way_out else [(x, y) for x, y in plan.waypoints.tolist()]
