"""planner_server against the contract of Nav2's, with the test in the place of the costmap."""

from stack import Puppet, require

require("nav2_msgs", "bond", "tf2_ros")

import math
import time
from itertools import pairwise

from action_msgs.msg import GoalStatus
from actions import Action, finish
from bond.msg import Status
from geometry_msgs.msg import Point32, PolygonStamped
from harness import LATCHED, VOLATILE, Remote, grid_message, points, pose, result_of, until
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav2_msgs.srv import ClearEntireCostmap, IsPathValid
from nav_msgs.msg import Path
from oracle import Oracle
from worlds import BEYOND_PILLAR, JITTERING, floor, pillar, serpentine, two_rooms

from planner_node import PlannerConfig

CLEAR = "global_costmap/clear_entirely_global_costmap"


class Server(Remote):
    def __init__(self, client, grid, **parameters):
        parameters = {"autostart": True, "robot_radius": 0.22} | parameters
        given = {name: value for name, value in parameters.items() if value is not None}
        super().__init__(client, "planner_server", client.start("nav2.planner_server", **given))
        self.robot = Puppet(client, 1, 1)
        self.to_pose = Action(client, ComputePathToPose, "compute_path_to_pose")
        self.through = Action(client, ComputePathThroughPoses, "compute_path_through_poses")
        if grid is not None:
            self.show(grid)

    def show(self, grid):
        self.client.publish("global_costmap/costmap", grid_message(grid), LATCHED)

    def path(self, *goal, **fields):
        return self.to_pose.run(goal=pose(*goal), **fields).result.path

    def is_valid(self, path):
        return self.client.call(IsPathValid, "is_path_valid", path=path).is_valid


def test_a_path_from_the_robot_or_a_given_start_is_returned_and_published(client):
    server = Server(client, two_rooms())
    published = client.listen(Path, "plan", VOLATILE)
    time.sleep(0.5)
    reply = server.to_pose.run(goal=pose(5, 1, 1.0), planner_id="GridBased")
    assert (reply.status, reply.result.error_code) == (GoalStatus.STATUS_SUCCEEDED, 0)
    assert reply.result.planning_time.nanosec > 0
    assert tuple(points(reply.result.path)[0]) == (1, 1)
    assert reply.result.path.poses[-1].pose == pose(5, 1, 1.0).pose
    assert published.next() == reply.result.path
    assert tuple(points(server.path(5, 2, start=pose(2, 2), use_start=True))[0]) == (2, 2)
    assert not client.node.count_subscribers("goal_pose")


def test_each_failure_has_a_code_that_lets_the_tree_recover_where_it_could(client):
    server = Server(client, None, costmap_wait=0.3)

    def code(goal, **fields):
        reply = server.to_pose.run(goal=goal, **fields)
        assert reply.status == GoalStatus.STATUS_ABORTED
        assert reply.result.error_msg
        return reply.result.error_code

    assert code(pose(5, 1)) == 207
    server.process.says("no map has come on")
    server.show(floor(6, 4, (2, 0, 4, 4)))
    assert code(pose(5, 1)) == 208
    assert code(pose(3, 1)) == 208
    assert code(pose(1, 1), start=pose(3, 1), use_start=True) == 208
    assert code(pose(1, 1), start=pose(-3, 1), use_start=True) == 203
    assert code(pose(50, 1)) == 204
    assert code(pose(1, 2, frame="nowhere")) == 202
    assert code(pose(1, 2), planner_id="Other") == 201
    assert code(pose(math.nan, 2)) == 200
    assert server.through.run(goals=[]).result.error_code == 309


def test_a_route_through_poses_has_no_repeats_and_names_the_leg_that_fails(client):
    server = Server(client, two_rooms(door=0))
    route = points(server.through.run(goals=[pose(2, 1), pose(2, 1), pose(2, 3)]).result.path)
    assert all(0 < math.dist(a, b) < 0.0501 for a, b in pairwise(route))
    assert [2, 1] in route.tolist()
    goals = [pose(2, 1), pose(2, 3), pose(5, 1)]
    failed = server.through.run(goals=goals).result
    assert failed.error_code == 308
    assert "goal 3 of 3" in failed.error_msg
    server.set(allow_partial_planning=True)
    assert tuple(points(server.through.run(goals=goals).result.path)[-1]) == (2, 3)


def test_one_goal_runs_one_waits_and_a_cancel_stops_a_search(client):
    slow = {"accelerate": False, "robot_radius": 0, "max_planning_time": 1000, "pose_spacing": 999}
    server = Server(client, serpentine(2001), **slow)
    near = {"start": pose(0.025, 0.025), "use_start": True}
    assert server.path(1.025, 0.025, **near).poses
    beats = client.listen(Status, "bond", VOLATILE)
    running = server.through.send(goals=[pose(100.025, 100.025), near["start"]] * 500, **near)
    displaced = server.through.send(goals=[pose(2.025, 0.025)], **near)
    waiting = server.through.send(goals=[pose(3.025, 0.025)], **near)
    assert finish(displaced).status == GoalStatus.STATUS_ABORTED
    beats.drain()
    assert beats.next().active and beats.next().active, "the bond beats through a long search"
    assert result_of(running.cancel_goal_async()).goals_canceling
    assert finish(running).status == GoalStatus.STATUS_CANCELED
    assert finish(waiting).status == GoalStatus.STATUS_SUCCEEDED


def test_a_path_is_valid_until_something_blocks_it_ahead_of_the_robot(client):
    server = Server(client, two_rooms())
    path = server.path(5, 1)
    assert server.is_valid(path)
    assert not server.is_valid(Path())
    assert not server.is_valid(Path(poses=[pose(1, 1), pose(5, 1)])), "a wall lies between the two"
    server.show(two_rooms(door=0))
    until(lambda: not server.is_valid(path))
    server.robot.place = points(path)[-15]
    until(lambda: server.is_valid(path))


def test_after_a_clear_it_plans_only_on_a_fresh_grid_and_never_on_a_blank_one(client):
    server = Server(client, two_rooms(door=0))
    passed_on = []
    client.node.create_service(
        ClearEntireCostmap,
        "global_costmap/clear_entirely_costmap",
        lambda _, response: passed_on.append(1) or response,
    )
    assert not server.path(5, 1).poses
    time.sleep(0.5)
    client.call(ClearEntireCostmap, CLEAR)
    until(lambda: passed_on)
    answer = server.to_pose.send(goal=pose(5, 1)).get_result_async()
    server.show(floor(6, 4))
    time.sleep(0.3)
    assert not answer.done()
    server.show(two_rooms())
    assert Oracle(two_rooms(), PlannerConfig()).is_safe(points(result_of(answer).result.path))


def test_a_long_robot_is_sized_by_its_footprint_and_still_passes_a_narrow_door(client):
    server = Server(client, two_rooms(door=0.5), robot_radius=None)
    server.robot.place = 1, 1, math.pi / 2
    footprint = PolygonStamped()
    footprint.header.frame_id = "map"
    corners = (0.8, 0.6), (1.2, 0.6), (1.2, 1.4), (0.8, 1.4)
    footprint.polygon.points = [Point32(x=x, y=y) for x, y in corners]
    answer = server.to_pose.send(goal=pose(5, 1)).get_result_async()
    client.publish("global_costmap/published_footprint", footprint)
    assert result_of(answer).result.path.poses
    server.process.says("robot_radius 0.200 m, outer_radius 0.447 m")

    server.show(corner := floor(6, 4, (2, 0, 4, 2)))
    server.set(inflation_margin=0)
    assert Oracle(corner, PlannerConfig()).clearance.of(points(server.path(5, 1.1))) > 0.41

    server.set(robot_radius=0.3)
    footprint.polygon.points[0].y = 0.1
    client.publish("global_costmap/published_footprint", footprint)
    time.sleep(0.3)
    assert server.get("robot_radius") == 0.3


def test_asked_again_it_keeps_to_one_side_of_a_pillar(client):
    server = Server(client, pillar())
    paths = [points(server.path(*BEYOND_PILLAR, start=pose(*s), use_start=True)) for s in JITTERING]
    assert len({path[:, 1].mean() > 2 for path in paths}) == 1


def test_the_bond_beats_while_active_even_with_the_clock_paused(client):
    beats = client.listen(Status, "bond", VOLATILE)
    server = Server(client, two_rooms(), autostart=None, use_sim_time=True)
    assert not server.to_pose.send(goal=pose(5, 1)).accepted
    assert beats.empty()
    assert server.transition("configure") and server.transition("activate")
    assert [(beat.id, beat.active) for beat in (beats.next(), beats.next())] == [
        ("planner_server", True)
    ] * 2
    assert server.transition("deactivate")
    beats.next(lambda beat: not beat.active)
    assert server.process.interrupt() == 0
    assert "Traceback" not in server.process.output


def test_a_costmap_that_has_stopped_updating_is_not_planned_on(client):
    server = Server(client, two_rooms(), costmap_wait=1)
    for _ in range(5):
        client.publish("global_costmap/published_footprint", PolygonStamped())
        time.sleep(0.05)
    assert server.path(5, 1).poses
    until(lambda: "stopped updating" in server.to_pose.run(goal=pose(5, 1)).result.error_msg)


def test_goals_are_acknowledged_and_paths_judged_while_a_large_map_is_inflated(client):
    server = Server(client, two_rooms(), inflation_margin=20)
    path = server.path(2, 1)
    server.is_valid(path)
    server.show(
        floor(150, 150, *((x, y, x + 1, y + 1) for x in range(9, 150, 9) for y in range(9, 150, 9)))
    )
    until(lambda: server.is_valid(Path(poses=[pose(1, 1), pose(8, 1)])))
    first = server.to_pose.send(goal=pose(5, 5)).get_result_async()
    assert server.to_pose.send(goal=pose(5, 6)).accepted
    assert not first.done()
    assert result_of(first).result.path.poses
