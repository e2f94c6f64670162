"""The active goal, from the click until the robot arrives. The rules are in tracking.py."""

import math
import time
from dataclasses import dataclass, field
from functools import partial

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from planner_node import OccupancyMap, Plan, tracking
from planner_node.ros.core import PlanningNode
from planner_node.ros.failure import Failure
from planner_node.ros.frames import Pose, checked_pose
from planner_node.ros.messages import frame_of, path_message, pose_message
from planner_node.ros.qos import LATCHED
from planner_node.ros.settings import NodeSettings

TICK = 0.1  # seconds
RETRY_PERIOD = 1.0
BLOCKED_GRACE = 0.5  # seconds that a blocked path may stand while its successor is planned
NOT_READY = ("NO_MAP", "NO_START")  # the goal waits; nothing has failed


@dataclass
class Goal:
    """Times are on the monotonic clock: patience must run out even if simulated time stops."""

    stamped: PoseStamped
    route: Plan | None = None
    wants_path: bool = True  # publish the next plan, even if the old one could stand
    pathless_since: float = field(default_factory=time.monotonic)
    next_try: float = 0.0
    blocked_since: float = math.inf
    reason: str = ""  # of the last failure, while there is no path
    arrival: tracking.Arrival = field(default_factory=tracking.Arrival)


class GoalFollower:
    """Owns the `plan` topic. At most one plan is under way; what changes meanwhile is seen next."""

    def __init__(self, node: PlanningNode[NodeSettings]) -> None:
        self._node = node
        self._publisher = node.create_publisher(Path, "plan", LATCHED)
        self._timer = node.create_steady_timer(TICK, self._tick)
        self._timer.cancel()
        self._goal: Goal | None = None
        self._path_stands = False
        self._busy = self._again = False

    def follow(self, stamped: PoseStamped) -> None:
        old, self._goal = self._goal, Goal(stamped)
        stamped.header.frame_id = frame_of(stamped.header, "")
        if old is not None and old.stamped.pose == stamped.pose:
            self._goal.route = old.route
        self._timer.reset()
        self.reconsider()

    def drop(self) -> bool:
        """Forget the goal and withdraw its path. False if there was none."""
        had_goal, self._goal = self._goal is not None, None
        self._timer.cancel()
        self._publish(None)
        self._node.displays.show_goal(None)
        return had_goal

    def start_over(self) -> None:
        """Plan afresh, without regard to the route in hand."""
        if self._goal is not None and self._goal.route is not None:
            self._goal = Goal(self._goal.stamped)
        self.reconsider()

    def start_moved(self) -> None:
        if self._goal is not None:
            self._goal.wants_path = True
        self.reconsider()

    def reconsider(self) -> None:
        goal, node = self._goal, self._node
        self._again = self._busy
        if goal is None or self._busy or time.monotonic() < goal.next_try:
            return
        if goal.reason and time.monotonic() - goal.pathless_since > node.settings.goal_patience:
            self._give_up(goal)
            return
        try:
            checked_pose("goal", goal.stamped)
            grid = node.ready_map()
            target = self._pinned(goal)
            start = node.frames.start(node.maps.frame)
        except Failure as failure:
            self._fail(goal, failure)
            return
        self._busy = True
        forced, goal.wants_path = goal.wants_path or self._strayed(goal, start), False
        job = partial(self._plan, goal, goal.route, grid, start, target, forced)
        node.worker.submit(job, partial(self._planned, goal, target))

    def _pinned(self, goal: Goal) -> Pose:
        """The goal in the map's frame, for good: in `base_link` it would move with the robot."""
        node = self._node
        target = node.frames.resolve("goal", goal.stamped, node.maps.frame)
        if goal.stamped.header.frame_id != node.maps.frame:
            goal.stamped = PoseStamped(header=node.header(), pose=pose_message(target))
            goal.route = None
        return target

    def _plan(
        self,
        goal: Goal,
        in_hand: Plan | None,
        grid: OccupancyMap,
        start: Pose,
        target: Pose,
        forced: bool,
    ) -> Plan | None:
        """On the planning thread. None means that the published path may stand."""
        node = self._node
        blocked = in_hand is not None and tracking.is_blocked(node.planner, in_hand)
        if blocked:
            goal.blocked_since = time.monotonic()

        def cancelled() -> bool:
            return goal is not self._goal or node.worker.stopping

        replan = partial(tracking.replan, node.planner, start, target, in_hand, cancelled=cancelled)
        plan, kept = node.displays.watching(grid, replan)
        return None if kept and not (forced or blocked) else plan

    def _planned(self, goal: Goal, target: Pose, outcome: Plan | Failure | None) -> None:
        self._busy = False
        goal.blocked_since = math.inf
        if goal is self._goal and goal.stamped.header.frame_id == self._node.maps.frame:
            if isinstance(outcome, Failure):
                self._fail(goal, outcome)
            elif outcome is not None:
                goal.route, goal.reason = outcome, ""
                self._publish(outcome)
                self._node.reports.planned(outcome)
                self._node.displays.show_goal(target)
        if self._again:
            self.reconsider()

    def _fail(self, goal: Goal, failure: Failure) -> None:
        node, now = self._node, time.monotonic()
        waiting, repeated = failure.reason in NOT_READY, failure.reason == goal.reason
        if goal.route is not None:
            goal.route, goal.pathless_since = None, now
        goal.reason, goal.next_try = failure.reason, 0 if waiting else now + RETRY_PERIOD
        if self._path_stands or not (waiting or repeated):
            self._publish(None)
        if not repeated:
            node.reports.failed(failure)
            node.displays.show_goal(self._place(goal), failure)
        if failure.reason in ("INVALID_REQUEST", "INACTIVE"):
            self._goal = None

    def _place(self, goal: Goal) -> Pose | None:
        try:
            return self._node.frames.resolve("goal", goal.stamped, self._node.maps.frame)
        except Failure:
            return None

    def _give_up(self, goal: Goal) -> None:
        self._goal = None
        patience = self._node.settings.goal_patience
        text = f"dropped the goal: no path within goal_patience ({patience:g} s); send it again"
        self._node.reports.failed(Failure(goal.reason, text))

    def _tick(self) -> None:
        goal = self._goal
        if goal is None:
            self._timer.cancel()
        elif self._busy:
            if self._path_stands and time.monotonic() - goal.blocked_since > BLOCKED_GRACE:
                self._publish(None)
        elif goal.route is None:
            self.reconsider()
        else:
            self._watch_robot(goal, goal.route)

    def _watch_robot(self, goal: Goal, route: Plan) -> None:
        node = self._node
        try:
            pose = node.frames.start(node.maps.frame)
        except Failure as failure:
            self._fail(goal, failure)
            return
        seconds = node.get_clock().now().nanoseconds / 1e9
        if node.frames.follows_robot and goal.arrival.update(
            route, pose, seconds, node.settings.arrival_distance
        ):
            self.drop()
            node.reports.ended("ARRIVED", "arrived at the goal")
        elif self._strayed(goal, pose):
            self.reconsider()

    def _strayed(self, goal: Goal, pose: Pose) -> bool:
        distance = self._node.settings.replan_distance
        return goal.route is not None and tracking.has_strayed(goal.route, pose, distance)

    def _publish(self, plan: Plan | None) -> None:
        self._path_stands = plan is not None
        self._publisher.publish(path_message(self._node.header(), plan.poses if plan else None))
