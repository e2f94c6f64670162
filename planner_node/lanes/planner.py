"""Planning over a graph of lanes on a map: blocked lanes are avoided, and the ends joined on."""

import math
import time
from dataclasses import replace
from itertools import count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Budget, Cancelled, Poll, never_stop, polled
from planner_node.concurrency.prepared import Prepared
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.polyline import nearest_on
from planner_node.geometry.poses import Point, Pose, checked_pose
from planner_node.lanes.joints import GOAL, LEEWAY, START, Edge, Joint, Joints, is_open
from planner_node.lanes.route_graph import GraphRoute, RouteGraph, checked_options
from planner_node.planner import Planner
from planner_node.planners.grid.checking import cost_if_safe
from planner_node.planners.grid.planner import GridPlanner
from planner_node.planners.plan import Plan, final_yaw, plan_along
from planner_node.planners.request import Watch
from planner_node.planners.shaped.corners import TurnError
from planner_node.planners.shaped.planner import ShapedPlanner

FloorPlanner = GridPlanner | ShapedPlanner

_serial_numbers = count()


class LanePlanner:
    """A `PlannerSource`. `options` are those of `RouteGraph.route`."""

    def __init__(self, planner: Planner, graph: RouteGraph, **options: Any) -> None:
        self.graph, self.options = graph, options
        self.serial_number = next(_serial_numbers)  # tells its plans from those of other graphs
        self._planner = planner
        self._open_lanes: Prepared[list[Edge]] = Prepared()

    def open_lanes(self) -> list[Edge]:
        """Those that are safe on the newest map."""
        return self._open_on(self._planner.costmap(), never_stop)

    def begin(self, cancelled: Cancelled = None, goals: int = 1) -> "LaneRouter":
        """The option `max_planning_time`, where it is given, takes the parameter's place."""
        floor = self._planner.begin(cancelled, goals)
        view, costmap, budget = floor.request
        open_lanes = self._open_on(costmap, budget.poll_cancel)
        options: dict[str, Any] = {
            "max_planning_time": view.config.max_planning_time
        } | self.options
        budget = Budget(checked_options(**options).max_planning_time, budget.poll_cancel, goals)
        return LaneRouter(self, floor.within(budget), open_lanes)

    def plan(self, start: Pose, goal: Pose, **options: Any) -> Plan:
        """As `Planner.plan`, with its keywords."""
        return self.route(start, goal, **options)[1]

    def route(
        self,
        start: Pose,
        goal: Pose,
        *,
        tolerance: float | None = None,
        cancelled: Cancelled = None,
        watch: Watch = None,
    ) -> tuple[GraphRoute, Plan]:
        """The route begins and ends at the nodes nearest to where the path joins the lanes."""
        start, goal = checked_pose("start", start), checked_pose("goal", goal)
        return self.begin(cancelled).route(start, goal, tolerance, watch)

    def _open_on(self, costmap: Costmap, poll: Poll) -> list[Edge]:
        def check(_: object) -> list[Edge]:
            places = self.graph.nodes
            return [e for e in self.graph.lanes() if is_open(costmap, places[e[0]], places[e[1]])]

        return self._open_lanes.get(costmap, check, poll)


class LaneRouter:
    """The `PathPlanner` of a `LanePlanner`. `floor` plans onto the lanes and off them."""

    def __init__(self, lanes: LanePlanner, floor: FloorPlanner, open_lanes: list[Edge]) -> None:
        self.request = floor.request
        self._graph, self._options = lanes.graph, lanes.options
        self._open_lanes = open_lanes
        # For a shaped robot the route is found for its base point, and its corners are then turned.
        self._shaped = floor if isinstance(floor, ShapedPlanner) else None
        self._floor = floor.for_the_base_point() if isinstance(floor, ShapedPlanner) else floor
        self._made_by = f"lanes {lanes.serial_number} {floor.request.view.config_checksum}"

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
        joints = Joints(graph, self._floor)
        entries, exits = joints.nearest(start, START), joints.nearest(end, GOAL)
        places = graph.nodes | {START: entries[0].place, GOAL: exits[0].place}
        edges = self._open_lanes + joints.edges(entries, exits)
        failure = None
        while True:  # a shaped robot goes another way, if it cannot turn onto one of the lanes
            try:
                joined = RouteGraph(places, polled(edges, poll), directed=True)
                route = joined.search(START, GOAL, poll, **self._options)
                points = [places[name] for name in route.nodes]
                plan = self._line(start, goal, points, direct, watch)
                if self._shaped:
                    plan = self._shaped.plan_along(start, goal, plan, tolerance)
            except TurnError as error:
                gaps = [nearest_on(np.array(leg), error.place)[1] for leg in pairwise(points)]
                if min(gaps) > LEEWAY:  # it is on the way to the lanes, or from them
                    raise
                lane = list(pairwise(route.nodes))[gaps.index(min(gaps))]
                failure, edges = failure or error, [edge for edge in edges if edge[:2] != lane]
            except PlanningError as error:
                raise failure if failure and error.reason is Reason.NO_PATH else error from None
            else:
                plan = replace(plan, seconds=time.monotonic() - began)
                return self._between_nodes(route, entries[0], exits[0]), plan

    def _line(
        self, start: Pose, goal: Pose, points: list[Point], direct: Plan, watch: Watch
    ) -> Plan:
        """By way of the points, between the ends of the `direct` plan over the floor."""
        config, end = self.request.view.config, direct.waypoints[-1].tolist()
        points = points[:1] + [b for a, b in pairwise(points) if math.dist(a, b) > 1e-6]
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

    def _between_nodes(self, route: GraphRoute, entry: Joint, leaving: Joint) -> GraphRoute:
        """The same route in the graph's own nodes and edges."""
        edges = self._graph.edges
        nodes = route.nodes[1:-1] or [entry.nearer_node]
        if entry.nearer_node != nodes[0] and nodes[0] in edges[entry.nearer_node]:
            nodes.insert(0, entry.nearer_node)
        if leaving.nearer_node != nodes[-1] and leaving.nearer_node in edges[nodes[-1]]:
            nodes.append(leaving.nearer_node)
        return route._replace(nodes=nodes, cost=sum(edges[a][b] for a, b in pairwise(nodes)))
