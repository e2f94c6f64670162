"""The `planner_server` executable: takes the place of Nav2's, on the user's global costmap."""

import time
from collections.abc import Callable
from typing import Any

from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav2_msgs.srv import IsPathValid
from nav_msgs.msg import Path
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from planner_node import OccupancyMap, Plan
from planner_node.errors import PlanningError, Reason, as_planning_error
from planner_node.geometry.polyline import beyond, progress_along
from planner_node.ros.common.distro import with_fields
from planner_node.ros.common.messages import frame_of, points_from
from planner_node.ros.common.qos import NEWEST, REQUESTS
from planner_node.ros.common.spin import spin
from planner_node.ros.common.timers import steady_timer
from planner_node.ros.nav2 import robot_size
from planner_node.ros.nav2.bond import Bond
from planner_node.ros.nav2.compute_path import ComputePath
from planner_node.ros.nav2.costmap_link import CostmapClearing, CostmapLifecycle
from planner_node.ros.planner_node.core import PlanningNode
from planner_node.ros.planner_node.settings import SERVER_CONFIG, ServerSettings

WAIT_POLL = 0.02  # seconds
# Parameters of the stock server that mean nothing here, so a user's file may keep them.
STOCK_PARAMETERS = (
    "action_server_result_timeout",
    "costmap_update_timeout",
    "expected_planner_frequency",
    "introspection_mode",
    "service_introspection_mode",
)


class PlannerServer(PlanningNode[ServerSettings]):
    def __init__(self) -> None:
        super().__init__("planner_server", map_topic="global_costmap/costmap")
        self.declare_parameter("planner_plugins", ["GridBased"])  # RViz's selector reads it, too
        self._plans = self.create_publisher(Path, "plan", NEWEST)
        self._bond = Bond(self)
        self._size = robot_size.RobotSize(self)
        self._clearing = CostmapClearing(self)
        self._costmap_lifecycle = CostmapLifecycle(self)
        self._actions = (
            ComputePath(self, ComputePathToPose, "compute_path_to_pose"),
            ComputePath(self, ComputePathThroughPoses, "compute_path_through_poses"),
        )
        self.create_service(
            IsPathValid,
            "is_path_valid",
            self._is_path_valid,
            qos_profile=REQUESTS,
            callback_group=ReentrantCallbackGroup(),
        )
        self._sleepers: list[Future] = []
        self._alarm = steady_timer(self, WAIT_POLL, self._wake_sleepers)
        self.start(SERVER_CONFIG, ServerSettings(autostart=False), STOCK_PARAMETERS)

    def on_map(self, grid: OccupancyMap) -> None:
        if self._clearing.accepts(grid):
            super().on_map(grid)

    def activity_changed(self) -> None:
        self._bond.keep(self.settings.bond_heartbeat_period if self.active else 0)

    def check_planner_id(self, name: str) -> None:
        names = self.get_parameter("planner_plugins").value
        if name and name not in names:
            raise PlanningError(
                Reason.INVALID_PLANNER, f"planner_id {name!r} is not in planner_plugins {names}"
            )

    async def current_costmap(self, cancelled: Callable[[], bool]) -> OccupancyMap:
        """Wait up to `costmap_wait` for all that a plan needs."""
        deadline = time.monotonic() + self.settings.costmap_wait
        while True:
            try:
                return self._current_costmap()
            except PlanningError as failure:
                if (
                    failure.reason is not Reason.NO_MAP
                    or cancelled()
                    or time.monotonic() > deadline
                ):
                    raise
            sleeper = Future(executor=self.executor)
            if not self._sleepers:
                self._alarm.reset()
            self._sleepers.append(sleeper)
            await sleeper

    def announce(self, plan: Plan, path: Path) -> None:
        self.reports.planned(plan, quietly=True)
        if self._plans.get_subscription_count():
            self._plans.publish(path)

    def _current_costmap(self) -> OccupancyMap:
        grid = self.ready_map()
        if not self.count_publishers(self.maps.topic):
            raise PlanningError(Reason.NO_MAP, f"nothing publishes {self.maps.topic} any more")
        if self._size.silence() > self.settings.costmap_wait:
            raise PlanningError(
                Reason.NO_MAP, f"the costmap has stopped updating {self.maps.topic}"
            )
        if self._clearing.awaits_grid:
            raise PlanningError(
                Reason.NO_MAP, f"no grid has come on {self.maps.topic} since it was cleared"
            )
        if not self._size.is_known:
            message = (
                f"no footprint with its TF has come on {robot_size.TOPIC}; or set robot_radius"
            )
            raise PlanningError(Reason.NO_MAP, message)
        return grid

    def _wake_sleepers(self) -> None:
        self._alarm.cancel()
        while self._sleepers:
            self._sleepers.pop().set_result(None)

    async def _is_path_valid(self, request: Any, response: Any) -> Any:
        """Judges the whole path ahead of the robot, between its poses too."""
        try:
            self.ready_map()
            if frame_of(request.path.header, self.maps.frame) != self.maps.frame:
                raise PlanningError(
                    Reason.TF_ERROR, f"the path is not in the frame {self.maps.frame}"
                )
            try:
                robot = self.frames.robot(self.maps.frame)
            except PlanningError:
                robot = None

            points = points_from(request.path)
            if len(points) and robot is not None:
                points = beyond(points, progress_along(points, robot)[0])
            valid = self.planner.is_clear(points)
            return with_fields(response, is_valid=valid, success=True)
        except Exception as error:
            self.reports.failed(as_planning_error(error))
            return with_fields(response, is_valid=False, success=False)


def main() -> int:
    return spin(PlannerServer)


if __name__ == "__main__":
    raise SystemExit(main())
