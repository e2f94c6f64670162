"""The state machine that follows a goal, by the order of events. Each test runs its attempts."""

import numpy as np
import pytest
from oracle import Oracle
from shapes import LONG
from worlds import floor, two_rooms

from planner_node import Planner, PlannerConfig, PlanningError, Reason, RouteGraph
from planner_node.lanes import LanePlanner
from planner_node.tracking import Arrived, Failed, PathFound, RobotPose, State, Tracker, Visited

GOAL = (5, 1, 0)
ACROSS_THE_PATH = floor(6, 4, (2.9, 0, 3.1, 2))


class Rig:
    def __init__(self, grid):
        self.world = self.source = Planner(grid)
        self.pose, self.now, self.trouble = (1, 1, 0), 0.0, {}
        self.attempts, self.events, self.reasons, self.plan = [], [], [], None
        self.tracker = Tracker(self.world, self, self.attempts.append, self.note, lambda: self.now)

    def planner(self):
        if "planner" in self.trouble:
            raise PlanningError(self.trouble["planner"], "")
        return self.source

    def robot(self):
        if "robot" in self.trouble:
            raise PlanningError(self.trouble["robot"], "")
        return RobotPose(self.pose, self.now)

    def note(self, event):
        if isinstance(event, PathFound):
            self.plan = event.plan
            self.reasons.append(event.why)
        names = {PathFound: "path", Arrived: "arrived"}
        if isinstance(event, Visited):
            names[Visited] = f"visited {event.stop}, with {len(event.remaining)} left"
        is_failure = isinstance(event, Failed)
        self.events.append(
            event.error.reason.name if is_failure else names.get(type(event), "stop")
        )

    def told(self):
        """The events since the last call."""
        events, self.events = self.events, []
        return events

    def run(self):
        """Plan the waiting attempt now. Returns the function that hands its outcome back."""
        (attempt,), self.attempts[:] = self.attempts, []
        try:
            outcome = attempt.run()
        except PlanningError as error:
            outcome = error
        return lambda: self.tracker.finish(attempt, outcome)

    def settle(self):
        while self.attempts:
            self.run()()
        return self.told()

    def wait(self, seconds):
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            self.tracker.tick()

    def follow(self, *stops):
        self.tracker.follow(lambda: stops)

    def set_map(self, grid):
        self.world.update_map(grid)
        self.tracker.world_changed()

    def set_mask(self, mask):
        self.world.update_keepout(mask)
        self.tracker.world_changed()

    def set_config(self, config):
        self.world.config = config
        self.tracker.start_over()


@pytest.fixture
def following():
    rig = Rig(floor(6, 4))
    rig.follow(GOAL)
    assert rig.tracker.state is State.PLANNING
    assert rig.settle() == ["path"]
    assert rig.tracker.state is State.FOLLOWING
    return rig


def test_a_goal_is_followed_until_the_robot_rests_there(following):
    for pose in following.plan.poses.tolist():
        following.pose = pose
        following.wait(0.1)
    assert following.settle() == []
    following.wait(1.1)
    assert following.told() == ["stop", "arrived"]
    assert following.tracker.state is State.IDLE


def test_a_change_that_leaves_the_path_alone_publishes_nothing(following):
    following.set_map(floor(6, 4, (3, 3, 4, 4)))
    following.wait(2)
    assert len(following.attempts) == 1
    assert following.settle() == []


@pytest.mark.parametrize("change", [Rig.set_map, Rig.set_mask])
def test_a_blocked_path_is_replaced_or_if_planning_is_slow_first_withdrawn(following, change):
    change(following, ACROSS_THE_PATH)
    following.wait(0.4)
    assert following.settle() == ["path"]
    change(following, two_rooms())
    following.wait(0.7)
    assert following.told() == ["stop"]
    assert following.settle() == ["path"]
    assert Oracle(two_rooms(), PlannerConfig()).is_safe(following.plan.poses)


@pytest.mark.parametrize("change", [Rig.set_map, Rig.set_mask])
def test_a_path_that_was_blocked_while_it_was_planned_is_never_told_of(change):
    rig = Rig(floor(6, 4))
    rig.follow(GOAL)
    hand_back = rig.run()
    change(rig, ACROSS_THE_PATH)
    hand_back()
    assert rig.told() == []
    assert rig.settle() == ["path"]
    assert Oracle(ACROSS_THE_PATH, PlannerConfig()).is_safe(rig.plan.poses)


def test_a_radius_that_is_raised_during_a_retry_gets_no_path_for_the_old_one():
    rig = Rig(two_rooms(door=0))
    rig.follow(GOAL)
    assert rig.settle() == ["stop", "NO_PATH"]
    rig.set_map(two_rooms())
    assert rig.tracker.state is State.RETRYING and not rig.attempts
    rig.wait(1.1)
    hand_back = rig.run()
    rig.set_config(PlannerConfig(robot_radius=0.6))
    hand_back()
    assert rig.settle() == []
    assert rig.tracker.state is State.RETRYING


def test_a_raised_radius_withdraws_the_path_even_while_planning_is_slow():
    rig = Rig(two_rooms())
    rig.follow(GOAL)
    rig.settle()
    rig.set_config(PlannerConfig(robot_radius=0.6))
    rig.wait(0.7)
    assert rig.told() == ["stop"]


def test_a_parameter_change_plans_afresh(following):
    following.set_config(PlannerConfig(pose_spacing=1))
    assert following.settle() == ["path"]
    assert len(following.plan.poses) == 5


def test_nothing_is_told_of_while_a_newly_named_mask_is_awaited(following):
    following.tracker.renew()
    hand_back = following.run()
    following.trouble["planner"] = Reason.NO_MAP
    following.tracker.world_changed()
    hand_back()
    assert following.told() == ["stop", "NO_MAP"]


def test_the_newest_goal_wins_and_the_ones_it_replaces_publish_nothing(following):
    following.follow((2, 2, 0))
    hand_back = following.run()
    for x in (3, 4):
        following.follow((x, 3, 0))
    assert not following.attempts
    hand_back()
    assert following.settle() == ["path"]
    assert following.plan.poses[-1].tolist() == [4, 3, 0]


def test_an_earlier_goals_path_is_withdrawn_when_blocked_too(following):
    following.follow((2, 2, 0))
    following.set_map(ACROSS_THE_PATH)
    following.wait(0.7)
    assert following.told() == ["stop"]


def test_a_dropped_goal_stays_dropped(following):
    following.tracker.renew()
    hand_back = following.run()
    assert following.tracker.drop()
    hand_back()
    following.set_map(two_rooms())
    following.wait(2)
    assert following.settle() == ["stop"]
    assert not following.tracker.drop()


def test_a_goal_waits_for_what_is_missing_but_not_beyond_its_patience():
    for seconds, events in ((29, ["path"]), (31, ["NO_START"])):
        rig = Rig(floor(6, 4))
        rig.trouble["robot"] = Reason.NO_START
        rig.follow(GOAL)
        assert (rig.told(), rig.tracker.state) == (["NO_START"], State.WAITING)
        rig.wait(seconds)
        rig.trouble.clear()
        rig.wait(0.1)
        assert rig.settle() == events


def test_a_malformed_request_is_not_tried_again():
    rig = Rig(floor(6, 4))
    rig.follow((np.nan, 1, 0))
    assert (rig.settle(), rig.tracker.state) == (["stop", "INVALID_REQUEST"], State.IDLE)


def test_a_lost_pose_stops_the_robot_and_voids_the_attempt_under_way(following):
    following.tracker.renew()
    hand_back = following.run()
    following.trouble["robot"] = Reason.TF_ERROR
    following.wait(0.1)
    hand_back()
    following.wait(3)
    assert following.settle() == ["stop", "TF_ERROR"]
    following.trouble.clear()
    following.wait(1.1)
    assert following.settle() == ["path"]


def test_a_robot_that_strays_gets_a_path_from_where_it_is(following):
    for following.pose, events in (((2, 1.4, 0), []), ((2, 1.6, 0), ["path"])):
        following.wait(0.1)
        assert following.settle() == events
    assert following.plan.poses[0, :2].tolist() == [2, 1.6]


def test_a_robot_that_strays_gets_a_path_even_if_maps_come_faster_than_plans(following):
    following.pose = (2, 2.2, 0)
    for x in (1, 2, 3):
        following.set_map(floor(6, 4, (x, 3.5, x + 0.1, 4)))
        following.wait(0.1)
        hand_back = following.run()
        following.set_map(floor(6, 4))
        hand_back()
    assert following.told() == ["path"]
    assert following.plan.poses[0, :2].tolist() == [2, 2.2]


def test_a_goal_whose_every_plan_is_overtaken_runs_out_of_patience():
    rig, walls = Rig(floor(6, 4)), [floor(6, 4, (3, 0, 3.1, 3)), floor(6, 4, (3, 1, 3.1, 4))]
    rig.follow((5, 1.1, 0))
    while rig.attempts and rig.now < 40:
        hand_back = rig.run()
        rig.set_map(walls[round(rig.now) % 2])
        rig.wait(1)
        hand_back()
    assert (rig.told(), rig.tracker.state) == (["TIMEOUT"], State.IDLE)


def test_a_route_that_comes_back_beside_itself_is_kept_from_the_way_out():
    rig = Rig(floor(10, 4))
    corners = {0: (1, 1), 1: (9.4, 1), 2: (9.4, 1.2), 3: (1, 1.2), 4: (1, 3)}
    graph = RouteGraph(corners, [(0, 1), (1, 2), (2, 3), (3, 4)], directed=True)
    rig.source = LanePlanner(rig.world, graph)
    rig.follow((1, 3, 0))
    rig.settle()
    rig.pose = (2, 1.12, 0)
    rig.wait(0.1)
    rig.set_map(floor(10, 4, (8, 0.9, 8.1, 1.3)))
    rig.wait(0.7)
    assert rig.told() == ["stop"]


def test_a_tour_keeps_its_order_and_forgets_the_stops_that_are_passed():
    rig = Rig(floor(6, 4))
    rig.follow((5, 1, 0), (2, 1, 0), (4, 3, 0))
    rig.settle()
    rig.tracker.renew()
    hand_back = rig.run()
    rig.pose = (1.9, 1, 0)
    rig.wait(0.1)
    hand_back()
    assert rig.plan.waypoints[[0, -1]].tolist() == [[2, 1], [5, 1]]
    rig.pose = (5, 2, 0)
    rig.wait(0.1)
    assert rig.settle() == ["visited 1, with 2 left", "path", "path"]
    stops = [[2, 1], [4, 3], [5, 1]]
    assert [point for point in rig.plan.waypoints.tolist() if point in stops] == stops[1:]
    told = []
    for rig.pose in (4, 3, 0), (5, 1, 0), (5, 1, 0):
        rig.wait(1.1)
        told += [event for event in rig.settle() if event != "path"]
    assert told == ["visited 2, with 1 left", "visited 0, with 0 left", "stop", "arrived"]


def test_a_new_frame_withdraws_the_path_at_once(following):
    following.tracker.frame_changed()
    assert following.told() == ["stop"]
    assert following.settle() == ["path"]


def test_a_shaped_robot_that_rests_on_its_goal_has_not_arrived_until_it_faces_that_way():
    rig = Rig(floor(6, 4))
    rig.world.config = PlannerConfig(footprint=[(0.5, 0.3), (-0.5, 0), (0.5, -0.3)])
    rig.follow((1, 1, 2))
    assert rig.settle() == ["path"]
    rig.wait(3)
    assert not rig.told()
    rig.pose = 1, 1, 1.9
    rig.wait(2)
    assert rig.told() == ["stop", "arrived"]


def test_each_path_says_why_it_was_planned():
    rig = Rig(floor(6, 4))
    rig.follow(GOAL)
    rig.settle()
    for grid in ACROSS_THE_PATH, floor(6, 4):
        rig.set_map(grid)
        rig.settle()
    rig.pose = 1, 3, 0
    rig.wait(0.2)
    rig.settle()
    words = "is new", "blocked", "better way", "strayed"
    assert all(word in why for word, why in zip(words, rig.reasons, strict=True))


def test_a_stop_that_a_car_cannot_leave_comes_last_as_in_the_librarys_tour():
    rig = Rig(floor(20, 10, (8, 4, 12, 4.5), (8, 5.5, 12, 6), (11.8, 4, 12, 6)))
    rig.world.config = PlannerConfig(footprint=LONG, minimum_turning_radius=1)
    rig.pose, stops = (6, 5, 0), [(10, 5, 0), (16, 2, 0), (16, 8, 3)]
    rig.follow(*stops)
    assert rig.settle() == ["path"]
    assert np.array_equal(rig.plan.poses, rig.world.tour(rig.pose, stops).plan.poses)
    assert tuple(rig.plan.poses[-1]) == stops[0]
