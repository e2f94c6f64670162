"""planner_node following a robot through real TF, simulated time and map patches."""

from stack import Puppet, publish_static, require, transform

require("tf2_ros", "map_msgs")

import array
import math
import time

import pytest
from geometry_msgs.msg import PoseArray
from harness import RemotePlanner, points, pose, until
from map_msgs.msg import OccupancyGridUpdate
from nav_msgs.srv import GetPlan
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from worlds import floor, two_rooms

from planner_node import OccupancyMap


def started(client, **parameters):
    node = RemotePlanner.started(client, **parameters)
    node.show(two_rooms())
    return node


def move(robot, node, x, y):
    """Returns once the node has seen the robot there, and has had time to act on it."""
    robot.place = x, y
    ends = {"start": pose(0, 0, frame="base_link"), "goal": pose(1, 1)}

    def is_seen():
        path = points(node.client.call(GetPlan, "make_plan", **ends).plan)
        return len(path) and math.dist(path[0], (x, y)) < 1e-6

    until(is_seen)
    node.heartbeats(3)


def test_the_path_starts_at_the_robot_follows_it_astray_and_ends_on_arrival(client):
    robot, node = Puppet(client, 1, 1), started(client)
    node.click_goal(5, 1)
    first = node.path_to(5, 1)
    assert tuple(points(first)[0]) == (1, 1)
    node.click_start(2, 2)  # TF has taken over
    move(robot, node, *points(first)[20] + 0.1)
    robot.place = 1, 3.2
    assert tuple(points(node.paths.next())[0]) == (1, 3.2)
    for step in range(30):  # it turns on the spot at the goal, and is not cut short
        robot.place = 4.95, 1, step * 0.1
        time.sleep(0.05)
    assert all(path.poses for path in node.paths.drain())
    node.empty_path()
    node.reports(outcome="ARRIVED")


def test_a_goal_is_transformed_once_whatever_its_stamp(client):
    robot, node = Puppet(client, 1, 1, math.pi / 2), started(client)
    publish_static(client, transform("map", "odom", 1, 0))
    old = pose(1, 1, frame="odom")
    old.header.stamp.sec = int(time.time()) - 60
    client.publish("goal_pose", old)
    node.path_to(2, 1)
    node.click_goal(2, 0, frame="base_link")
    last = node.path_to(1, 3).poses[-1].pose.orientation
    assert last.z == pytest.approx(math.sin(math.pi / 4))
    robot.place = 2.2, 1
    assert points(node.paths.next())[[0, -1]].ravel() == pytest.approx([2.2, 1, 1, 3])


def test_stale_tf_withdraws_the_path_and_fresh_tf_restores_it(client):
    robot, node = Puppet(client, 1, 1), started(client)
    node.click_goal(5, 1)
    node.path_to(5, 1)
    node.click_start(2, 2)
    robot.silent = True
    assert not node.paths.next().poses
    assert "max_transform_age" in node.reports(reason="TF_ERROR")["message"]
    robot.silent = False
    assert tuple(points(node.path_to(5, 1))[0]) == (1, 1)


def test_tf_without_the_base_frame_is_warned_of(client):
    Puppet(client, 1, 1, child="base_footprint")
    node = started(client)
    node.click_goal(5, 1)
    node.process.says("does not lead from map to robot_base_frame (base_link)")
    node.set(robot_base_frame="base_footprint")
    node.path_to(5, 1)


def test_simulated_time_may_pause_and_jump_back(client):
    robot = Puppet(client, 1, 1)
    robot.now = lambda: Time(seconds=500)
    node = started(client, use_sim_time=True)
    client.publish("/clock", Clock(clock=Time(seconds=500).to_msg()))
    node.click_goal(5, 1)
    assert node.path_to(5, 1).header.stamp.sec == 500
    node.heartbeats(4)  # longer than max_transform_age, but no simulated time has passed
    node.click_goal(5, 1)
    assert node.paths.next().poses
    robot.place, robot.now = (1, 3), lambda: Time(seconds=2)
    client.publish("/clock", Clock(clock=Time(seconds=2).to_msg()))
    path = node.paths.next(lambda path: path.poses and tuple(points(path)[0]) == (1, 3))
    assert path.header.stamp.sec == 2


def test_a_patch_shuts_a_door_and_one_out_of_range_is_refused(client):
    Puppet(client, 1, 1)
    node = started(client)
    node.click_goal(5, 1)
    node.path_to(5, 1)
    wall = {"width": 4, "height": 20, "data": array.array("b", [100] * 80)}
    client.publish("map_updates", OccupancyGridUpdate(x=118, y=0, **wall))
    node.process.says("do not lie within the 120 x 80 map")
    client.publish("map_updates", OccupancyGridUpdate(x=58, y=50, **wall))
    assert not node.paths.next().poses


def test_a_goal_beyond_a_slam_map_is_reached_once_the_map_has_grown(client):
    Puppet(client, 1, 1)
    node = started(client)
    node.click_goal(-2, 6)
    node.reports(reason="GOAL_OUTSIDE_MAP")
    node.show(OccupancyMap(floor(10, 10).data, 0.05, (-3, -2, 0)))
    assert tuple(points(node.path_to(-2, 6))[0]) == (1, 1)


def test_once_tf_has_given_the_robot_an_old_click_is_never_used(client):
    node = started(client)
    node.click_start(1, 1)
    robot = Puppet(client, 2, 3)
    move(robot, node, 2, 3)
    robot.silent = True
    node.heartbeats(3)  # longer than max_transform_age
    node.click_goal(5, 1)
    assert not node.paths.next().poses


def test_a_tour_is_replanned_through_the_stops_that_remain(client):
    robot, node = Puppet(client, 1, 1), started(client)
    tour = PoseArray(poses=[pose(*stop).pose for stop in ((5, 1), (2, 1), (4, 3))])
    client.publish("tour_goals", tour)
    assert [2, 1] in points(node.path_to(5, 1)).tolist()
    move(robot, node, 1.9, 1)
    robot.place = 1, 3
    remaining = points(node.path_to(5, 1)).tolist()
    assert [2, 1] not in remaining
    assert [4, 3] in remaining
    client.publish("tour_goals", tour)
    assert [2, 1] not in points(node.path_to(5, 1)).tolist(), "sent again, it does not restart"
