"""The one way in: a planner owns the current map and runs the stages in order."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.layers import Layers, Snapshot
from planner_node.maps.keepout import Keepout
from planner_node.maps.occupancy import OccupancyMap, Point
from planner_node.paths.ends import choose_ends, locate
from planner_node.paths.lead_out import lead_out
from planner_node.paths.poses import even_poses, in_world
from planner_node.paths.route import Request, Route, find_route
from planner_node.paths.validity import path_cost
from planner_node.plan import Plan
from planner_node.search.choice import check_combination, overestimates
from planner_node.search.events import Events, in_metres

log = logging.getLogger("planner_node")

MAX_CLAIMED_AHEAD = 2**25  # cells; on a larger map, searches claim memory as they go

Pose = Sequence[float]  # x, y and optionally yaw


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

    def cost_of(self, points: Iterable[Point]) -> float:
        """The cost of any polyline of (x, y) on the newest map; infinite if it is not safe."""
        return path_cost(self.costmap(), points)

    def plan(
        self,
        start: Pose,
        goal: Pose,
        *,
        tolerance: float | None = None,
        cancelled: Callable[[], bool] | None = None,
        watch: Callable[[Events], None] | None = None,
    ) -> Plan:
        """A path between two poses, each (x, y) or (x, y, yaw). Raises `PlanningError`.

        `tolerance` overrides the parameter. `cancelled` is polled about every millisecond.
        `watch` is given the search's events, in batches: see search/events.py.
        """
        start, goal = _checked_pose("start", start), _checked_pose("goal", goal)
        snapshot = self._layers.snapshot()
        config, costmap, grid = snapshot.config, snapshot.costmap, snapshot.costmap.grid
        if tolerance is not None:
            config = _with_tolerance(config, tolerance)
        check_combination(config)
        began = time.monotonic()

        def poll() -> None:
            if cancelled is not None and cancelled():
                raise PlanningError(Reason.CANCELLED, "the request was cancelled")
            if time.monotonic() - began > config.max_planning_time:
                raise PlanningError(
                    Reason.TIMEOUT,
                    f"no path within max_planning_time ({config.max_planning_time:g} s); "
                    "raise it, or raise weight for a quicker search",
                )

        origin = _on_map(grid, "start", start, Reason.START_OUTSIDE_MAP)
        target = _on_map(grid, "goal", goal, Reason.GOAL_OUTSIDE_MAP)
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
            goal_moved=math.dist(last, goal[:2]),
            expanded=route.expanded,
            seconds=time.monotonic() - began,
        )


def _route(snapshot: Snapshot, start: Point, goal: Point, request: Request) -> Route:
    costmap = snapshot.costmap

    def from_(point: Point) -> Route:
        ends = choose_ends(costmap, point, goal, request.config)
        return find_route(costmap, ends, request, snapshot.guidance)

    try:
        return from_(start)
    except PlanningError as error:
        if error.reason is not Reason.START_OCCUPIED or snapshot.bare is costmap:
            raise
    out = lead_out(snapshot.bare, costmap, start, request)
    rest = from_(out.corners[-1])
    return Route(out.corners + rest.corners[1:], out.cost + rest.cost, out.expanded + rest.expanded)


def _with_tolerance(config: PlannerConfig, tolerance: float) -> PlannerConfig:
    try:
        return replace(config, tolerance=tolerance)
    except ValueError as error:
        raise PlanningError(Reason.INVALID_REQUEST, str(error)) from None


def _checked_pose(name: str, pose: Pose) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, pose))
        if (
            len(numbers) in (2, 3)
            and not isinstance(pose, str)
            and all(map(math.isfinite, numbers))
        ):
            return numbers
    except (TypeError, ValueError):
        pass
    raise PlanningError(
        Reason.INVALID_REQUEST,
        f"the {name} must be finite numbers, (x, y) or (x, y, yaw), not {pose!r}",
    )


def _on_map(grid: OccupancyMap, name: str, pose: Pose, reason: Reason) -> Point:
    point = locate(grid, pose[0], pose[1])
    if point is None:
        raise PlanningError(
            reason,
            f"the {name} ({pose[0]:g}, {pose[1]:g}) is off the map, which spans "
            f"{grid.describe_bounds()}",
        )
    return point
