"""The whole of Nav2, with its stock trees and loopback simulator, driving by our plugin."""

from loopback import BRINGUP, STOCK_FILE, Command, Robot, light_parameters, twist_of  # isort: skip

import math
import os
import re
import signal

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from actions import finish
from harness import VOLATILE, Client, Remote, points, pose, result_of, until
from nav_msgs.msg import Path as PathMessage
from planner_server import NAVFN, OURS
from stack import launch
from std_srvs.srv import Trigger

from planner_node import OccupancyMap, load_map
from planner_node.bench.clearance import Clearance

MAP = OccupancyMap(load_map(BRINGUP / "maps/depot.yaml").data, 0.05)
GOALS = (4, 6), (9, 12), (15, 13), (14, 7.5), (12, 2), (5, 2.5), (3, 11), (7, 7), (11, 10), (3, 7)
ACTIVE = "Managed nodes are active"


def with_crate(grid):
    """The laser sees it, and the map lacks it."""
    data = grid.data.copy()
    data[135:165, 120:124] = 100
    return OccupancyMap(data, grid.resolution)


WORLD = with_crate(MAP)


def drive(robot, action, **fields):
    """Where the robot went, on its way to success."""
    trip = robot.drive(action, **fields)
    assert trip.arrived and Clearance(WORLD, WORLD.data > 0).of(trip.track) > 0.22
    return trip.track[:, :2]


def light(namespace):
    tree = light_parameters(namespace)
    tree["planner_server"]["ros__parameters"]["GridBased"]["weight"] = 1.5
    return tree


@pytest.fixture(scope="class", params=["False", "True"], ids=["plain", "composed"])
def robot(request, ros, tmp_path_factory):
    """Under Nav2's own launch file, with its own parameters but for the `plugin` line.

    Its servers, which share a small computer with the simulator, get longer to acknowledge a goal.
    """
    file = tmp_path_factory.mktemp("nav2") / "nav2_params.yaml"
    patient = re.sub(r"(default_server_timeout:) \d+", r"\1 3000", STOCK_FILE)
    file.write_text(patient.replace(NAVFN, OURS))
    with Client(namespace="") as client:
        made = Robot(client, MAP, (2, 8, 0), WORLD)
        # It starts the container, if there is to be one, and includes navigation_launch.py.
        arguments = {"use_composition": request.param, "use_localization": "False"}
        process = launch(client, "bringup_launch.py", "nav2_bringup", params_file=file, **arguments)
        yield made.navigate_by(process)
        assert client.call(Trigger, "lifecycle_manager_navigation/is_active").success


class TestWithOnlyThePluginLineChanged:
    def test_the_robot_goes_round_an_obstacle_that_only_the_laser_sees(self, robot):
        assert Remote(robot.client, "planner_server").get("GridBased.plugin") == OURS
        plans = robot.client.listen(PathMessage, "plan", VOLATILE)
        drive(robot, robot.to_pose, pose=pose(10, 7.5))
        crate = Clearance(WORLD, WORLD.data != MAP.data)
        assert crate.of(points(plans.next())) == 0, "the first path knew nothing of it"

    def test_the_robot_reaches_ten_goals(self, robot):
        for goal in GOALS:
            assert math.dist(drive(robot, robot.to_pose, pose=pose(*goal))[-1], goal) < 0.3

    def test_the_robot_drives_through_poses(self, robot):
        # MPPI makes straight for a last goal that is within 1.4 m, whatever the path.
        stops = (5, 10), (9, 12), (11, 10)
        driven = drive(robot, robot.through, poses=[pose(*stop) for stop in stops])
        assert all(np.hypot(*(driven - stop).T).min() < 0.8 for stop in stops)

    def test_a_cancel_ends_the_navigation(self, robot):
        start, handle = robot.track[-1][:2], robot.to_pose.send(pose=pose(14, 7.5))
        until(lambda: math.dist(robot.track[-1][:2], start) > 0.5)
        result_of(handle.cancel_goal_async())
        assert finish(handle).status == GoalStatus.STATUS_CANCELED


def launched(client, folder, tree, start=(2, 8), **arguments):
    return Robot(client, MAP, (*start, 0), WORLD).launch(folder, tree, **arguments)


def test_two_robots_drive_in_their_own_namespaces_by_their_own_parameters(ros, tmp_path):
    with Client("/robot1") as one, Client("/robot2") as other:
        robots = [
            launched(c, tmp_path, light(c.namespace), (2, y), weight=y, log_level=level)
            for c, y, level in ((one, 8, "info"), (other, 4, "error"))
        ]
        robots[0].process.says(f"GridBased: {OURS} takes the place of {NAVFN}")
        goals = (4, 11), (5, 2.5)
        handles = [r.to_pose.send(pose=pose(*goal)) for r, goal in zip(robots, goals, strict=True)]
        for robot, handle, goal, weight in zip(robots, handles, goals, (8, 4), strict=True):
            assert finish(handle).status == GoalStatus.STATUS_SUCCEEDED
            assert math.dist(robot.track[-1][:2], goal) < 0.3
            assert Remote(robot.client, "planner_server").get("GridBased.weight") == weight
        assert ["robot_radius" in robot.process.output for robot in robots] == [True, False]


def test_with_no_smoothers_block_a_dead_laser_still_stops_the_robot(client, tmp_path):
    tree = light(client.namespace)
    del tree["velocity_smoother"]
    tree["collision_monitor"]["ros__parameters"]["scan"]["topic"] = "dead"
    robot = launched(client, tmp_path, tree)
    wanted = client.listen(Command, "cmd_vel_nav", VOLATILE)
    robot.to_pose.send(pose=pose(4, 8))
    for _ in range(60):
        wanted.next(lambda command: twist_of(command).linear.x > 0)
    assert set(robot.track) == {(2, 8, 0)}


def test_a_server_that_is_killed_takes_nothing_with_it_and_is_respawned(client, tmp_path):
    tree = light(client.namespace)
    del tree["behavior_server"]
    # Without this, Lyrical's collision monitor cannot be configured a second time.
    tree["collision_monitor"]["ros__parameters"]["FootprintApproach"]["points"] = "[]"
    robot = launched(client, tmp_path, tree, use_respawn="True")
    drive(robot, robot.to_pose, pose=pose(3, 8))
    (pid,) = re.findall(
        r"\[planner_server-\d+\]: process started with pid \[(\d+)", robot.process.output
    )
    os.kill(int(pid), signal.SIGKILL)
    until(lambda: robot.process.output.count(ACTIVE) == 2, "the stack to be brought up again")
    drive(robot.navigate_by(robot.process), robot.to_pose, pose=pose(4, 9))
