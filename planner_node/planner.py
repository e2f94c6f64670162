"""The one way in: a planner owns the newest map, and makes a request of each call."""

import logging
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Budget, Cancelled, Poll, cancel_poll, never_stop
from planner_node.concurrency.prepared import Prepared
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError
from planner_node.geometry.path import AnyPath, Path
from planner_node.geometry.poses import Pose, checked_pose
from planner_node.maps.occupancy import OccupancyMap
from planner_node.planners import checking
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.plan import Plan
from planner_node.planners.request import Request, Watch, check_count
from planner_node.planners.shaped.planner import ShapedPlanner
from planner_node.rules.speed_mask import SpeedMask
from planner_node.rules.zones import ZoneSet, log_unsupported
from planner_node.search.algorithms import BY_NAME, Algorithm, overestimates, prepare_algorithm
from planner_node.search.core.pool import WorkspacePool
from planner_node.tours import matrix
from planner_node.tours.tour import tour_by
from planner_node.validity.clearance import ClearanceField
from planner_node.validity.model import RobotModel
from planner_node.world.view import View
from planner_node.world.world import World

log = logging.getLogger("planner_node")

MAX_CLAIMED_AHEAD = 2**25  # cells; on a larger map, searches claim memory as they go
MAX_UNSEEN_YAW = 1e-6  # radians
MAX_GAP = 2.0  # metres; measuring a clearance takes time in proportion to its square


class Planner:
    """Plans on the newest map. Any thread may call any method; a request reads one whole map."""

    def __init__(
        self, grid: OccupancyMap | None = None, config: PlannerConfig | None = None
    ) -> None:
        self._world = World()
        self._workspaces = WorkspacePool()
        self._algorithm: Prepared[Algorithm] = Prepared()
        self._field: Prepared[ClearanceField] = Prepared()
        self._last_model: RobotModel | None = None
        self._has_warned_of_yaw = False
        if grid is not None:
            self.update_map(grid)
        if config is not None:
            self.config = config

    def __del__(self) -> None:
        algorithm = self._algorithm.last
        if algorithm and algorithm.landmarks:
            algorithm.landmarks.abandon()

    @property
    def grid(self) -> OccupancyMap | None:
        return self._world.grid

    @property
    def keepout(self) -> OccupancyMap | None:
        return self._world.mask

    @property
    def zones(self) -> ZoneSet | None:
        return self._world.zones

    @property
    def speed_mask(self) -> OccupancyMap | None:
        return self._world.speed_mask and self._world.speed_mask.mask

    @property
    def config(self) -> PlannerConfig:
        return self._world.config

    @config.setter
    def config(self, config: PlannerConfig) -> None:
        if overestimates(config) and not overestimates(self.config):
            log.warning(
                "the manhattan heuristic overestimates when diagonal steps are allowed, so paths "
                "may cost more than the optimum; octile does not"
            )
        self._world.config = config

    def update_map(self, grid: OccupancyMap) -> None:
        """Returns at once: the next `prepare` or `plan` inflates what has changed."""
        if abs(grid.origin[2]) > MAX_UNSEEN_YAW and not self._has_warned_of_yaw:
            self._has_warned_of_yaw = True
            log.warning(
                "the map's origin has a yaw of %.3g rad. This planner obeys it, but AMCL and "
                "Nav2's costmaps ignore it, and so place the walls elsewhere; if you use them, "
                "save the map with a yaw of 0",
                grid.origin[2],
            )
        if grid != self._world.grid:
            self._world.grid = grid

    def update_keepout(self, mask: OccupancyMap | None) -> None:
        """Keep the radius from the mask's occupied cells too, on this map and later ones."""
        if mask != self._world.mask:
            self._world.mask = mask

    def update_zones(self, zones: ZoneSet | None) -> None:
        """Obey those that `load_zones` gives, on this map and later ones."""
        if not isinstance(zones, ZoneSet | None):
            raise TypeError(f"expected what load_zones returns, or None, not {zones!r:.60}")
        if zones != self._world.zones:
            log_unsupported(zones or (), self._world.zones or ())
            self._world.zones = zones

    def update_speed_mask(
        self,
        mask: OccupancyMap | None,
        *,
        base: float = 100.0,
        multiplier: float = -1.0,
        is_percent: bool = True,
    ) -> None:
        """Weigh the limits of Nav2's speed mask. The keywords are those of its filter's info."""
        speed_mask = None if mask is None else SpeedMask(mask, base, multiplier, is_percent)
        if speed_mask != self._world.speed_mask:
            self._world.speed_mask = speed_mask

    def prepare(self) -> None:
        """Finish now whatever is worked out ahead for this map."""
        view = self._world.view()
        algorithm = self._prepared(view, never_stop)
        self._model(view, algorithm.costmap, never_stop)
        algorithm.measure_landmarks()
        if (size := algorithm.costmap.cells.size) <= MAX_CLAIMED_AHEAD:
            with self._workspaces.borrow(size) as workspace:
                workspace.touch()

    def costmap(self) -> Costmap:
        """The newest map and mask, inflated."""
        return self._world.costmap(self._world.view(), never_stop)

    def first_unsafe(self, path: AnyPath) -> float | None:
        """Metres along a plan or a polyline to where it first is not safe; None if all of it is.

        It goes by the newest map, mask and parameters, and never waits for them to be inflated.
        """
        try:
            view = self._world.view()
            along = checking.first_unsafe(RobotModel(view), path)[1]
            return along and along * view.grid.resolution
        except PlanningError:  # no map, or a radius past the limit: nothing is safe
            return 0.0

    def is_clear(self, points: AnyPath) -> bool:
        """Whether `first_unsafe` finds nothing."""
        return self.first_unsafe(points) is None

    def cost_of(self, points: AnyPath) -> float:
        """The cost of a plan or a polyline on the newest map; infinite if it is not clear."""
        view = self._world.view()
        model = self._model(view, self._world.costmap(view, never_stop), never_stop)
        track, unsafe = checking.first_unsafe(model, points)
        return model.cost_of(track) * view.grid.resolution if unsafe is None else math.inf

    def clearance_of(self, path: AnyPath) -> float:
        """The least gap from the body to an obstacle at any pose of a path, in metres, up to 2."""
        model = RobotModel(self._world.view())
        track, _ = checking.track_of(model, path.poses if isinstance(path, Path) else path)
        resolution = model.view.grid.resolution
        return model.least_gap(track, MAX_GAP / resolution) * resolution

    def begin(self, cancelled: Cancelled = None, goals: int = 1) -> GridPlanner | ShapedPlanner:
        """A planner for one request, on the map as it is now: see `PlannerSource`."""
        view, poll = self._world.view(), cancel_poll(cancelled)
        algorithm = self._prepared(view, poll)
        request = self._request(view, algorithm.costmap, poll, goals)
        return (GridPlanner if view.robot.is_round else ShapedPlanner)(request, algorithm)

    def plan(
        self,
        start: Pose,
        goal: Pose,
        *,
        tolerance: float | None = None,
        cancelled: Cancelled = None,
        watch: Watch = None,
    ) -> Plan:
        """A path between two poses, each (x, y) or (x, y, yaw). Raises `PlanningError`.

        `tolerance` overrides the parameter. `cancelled` is polled every few milliseconds.
        `watch` is given the search's events, in batches: see search/core/events.py.
        """
        start, goal = checked_pose("start", start), checked_pose("goal", goal)
        return self.begin(cancelled).plan(start, goal, tolerance, watch)

    def cost_matrix(
        self,
        points: Sequence[Pose],
        *,
        cancelled: Cancelled = None,
        progress: Callable[[], object] | None = None,
    ) -> NDArray[np.float64]:
        """The optimal unsmoothed cost from each point to each; infinite where there is no path.

        `progress` is called once for each point.
        """
        check_count("points", len(points), matrix.MAX_POINTS)
        poses = [checked_pose(f"point at index {n}", point) for n, point in enumerate(points)]
        view, poll = self._world.view(), cancel_poll(cancelled)
        request = self._request(view, self._world.costmap(view, poll), poll, len(poses))
        return matrix.cost_matrix(request, poses, progress)

    tour = tour_by

    def reachable_from(self, start: Pose) -> NDArray[np.bool_]:
        """Which cells a path from the start can end in."""
        start, view = checked_pose("start", start), self._world.view()
        request = self._request(view, self._world.costmap(view, never_stop), never_stop, 1)
        return matrix.reachable_from(request, start)

    def _request(self, view: View, costmap: Costmap, poll: Poll, goals: int) -> Request:
        model = self._model(view, costmap, poll)
        budget = Budget(view.config.max_planning_time, poll, goals)
        return Request(view, costmap, model, self._workspaces, budget)

    def _model(self, view: View, costmap: Costmap, poll: Poll) -> RobotModel:
        if (model := self._last_model) is not None and model.view is view:
            return model

        measure = partial(ClearanceField, costmap, view.robot)
        field = None if view.robot.is_round else self._field.get(view, measure, poll)
        model = self._last_model = RobotModel(view, costmap, field)
        return model

    def _prepared(self, view: View, poll: Poll) -> Algorithm:
        if (algorithm := self._algorithm.of(view)) is not None:
            return algorithm
        costmap, config = self._world.costmap(view, poll), view.config

        def prepare(last: Algorithm | None) -> Algorithm:
            return prepare_algorithm(costmap, config, self._workspaces, last)

        is_quick = BY_NAME[config.algorithm].is_quick_to_prepare
        return self._algorithm.get(view, prepare, poll, prepare if is_quick else None)
