"""What the tests of the real stack share: launching, TF, and watching a robot."""

import math
import shutil
import sys

import pytest


def require(*modules, packages=(), plugin=False):
    """Skip the calling module, saying why, unless all of these are installed."""
    for module in ("rclpy", *modules):
        pytest.importorskip(module, reason=f"{module} is not installed: source a full ROS 2")
    if not packages:
        return
    from ament_index_python.packages import get_packages_with_prefixes
    from ament_index_python.resources import has_resource

    if plugin and not has_resource("nav2_core__pluginlib__plugin", "planner_node"):
        pytest.skip("the Nav2 plugin is not built: use colcon", allow_module_level=True)

    missing = set(packages) - get_packages_with_prefixes().keys()
    if missing or not shutil.which("ros2"):
        reason = f"not in the sourced workspace: {', '.join(sorted(missing)) or 'ros2'}"
        pytest.skip(reason, allow_module_level=True)


def launch(client, file, package="planner_node", **arguments):
    if client.namespace:
        arguments["namespace"] = client.namespace.lstrip("/")
    words = [f"{name}:={value}" for name, value in arguments.items()]
    return client.run(sys.executable, shutil.which("ros2"), "launch", package, file, *words)


def transform(parent, child, x=0.0, y=0.0, yaw=0.0):
    from geometry_msgs.msg import TransformStamped

    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    message.transform.translation.x, message.transform.translation.y = float(x), float(y)
    message.transform.rotation.z, message.transform.rotation.w = (
        math.sin(yaw / 2),
        math.cos(yaw / 2),
    )
    return message


class Puppet:
    """A robot that stands where it is told, in the client's own TF tree."""

    def __init__(self, client, *place, child="base_link", rate=50):
        from tf2_msgs.msg import TFMessage

        self.place, self.child, self.silent = place, child, False
        self.now = client.node.get_clock().now
        publisher = client.node.create_publisher(TFMessage, "tf", 100)

        def publish():
            message = transform("map", self.child, *self.place)
            message.header.stamp = self.now().to_msg()
            if not self.silent:
                publisher.publish(TFMessage(transforms=[message]))

        client.node.create_timer(1 / rate, publish)


def publish_static(client, *transforms):
    from harness import LATCHED
    from tf2_msgs.msg import TFMessage

    client.publish("tf_static", TFMessage(transforms=list(transforms)), LATCHED, listeners=0)


def track(client, with_yaw=False):
    """A list that grows with the robot's positions, from its odometry."""
    from nav_msgs.msg import Odometry

    from planner_node.ros.common.messages import pose_from

    positions = []

    def note(odometry):
        positions.append(pose_from(odometry.pose.pose)[: 2 + with_yaw])

    client.node.create_subscription(Odometry, "odom", note, 50)
    return positions
