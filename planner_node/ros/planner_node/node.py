"""The `planner_node` executable: a clicked goal in, a path out."""

import logging

from geometry_msgs.msg import PoseArray, PoseStamped, PoseWithCovarianceStamped
from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn
from std_srvs.srv import Trigger

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason
from planner_node.config.node_settings import NodeSettings, TrackingSettings
from planner_node.planners.interface import PlannerSource
from planner_node.ros.common.log import LibraryLog, Log
from planner_node.ros.common.parameters import Parameters
from planner_node.ros.common.qos import NEWEST, REQUESTS
from planner_node.ros.common.rclpy_internals import AnsweringLifecycleNode
from planner_node.ros.common.spin import spin
from planner_node.ros.common.timers import steady_timer
from planner_node.ros.planner_node.displays import Displays
from planner_node.ros.planner_node.frames import Frames, checked_pose
from planner_node.ros.planner_node.goal_follower import GoalFollower
from planner_node.ros.planner_node.make_plan import MakePlan
from planner_node.ros.planner_node.map_feed import MapFeed
from planner_node.ros.planner_node.reports import Reports
from planner_node.ros.planner_node.rule_markers import RuleMarkers
from planner_node.ros.planner_node.rule_sources import rule_sources
from planner_node.ros.planner_node.worker import CoalescedJob, Worker
from planner_node.sources.site_sources import SiteSources
from planner_node.tours.tour import MAX_STOPS

HOUSEKEEPING_PERIOD = 1.0  # seconds


class PlannerNode(AnsweringLifecycleNode):
    """Maps are taken in every lifecycle state, since a latched one is sent only once."""

    def __init__(self) -> None:
        super().__init__("planner_node")
        self._is_active = False
        self._log = log = Log(self)
        logging.getLogger("planner_node").addHandler(LibraryLog(log))
        self._planner, self._worker = planner, worker = Planner(), Worker(self)
        self._frames, self._reports = frames, reports = Frames(self, log), Reports(self, log)
        self._maps = maps = MapFeed(self, log, "map", self._on_map)
        self._map_frame = maps.frame
        self._displays = Displays(self, maps.header)
        self._markers = RuleMarkers(self)
        sources = rule_sources(self, log, planner, self._on_rules)
        self._sources = SiteSources(planner, sources, self._on_lanes)
        self._preparation = CoalescedJob(worker, self._prepare, reports.failed)
        self._follower = GoalFollower(
            self, planner, self._ready_planner, maps, frames, worker, self._displays, reports
        )
        self._tracker = self._follower.tracker
        MakePlan(self, planner, self._ready_planner, maps, frames, worker, reports)
        # Made first, since rclpy serves in this order: a start sent just before a goal comes first.
        self.create_subscription(PoseWithCovarianceStamped, "initialpose", self._on_start, NEWEST)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, NEWEST)
        self.create_subscription(PoseArray, "tour_goals", self._on_tour, NEWEST)
        self.create_service(Trigger, "cancel_goal", self._cancel_goal, qos_profile=REQUESTS)
        steady_timer(self, HOUSEKEEPING_PERIOD, self._keep_house)
        try:
            Parameters(self, (PlannerConfig(), NodeSettings(), TrackingSettings()), self._configure)
        except ValueError:
            self.destroy_node()
            raise
        if frames.settings.autostart:
            self.trigger_configure()
            self.trigger_activate()

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._is_active = True
        self._log.info("ready", f"ready: waiting for a map on {self._maps.topic}, and for goals")
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._stop_planning()
        return super().on_deactivate(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._stop_planning()
        return super().on_shutdown(state)

    def destroy_node(self) -> None:
        self._stop_planning()
        self._worker.stop()
        self._frames.close()
        super().destroy_node()

    def _stop_planning(self) -> None:
        if self._is_active:
            self._is_active = False
            self._follower.drop()

    def _ready_planner(self) -> PlannerSource:
        """The one that plans goals, or a `PlanningError` that says why nothing can be planned."""
        if not self._is_active:
            message = "the node is not active; activate it, or set autostart"
            raise PlanningError(Reason.INACTIVE, message)
        if self._planner.grid is None:
            raise PlanningError(Reason.NO_MAP, f"no map has come on {self._maps.topic}")
        return self._sources.ready_planner(self._maps.frame)

    def _configure(
        self,
        names: set[str],
        config: PlannerConfig,
        settings: NodeSettings,
        tracking: TrackingSettings,
    ) -> None:
        """Apply the parameters, or raise ValueError and change nothing."""
        self._sources.use(settings, names)
        self._frames.settings, self._tracker.settings = settings, tracking
        if config != self._planner.config:
            self._planner.config = config
            self._preparation.request()
            self._tracker.start_over()

    def _on_map(self, grid: OccupancyMap) -> None:
        before, config = self._planner.grid, self._planner.config
        self._planner.update_map(grid)
        if before is None:
            height, width = grid.data.shape
            self._log.info("map", f"map of {width} x {height} cells: {grid.describe_bounds()}")
        if "costmap" in self._maps.topic and config.occupied_threshold < 100:
            self._log.once("on a costmap, set occupied_threshold to 100 or it is inflated twice")
        if self._maps.frame != self._map_frame:
            self._map_frame = self._maps.frame
            self._tracker.frame_changed()
        if self._planner.grid is not before:
            self._preparation.request()
            self._tracker.world_changed()
        self._markers.show_zones(self._planner.zones, grid, self._maps.frame)

    def _on_rules(self) -> None:
        self._preparation.request()
        self._tracker.world_changed()
        if self._planner.grid is not None:
            self._markers.show_zones(self._planner.zones, self._planner.grid, self._maps.frame)

    def _on_lanes(self) -> None:
        self._tracker.start_over()
        self._markers.show_lanes(self._sources.graph, self._maps.frame)

    def _prepare(self) -> None:
        """On the planning thread."""
        if self._planner.grid is not None:
            prepared = self._planner.begin(cancelled=lambda: self._worker.stopping)
            self._displays.show_costmap(prepared.request.costmap)

    def _keep_house(self) -> None:
        self._reports.publish()
        if self._maps.grid is not None:
            self._frames.look_for_robot(self._maps.frame)
        if self._displays.wants_costmap():
            self._preparation.request()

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
            self._reports.failed(failure)
            return
        self._frames.clicked_start = stamped
        if not self._frames.follows_robot:
            self._tracker.start_moved()

    def _cancel_goal(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "cancelled the goal" if self._follower.drop() else "no goal was active"
        self._reports.ended("CANCELLED", response.message)
        return response


def main() -> int:
    return spin(PlannerNode)
