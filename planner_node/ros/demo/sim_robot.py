"""The `sim_robot` executable: the demo's robot, which follows `plan` and publishes where it is."""

import math
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from planner_node.ros.common import transforms
from planner_node.ros.common.messages import DEFAULT_FRAME, points_from, pose_from, pose_message
from planner_node.ros.common.parameters import Parameters
from planner_node.ros.common.qos import LATCHED, NEWEST
from planner_node.ros.common.spin import spin
from planner_node.schema import Settings, parameter
from planner_node.sim.robot import Robot

STEP = 1 / 30  # seconds
BASE_FRAME = "base_link"
ANYWHERE = (-1e9, 1e9)


@dataclass(frozen=True, kw_only=True)
class RobotSettings(Settings):
    x: float = parameter(0.0, "Where the robot starts, in metres.", bounds=ANYWHERE)
    y: float = parameter(0.0, "Where the robot starts, in metres.", bounds=ANYWHERE)
    speed: float = parameter(1.0, "Its top speed, in metres a second.", bounds=(0, 10))
    robot_radius: float = parameter(0.22, "Its size in RViz, in metres.", bounds=(0, 1000))


class SimRobot(Node):
    def __init__(self) -> None:
        super().__init__("sim_robot")
        if not transforms.AVAILABLE:
            raise ValueError("the simulated robot needs tf2_ros")
        self._broadcast = transforms.broadcaster(self)
        self._odometry = self.create_publisher(Odometry, "odom", 10)
        self._body = self.create_publisher(MarkerArray, "robot_markers", LATCHED)
        Parameters(self, [RobotSettings()], self._configure)
        self._robot = Robot((self._settings.x, self._settings.y, 0.0), self._settings.speed)
        self.create_subscription(Path, "plan", self._on_path, LATCHED)
        self.create_subscription(PoseWithCovarianceStamped, "initialpose", self._carry, NEWEST)
        self.create_timer(STEP, self._step)

    def _configure(self, settings: RobotSettings) -> None:
        self._settings = settings
        size = 2 * max(settings.robot_radius, 0.05)
        body = _part(
            "body", Marker.CYLINDER, ColorRGBA(r=1.0, g=0.55, b=0.0, a=1.0), size, size, 0.1
        )
        nose = _part("nose", Marker.ARROW, ColorRGBA(a=1.0), size / 2, size / 6, size / 6)
        self._body.publish(MarkerArray(markers=[body, nose]))

    def _on_path(self, path: Path) -> None:
        final_yaw = pose_from(path.poses[-1].pose)[2] if path.poses else 0.0
        self._robot.follow(points_from(path), final_yaw)

    def _carry(self, message: PoseWithCovarianceStamped) -> None:
        pose = pose_from(message.pose.pose)
        if all(map(math.isfinite, pose)):
            if math.dist(pose[:2], self._robot.pose[:2]) > 1:
                self._robot.follow(np.empty((0, 2)))  # or it would drive back through the walls
            self._robot.pose = pose

    def _step(self) -> None:
        robot = self._robot
        robot.top_speed = self._settings.speed
        robot.step(STEP)
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=DEFAULT_FRAME)
        odometry = Odometry(header=header, child_frame_id=BASE_FRAME)
        odometry.pose.pose = pose = pose_message(robot.pose)
        odometry.twist.twist.linear.x = robot.speed
        odometry.twist.twist.angular.z = robot.turn_rate
        self._odometry.publish(odometry)
        moved = TransformStamped(header=header, child_frame_id=BASE_FRAME)
        moved.transform.translation.x, moved.transform.translation.y = robot.pose[:2]
        moved.transform.rotation = pose.orientation
        self._broadcast(moved)


def _part(name: str, kind: int, colour: ColorRGBA, *size: float) -> Marker:
    header = Header(frame_id=BASE_FRAME)
    marker = Marker(header=header, ns=name, type=kind, color=colour, frame_locked=True)
    marker.scale.x, marker.scale.y, marker.scale.z = size
    marker.pose.position.z = 0.2 if kind == Marker.ARROW else 0.1
    return marker


def main() -> int:
    return spin(SimRobot)


if __name__ == "__main__":
    raise SystemExit(main())
