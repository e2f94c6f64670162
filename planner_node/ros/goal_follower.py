"""The active goal or tour, from the click until the robot arrives. The rules are in tracking.py."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from geometry_msgs.msg import PoseStamped

from planner_node import OccupancyMap, Plan, tracking
from planner_node.matrix import MAX_POINTS
from planner_node.requests import check_count
from planner_node.ros.core import PlanningNode
from planner_node.ros.failure import Failure
from planner_node.ros.frames import Pose, checked_pose
from planner_node.ros.messages import frame_of, pose_message
from planner_node.ros.mission import Mission
from planner_node.ros.path_topic import PathTopic
from planner_node.ros.settings import NodeSettings
from planner_node.tours import order_stops

TICK = 0.1  # seconds
RETRY_PERIOD = 1.0
NOT_READY = ("NO_MAP", "NO_START")  # the goal waits; nothing has failed
HOPELESS = ("INVALID_REQUEST", "INACTIVE")


class Attempt(NamedTuple):
    """All that the planning thread is told, fixed when the job is submitted."""

    mission: Mission
    grid: OccupancyMap
    find: Callable[..., Plan]
    start: Pose
    targets: list[Pose]
    in_hand: list[Plan]


class Outcome(NamedTuple):
    order: list[int]
    legs: list[Plan]
    kept: bool  # the route in hand is as good, and still safe


class GoalFollower:
    """At most one plan is under way, and what changes meanwhile is seen by the next.

    `finder` gives the function that plans a leg, or raises a `Failure`.
    """

    def __init__(
        self, node: PlanningNode[NodeSettings], finder: Callable[[], Callable[..., Plan]]
    ) -> None:
        self._node, self._finder = node, finder
        self._topic = PathTopic(node)
        self._timer = node.create_steady_timer(TICK, self._tick)
        self._mission: Mission | None = None
        self._busy = self._again = False

    def follow(self, stops: list[PoseStamped]) -> None:
        """What is sent again is the same mission: a periodic sender must not restart it."""
        for stop in stops:
            stop.header.frame_id = frame_of(stop.header, "")
        # Not in another frame, though: the same pose in `base_link` is a new place each time.
        fixed = all(stop.header.frame_id in ("", self._node.maps.frame) for stop in stops)
        request = [stop.pose for stop in stops] if fixed else None
        if self._mission is not None and fixed and request == self._mission.request:
            self._mission.renew()
        else:
            self._mission = Mission(stops, request)
        self._timer.reset()
        self.reconsider()

    def drop(self) -> bool:
        """Forget the mission and withdraw its path. False if there was none."""
        had_one, self._mission = self._mission is not None, None
        self._topic.publish(None)
        self._node.displays.show_goals([])
        return had_one

    def start_over(self) -> None:
        """Plan afresh, without regard to the route in hand."""
        if (old := self._mission) is not None and not old.reason:
            self._mission = Mission(old.stops, old.request, old.ordered)
        self.world_changed()

    def start_moved(self) -> None:
        if self._mission is not None:
            self._mission.wants_path = True
        self.reconsider()

    def world_changed(self) -> None:
        self.reconsider()
        self._topic.recheck()

    def reconsider(self) -> None:
        mission, node, now = self._mission, self._node, time.monotonic()
        self._again = self._busy
        if mission is None or self._busy or now < mission.next_try:
            return
        if mission.reason and now - mission.pathless_since > node.settings.goal_patience:
            self._mission = None
            text = "dropped the goal, since there was no path within goal_patience; send it again"
            node.reports.failed(Failure(mission.reason, text))
            return
        try:
            check_count("stops", len(mission.stops), MAX_POINTS - 1)
            for stop in mission.stops:
                checked_pose("goal", stop)
            grid, targets = node.ready_map(), self._pinned(mission)
            start = node.frames.start(node.maps.frame)
            attempt = Attempt(mission, grid, self._finder(), start, targets, mission.legs)
        except Exception as error:
            self._fail(mission, Failure.of(error))
            return
        self._busy = True
        forced = mission.wants_path or mission.has_strayed(start, node.settings.replan_distance)
        mission.wants_path = False
        node.worker.submit(partial(self._plan, attempt), partial(self._planned, attempt, forced))

    def _pinned(self, mission: Mission) -> list[Pose]:
        """The stops in the map's frame, for good: in `base_link` they would move with the robot."""
        node = self._node
        targets = [node.frames.resolve("goal", stop, node.maps.frame) for stop in mission.stops]
        if mission.stops[0].header.frame_id != node.maps.frame:
            mission.stops = [
                PoseStamped(header=node.header(), pose=pose_message(t)) for t in targets
            ]
            mission.lose_path()
        return targets

    def _plan(self, attempt: Attempt) -> Outcome:
        """On the planning thread."""
        node, (mission, grid, find, start, targets, in_hand) = self._node, attempt

        def cancelled() -> bool:
            return mission is not self._mission or node.worker.stopping

        order = list(range(len(targets)))
        if len(targets) > 1 and not mission.ordered:
            order = order_stops(node.planner, start, targets, cancelled=cancelled)
        goals = [targets[index] for index in order]
        replan = partial(tracking.replan_legs, node.planner, start, goals, in_hand, find)
        legs, kept = node.displays.watching(grid, partial(replan, cancelled=cancelled))
        return Outcome(order, legs, kept and not tracking.is_blocked(node.planner, in_hand))

    def _planned(self, attempt: Attempt, forced: bool, outcome: Outcome | Failure) -> None:
        self._busy = False
        mission = attempt.mission
        if mission is self._mission and mission.stops[0].header.frame_id == self._node.maps.frame:
            if isinstance(outcome, Failure):
                self._fail(mission, outcome)
            elif forced or not outcome.kept or self._topic.is_blocked or not self._topic.standing:
                self._adopt(attempt, outcome)
        if self._again:
            self.reconsider()

    def _adopt(self, attempt: Attempt, outcome: Outcome) -> None:
        node, mission = self._node, attempt.mission
        if not mission.ordered:
            mission.stops, mission.ordered = [mission.stops[index] for index in outcome.order], True
        if attempt.in_hand and not mission.legs:  # it has failed since, perhaps for stale TF
            return
        remaining = len(mission.stops)  # the robot may have passed some meanwhile
        mission.legs, mission.reason = outcome.legs[-remaining:], ""
        route = mission.route()
        if node.planner.grid is not attempt.grid and not node.planner.is_clear(
            route.waypoints.tolist()
        ):
            mission.wants_path = True  # a newer map blocks it, and has asked for another plan
            return
        self._topic.publish(route)
        node.reports.planned(route)
        node.displays.show_goals([attempt.targets[index] for index in outcome.order[-remaining:]])

    def _fail(self, mission: Mission, failure: Failure) -> None:
        node = self._node
        waiting, repeated = failure.reason in NOT_READY, failure.reason == mission.reason
        mission.lose_path()
        mission.reason = failure.reason
        mission.next_try = 0 if waiting else time.monotonic() + RETRY_PERIOD
        if self._topic.standing or not (waiting or repeated):
            self._topic.publish(None)
        if failure.reason in HOPELESS:
            self._mission = None
        if not repeated:
            node.reports.failed(failure)
            node.displays.show_goals(self._places(mission), failure)

    def _places(self, mission: Mission) -> list[Pose]:
        frames, frame = self._node.frames, self._node.maps.frame
        try:
            return [frames.resolve("goal", stop, frame) for stop in mission.stops[:MAX_POINTS]]
        except Failure:
            return []

    def _tick(self) -> None:
        self._topic.withdraw_if_overdue()
        if self._mission is None:
            self._timer.cancel()
        elif self._mission.legs:
            self._watch_robot(self._mission)
        elif not self._busy:
            self.reconsider()

    def _watch_robot(self, mission: Mission) -> None:
        node, settings = self._node, self._node.settings
        try:
            pose = node.frames.start(node.maps.frame)
        except Failure as failure:
            self._fail(mission, failure)
            return
        if node.frames.follows_robot:
            mission.pass_stops(pose, settings.stop_distance)
            seconds = node.get_clock().now().nanoseconds / 1e9
            last_leg, *others = mission.legs[::-1]
            if not others and mission.arrival.update(
                last_leg, pose, seconds, settings.arrival_distance
            ):
                self.drop()
                node.reports.ended("ARRIVED", "arrived at the goal")
                return
        if not self._busy and mission.has_strayed(pose, settings.replan_distance):
            self.reconsider()
