"""Joining two poses where the body fits, by the cheapest means that gives a good path.

First comes a direct curve, then the grid's route with its corners turned, and last the full search.
Poses are (u, v, heading), and costs are in cells.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from planner_node.geometry.curves import Steering
from planner_node.geometry.poses import GridPose
from planner_node.geometry.track import Track
from planner_node.planners.grid.anchors import anchors
from planner_node.planners.grid.ends import Departure, choose_ends
from planner_node.planners.grid.route import Route, find_route
from planner_node.planners.request import Request, Watch
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.hybrid.search import ShapedSearch
from planner_node.planners.shaped.smoothing import Smoother
from planner_node.planners.shaped.steer import Driver
from planner_node.search.algorithms import Algorithm, may_accelerate
from planner_node.search.core.events import EVENT, in_metres
from planner_node.validity.clearance import ClearanceField

# A path is taken with no more ado if it costs at most this many times the grid's route.
AS_GOOD, GOOD_ENOUGH = 1.005, 1.08
BRIEFLY = 20_000  # expansions, for a search that is only one of several things to try
NUDGES = (0.25, 0.1)


class Found(NamedTuple):
    track: Track | None
    cost: float


class Connector:
    """Serves one request, on one thread. `expanded` counts for all of its searches."""

    def __init__(
        self,
        request: Request,
        floor: ClearanceField,
        algorithm: Algorithm,
        steering: Steering,
        watch: Watch = None,
    ) -> None:
        self.driver, self.expanded = Driver(floor, steering), 0
        self.grid = request.view.grid
        self.last_search: ShapedSearch | None = None
        self._request, self._floor, self._algorithm, self._watch = request, floor, algorithm, watch

    def between(
        self, start: GridPose, goal: Goal, gear: int = 0, patience: float = math.inf
    ) -> Found:
        """`gear` is that of the move before. NO_PATH is raised if not even the grid has a route."""
        robot = self._floor.robot
        config, ends = robot.config, goal.ends
        self._request.budget.poll()
        best = _cheapest(
            [Found(*self.driver.curve(start, e, gear, goal.any_heading)) for e in ends]
        )
        least = self.least_cost(start, goal)
        if best.cost <= least * (1 + 1e-9):
            return best

        route = self.grid_route(start, goal.poses[0])
        smoother = Smoother(
            self.driver, robot.stride, gear, goal.any_heading, self._request.budget.poll
        )
        if route and config.smoothing != "none" and may_accelerate(config):
            # Headings cost about as much among obstacles as they would on open floor.
            least += route.cost - math.dist(start[:2], ends[0][:2])
            if best.cost <= AS_GOOD * least:
                return best
            guide = Track.facing_along(route.corners)
            for end in ends:
                stations = guide.rounded_stations(start, end, robot.stride)
                best = _cheapest(
                    [best, self._found(smoother.through(stations, False, NUDGES), gear)]
                )
            if best.cost <= GOOD_ENOUGH * config.weight * least + 2 * robot.turning_radius:
                return best

        search = self.last_search = ShapedSearch(
            self._floor, self.driver, start, gear, goal, best.cost
        )
        if best.track:
            patience = min(patience, 8 * best.cost / robot.stride)
        track = search.run(self._request.budget.poll, patience, self._watch and self._tell)
        self.expanded += search.expanded
        for nudges in NUDGES[:1], NUDGES:
            if track and config.smoothing != "none":
                track = smoother.through(track.stations(robot.stride), True, nudges)
        return _cheapest([best, self._found(track, gear)])

    def least_cost(self, start: GridPose, goal: Goal) -> float:
        """That on open floor."""
        price = self.driver.steering.cheapest_price
        return min(price(start, end, goal.any_heading) for end in goal.ends)

    def grid_route(self, start: GridPose, end: GridPose) -> Route | None:
        """That of a circle which fits inside the body; None if that says nothing of the robot."""
        costmap, watch = self._request.costmap, self._watch
        firsts = anchors(costmap, start[:2])
        if not (self._floor.robot.covers_its_base and firsts and anchors(costmap, end[:2])):
            return None
        ends = choose_ends(self._request, Departure([start[:2]], firsts), end[:2], 0)
        watch_raw: Callable | None = watch and (lambda raw: watch(in_metres(costmap, raw)))
        route, expanded = find_route(self._algorithm, ends, self._request.budget.poll, watch_raw)
        self.expanded += expanded
        return route

    def has_grid_route(self, start: GridPose, end: GridPose) -> bool:
        of = self._request.costmap.regions.of
        return of(int(start[1]), int(start[0])) == of(int(end[1]), int(end[0]))

    def _found(self, track: Track | None, gear: int) -> Found:
        return Found(track, self.driver.cost_of(track, gear) if track else math.inf)

    def _tell(self, rows: np.ndarray) -> None:
        grid, events = self.grid, np.empty(len(rows), EVENT)
        events["x"], events["y"] = grid.to_world(rows[:, 0], rows[:, 1])
        events["expanded"] = rows[:, 2]
        events["g"], events["f"] = rows[:, 3:].T * grid.resolution
        if self._watch is not None:
            self._watch(events)


def _cheapest(found: list[Found]) -> Found:
    return min(found, key=lambda each: each.cost)
