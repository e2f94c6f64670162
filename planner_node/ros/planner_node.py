"""The `planner_node` executable: a clicked goal in, a path out."""

from functools import partial

from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import Trigger

from planner_node import PlannerConfig, RouteGraph
from planner_node.matrix import MAX_POINTS
from planner_node.ros.core import PlanningNode
from planner_node.ros.failure import Failure
from planner_node.ros.frames import checked_pose
from planner_node.ros.goal_follower import GoalFollower
from planner_node.ros.lane_source import LaneSource
from planner_node.ros.messages import path_message
from planner_node.ros.qos import NEWEST, REQUESTS
from planner_node.ros.settings import NodeSettings
from planner_node.ros.spin import spin


class PlannerNode(PlanningNode[NodeSettings]):
    def __init__(self) -> None:
        super().__init__("planner_node", map_topic="map")
        self._lanes = LaneSource(self)
        self._follower = GoalFollower(self, self._lanes.finder)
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
        if is_new:
            self._lanes.use(file, graph)
            self._follower.start_over()

    def world_changed(self) -> None:
        self._follower.world_changed()

    def config_changed(self) -> None:
        self._follower.start_over()

    def activity_changed(self) -> None:
        if self.active:
            self.log.info("ready", f"ready: waiting for a map on {self.maps.topic}, and for goals")
        else:
            self._follower.drop()

    def _on_goal(self, message: PoseStamped) -> None:
        self._follower.follow([message])

    def _on_tour(self, message: PoseArray) -> None:
        poses = message.poses[:MAX_POINTS]  # one too many is enough to refuse them
        self._follower.follow([PoseStamped(header=message.header, pose=pose) for pose in poses])

    def _on_start(self, message: PoseWithCovarianceStamped) -> None:
        stamped = PoseStamped(header=message.header, pose=message.pose.pose)
        try:
            checked_pose("start", stamped)
        except Failure as failure:
            self.reports.failed(failure)
            return
        self.frames.clicked_start = stamped
        if not self.frames.follows_robot:
            self._follower.start_moved()

    def _cancel_goal(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "cancelled the goal" if self._follower.drop() else "no goal was active"
        self.reports.ended("CANCELLED", response.message)
        return response

    async def _make_plan(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        header = self.header()
        try:
            self.ready_map()
            plan = await self.worker.run(
                partial(
                    self._lanes.finder(),
                    self.frames.resolve("start", request.start, header.frame_id),
                    self.frames.resolve("goal", request.goal, header.frame_id),
                    tolerance=request.tolerance or None,
                    cancelled=lambda: self.worker.stopping,
                )
            )
            response.plan = path_message(header, plan.poses)
            self.reports.planned(plan, quietly=True)
        except Exception as error:
            response.plan = path_message(header)
            self.reports.failed(Failure.of(error))
        return response


def main() -> int:
    return spin(PlannerNode)


if __name__ == "__main__":
    raise SystemExit(main())
