"""The one way in: a planner owns the current map and runs the stages in order."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from planner_node import matrix
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.layers import Layers, Snapshot
from planner_node.maps.keepout import Keepout
from planner_node.maps.occupancy import OccupancyMap, Point
from planner_node.paths.ends import choose_ends, first_cell
from planner_node.paths.lead_out import way_out
from planner_node.paths.poses import even_poses, in_world
from planner_node.paths.route import Request, Route, find_route
from planner_node.paths.validity import is_clear, path_cost
from planner_node.plan import Plan
from planner_node.requests import (
    Cancelled,
    Pose,
    check_count,
    checked_pose,
    on_map,
    poller,
    with_tolerance,
)
from planner_node.search.choice import check_combination, overestimates
from planner_node.search.events import Events, in_metres
from planner_node.tours import Tour, order_stops, plan_tour

log = logging.getLogger("planner_node")

MAX_CLAIMED_AHEAD = 2**25  # cells; on a larger map, searches claim memory as they go


class Planner:
    """Plans on the newest map. Any thread may call any method; a plan reads one whole map."""

    def __init__(
        self, grid: OccupancyMap | None = None, config: PlannerConfig | None = None
    ) -> None:
        self._layers = Layers(grid)
        if config is not None:
            self.config = config

    @property
    def grid(self) -> OccupancyMap | None:
        return self._layers.grid

    @property
    def keepout(self) -> OccupancyMap | None:
        keepout = self._layers.keepout
        return keepout.mask if keepout else None

    @property
    def config(self) -> PlannerConfig:
        return self._layers.config

    @config.setter
    def config(self, config: PlannerConfig) -> None:
        if overestimates(config) and not overestimates(self.config):
            log.warning(
                "the manhattan heuristic overestimates when diagonal steps are allowed, so paths "
                "may cost more than the optimum; octile does not"
            )
        self._layers.config = config

    def update_map(self, grid: OccupancyMap) -> None:
        """Returns at once: the next `prepare` or `plan` inflates what has changed."""
        if grid != self._layers.grid:
            self._layers.grid = grid

    def update_keepout(self, mask: OccupancyMap | None) -> None:
        """Keep the radius from the mask's occupied cells too, on this map and later ones."""
        self._layers.keepout = None if mask is None else Keepout(mask)

    def prepare(self) -> None:
        """Finish now whatever is worked out ahead for this map."""
        snapshot = self._layers.snapshot(own_landmarks=True)
        costmap = snapshot.costmap
        if snapshot.config.algorithm == "jps":
            costmap.bit_planes  # noqa: B018  (made on first use)
        if snapshot.landmarks is not None:
            snapshot.landmarks.measure()
        if costmap.cells.size <= MAX_CLAIMED_AHEAD:
            workspace = self._layers.workspaces.take(costmap.cells.size)
            workspace.touch()
            self._layers.workspaces.give_back(workspace)

    def costmap(self) -> Costmap:
        """The newest map and mask, inflated."""
        return self._layers.snapshot().costmap

    def cost_of(self, points: Iterable[Pose]) -> float:
        """The cost of any polyline on the newest map; infinite if it is not safe."""
        return path_cost(self.costmap(), points)

    def is_clear(self, points: Iterable[Pose]) -> bool:
        """Whether a polyline is safe on the newest map, keepout apart. It never waits."""
        grid = self._layers.grid
        try:
            return grid is not None and is_clear(grid, self.config, points)
        except PlanningError:  # a radius past the limit, for which nothing is safe
            return False

    def plan(
        self,
        start: Pose,
        goal: Pose,
        *,
        tolerance: float | None = None,
        cancelled: Cancelled = None,
        watch: Callable[[Events], None] | None = None,
    ) -> Plan:
        """A path between two poses, each (x, y) or (x, y, yaw). Raises `PlanningError`.

        `tolerance` overrides the parameter. `cancelled` is polled about every millisecond.
        `watch` is given the search's events, in batches: see search/events.py.
        """
        start, goal = checked_pose("start", start), checked_pose("goal", goal)
        snapshot = self._layers.snapshot()
        config, costmap, grid = snapshot.config, snapshot.costmap, snapshot.costmap.grid
        if tolerance is not None:
            config = with_tolerance(config, tolerance)
        check_combination(config)
        began = time.monotonic()
        poll = poller(config.max_planning_time, cancelled)
        origin = on_map(grid, "start", start, Reason.START_OUTSIDE_MAP)
        target = on_map(grid, "goal", goal, Reason.GOAL_OUTSIDE_MAP)
        watcher = None if watch is None else lambda raw: watch(in_metres(costmap, raw))
        request = Request(config, self._layers.workspaces.take(costmap.cells.size), poll, watcher)
        try:
            route = _route(snapshot, origin, target, request)
        finally:
            self._layers.workspaces.give_back(request.workspace)

        waypoints = in_world(grid, route.corners)
        last = goal[:2] if route.corners[-1] == target else tuple(waypoints[-1])
        if len(waypoints) == 1:
            last = start[:2]
        # Exactly as they were given, whatever the conversion to cells has rounded.
        waypoints[0], waypoints[-1] = start[:2], last
        poses, length = even_poses(waypoints, config.pose_spacing)
        if len(goal) == 3:
            poses[-1, 2] = goal[2]
        elif len(poses) == 1 and len(start) == 3:
            poses[-1, 2] = start[2]
        return Plan(
            poses=poses,
            waypoints=waypoints,
            length=length,
            cost=route.cost * grid.resolution,
            goal_moved=0.0 if route.corners[-1] == target else math.dist(last, goal[:2]),
            expanded=route.expanded,
            seconds=time.monotonic() - began,
        )

    def cost_matrix(
        self,
        points: Sequence[Pose],
        *,
        cancelled: Cancelled = None,
        progress: Callable[[], object] | None = None,
    ) -> NDArray[np.float64]:
        """The optimal unsmoothed cost from each point to each; infinite where there is no path.

        `progress` is called once for each point. `max_planning_time` applies to each, too.
        """
        check_count("points", len(points), matrix.MAX_POINTS)
        poses = [checked_pose(f"point at index {n}", point) for n, point in enumerate(points)]
        snapshot, pool = self._layers.snapshot(), self._layers.workspaces
        return matrix.cost_matrix(snapshot, pool, poses, cancelled, progress or (lambda: None))

    def tour(
        self,
        start: Pose,
        stops: Sequence[Pose],
        *,
        return_to_start: bool = False,
        skip_unreachable: bool = False,
        cancelled: Cancelled = None,
        progress: Callable[[], object] | None = None,
    ) -> Tour:
        """Visit every stop, in a good order. One that cannot be reached is an error, or skipped."""
        order = order_stops(
            self, start, stops, return_to_start, skip_unreachable, cancelled, progress
        )
        return plan_tour(self, start, stops, order, return_to_start, cancelled)

    def reachable_from(self, start: Pose) -> NDArray[np.bool_]:
        """Which cells a path from the start can end in."""
        costmap = self.costmap()
        point = on_map(
            costmap.grid, "start", checked_pose("start", start), Reason.START_OUTSIDE_MAP
        )
        region = costmap.regions.of(*first_cell(costmap, point, self.config))
        height, width = costmap.flags.shape
        return costmap.regions.at(*np.ogrid[:height, :width]) == region


def _route(snapshot: Snapshot, start: Point, goal: Point, request: Request) -> Route:
    costmap = snapshot.costmap
    out = way_out(snapshot.bare, costmap, start, request)
    ends = choose_ends(costmap, out.corners[-1], goal, request.config)
    rest = find_route(costmap, ends, request, snapshot.guidance)
    return Route(out.corners + rest.corners[1:], out.cost + rest.cost, out.expanded + rest.expanded)
