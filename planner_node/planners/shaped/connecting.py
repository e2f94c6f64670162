"""Joining two poses where the body fits, by the quickest method that gives a good path.

First comes a direct curve, then the grid's route with its corners turned, and last the full search.
Poses are (u, v, heading), and costs are in cells.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from planner_node.config.robot import Robot
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.grid.ends import choose_ends
from planner_node.planners.grid.failures import WrongWayError
from planner_node.planners.grid.route import Polyline, find_route
from planner_node.planners.grid.snapping import anchors
from planner_node.planners.request import Request, Watch
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.hybrid.search import ShapedSearch
from planner_node.planners.shaped.smoothing import Smoother
from planner_node.planners.shaped.steer import LocalPlanner
from planner_node.search.algorithms import Algorithm, may_accelerate
from planner_node.search.core.events import EVENT

# A path is taken with no more ado if it costs at most this many times a lower bound: the grid's
# route, plus the turning that the two ends need. A direct curve must be as good as smoothing could
# make it. A smoothed route need only be as good as the search, which is greedy, would find.
AS_GOOD, GOOD_ENOUGH = 1.005, 1.08
BRIEFLY = 20_000  # expansions, or some tens of milliseconds, for one of several things to try
TO_IMPROVE = 8  # expansions for each stride of a path in hand: enough to follow it once
NUDGES = (0.25, 0.1)  # shares of a stride: one to move off a wall, and one to settle


class Found(NamedTuple):
    track: Track | None
    cost: float


class Connector:
    """Serves one request, on one thread. `expanded` counts for all of its searches."""

    def __init__(
        self, request: Request, algorithm: Algorithm, robot: Robot, watch: Watch = None
    ) -> None:
        self.model, self.robot, self.grid = request.model, robot, request.view.grid
        self.local, self.expanded = LocalPlanner(request.model, robot), 0
        self.last_search: ShapedSearch | None = None
        self.wrong_way: WrongWayError | None = None  # if the last route on the grid failed so
        self._request, self._algorithm, self._watch = request, algorithm, watch

    def between(
        self, start: GridPose, goal: Goal, gear: int = 0, max_expansions: float = math.inf
    ) -> Found:
        """`gear` is that of the move before. NO_PATH is raised if the ends lie in two regions."""
        robot, config, poll = self.robot, self._request.view.config, self._request.budget.poll
        poll()
        curves = [Found(*self.local.curve(start, end, gear, goal.any_heading)) for end in goal.ends]
        best, least = _cheapest(curves), goal.least_cost(self.local, start)
        if best.cost <= least * (1 + 1e-9):
            return best

        route = self.grid_route(start, goal)
        if self.wrong_way:  # nearly proof, but the grid has few directions, and knows no base point
            max_expansions = min(max_expansions, BRIEFLY)
        smoother = Smoother(self.local, robot.stride, gear, goal.any_heading, poll)
        if route and config.smoothing != "none" and may_accelerate(config):
            # Headings cost about as much among obstacles as they would on open floor.
            least += route.cost - math.dist(route.corners[0], route.corners[-1])
            if best.cost <= AS_GOOD * least:
                return best
            guide = Track.facing_along(route.corners)
            for end in goal.ends:
                stations = guide.rounded_stations(start, end, robot.stride)
                smooth = smoother.through(stations, False, NUDGES)
                if smooth is None and (spun := self._with_spins(start, guide, end)):
                    smooth = smoother.through(spun.stations(robot.stride), True, NUDGES)
                best = _cheapest([best, self._found(smooth, gear)])
            if best.cost <= GOOD_ENOUGH * config.weight * least + 2 * robot.turning_radius:
                return best

        search = ShapedSearch(self.model, robot, self.local, start, gear, goal, best.cost)
        self.last_search = search
        max_expansions = min(max_expansions, TO_IMPROVE * best.cost / robot.stride)
        track = search.run(poll, max_expansions, self._watch and self._tell)
        self.expanded += search.expanded
        for nudges in NUDGES[:1], NUDGES:
            if track and config.smoothing != "none":
                track = smoother.through(track.stations(robot.stride), True, nudges)
        return _cheapest([best, self._found(track, gear)])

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
        return route

    def with_freedom(self, *, can_reverse: bool = False, obeys_rules: bool = True) -> "Connector":
        """Another, to find out what stands in this one's way."""
        request = self._request if obeys_rules else self._request.bound_by(None, None)
        robot = replace(self.robot, can_reverse=can_reverse or self.robot.can_reverse)
        return Connector(request, self._algorithm, robot)

    def _with_spins(self, start: GridPose, guide: Track, end: GridPose) -> Track | None:
        """The grid's route as it is. A zone may allow only the very directions that it has."""
        if not (self.robot.can_spin and self.model.view.one_way):
            return None
        corners = [start[:2], *(pose[:2] for pose in guide.part(1, len(guide) - 1)), end[:2]]
        track = Track.joined([Track([start]), Track.facing_along(corners), Track([end])])
        return track if self.model.validator.is_clear(track) else None

    def _found(self, track: Track | None, gear: int) -> Found:
        return Found(track, self.local.cost_of(track, gear) if track else math.inf)

    def _tell(self, rows: np.ndarray) -> None:
        grid, events = self.grid, np.empty(len(rows), EVENT)
        events["x"], events["y"] = grid.to_world(rows[:, 0], rows[:, 1])
        events["expanded"] = rows[:, 2]
        events["g"], events["f"] = rows[:, 3:].T * grid.resolution
        if self._watch is not None:
            self._watch(events)


def _cheapest(found: list[Found]) -> Found:
    return min(found, key=lambda each: each.cost)
