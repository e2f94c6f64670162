"""Where the ends of a request join the lanes. Points and lengths are in the world."""

import heapq
import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.geometry.poses import Point, Pose, between
from planner_node.geometry.track import Track
from planner_node.lanes.detours import Detours, is_open
from planner_node.lanes.route_graph import Edge, Lane, RouteGraph
from planner_node.lanes.search.problem import Node
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.plan import Route
from planner_node.rules.lane_rule import AT_AN_END, LANE_WIDTH, LaneRule
from planner_node.rules.traffic import LEEWAY
from planner_node.tours.matrix import costs_from

START, GOAL = "the start", "the goal"
# Metres of cost by which a ramp may be dearer than the cheapest. An end may be a hair nearer to a
# lane that crosses its own. Each later one is for when the lanes within the last lead nowhere.
SLACKS = AT_AN_END, 0.5, 1.5, 3.0
WRONG_WAY = {START: LEEWAY, GOAL: AT_AN_END}  # metres that a ramp may run so
ONE_BY_ONE = 6  # places that are planned to, before one search is made for all of the rest
GRID_EXCESS = 1.09  # a path on the grid may cost this many times a smoothed one
SLIDE = 2.0  # metres along a lane that an access point may move, to be in reach


class AccessPoint(NamedTuple):
    """The point of a lane that is nearest to an end."""

    gap: float
    place: Point
    lane: Edge
    share: float  # of the way along the lane

    @property
    def nearer_node(self) -> Node:
        return self.lane[self.share > 0.5]


class Ramp(NamedTuple):
    """The way over the floor between an end and one lane, in the direction of travel."""

    point: AccessPoint
    route: Route
    cost: float


class Access:
    """That of one request. `floor` plans the ramps."""

    def __init__(
        self, graph: RouteGraph, rule: LaneRule | None, floor: GridPlanner, detours: Detours
    ) -> None:
        self._graph, self._rule, self._floor, self._detours = graph, rule, floor, detours
        self._view, self._poll = floor.request.view, floor.request.budget.poll
        self._points: dict[Point, list[AccessPoint]] = {}

    def closed_under(self, start: Pose) -> list[Lane]:
        """The closed lanes that the robot is on, and may drive out of."""
        places = self._graph.nodes
        return [
            point.lane[:2]
            for point in self._under(start, AT_AN_END)
            if point.lane[:2] in self._graph.closed
            and point.share < 1
            and math.dist(point.place, places[point.lane[0]]) > AT_AN_END
        ]

    def is_on_closed_lane(self, goal: Pose) -> bool:
        lanes = {point.lane[:2] for point in self._under(goal, AT_AN_END)}
        return bool(lanes) and lanes <= self._graph.closed

    def ramps(
        self, end: Pose, name: str, slack: float = SLACKS[0], finishing: Collection[Lane] = ()
    ) -> list[Ramp]:
        """From the START or to the GOAL, by lanes that are open or that the robot is finishing."""
        shut = self._graph.closed.difference(finishing)
        ramps = [each for each in self._ramps(end, name, slack) if each.point.lane[:2] not in shut]
        return _without_twins(ramps, name)

    def is_on_a_lane(self, end: Pose) -> bool:
        return any(point.gap <= LANE_WIDTH for point in self._nearest_points(end)[:1])

    def _ramps(self, end: Pose, name: str, slack: float) -> list[Ramp]:
        """The cheapest, and those that are within the slack of it. A start also has those of
        a turning that it has just passed.

        Some may be to closed lanes, since a robot on one is not sent across the floor to another.
        """
        least, found, farther = math.inf, [], max(slack, WRONG_WAY[name])
        routes: dict[tuple[float, ...], Route | None] = {}
        waiting = [(point.gap, n, point) for n, point in enumerate(self._nearest_points(end))]
        is_bounded = self._view.rules is not None and self._view.rules.is_directed
        while waiting and waiting[0][0] <= least + farther:
            self._poll()
            if len(routes) == ONE_BY_ONE and not is_bounded:
                # The nearest lie behind a wall, so one search finds which are worth a plan.
                rest = [entry for entry in waiting if entry[0] <= least + farther]
                costs = costs_from(self._floor.request, end, [each.place for *_, each in rest], 0)
                bounds = np.where(np.isinf(costs), 1e9, costs / GRID_EXCESS).tolist()
                waiting = sorted((bound, *e[1:]) for bound, e in zip(bounds, rest, strict=True))
                is_bounded = True
            elif point := self._in_reach(heapq.heappop(waiting)[2], end, name):
                if (key := tuple(round(number, 6) for number in point.place)) not in routes:
                    routes[key] = self._ramp_route(end, point.place, name)
                if route := routes[key]:
                    found.append(Ramp(point, route, route.cost * self._view.grid.resolution))
                    if self._counts(point, name):
                        least = min(least, found[-1].cost)
        near = [ramp.point.lane for ramp in found if ramp.cost <= least + slack + 1e-9]
        passed = {lane[0] for lane in near} if name == START else ()
        return [
            ramp
            for ramp in found
            if ramp.point.lane in near
            or (ramp.point.lane[0] in passed and ramp.cost <= least + farther + 1e-9)
        ]

    def _counts(self, point: AccessPoint, name: str) -> bool:
        """Whether dearer lanes need no look: the end is on this one, or it can be driven."""
        if point.gap <= LEEWAY + self._view.config.lane_detour:
            return True
        a, b = (self._graph.nodes[node] for node in point.lane[:2])
        stretch = (point.place, b) if name == START else (a, point.place)
        return point.lane[:2] not in self._graph.closed and self._detours.is_passable(*stretch)

    def _ramp_route(self, end: Pose, place: Point, name: str) -> Route | None:
        """None if it is cut off, or runs the wrong way along a lane too far."""
        route = self._floor.reach(*(end, place)[:: 1 if name == START else -1])
        leeway = WRONG_WAY[name] / self._view.grid.resolution
        is_wrong = route and self._rule and self._rule.first_breach(route.track, leeway)[1]
        return None if is_wrong else route

    def _in_reach(self, point: AccessPoint, end: Pose, name: str) -> AccessPoint | None:
        """If its place is blocked, or a zone forbids the line to it, the next along its lane.

        That is after it for a start, and before it for a goal.
        """
        free = (each for each in self._slid(point, name) if self._is_free(each.place))
        if (first := next(free, None)) is None or self._is_allowed(end, first.place, name):
            return first
        return next((each for each in free if self._is_allowed(end, each.place, name)), first)

    def _slid(self, point: AccessPoint, name: str) -> Iterator[AccessPoint]:
        a, b = (self._graph.nodes[node] for node in point.lane[:2])
        yield point
        for metres in np.linspace(0, SLIDE if name == START else -SLIDE, 21)[1:].tolist():
            if 0 <= (share := point.share + metres / (math.dist(a, b) or 1e-9)) <= 1:
                yield point._replace(place=between(a, b, share), share=share)

    def _is_free(self, place: Point) -> bool:
        return is_open(self._detours.model, place, place)

    def _is_allowed(self, end: Pose, place: Point, name: str) -> bool:
        if (one_way := self._view.one_way) is None:
            return True
        line = [self._view.grid.to_grid(*each[:2]) for each in (end, place)]
        return not one_way.first_breach(Track.facing_along(line[:: 1 if name == START else -1]))[1]

    def _under(self, end: Pose, slack: float) -> list[AccessPoint]:
        """Those of the lanes that it is on: the nearest, and any within the slack of that."""
        points = self._nearest_points(end) if self._graph.closed else []
        return [each for each in points if each.gap <= min(points[0].gap + slack, LANE_WIDTH)]

    def _nearest_points(self, end: Pose) -> list[AccessPoint]:
        """That of each lane, the nearest first."""
        if (place := (end[0], end[1])) not in self._points:
            points = (
                self._nearest_on(lane, end) for lane in polled(self._graph.lanes(), self._poll)
            )
            self._points = {place: sorted(points, key=lambda point: point.gap)}
        return self._points[place]

    def _nearest_on(self, lane: Edge, end: Pose) -> AccessPoint:
        (ax, ay), (bx, by) = a, b = self._graph.nodes[lane[0]], self._graph.nodes[lane[1]]
        along = (end[0] - ax) * (bx - ax) + (end[1] - ay) * (by - ay)
        share = float(min(max(along / (math.dist(a, b) ** 2 or 1), 0), 1))
        place = between(a, b, share)
        return AccessPoint(math.dist(end[:2], place), place, lane, share)


def _without_twins(ramps: list[Ramp], name: str) -> list[Ramp]:
    """A start at a node needs only the lanes that leave it, and a goal those that come to it."""
    near, far = (0, 1) if name == START else (1, 0)  # a lane's two nodes, and their shares of it
    served = {ramp.point.lane[near] for ramp in ramps if ramp.point.share == near}
    return [each for each in ramps if each.point.share != far or each.point.lane[far] not in served]
