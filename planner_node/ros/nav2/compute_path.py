"""The actions `compute_path_to_pose` and `compute_path_through_poses`."""

from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration

from planner_node import OccupancyMap, Plan
from planner_node.errors import PlanningError, Reason, as_planning_error
from planner_node.planners.plan import join_plans
from planner_node.planners.request import Watch, check_count
from planner_node.ros.common.distro import error_code, goal_poses, with_fields
from planner_node.ros.common.messages import path_message
from planner_node.ros.common.qos import REQUESTS
from planner_node.ros.nav2.turns import Turns
from planner_node.ros.planner_node.frames import Pose
from planner_node.tracking.replanning import MAX_GOALS, Itinerary, LegError

RESULT_LIFETIME = 10  # seconds, as in Nav2; rclpy would keep every path for 15 minutes

# The stock trees try recoveries only after UNKNOWN, TIMEOUT and NO_VALID_PATH. Clearing the costmap
# or backing up often frees an end, so START_OCCUPIED and GOAL_OCCUPIED would give up too soon.
CODE_OF_REASON = {
    Reason.START_OCCUPIED: "NO_VALID_PATH",
    Reason.GOAL_OCCUPIED: "NO_VALID_PATH",
    Reason.NO_PATH: "NO_VALID_PATH",
    Reason.NO_MAP: "TIMEOUT",
    Reason.TIMEOUT: "TIMEOUT",
    Reason.START_OUTSIDE_MAP: "START_OUTSIDE_MAP",
    Reason.GOAL_OUTSIDE_MAP: "GOAL_OUTSIDE_MAP",
    Reason.TF_ERROR: "TF_ERROR",
    Reason.INVALID_PLANNER: "INVALID_PLANNER",
    Reason.NO_VIAPOINTS_GIVEN: "NO_VIAPOINTS_GIVEN",
}


class ComputePath:
    def __init__(self, node: Any, action: Any, name: str) -> None:
        """`node` is the `PlannerServer`."""
        self._node, self._action = node, action
        self._turns = Turns(node)
        self._itinerary = Itinerary()
        self._server = ActionServer(
            node,
            action,
            name,
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if node.active else GoalResponse.REJECT,
            cancel_callback=self._cancel,
            goal_service_qos_profile=REQUESTS,
            result_service_qos_profile=REQUESTS,
            result_timeout=RESULT_LIFETIME,
        )

    def _cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        self._turns.withdraw(handle)
        return CancelResponse.ACCEPT

    async def _execute(self, handle: ServerGoalHandle) -> Any:
        try:
            if not await self._turns.take(handle):
                raise PlanningError(Reason.PREEMPTED, "a newer goal took this one's place")
            try:
                result = await self._compute(handle)
            finally:
                self._turns.release()
        except Exception as error:
            return self._failed(handle, as_planning_error(error))
        if handle.is_cancel_requested:
            return self._failed(
                handle, PlanningError(Reason.CANCELLED, "the request was cancelled")
            )
        handle.succeed()
        return result

    async def _compute(self, handle: ServerGoalHandle) -> Any:
        node, request = self._node, handle.request
        stops = goal_poses(request)
        if not stops:
            raise PlanningError(Reason.NO_VIAPOINTS_GIVEN, "the list of goals is empty")
        check_count("goals", len(stops), MAX_GOALS)
        node.check_planner_id(request.planner_id)

        def cancelled() -> bool:
            return handle.is_cancel_requested or not node.active

        grid = await node.current_costmap(cancelled)
        header = node.maps.header()
        if request.use_start:
            start = node.frames.resolve("start", request.start, header.frame_id)
        else:
            start = node.frames.robot(header.frame_id)
        goals = [node.frames.resolve("goal", stop, header.frame_id) for stop in stops]

        def job() -> tuple[Plan, int, Path]:
            legs = self._plan_legs(grid, start, goals, cancelled, hasattr(request, "goals"))
            plan = join_plans(legs)
            return plan, len(legs), path_message(header, plan.poses)

        plan, reached, path = await node.worker.run(job)
        node.announce(plan, path)
        result = self._action.Result(
            path=path, planning_time=Duration(seconds=plan.seconds).to_msg()
        )
        if reached < len(goals):
            node.log.warning("partial", f"planned only {reached} of {len(goals)} goals")
            with_fields(result, last_reached_index=reached - 1)
        return result

    def _plan_legs(
        self,
        grid: OccupancyMap,
        start: Pose,
        goals: list[Pose],
        cancelled: Callable[[], bool],
        may_stop_short: bool,
    ) -> list[Plan]:
        node = self._node

        def plan(watch: Watch) -> list[Plan]:
            return self._itinerary.plan(
                node.planner, start, goals, cancelled=cancelled, watch=watch
            )

        try:
            return node.displays.watching(grid, plan)
        except LegError as error:
            allowed = may_stop_short and node.settings.allow_partial_planning
            if allowed and error.reached and error.reason is not Reason.CANCELLED:
                return error.reached
            raise

    def _failed(self, handle: ServerGoalHandle, failure: PlanningError) -> Any:
        result = self._action.Result(path=path_message(self._node.maps.header()))
        if handle.is_cancel_requested:
            self._node.reports.ended("CANCELLED", "the request was cancelled")
            handle.canceled()
            return result
        self._node.reports.failed(failure)
        handle.abort()
        code = error_code(result, CODE_OF_REASON.get(failure.reason, "UNKNOWN"))
        return with_fields(result, error_code=code, error_msg=failure.summary)
