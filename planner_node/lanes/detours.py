"""Stepping round what stands on a lane, without straying far from it."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import ndimage

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.polyline import distances_along, points_at
from planner_node.geometry.poses import Point, without_repeats
from planner_node.maps.occupancy import OCCUPIED, OccupancyMap
from planner_node.maps.windows import Window
from planner_node.planner import Planner
from planner_node.planners.request import Request
from planner_node.rules.lane_rule import LaneRule
from planner_node.rules.zones import ZoneSet
from planner_node.validity.guards import ROUNDINGS
from planner_node.validity.model import RobotModel

CLOSED = OCCUPIED - 1
PIECE = 4  # cells; an obstruction is placed to within this
RUN_UP = 2  # a detour leaves the lane this many times `lane_detour` before the obstruction


def is_open(model: RobotModel, a: Point, b: Point) -> bool:
    """Whether a stretch of lane, given in the world's frame, is wide enough for the body."""
    origin, target = model.view.grid.locate(*a), model.view.grid.locate(*b)
    return bool(origin and target and model.widest_circle.validator.is_line_clear(origin, target))


class Detours:
    """Those of one request. Each is planned once."""

    def __init__(self, request: Request, rule: LaneRule | None) -> None:
        self.model, self._request, self._rule = request.model, request, rule
        self._by_stretch: dict[bytes, list[Point]] = {}

    def is_passable(self, a: Point, b: Point) -> bool:
        return not self.passable([a, b])[1]

    def passable(self, points: list[Point]) -> tuple[list[Point], list[int]]:
        """The polyline with a detour round each obstruction, and the legs that have none.

        The points are of use only if there are no such legs.
        """
        grid, config = self._request.view.grid, self._request.view.config
        blocked = [n for n, ends in enumerate(pairwise(points)) if not is_open(self.model, *ends)]
        off_map = [n for n in blocked if not all(grid.locate(*end) for end in points[n : n + 2])]
        if off_map or not (blocked and config.lane_detour):
            return points, off_map or blocked
        corners, way, done, failed = distances_along(points), points[:1], 0.0, list[int]()
        for begin, end, legs in self._obstructed(points, blocked):
            along = np.linspace(begin, end, 2 + int(2 * (end - begin) / grid.resolution))
            stretch = points_at(points, along)
            if (key := stretch.tobytes()) not in self._by_stretch:
                self._by_stretch[key] = _detour(self._request, self._rule, stretch)
            failed += [] if self._by_stretch[key] else legs
            way += [point for point, at in zip(points, corners, strict=True) if done < at < begin]
            way, done = way + self._by_stretch[key], end
        way += [point for point, at in zip(points, corners, strict=True) if at > done]
        return without_repeats(way), failed

    def _obstructed(self, points: list[Point], blocked: list[int]) -> list[tuple]:
        """From where to where along the polyline each detour runs, and which legs it is for."""
        view, corners = self._request.view, distances_along(points)
        step, run_up = PIECE * view.grid.resolution, RUN_UP * view.config.lane_detour
        stretches: list[tuple[float, float, list[int]]] = []
        for leg in polled(blocked, self._request.budget.poll):
            first, last = corners[leg], corners[leg + 1]
            cuts = np.linspace(first, last, 2 + int((last - first) / step))
            places = points_at(points, cuts).tolist()
            for (begin, end), piece in zip(pairwise(cuts), pairwise(places), strict=True):
                if not is_open(self.model, *piece):
                    begin, end, legs = begin - run_up, end + run_up, [leg]
                    if stretches and begin <= stretches[-1][1]:
                        begin, _, legs = stretches.pop()
                    stretches.append((max(begin, 0), min(end, corners[-1]), sorted({*legs, leg})))
        return stretches


def _out_of_bounds(
    rule: LaneRule | None, stretch: np.ndarray, window: Window, limit: float
) -> np.ndarray:
    """The cells that are over the limit from a row of points (u, v), or in which a robot that goes
    the same way would be driving along another lane that forbids it.
    """
    nearest = np.full(window.shape, -1)
    columns, rows = (np.floor(stretch) - (window.columns.start, window.rows.start)).astype(int).T
    nearest[rows, columns] = np.arange(len(stretch))
    distances, cells = ndimage.distance_transform_edt(nearest < 0, return_indices=True)
    if rule is None:
        return distances > limit
    nearest, ways = nearest[tuple(cells)], np.gradient(stretch, axis=0)
    centres = np.dstack(np.meshgrid(np.r_[window.columns], np.r_[window.rows])) + 0.5
    is_wrong = rule.forbids(centres.reshape(-1, 2), ways[nearest.ravel()]).reshape(window.shape)
    is_finishing = rule.forbids(stretch, ways)  # a lane that has closed under the robot
    return (distances > limit) | (is_wrong & ~is_finishing[nearest])


def _detour(request: Request, rule: LaneRule | None, stretch: np.ndarray) -> list[Point]:
    """Between the ends of a row of close points, and within `lane_detour` of it; else none."""
    grid, config, inflation = request.view.grid, request.view.config, request.view.inflation
    us, vs = grid.to_grid(*stretch.T)
    limit = config.lane_detour / grid.resolution
    around = Window.spanning([(us.min(), vs.min()), (us.max(), vs.max())])
    window = around.grown(math.ceil(limit) + inflation.reach)
    kinds, values = request.view.terrain.read(window)
    is_closed = (kinds > 0) | _out_of_bounds(rule, np.column_stack([us, vs]), window, limit - 1)
    values = np.select([kinds & inflation.solid > 0, is_closed], [OCCUPIED, CLOSED], values)
    corner = grid.to_world(window.columns.start, window.rows.start)
    circle = replace(
        config,
        footprint=None,
        motion_model="differential",
        robot_radius=config.robot.body.half_width + ROUNDINGS * grid.rounding * grid.resolution,
        occupied_threshold=OCCUPIED,
        inscribed_threshold=CLOSED,
        landmark_memory=0,
        keep_side="none",
        smoothing="none" if config.smoothing == "none" else "theta",  # the whole path is rounded
    )
    corridor = Planner(OccupancyMap(values, grid.resolution, (*corner, grid.origin[2])), circle)
    if rules := request.view.rules:
        corridor.update_zones(ZoneSet(rules.binding))
    planner = corridor.begin()
    planner.request.budget = request.budget
    try:
        plan = planner.plan(stretch[0].tolist(), stretch[-1].tolist(), tolerance=0)
    except PlanningError as error:
        if error.reason in (Reason.TIMEOUT, Reason.CANCELLED):
            raise
        return []
    return [] if plan.way_out else [(x, y) for x, y in plan.waypoints.tolist()]
