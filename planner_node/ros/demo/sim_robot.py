"""The `sim_robot` executable: the demo's robot, which follows `plan` and publishes where it is."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy.node import Node
from std_msgs.msg import Bool, ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from planner_node.config import PlannerConfig
from planner_node.config.schema import Settings, parameter
from planner_node.errors import MapError
from planner_node.geometry.footprint import Footprint
from planner_node.planner import Planner
from planner_node.ros.common import transforms
from planner_node.ros.common.markers import label_markers, lines_marker
from planner_node.ros.common.messages import (
    DEFAULT_FRAME,
    map_from,
    pose_from,
    pose_message,
    poses_from,
)
from planner_node.ros.common.parameters import Parameters
from planner_node.ros.common.qos import LATCHED, NEWEST
from planner_node.ros.common.spin import spin
from planner_node.sim.robot import Robot, with_spins

STEP = 1 / 30  # seconds
BASE_FRAME = "base_link"
ANYWHERE = (-1e9, 1e9)
SHAPE = "robot_radius", "footprint", "motion_model", "minimum_turning_radius"
ORANGE, RED = ColorRGBA(r=1.0, g=0.45, b=0.0, a=1.0), ColorRGBA(r=1.0, a=1.0)
DARK = ColorRGBA(r=0.1, g=0.1, b=0.1, a=1.0)
HINT = [
    "Press 2D Goal Pose above, then drag on the map: the robot drives there.",
    "Publish Point drops an obstacle in its way.",
]
HINT_LETTERS = 50  # as many lines of it would span the map's longer side


@dataclass(frozen=True, kw_only=True)
class RobotSettings(Settings):
    x: float = parameter(0.0, "Where the robot starts, in metres.", bounds=ANYWHERE)
    y: float = parameter(0.0, "Where the robot starts, in metres.", bounds=ANYWHERE)
    yaw: float = parameter(0.0, "Which way it faces at the start, in radians.", bounds=ANYWHERE)
    speed: float = parameter(1.0, "Its top speed, in metres a second.", bounds=(0, 10))
    robot_radius: float = PlannerConfig.field_like("robot_radius")
    footprint: Footprint | None = PlannerConfig.field_like("footprint")
    motion_model: str = PlannerConfig.field_like("motion_model")
    minimum_turning_radius: float = PlannerConfig.field_like("minimum_turning_radius")

    def true_shape(self) -> PlannerConfig:
        """For the test of its bare body against the map."""
        values = {name: getattr(self, name) for name in SHAPE}
        return PlannerConfig(**values, footprint_padding=0, allow_unknown=True)


class SimRobot(Node):
    def __init__(self) -> None:
        super().__init__("sim_robot")
        if not transforms.AVAILABLE:
            raise ValueError("the simulated robot needs tf2_ros")
        self._broadcast = transforms.broadcaster(self)
        self._odometry = self.create_publisher(Odometry, "odom", 10)
        self._markers = self.create_publisher(MarkerArray, "robot_markers", LATCHED)
        self._collision = self.create_publisher(Bool, "collision", LATCHED)
        self._world, self._is_touching = Planner(), False
        self._robot = Robot((0, 0, 0), 0)
        self._is_placed = self._has_had_goal = False
        Parameters(self, [RobotSettings()], self._configure)
        self.create_subscription(OccupancyGrid, "map", self._on_map, LATCHED)
        self.create_subscription(Path, "plan", self._on_path, LATCHED)
        self.create_subscription(PoseWithCovarianceStamped, "initialpose", self._carry, NEWEST)
        self.create_timer(STEP, self._step)

    def _configure(self, _: set[str], settings: RobotSettings) -> None:
        shape = settings.true_shape()
        if not self._is_placed or shape != self._world.config:
            pose = self._robot.pose if self._is_placed else (settings.x, settings.y, settings.yaw)
            self._is_placed = True
            radius = 0 if shape.robot.can_spin else shape.robot.turning_radius
            self._world.config, self._robot = shape, Robot(pose, 0, radius, shape.robot.can_slide)
            self._show_body()
        self._robot.top_speed = settings.speed

    def _on_map(self, message: OccupancyGrid) -> None:
        with suppress(MapError):  # the planner says what is wrong with it
            self._world.update_map(map_from(message))
            self._show_body()

    def _on_path(self, path: Path) -> None:
        if not self._has_had_goal:  # even an empty path answers one
            self._has_had_goal = True
            self._show_body()
        poses, is_round = poses_from(path), self._world.config.robot.is_round
        self._robot.follow(with_spins(poses) if is_round and len(poses) else poses)

    def _carry(self, message: PoseWithCovarianceStamped) -> None:
        pose = pose_from(message.pose.pose)
        if all(map(math.isfinite, pose)):
            if math.dist(pose[:2], self._robot.pose[:2]) > 1:
                self._robot.follow(np.empty((0, 3)))  # or it would drive back through the walls
            self._robot.pose = pose

    def _step(self) -> None:
        robot = self._robot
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
        self._note_contact()

    def _note_contact(self) -> None:
        pose = self._robot.pose
        is_touching = self._world.grid is not None and not self._world.is_clear([pose])
        if is_touching != self._is_touching:
            self._is_touching = is_touching
            self._show_body()
            if is_touching:
                self.get_logger().error(f"collision at ({pose[0]:.2f}, {pose[1]:.2f})")

    def _show_body(self) -> None:
        body, colour = self._world.config.robot.body, RED if self._is_touching else ORANGE
        outline = body.drawn_at(np.zeros((1, 3)))
        front, wing = outline[0, :, 0].max(), body.half_width / 2
        arrow = np.array([[(front - 2 * wing, wing), (front - wing, 0), (front - 2 * wing, -wing)]])
        parts = {"body": outline, "nose": arrow}.items()
        markers = [Marker(header=Header(frame_id=DEFAULT_FRAME), action=Marker.DELETEALL)]
        markers += [lines_marker(BASE_FRAME, name, part, colour, 0.08, 0.2) for name, part in parts]
        if self._world.grid is not None and not self._has_had_goal:
            left, right, bottom, top = self._world.grid.known_bounds()
            letter = max(right - left, top - bottom) / HINT_LETTERS
            place = (left + right) / 2, top - letter
            markers += label_markers(DEFAULT_FRAME, "hint", place, HINT, DARK, letter)
        self._markers.publish(MarkerArray(markers=markers))
        self._collision.publish(Bool(data=self._is_touching))


def main() -> int:
    return spin(SimRobot)


if __name__ == "__main__":
    raise SystemExit(main())
