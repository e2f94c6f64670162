"""Between the node's topics and a `Tracker`, which holds the rules for following a goal."""

import time
from collections.abc import Callable
from functools import partial

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node

from planner_node import Planner, PlanningError, tracking
from planner_node.planners.interface import PlannerSource
from planner_node.ros.common.messages import path_message
from planner_node.ros.common.qos import LATCHED
from planner_node.ros.common.timers import steady_timer
from planner_node.ros.planner_node.displays import Displays
from planner_node.ros.planner_node.frames import Frames
from planner_node.ros.planner_node.map_feed import MapFeed
from planner_node.ros.planner_node.reports import Reports
from planner_node.ros.planner_node.sent_stops import SentStops
from planner_node.ros.planner_node.worker import Worker

TICK = 0.1  # seconds


class GoalFollower:
    """`ready_planner` gives the one that plans goals, or raises while the node cannot plan."""

    def __init__(
        self,
        node: Node,
        world: Planner,
        ready_planner: Callable[[], PlannerSource],
        maps: MapFeed,
        frames: Frames,
        worker: Worker,
        displays: Displays,
        reports: Reports,
    ) -> None:
        self.planner, self._world = ready_planner, world
        self.tracker = tracking.Tracker(world, self, self._submit, self._on_event, time.monotonic)
        self._maps, self._clock = maps, node.get_clock()
        self._frames, self._worker = frames, worker
        self._displays, self._reports = displays, reports
        self._publisher = node.create_publisher(Path, "plan", LATCHED)
        self._timer = steady_timer(node, TICK, self._tick)
        self._stops: SentStops | None = None

    def follow(self, poses: list[PoseStamped]) -> None:
        try:
            stops = SentStops(poses, self._frames, self._maps)
        except PlanningError as error:
            self.tracker.refuse(error)
            return
        if self._timer.is_canceled():  # resetting a running one would put off its next tick
            self._timer.reset()
        if self.tracker.state is not tracking.State.IDLE and stops.repeats(self._stops):
            self.tracker.renew()
        else:
            self._stops = stops
            self.tracker.follow(stops.in_map_frame)

    def drop(self) -> bool:
        """Forget the goal and withdraw its path. False if there was none."""
        self._displays.show_goals([])
        return self.tracker.drop()

    def robot(self) -> tracking.RobotPose:
        pose = self._frames.start(self._maps.frame)
        seconds = self._clock.now().nanoseconds / 1e9
        return tracking.RobotPose(pose, seconds if self._frames.follows_robot else None)

    def _tick(self) -> None:
        self.tracker.tick()
        if self.tracker.state is tracking.State.IDLE:
            self._timer.cancel()

    def _submit(self, attempt: tracking.Attempt) -> None:
        job = partial(self._displays.watching, self._maps.grid, attempt.run)
        self._worker.submit(job, partial(self.tracker.finish, attempt))

    def _on_event(self, event: tracking.Event) -> None:
        match event:
            case tracking.PathFound(plan, stops, why):
                self._publisher.publish(path_message(self._maps.header(), plan.poses))
                self._reports.planned(plan, why)
                self._displays.show_goals(stops)
                self._displays.show_path(plan, self._world.config)
            case tracking.PathWithdrawn():
                self._publisher.publish(path_message(self._maps.header()))
                self._displays.show_path(None, self._world.config)
            case tracking.Failed(error, stops):
                self._reports.failed(error)
                self._displays.show_goals(stops, error)
            case tracking.Visited(stop, remaining):
                self._reports.visited(stop, len(remaining))
                self._displays.show_goals(remaining)
            case tracking.Arrived():
                self._displays.show_goals([])
                self._reports.ended("ARRIVED", "arrived at the goal")
