"""One request over the lanes: onto them, along them and round what obstructs them, and off."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.polyline import nearest_on
from planner_node.geometry.poses import Point, Pose, without_repeats
from planner_node.lanes.access import GOAL, LEEWAY, START, Access, AccessPoint
from planner_node.lanes.detours import is_open, passable
from planner_node.lanes.route_graph import GraphRoute, RouteGraph
from planner_node.lanes.search.problem import Node
from planner_node.lanes.tour_costs import lane_costs
from planner_node.planners.grid.checking import cost_if_safe
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.plan import Plan, final_yaw, plan_along
from planner_node.planners.request import Watch
from planner_node.planners.shaped.corners import TurnError
from planner_node.planners.shaped.planner import ShapedPlanner

MAX_DETOURS = 8  # routes on which detours may fail, before every obstructed lane is taken as shut
MAX_NAMED = 5  # lanes, in a message


class LaneRouter:
    """The `PathPlanner` of a `LanePlanner`. `floor` plans onto the lanes and off them."""

    def __init__(
        self,
        graph: RouteGraph,
        options: dict[str, Any],
        floor: GridPlanner | ShapedPlanner,
        made_by: str,
    ) -> None:
        self.request, self._made_by = floor.request, made_by
        self._graph, self._options, self._lanes = graph, options, graph.unclosed_lanes()
        # For a shaped robot the route is found for its base point, and its corners are then turned.
        self._shaped = floor if isinstance(floor, ShapedPlanner) else None
        self._floor = floor.for_the_base_point() if isinstance(floor, ShapedPlanner) else floor
        self._joints = Access(graph, graph.closed, self._floor)

    def plan(
        self,
        start: Pose,
        goal: Pose,
        tolerance: float | None = None,
        watch: Watch = None,
        onward: Pose | None = None,
    ) -> Plan:
        return self.route(start, goal, tolerance, watch)[1]

    def rejoin(self, start: Pose, route: Plan, progress: float = 0.0) -> Plan | None:
        """At the nearest point, since a point ahead may lie round a corner of the lanes."""
        if route.made_by != self._made_by:
            return None
        along, gap = nearest_on(route.waypoints, start, progress)
        if gap > LEEWAY:
            return None
        if self._shaped:
            return self._shaped.merge_onto(start, route, progress)
        return self._floor.merge_onto(start, route, along)

    def route(
        self, start: Pose, goal: Pose, tolerance: float | None, watch: Watch
    ) -> tuple[GraphRoute, Plan]:
        began, graph, poll = time.monotonic(), self._graph, self.request.budget.poll
        # This raises whatever is wrong with the ends themselves, and moves a blocked goal.
        direct = self._floor.plan(start, goal, tolerance, watch)
        end = direct.waypoints[-1].tolist()
        entries, onto = self._joints.nearest(start, START)
        exits, off = self._joints.nearest(end, GOAL)
        if direct.cost <= onto + off:  # joining the lanes would take more floor than doing without
            plan = self._driveable(start, goal, [], direct, tolerance, watch)
            return GraphRoute([entries[0].nearer_node], 0.0, 0, 0), replace(
                plan, seconds=time.monotonic() - began
            )
        places = graph.nodes | {START: entries[0].place, GOAL: exits[0].place}
        edges = self._lanes + self._joints.within(entries, exits)
        edges += self._joints.pieces(entries, START) + self._joints.pieces(exits, GOAL)

        shut: list[tuple[Node, Node]] = []
        failure = None
        for attempt in count():
            if attempt == MAX_DETOURS:
                costmap, ends = self.request.costmap, polled((edge[:2] for edge in edges), poll)
                shut += [(a, b) for a, b in ends if not is_open(costmap, places[a], places[b])]
            joined = RouteGraph(places, polled(edges, poll), directed=True)
            joined.close(*shut)
            try:
                route = joined.search(START, GOAL, poll, **self._options)
            except PlanningError as error:
                if error.reason is not Reason.NO_PATH:
                    raise
                raise failure or self._no_route(error, shut, entries, exits) from None
            legs, line = list(pairwise(route.nodes)), [places[name] for name in route.nodes]
            points, blocked = passable(self.request, line)
            shut += [legs[leg] for leg in blocked]
            if blocked:
                continue
            try:
                plan = self._driveable(start, goal, points, direct, tolerance, watch)
                break
            except TurnError as error:
                gaps = [nearest_on(np.array(leg), error.place)[1] for leg in pairwise(line)]
                if min(gaps) > LEEWAY + self.request.view.config.lane_detour:
                    raise  # it is on the way to the lanes, or from them
                failure = failure or error
                shut.append(legs[gaps.index(min(gaps))])
        plan = replace(plan, seconds=time.monotonic() - began)
        return self._between_nodes(route, entries[0], exits[0]), plan

    def costs_between(self, poses: Sequence[Pose], by_floor: np.ndarray) -> np.ndarray:
        request, places = self.request, self._graph.nodes
        lanes = [
            lane
            for lane in polled(self._lanes, request.budget.poll)
            if not passable(request, [places[lane[0]], places[lane[1]]])[1]
        ]
        return lane_costs(self._graph, lanes, self._joints, poses, by_floor, request.budget.poll)

    def _no_route(
        self, error: PlanningError, shut: list[tuple[Node, Node]], *ends: list[AccessPoint]
    ) -> PlanningError:
        """It names the lanes that were wanted and are blocked, and those that are closed."""
        whole = [joint.lane[:2] for joints in ends for joint in joints]
        blocked: dict[tuple[Node, Node], None] = {}
        for a, b in shut:
            if a == START or b == GOAL:  # a part of a lane
                parts = (lane for lane in whole if a in (START, lane[0]) and b in (GOAL, lane[1]))
                blocked.update(dict.fromkeys(parts))
            else:
                blocked[a, b] = None
        message = error.message
        for state, lanes in (
            ("blocked", list(blocked)),
            ("closed", sorted(self._graph.closed, key=str)),
        ):
            if lanes:
                named = ", ".join(map(self._graph.describe, lanes[:MAX_NAMED]))
                message += f"; {state}: {named}{', and more' * (len(lanes) > MAX_NAMED)}"
        return PlanningError(Reason.NO_PATH, message)

    def _driveable(
        self,
        start: Pose,
        goal: Pose,
        points: list[Point],
        direct: Plan,
        tolerance: float | None,
        watch: Watch,
    ) -> Plan:
        line = self._line(start, goal, points, direct, watch)
        return self._shaped.plan_along(start, goal, line, tolerance) if self._shaped else line

    def _line(
        self, start: Pose, goal: Pose, points: list[Point], direct: Plan, watch: Watch
    ) -> Plan:
        """By way of the points, between the ends of the `direct` plan over the floor."""
        config, end = self.request.view.config, direct.waypoints[-1].tolist()
        points = without_repeats(points)
        waypoints, cost, expanded = direct.waypoints.copy(), direct.cost, direct.expanded
        if len(points) > 1:
            waypoints, cost, expanded = self._by_way_of(start, points, end, watch)
        return plan_along(
            waypoints,
            config.pose_spacing,
            final_yaw(config.goal_heading_mode, start, goal, waypoints),
            way_out=direct.way_out,
            cost=cost,
            goal_moved=direct.goal_moved,
            expanded=expanded,
            seconds=0.0,
            made_by=self._made_by,
        )

    def _by_way_of(
        self, start: Pose, points: list[Point], end: Pose, watch: Watch
    ) -> tuple[NDArray[np.float64], float, int]:
        """Waypoints, cost and cells expanded: onto the lanes, along their `points`, and off."""
        view, costmap, _ = self.request
        onto = self._floor.reach(start, points[0], watch)
        off = self._floor.reach(points[-1], end, watch)
        if onto is None or off is None:
            raise PlanningError(Reason.NO_PATH, "the floor does not connect the ends to the lanes")
        # An end that lies on its lane takes the joint's place exactly.
        waypoints = np.array([*onto.waypoints, *points[1:-1], *off.waypoints[:-1], end])
        cost = onto.cost + cost_if_safe(view, costmap, points, allow_way_out=False) + off.cost
        return waypoints, cost, onto.expanded + off.expanded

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
