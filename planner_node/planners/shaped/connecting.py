"""Joining two poses where the body fits, by the quickest method that gives a good path.

First comes a direct curve, then the grid's route with its corners turned, and last the full search.
Poses are (u, v, heading), and costs are in cells.
"""

import math
from dataclasses import replace

from planner_node.concurrency.budget import until_timeout
from planner_node.config.robot import Robot
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.grid.ends import choose_ends
from planner_node.planners.grid.failures import WrongWayError
from planner_node.planners.grid.route import Polyline, find_route
from planner_node.planners.grid.snapping import anchors
from planner_node.planners.request import Request, Watch
from planner_node.planners.shaped.connection import Connection, Found
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.hybrid.full_search import ShapedSearch
from planner_node.planners.shaped.hybrid.reporter import Reporter
from planner_node.planners.shaped.improving import GOOD_ENOUGH, improvements
from planner_node.planners.shaped.steer import LocalPlanner
from planner_node.search.algorithms import Algorithm, may_accelerate
from planner_node.search.core.events import Phase, Purpose, labelled
from planner_node.validity.model import RobotModel

# The lower bound on a path's cost is the grid's route, plus the turning that the two ends need. A
# direct curve within this many times that is as good as smoothing could make the route.
AS_GOOD = 1.005
BRIEFLY = 20_000  # expansions, or some tens of milliseconds, for one of several things to try


class Connector:
    """Serves one request, on one thread. `expanded` counts for all of its searches.

    `effort` multiplies the work that is spent on a path once there is one. At 0, any path will do.
    `allowance` is how many more expansions its full searches may make, all told.
    """

    def __init__(
        self,
        request: Request,
        algorithm: Algorithm,
        robot: Robot,
        watch: Watch = None,
        effort: float = 1,
        allowance: float = math.inf,
    ) -> None:
        self.model, self.robot, self.grid = request.model, robot, request.view.grid
        self.local, self.effort, self.expanded = LocalPlanner(request.model, robot), effort, 0
        self.poll, self._allowance = request.budget.poll, allowance
        self.failed_search: ShapedSearch | None = None  # the last
        self.wrong_way: WrongWayError | None = None  # if the last route on the grid failed so
        self._request, self._algorithm, self._watch = request, algorithm, watch
        self._reporter = Reporter(request, watch) if watch else None

    def between(
        self,
        start: GridPose,
        goal: Goal,
        gear: int = 0,
        max_expansions: float = math.inf,
        limit: float = math.inf,
    ) -> Found:
        """`gear` is that of the move before. No search looks for a path that costs over the limit.

        NO_PATH is raised if the ends lie in two regions.
        """
        config = self._request.view.config
        self.poll()
        ends = Connection(self.model, self.local, start, gear, goal, self.poll, self._reporter)
        best, least = ends.direct(), ends.on_open_floor()
        if best.cost <= least * (1 + 1e-9):
            return best

        route = self.grid_route(start, goal)
        max_expansions = min(max_expansions, self._allowance)
        if self.wrong_way:  # nearly proof, but the grid has few directions, and knows no base point
            max_expansions = min(max_expansions, BRIEFLY)
        if route and config.smoothing != "none" and may_accelerate(config):
            # Headings cost about as much among obstacles as they would on open floor.
            least += route.cost - math.dist(route.corners[0], route.corners[-1])
            if best.cost <= AS_GOOD * least:
                return best
            best = min(best, ends.along(Track.facing_along(route.corners)))
        least *= config.weight
        if best.cost <= GOOD_ENOUGH * least and self.effort <= 1:
            return best

        if best.cost >= limit and max_expansions > 0:
            track = ends.search.first_path(limit, max_expansions)
            best = ends.smoothed(track) if self.effort else ends.priced(track)
            self.failed_search = self.failed_search if track else ends.search
        if best.track and self.effort:
            with until_timeout():
                for better in improvements(ends, best, least, self.effort, max_expansions):
                    best = better
                    if self._reporter and best.track:
                        self._reporter.path(Phase.IN_HAND, best.track)
        self.expanded += ends.expanded
        self._allowance -= ends.expanded
        return best

    def grid_route(self, start: GridPose, goal: Goal) -> Polyline | None:
        """That of the widest circle inside the body; None if an end has no free cell for it, or
        if a zone forbids it.
        """
        request, model, self.wrong_way = self._request.for_circle, self.model, None
        end = next((pose for pose in goal.poses if model.may_lead(start, pose)), goal.poses[0])
        first, last = model.centre_at(start), model.centre_at(end)
        if not ((firsts := anchors(request.model, first)) and anchors(request.model, last, -1)):
            return None
        ends = choose_ends(request, first, firsts, last, 0)
        try:
            route, expanded = find_route(request, self._algorithm, ends, self._watch)
        except WrongWayError as error:
            self.wrong_way = error
            return None
        self.expanded += expanded
        if self._reporter and expanded:
            self._reporter.path(Phase.FOUND, Track.facing_along(route.corners))
        return route

    def with_freedom(
        self, allowance: int, *, can_reverse: bool = False, obeys_rules: bool = True
    ) -> "Connector":
        """Another, to find out what stands in this one's way."""
        request = self._request if obeys_rules else self._request.bound_by(None, None)
        robot = replace(self.robot, can_reverse=can_reverse or self.robot.can_reverse)
        return Connector(request, self._algorithm, robot, effort=0, allowance=allowance)

    def for_model(self, model: RobotModel) -> "Connector":
        """Another, for a body that is to keep clear."""
        request = replace(self._request, model=model)
        watch = labelled(self._watch, Purpose.KEEPING_CLEAR)
        return Connector(request, self._algorithm, self.robot, watch, self.effort)

    def is_goal_shut_in(self, distance: float) -> bool:
        """Whether the last search that failed shows that a start so far off would fail too."""
        return self.failed_search is not None and self.failed_search.gap_to_start() > distance
