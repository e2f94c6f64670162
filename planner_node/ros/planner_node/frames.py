"""Where things are, in the map's frame: the robot, and the poses of requests."""

import math
from contextlib import suppress

from geometry_msgs.msg import PoseStamped, TransformStamped
from rclpy.node import Node
from rclpy.time import Time
from scipy.spatial.transform import Rotation

from planner_node.config.node_settings import NodeSettings
from planner_node.errors import PlanningError, Reason
from planner_node.ros.common import transforms
from planner_node.ros.common.log import Log
from planner_node.ros.common.messages import frame_of, pose_from, yaw_from

Pose = tuple[float, float, float]


class Frames:
    def __init__(self, node: Node, log: Log) -> None:
        self.settings = NodeSettings()
        self.clicked_start: PoseStamped | None = None
        self.follows_robot = False  # from the first time that TF gives its pose
        self._node, self._log = node, log
        self._tf = transforms.Listener(node) if transforms.AVAILABLE else None
        if self._tf is None:
            log.once("tf2_ros is not installed, so the start comes from initialpose alone")

    def robot(self, frame: str) -> Pose:
        """The robot's pose by TF."""
        found = self._lookup(frame, self.settings.robot_base_frame).transform
        self.follows_robot = True
        return found.translation.x, found.translation.y, yaw_from(found.rotation)

    def look_for_robot(self, frame: str) -> None:
        """Once TF has given the robot's pose, an old click must never stand in for it."""
        base = self.settings.robot_base_frame
        with suppress(PlanningError):
            self.robot(frame)
        if not self.follows_robot and self._tf is not None and self._tf.is_live():
            self._log.once(
                f"TF is live, but does not lead from {frame} to robot_base_frame ({base}); "
                "until it does, the path will not follow the robot"
            )

    def start(self, frame: str) -> Pose:
        """The robot's pose or, until TF has given that once, the one that the user clicked."""
        try:
            return self.robot(frame)
        except PlanningError:
            if self.follows_robot:
                raise
        if self.clicked_start is None:
            base = self.settings.robot_base_frame
            message = f"there is no start: click 2D Pose Estimate in RViz, or publish TF to {base}"
            raise PlanningError(Reason.NO_START, message)
        return self.resolve("start", self.clicked_start, frame)

    def resolve(self, name: str, stamped: PoseStamped, frame: str) -> Pose:
        """A pose in `frame`. Its stamp is ignored: a goal means the place where it is now."""
        pose = checked_pose(name, stamped)
        source = frame_of(stamped.header, frame)
        if source == frame:
            return pose
        transform = self._lookup(frame, source).transform
        q, shift, position = transform.rotation, transform.translation, stamped.pose.position
        turn = Rotation.from_quat([q.x, q.y, q.z, q.w])
        x, y, _ = turn.apply([position.x, position.y, position.z]).tolist()
        # The heading goes through the whole rotation: a camera's frame is not level.
        own = stamped.pose.orientation
        parts = [own.x, own.y, own.z, own.w]
        ahead = (turn * Rotation.from_quat(parts) if any(parts) else turn).apply([1, 0, 0])
        return x + shift.x, y + shift.y, math.atan2(ahead[1], ahead[0])

    def close(self) -> None:
        if self._tf is not None:
            self._tf.close()

    def _lookup(self, target: str, source: str) -> TransformStamped:
        if self._tf is None:
            message = (
                f"the frame {source} is not the map's ({target}), and tf2_ros is not installed"
            )
            raise PlanningError(Reason.TF_ERROR, message)
        found = self._tf.lookup(target, source)
        stamp = Time.from_msg(found.header.stamp).nanoseconds  # zero when it is static
        age = (self._node.get_clock().now().nanoseconds - stamp) / 1e9
        if stamp and age > self.settings.max_transform_age:
            self.follows_robot |= source == self.settings.robot_base_frame
            raise PlanningError(
                Reason.TF_ERROR,
                f"the transform from {source} to {target} is {age:.1f} s old, beyond "
                "max_transform_age; check its publisher, and that use_sim_time agrees",
            )
        return found


def checked_pose(name: str, stamped: PoseStamped) -> Pose:
    position, q = stamped.pose.position, stamped.pose.orientation
    if not all(map(math.isfinite, (position.x, position.y, position.z, q.x, q.y, q.z, q.w))):
        raise PlanningError(
            Reason.INVALID_REQUEST, f"the {name} holds a number that is not finite (NaN or inf)"
        )
    return pose_from(stamped.pose)
