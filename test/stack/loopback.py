"""A robot in Nav2's loopback simulator, under the whole of Nav2."""

from stack import launch, publish_static, require, transform

PURE_PURSUIT = "nav2_regulated_pure_pursuit_controller"
require(
    "nav2_msgs",
    packages=["nav2_bringup", "nav2_loopback_sim", "nav2_mppi_controller", PURE_PURSUIT],
    plugin=True,
)

import cmath
import json
import os
import re
import time
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from action_msgs.msg import GoalStatus
from actions import Action, finish
from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist, TwistStamped
from harness import LATCHED, grid_message, pose, until
from nav2_msgs.action import NavigateThroughPoses, NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import Odometry
from nav_msgs.srv import GetMap
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from planner_node.ros.common.messages import pose_from

BRINGUP = Path(get_package_share_directory("nav2_bringup"))
STOCK_FILE = (BRINGUP / "params/nav2_params.yaml").read_text()
MANUAL = (Path(__file__).parents[2] / "docs/nav2.md").read_text("utf-8")
STEP = 0.04  # simulated seconds between two poses of a track
DISTRO = os.environ["ROS_DISTRO"]
Command = Twist if DISTRO == "jazzy" else TwistStamped  # Humble has no loopback simulator


def twist_of(command):
    return getattr(command, "twist", command)


def stock_parameters(namespace=""):
    """With a tree that is patient of a loaded computer."""
    tree = yaml.safe_load(re.sub(r'(topic: "?)/', rf"\1{namespace}/", STOCK_FILE))
    tree["bt_navigator"]["ros__parameters"]["default_server_timeout"] = 3000
    return tree


def light_parameters(namespace="", **pure_pursuit):
    """With a controller that leaves time for other work."""
    tree = stock_parameters(namespace)
    server = tree["controller_server"]["ros__parameters"]
    server["FollowPath"] = {
        "plugin": f"{PURE_PURSUIT}::RegulatedPurePursuitController",
        **pure_pursuit,
    }
    if "PathHandler" in server and pure_pursuit.get("allow_reversing"):  # it finds Lyrical's cusps
        server["PathHandler"] |= recipe_in(MANUAL, "Pure pursuit", "reversing")["PathHandler"]
    return tree


def with_shape(tree, footprint, block):
    """The same tree, with a footprint in both costmaps and this block for the planner."""
    for name in "global_costmap", "local_costmap":
        costmap = tree[name][name]["ros__parameters"]
        costmap["footprint"] = json.dumps(footprint)
        costmap["inflation_layer"]["inflation_radius"] = 1.0
    tree["planner_server"]["ros__parameters"]["GridBased"] = block
    return tree


def merged(tree, additions):
    if not isinstance(additions, dict):
        return additions
    return tree | {key: merged(tree.get(key, {}), value) for key, value in additions.items()}


def recipe_in(page, controller, *kinds):
    """Its blocks for "Pure pursuit" or "MPPI", and for these kinds of robot, as one."""
    blocks = dict(re.findall(r"```yaml\n# (.*?)\n(.*?)```", page, re.DOTALL))
    names = controller, *(f"{controller}, {kind}" for kind in kinds)
    return reduce(merged, (yaml.safe_load(blocks[name]) for name in names))


def by_the_manual(controller, *kinds, namespace=""):
    """The stock tree with the recipe in docs/nav2.md, and what that puts in the planner's block."""
    recipe = recipe_in(MANUAL, controller, *kinds)
    tree = (stock_parameters if controller == "MPPI" else light_parameters)(namespace)
    server = tree["controller_server"]["ros__parameters"]
    for name in "FollowPath", "PathHandler":
        if name in recipe:
            server[name] = merged(server.get(name, {}), recipe[name])
    tree["local_costmap"]["local_costmap"]["ros__parameters"] |= recipe["local_costmap"]
    return tree, recipe.get("GridBased", {})


class Trip(NamedTuple):
    arrived: bool
    recoveries: int
    track: np.ndarray  # rows of x, y and yaw

    @property
    def seconds(self):
        """Simulated ones, in which it was being driven."""
        return len(self.track) * STEP


class Robot:
    """In the client's namespace. Its laser sees the `world`, of which the map may lack a part.

    With a `turning_radius` it cannot turn any tighter, whatever it is told. Without its
    `own_laser`, the caller publishes `scan`.
    """

    def __init__(self, client, grid, start, world=None, turning_radius=0, own_laser=True):
        self.client, self._start, self.track = client, start, []
        self._odometry, self._odometry_origin = (0, 0, 0), start
        frames = transform("base_footprint", "base_link"), transform("base_link", "base_scan")
        publish_static(client, *frames)
        client.publish("map", grid_message(grid), LATCHED, listeners=0)
        client.node.create_service(
            GetMap, "world", lambda *_: GetMap.Response(map=grid_message(world or grid))
        )
        client.node.create_subscription(Odometry, "odom", self._note, 50)
        # With its default laser, the simulator takes a whole core and falls behind its own clock.
        light = {"update_duration": STEP, "scan_angle_increment": 0.07, "scan_range_max": 3.5}
        light["scan_publish_dur"] = 0.2 if own_laser else 1e6
        options = client.ros_arguments(**light, autostart_node=True)  # Lyrical's has a lifecycle
        options += "-r", "/map_server/map:=world"
        if turning_radius:
            options += "-r", "cmd_vel:=steered"
            self._limit_steering(turning_radius)
        simulator = client.run("ros2", "run", "nav2_loopback_sim", "loopback_simulator", *options)
        simulator.says("initialized" if DISTRO == "jazzy" else "activated")
        self._tell_simulator(start)

    @property
    def pose(self):
        return self.track[-1] if self.track else self._start

    def place(self, target):
        """Put it exactly there once it is at rest, as a docking controller would."""
        time.sleep(0.6)  # to brake
        self._tell_simulator(target)
        x, y, yaw = self._odometry
        origin = complex(*target[:2]) - complex(x, y) * cmath.exp(1j * (target[2] - yaw))
        self._odometry_origin = origin.real, origin.imag, target[2] - yaw
        time.sleep(0.4)  # for the scans from where it was
        for name in "local_costmap", "global_costmap":
            self.client.call(ClearEntireCostmap, f"{name}/clear_entirely_{name}")
        time.sleep(1.2)  # for both to be updated

    def _tell_simulator(self, place):
        placed = PoseWithCovarianceStamped(header=Header(frame_id="map"))
        placed.pose.pose = pose(*place).pose
        self.client.publish("initialpose", placed)

    def _limit_steering(self, radius):
        publisher = self.client.node.create_publisher(Command, "steered", 10)

        def steer(command):
            twist = twist_of(command)
            most = abs(twist.linear.x) / radius
            twist.angular.z = min(max(twist.angular.z, -most), most)
            publisher.publish(command)

        self.client.node.create_subscription(Command, "cmd_vel", steer, 10)

    def _note(self, odometry):
        x, y, yaw = self._odometry = pose_from(odometry.pose.pose)
        *origin, facing = self._odometry_origin
        place = complex(*origin) + complex(x, y) * cmath.exp(1j * facing)
        self.track.append((place.real, place.imag, facing + yaw))

    def launch(self, folder, tree, file="nav2.launch.py", package="planner_node", **arguments):
        (saved := Path(folder, "nav2_params.yaml")).write_text(yaml.safe_dump(tree))
        return self.navigate_by(launch(self.client, file, package, params_file=saved, **arguments))

    def launch_stock(self, folder, tree):
        """With the tree's own planner, which our launch file would replace."""
        arguments = {"use_namespace": "True", "use_localization": "False"}
        return self.launch(folder, tree, "bringup_launch.py", "nav2_bringup", **arguments)

    def navigate_by(self, process):
        self.process = process
        until(lambda: self.client.call(Trigger, "lifecycle_manager_navigation/is_active").success)
        self.to_pose = Action(self.client, NavigateToPose, "navigate_to_pose")
        self.through = Action(self.client, NavigateThroughPoses, "navigate_through_poses")
        return self

    def drive(self, action, seconds=300, **fields):
        """One that takes longer is cancelled."""
        since, recoveries = len(self.track), [0]
        handle = action.send(lambda m: recoveries.append(m.feedback.number_of_recoveries), **fields)
        timer = self.client.node.create_timer(seconds, handle.cancel_goal_async)
        arrived = finish(handle, seconds + 30).status == GoalStatus.STATUS_SUCCEEDED
        timer.cancel()
        return Trip(arrived, max(recoveries), np.array(self.track[since:]))
