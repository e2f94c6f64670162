"""The `make_plan` service."""

from collections.abc import Callable
from functools import partial

from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from planner_node import Plan, Planner
from planner_node.errors import PlanningError, Reason, as_planning_error
from planner_node.planners.interface import PlannerSource
from planner_node.ros.common.messages import path_message
from planner_node.ros.common.qos import REQUESTS
from planner_node.ros.planner_node.frames import Frames, Pose
from planner_node.ros.planner_node.map_feed import MapFeed
from planner_node.ros.planner_node.reports import Reports
from planner_node.ros.planner_node.worker import Worker

MAX_TRIES = 5  # for one request


class MakePlan:
    """`ready_planner` gives the one that plans goals, or raises while the node cannot plan."""

    def __init__(
        self,
        node: Node,
        world: Planner,
        ready_planner: Callable[[], PlannerSource],
        maps: MapFeed,
        frames: Frames,
        worker: Worker,
        reports: Reports,
    ) -> None:
        self._world, self._ready_planner, self._maps = world, ready_planner, maps
        self._frames, self._worker, self._reports = frames, worker, reports
        group = ReentrantCallbackGroup()
        node.create_service(
            GetPlan, "make_plan", self._answer, qos_profile=REQUESTS, callback_group=group
        )

    async def _answer(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        try:
            plan = await self._plan_on_newest_map(request)
            response.plan = path_message(self._maps.header(), plan.poses)
            self._reports.planned(plan)
        except Exception as error:
            response.plan = path_message(self._maps.header())
            self._reports.failed(as_planning_error(error))
        return response

    async def _plan_on_newest_map(self, request: GetPlan.Request) -> Plan:
        """Plans again if the map, the mask or a parameter has forbidden the path meanwhile."""
        for _ in range(MAX_TRIES):
            planner, frame = self._ready_planner(), self._maps.frame
            start = self._frames.resolve("start", request.start, frame)
            goal = self._frames.resolve("goal", request.goal, frame)
            job = partial(self._plan, planner, start, goal, request.tolerance)
            plan = await self._worker.run(job)
            is_current = self._ready_planner() is planner and self._maps.frame == frame
            if is_current and self._world.is_clear(plan):
                return plan
        message = f"the map blocked {MAX_TRIES} paths in a row while they were planned; ask again"
        raise PlanningError(Reason.NO_PATH, message)

    def _plan(self, planner: PlannerSource, start: Pose, goal: Pose, tolerance: float) -> Plan:
        """On the planning thread."""
        return planner.begin(lambda: self._worker.stopping).plan(start, goal, tolerance or None)
