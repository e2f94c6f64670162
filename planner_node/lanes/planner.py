"""Planning over a graph of lanes on a map: what lasts from one request to the next."""

from itertools import count
from typing import Any

from planner_node.concurrency.budget import Budget, Cancelled
from planner_node.geometry.poses import Pose, checked_pose
from planner_node.lanes.detours import is_open
from planner_node.lanes.route_graph import Edge, GraphRoute, RouteGraph, checked_options
from planner_node.lanes.router import LaneRouter
from planner_node.planner import Planner
from planner_node.planners.plan import Plan
from planner_node.planners.request import Watch
from planner_node.tours.tour import tour_by

_serial_numbers = count()


class LanePlanner:
    """A `PlannerSource`. `options` are those of `RouteGraph.route`."""

    def __init__(self, planner: Planner, graph: RouteGraph, **options: Any) -> None:
        self.graph, self.options = graph, options
        self._serial_number = next(_serial_numbers)  # tells its plans from those of other graphs
        self._planner = planner

    def open_lanes(self) -> list[Edge]:
        """Those that are not closed, and on which nothing stands on the newest map."""
        model, places = self._planner.begin().request.model, self.graph.nodes
        lanes = self.graph.unclosed_lanes()
        return [lane for lane in lanes if is_open(model, places[lane[0]], places[lane[1]])]

    def begin(self, cancelled: Cancelled = None, goals: int = 1) -> LaneRouter:
        """The option `max_planning_time`, where it is given, takes the parameter's place."""
        floor = self._planner.begin(cancelled, goals)
        view, budget = floor.request.view, floor.request.budget
        options: dict[str, Any] = {
            "max_planning_time": view.config.max_planning_time
        } | self.options
        seconds = checked_options(**options).max_planning_time
        floor.request.budget = Budget(seconds, budget.poll_cancel, goals)
        # A plan that was made with other lanes closed is not kept to.
        graph = self.graph.without()
        made_by = f"lanes {self._serial_number} {hash(graph.closed):x} {view.config_checksum}"
        return LaneRouter(graph, self.options, floor, made_by)

    tour = tour_by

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
        router = self.begin(cancelled)
        plan = router.plan(start, goal, tolerance, watch)
        nodes = router.last_route and router.last_route.nodes
        return nodes or GraphRoute([self.graph.nearest(start)], 0.0, 0, 0), plan
