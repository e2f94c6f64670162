"""The `planner_node` executable: a clicked goal in, a path out."""

from functools import partial

from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import Trigger

from planner_node import OccupancyMap, Plan, PlannerConfig, RouteGraph
from planner_node.errors import PlanningError, Reason, as_planning_error
from planner_node.planners.interface import PlannerSource
from planner_node.ros.common.messages import path_message
from planner_node.ros.common.qos import NEWEST, REQUESTS
from planner_node.ros.common.spin import spin
from planner_node.ros.planner_node.core import PlanningNode
from planner_node.ros.planner_node.frames import Pose, checked_pose
from planner_node.ros.planner_node.goal_follower import GoalFollower
from planner_node.ros.planner_node.lane_source import LaneSource
from planner_node.ros.planner_node.settings import NodeSettings
from planner_node.tours.tour import MAX_STOPS

MAX_TRIES = 5  # of one make_plan request


class PlannerNode(PlanningNode[NodeSettings]):
    def __init__(self) -> None:
        super().__init__("planner_node", map_topic="map")
        self._map_frame = self.maps.frame
        self._lanes = LaneSource(self, self.planner, self.maps)
        self._follower = GoalFollower(
            self,
            self.planner,
            self._ready_planner,
            self.maps,
            self.frames,
            self.worker,
            self.displays,
            self.reports,
        )
        self._tracker = self._follower.tracker
        # Made first, since rclpy serves in this order: a start sent just before a goal comes first.
        self.create_subscription(PoseWithCovarianceStamped, "initialpose", self._on_start, NEWEST)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, NEWEST)
        self.create_subscription(PoseArray, "tour_goals", self._on_tour, NEWEST)
        self.create_service(Trigger, "cancel_goal", self._cancel_goal, qos_profile=REQUESTS)
        self.create_service(
            GetPlan,
            "make_plan",
            self._make_plan,
            qos_profile=REQUESTS,
            callback_group=ReentrantCallbackGroup(),
        )
        self.start(PlannerConfig(), NodeSettings())

    def configure(self, config: PlannerConfig, settings: NodeSettings) -> None:
        file = settings.graph_file
        is_new = file != self._lanes.file
        graph = RouteGraph.load(file) if file and is_new else None
        super().configure(config, settings)
        self._tracker.settings = settings
        if is_new:
            self._lanes.use(file, graph)
            self._tracker.start_over()

    def on_map(self, grid: OccupancyMap) -> None:
        super().on_map(grid)
        if self.maps.frame != self._map_frame:
            self._map_frame = self.maps.frame
            self._tracker.frame_changed()

    def world_changed(self) -> None:
        self._tracker.world_changed()

    def config_changed(self) -> None:
        self._tracker.start_over()

    def activity_changed(self) -> None:
        if self.active:
            self.log.info("ready", f"ready: waiting for a map on {self.maps.topic}, and for goals")
        else:
            self._follower.drop()

    def _on_goal(self, message: PoseStamped) -> None:
        self._follower.follow([message])

    def _on_tour(self, message: PoseArray) -> None:
        poses = message.poses[: MAX_STOPS + 1]  # one too many is enough to refuse them
        self._follower.follow([PoseStamped(header=message.header, pose=pose) for pose in poses])

    def _on_start(self, message: PoseWithCovarianceStamped) -> None:
        stamped = PoseStamped(header=message.header, pose=message.pose.pose)
        try:
            checked_pose("start", stamped)
        except PlanningError as failure:
            self.reports.failed(failure)
            return
        self.frames.clicked_start = stamped
        if not self.frames.follows_robot:
            self._tracker.start_moved()

    def _cancel_goal(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "cancelled the goal" if self._follower.drop() else "no goal was active"
        self.reports.ended("CANCELLED", response.message)
        return response

    async def _make_plan(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        try:
            plan = await self._plan_on_newest_map(request)
            response.plan = path_message(self.maps.header(), plan.poses)
            self.reports.planned(plan, quietly=True)
        except Exception as error:
            response.plan = path_message(self.maps.header())
            self.reports.failed(as_planning_error(error))
        return response

    async def _plan_on_newest_map(self, request: GetPlan.Request) -> Plan:
        """Plans again if the map, the mask or a parameter has forbidden the path meanwhile."""
        for _ in range(MAX_TRIES):
            planner, frame = self._ready_planner(), self.maps.frame
            start = self.frames.resolve("start", request.start, frame)
            goal = self.frames.resolve("goal", request.goal, frame)
            plan = await self.worker.run(
                partial(self._plan, planner, start, goal, request.tolerance)
            )
            is_current = self._ready_planner() is planner and self.maps.frame == frame
            if is_current and self.planner.is_clear(plan):
                return plan
        message = f"the map blocked {MAX_TRIES} paths in a row while they were planned; ask again"
        raise PlanningError(Reason.NO_PATH, message)

    def _plan(self, planner: PlannerSource, start: Pose, goal: Pose, tolerance: float) -> Plan:
        """On the planning thread."""
        return planner.begin(lambda: self.worker.stopping).plan(start, goal, tolerance or None)

    def _ready_planner(self) -> PlannerSource:
        self.ready_map()
        return self._lanes.planner()


def main() -> int:
    return spin(PlannerNode)
