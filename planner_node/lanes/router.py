"""One request over the lanes: onto them, along them and round what obstructs them, and off."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point, Pose, without_repeats
from planner_node.geometry.progress import nearest_on
from planner_node.geometry.track import Track
from planner_node.lanes.access import GOAL, LEEWAY, START, Access, AccessPoint, Ramp
from planner_node.lanes.detours import Detours, is_open
from planner_node.lanes.route_graph import GraphRoute, RouteGraph
from planner_node.lanes.search.problem import Node
from planner_node.lanes.tour_costs import lane_costs
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.interface import PathPlanner
from planner_node.planners.plan import Plan, Route
from planner_node.planners.request import Watch
from planner_node.planners.shaped.corners import TurnError
from planner_node.planners.shaped.planner import ShapedPlanner

MAX_DETOURS = 8  # routes on which detours may fail, before every obstructed lane is taken as shut
MAX_NAMED = 5  # lanes, in a message

Lane = tuple[Node, Node]


class LaneRouter(PathPlanner):
    """The lanes are chosen for the widest circle in the robot's body. `floor` then drives them.

    `nodes` is the graph's route for the last path that was found.
    """

    nodes: GraphRoute

    def __init__(
        self,
        graph: RouteGraph,
        options: dict[str, Any],
        floor: GridPlanner | ShapedPlanner,
        made_by: str,
    ) -> None:
        super().__init__(floor.request, made_by)
        self._graph, self._options, self._lanes = graph, options, graph.unclosed_lanes()
        self._floor, self._circle = floor, GridPlanner(floor.request.for_circle, floor.algorithm)
        self._detours = Detours(floor.request)
        self._access = Access(graph, graph.closed, self._circle, self._detours)

    def find(
        self, start: Pose, goal: Pose, tolerance: float, watch: Watch, onward: Pose | None
    ) -> Route:
        request = self.request
        first, last = request.circle_start(start)[0][:2], request.circle_at(goal)[:2]
        # This raises whatever is wrong with the ends themselves, and moves a blocked goal.
        direct = self._circle.find(first, last, request.circle_tolerance(goal, tolerance), watch)
        end = request.view.grid.to_world(*direct.track[-1][:2])
        onto, off = self._access.cheapest(first, START), self._access.cheapest(end, GOAL)
        if direct.cost <= onto.route.cost + off.route.cost:  # the lanes would take more floor
            self.nodes = GraphRoute([onto.points[0].nearer_node], 0.0, 0, 0)
            return self._floor.find_along(start, goal, tolerance, direct)

        graph, shut = self._with_ends(onto, off), list[Lane]()
        failure: PlanningError | None = None
        attempts = 0
        while nodes := self._search(graph, shut, is_last_try=attempts == MAX_DETOURS):
            line = [graph.nodes[name] for name in nodes.nodes]
            points, blocked = self._detours.passable(line)
            if not blocked:
                self.nodes = self._between_nodes(nodes, onto.points[0], off.points[0])
                try:
                    whole = self._by_way_of(onto, points, off, direct)
                    return self._floor.find_along(start, goal, tolerance, whole)
                except TurnError as error:
                    failure, blocked = failure or error, [self._leg_at(line, error)]
            shut += [(nodes.nodes[leg], nodes.nodes[leg + 1]) for leg in blocked]
            attempts += 1
        raise failure or self._no_route(shut, onto, off)

    def merge(self, start: Pose, earlier: Plan, progress: float) -> Route | None:
        """At the nearest point, since a point ahead may lie round a corner of the lanes."""
        if nearest_on(earlier.track, start, progress)[1] > LEEWAY:
            return None
        return self._floor.merge(start, earlier, progress, at_once=True)

    def finish(self, start: Pose, earlier: Plan, progress: float, tolerance: float) -> Route | None:
        return self._floor.finish(start, earlier, progress, tolerance)

    def costs_between(self, poses: Sequence[Pose], by_floor: np.ndarray) -> np.ndarray:
        poll, places = self.request.budget.poll, self._graph.nodes
        lanes = [
            lane
            for lane in polled(self._lanes, poll)
            if self._detours.is_passable(places[lane[0]], places[lane[1]])
        ]
        return lane_costs(self._graph, lanes, self._access, poses, by_floor, poll)

    def _with_ends(self, onto: Ramp, off: Ramp) -> RouteGraph:
        """The open lanes, with nodes for START and GOAL."""
        access, entries, exits = self._access, onto.points, off.points
        places = self._graph.nodes | {START: entries[0].place, GOAL: exits[0].place}
        edges = self._lanes + access.within(entries, exits)
        edges += access.pieces(entries, START) + access.pieces(exits, GOAL)
        return RouteGraph(places, polled(edges, self.request.budget.poll), directed=True)

    def _search(self, graph: RouteGraph, shut: list[Lane], is_last_try: bool) -> GraphRoute | None:
        """Without the lanes that are `shut`. The last try adds every obstructed lane to those."""
        poll, places, model = self.request.budget.poll, graph.nodes, self.request.model
        if is_last_try:
            lanes = polled(graph.lanes(), poll)
            shut += [(a, b) for a, b, _ in lanes if not is_open(model, places[a], places[b])]
        graph.close(*shut)
        try:
            return graph.search(START, GOAL, poll, **self._options)
        except PlanningError as error:
            if error.reason is Reason.NO_PATH:
                return None
            raise

    def _by_way_of(self, onto: Ramp, points: list[Point], off: Ramp, direct: Route) -> Route:
        """Onto the lanes, along their `points`, and off."""
        if len(points := without_repeats(points)) == 1:
            return direct
        grid = self.request.view.grid
        # An end that lies on its lane takes the place of that point exactly.
        corners = [onto.route.track[-1][:2], *(grid.to_grid(*point) for point in points[1:-1])]
        along = Track.facing_along([*corners, off.route.track[0][:2]])
        parts = [track for track in (onto.route.track, along, off.route.track) if len(track) > 1]
        cost = onto.route.cost + self._circle.request.model.cost.of_track(along) + off.route.cost
        expanded = onto.route.expanded + off.route.expanded
        return Route(Track.joined(parts), cost, onto.route.way_out, expanded)

    def _leg_at(self, line: list[Point], error: TurnError) -> int:
        """Raises the error if its place is on the way to the lanes, or from them."""
        gaps = [nearest_on(Track.facing_along([*leg]), error.place)[1] for leg in pairwise(line)]
        if min(gaps) > LEEWAY + self.request.view.config.lane_detour:
            raise error
        return gaps.index(min(gaps))

    def _no_route(self, shut: list[Lane], *ends: Ramp) -> PlanningError:
        """It names the lanes that were wanted and are blocked, and those that are closed."""
        whole = [point.lane[:2] for ramp in ends for point in ramp.points]
        blocked: dict[Lane, None] = {}
        for a, b in shut:
            if a == START or b == GOAL:  # a part of a lane
                parts = (lane for lane in whole if a in (START, lane[0]) and b in (GOAL, lane[1]))
                blocked.update(dict.fromkeys(parts))
            else:
                blocked[a, b] = None
        message = f"no open lanes lead from {START} to {GOAL}"
        closed = sorted(self._graph.closed, key=str)
        for state, lanes in ("blocked", list(blocked)), ("closed", closed):
            if lanes:
                named = ", ".join(map(self._graph.describe, lanes[:MAX_NAMED]))
                message += f"; {state}: {named}{', and more' * (len(lanes) > MAX_NAMED)}"
        return PlanningError(Reason.NO_PATH, message)

    def _between_nodes(
        self, route: GraphRoute, entry: AccessPoint, leaving: AccessPoint
    ) -> GraphRoute:
        """The same route in the graph's own nodes and edges."""
        edges = self._graph.edges
        nodes = route.nodes[1:-1] or [entry.nearer_node]
        if entry.nearer_node != nodes[0] and nodes[0] in edges[entry.nearer_node]:
            nodes.insert(0, entry.nearer_node)
        if leaving.nearer_node != nodes[-1] and leaving.nearer_node in edges[nodes[-1]]:
            nodes.append(leaving.nearer_node)
        return route._replace(nodes=nodes, cost=sum(edges[a][b] for a, b in pairwise(nodes)))
