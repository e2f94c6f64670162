"""The real Nav2, with its stock trees and loopback simulator, brought up by nav2.launch.py."""

from stack import launch, publish_static, require, transform

CONTROLLER = "nav2_regulated_pure_pursuit_controller"
require("nav2_msgs", packages=["planner_node", "nav2_bringup", "nav2_loopback_sim", CONTROLLER])

import math
from pathlib import Path

import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatus
from actions import Action, finish
from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import PoseWithCovarianceStamped
from harness import VOLATILE, Client, Remote, points, pose, result_of, until
from nav2_msgs.action import NavigateThroughPoses, NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import Path as PathMessage
from sensor_msgs_py.point_cloud2 import create_cloud_xyz32
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_ros import Buffer, Time, TransformListener

BRINGUP = Path(get_package_share_directory("nav2_bringup"))
GOALS = (4, 6), (9, 12), (15, 13), (14, 7.5), (12, 2), (5, 2.5), (3, 11), (7, 7), (11, 10), (3, 7)


def users_parameters(folder):
    """The stock file with the pure pursuit controller, a faster robot, and one more sensor."""
    tree = yaml.safe_load((BRINGUP / "params/nav2_params.yaml").read_bytes())
    tree["controller_server"]["ros__parameters"]["FollowPath"] = {
        "plugin": f"{CONTROLLER}::RegulatedPurePursuitController",
        "desired_linear_vel": 1.0,
    }
    tree["velocity_smoother"]["ros__parameters"]["max_velocity"][0] = 1.0
    layer = tree["global_costmap"]["global_costmap"]["ros__parameters"]["obstacle_layer"]
    layer["observation_sources"] = "cloud"
    layer["cloud"] = {"topic": "/cloud", "data_type": "PointCloud2", "max_obstacle_height": 2.0}
    layer["cloud"]["obstacle_max_range"] = 100.0
    file = folder / "nav2_params.yaml"
    file.write_text(yaml.safe_dump(tree))
    return file


class Stack:
    def __init__(self, client, file):
        self.client = client
        publish_static(
            client, transform("base_footprint", "base_link"), transform("base_link", "base_scan")
        )
        depot = yaml.safe_load((BRINGUP / "maps/depot.yaml").read_bytes())
        depot.update(image=str(BRINGUP / "maps" / depot["image"]), origin=[0, 0, 0])
        file.with_name("map.yaml").write_text(yaml.safe_dump(depot))
        map_file = f"yaml_filename:={file.with_name('map.yaml')}"
        client.run("ros2", "run", "nav2_map_server", "map_server", "--ros-args", "-p", map_file)
        assert all(map(Remote(client, "map_server").transition, ["configure", "activate"]))
        # With its default laser, the simulator takes a whole core and falls behind its own clock.
        light = "update_duration:=0.02", "scan_angle_increment:=0.1", "scan_range_max:=4.0"
        options = ["--ros-args", *(word for setting in light for word in ("-p", setting))]
        client.run("ros2", "run", "nav2_loopback_sim", "loopback_simulator", *options).says(
            "initialized"
        )
        start = PoseWithCovarianceStamped(header=Header(frame_id="map"))
        start.pose.pose = pose(2, 8).pose
        client.publish("initialpose", start)
        self.process = launch(client, "nav2.launch.py", params_file=file, use_sim_time="true")
        self.process.says("Managed nodes are active")
        self.plans = client.listen(PathMessage, "plan", VOLATILE)
        self.to_pose = Action(client, NavigateToPose, "navigate_to_pose")
        self.through = Action(client, NavigateThroughPoses, "navigate_through_poses")
        self._tf = Buffer()
        self._listener = TransformListener(self._tf, client.node)
        until(lambda: self._tf.can_transform("map", "base_link", Time()))

    def position(self):
        found = self._tf.lookup_transform("map", "base_link", Time()).transform.translation
        return found.x, found.y

    def drive(self, action, **fields):
        """Where the robot went, on its way to success."""
        done, driven = action.send(**fields).get_result_async(), []
        until(lambda: driven.append(self.position()) or done.done(), seconds=300)
        assert done.result().status == GoalStatus.STATUS_SUCCEEDED
        return np.array(driven)


@pytest.fixture(scope="module")
def stack(ros, tmp_path_factory):
    with Client(namespace="") as client:
        made = Stack(client, users_parameters(tmp_path_factory.mktemp("nav2")))
        yield made
        assert client.call(Trigger, "lifecycle_manager_navigation/is_active").success
        assert "IS DOWN" not in made.process.output, "a bond broke"
        assert "Traceback" not in made.process.output


def test_the_robot_reaches_ten_goals(stack):
    for goal in GOALS:
        assert math.dist(stack.drive(stack.to_pose, pose=pose(*goal))[-1], goal) < 0.3
    stack.process.says("from the costmap's footprint: robot_radius 0.22")
    assert Remote(stack.client, "planner_server").reports(outcome="SUCCEEDED")


def test_the_robot_drives_through_poses(stack):
    stops = (5, 10), (9, 9), (4, 6)
    driven = stack.drive(stack.through, poses=[pose(*stop) for stop in stops])
    assert all(np.hypot(*(driven - stop).T).min() < 0.8 for stop in stops)


def test_a_cancel_ends_the_navigation(stack):
    start, handle = stack.position(), stack.to_pose.send(pose=pose(14, 7.5))
    until(lambda: math.dist(stack.position(), start) > 0.5)
    result_of(handle.cancel_goal_async())
    assert finish(handle).status == GoalStatus.STATUS_CANCELED


def test_the_robot_goes_round_an_obstacle_that_only_the_costmap_has_until_it_is_cleared(stack):
    stack.drive(stack.to_pose, pose=pose(3, 7.5))
    wall = [(6.0, y, 0.5) for y in np.arange(6.5, 8.5, 0.02)]
    header = Header(frame_id="map", stamp=stack.client.node.get_clock().now().to_msg())
    stack.client.publish("/cloud", create_cloud_xyz32(header, wall))
    driven = stack.drive(stack.to_pose, pose=pose(10, 7.5))
    assert min(np.hypot(*(driven - point[:2]).T).min() for point in wall) > 0.22

    stack.client.publish("/cloud", create_cloud_xyz32(header, [(1.0, 1.0, 0.5)]))
    stack.client.call(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
    stack.plans.drain()
    stack.drive(stack.to_pose, pose=pose(3, 7.5))
    assert np.abs(points(stack.plans.next())[:, 1] - 7.5).max() < 0.4
