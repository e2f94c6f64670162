"""TF. The only module that imports tf2_ros, which the rclpy wheels lack."""

import threading
from collections.abc import Callable

from geometry_msgs.msg import TransformStamped
from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.time import Time

from planner_node.errors import PlanningError, Reason

try:
    import tf2_ros
except ImportError:
    tf2_ros = None

AVAILABLE = tf2_ros is not None


class Listener:
    """Listens through a bare node on its own thread.

    rclpy rebuilds its wait set for every message, so on the planner's node, with all its topics
    and services, TF would cost several times as much and delay the requests.
    """

    def __init__(self, node: Node) -> None:
        self._buffer = tf2_ros.Buffer()
        remaps = [f"{name}:={node.resolve_topic_name(name)}" for name in ("/tf", "/tf_static")]
        self._node = Node(
            f"{node.get_name()}_tf",
            namespace=node.get_namespace(),
            cli_args=["--ros-args", "-r", remaps[0], "-r", remaps[1]],
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._listener = tf2_ros.TransformListener(self._buffer, self._node)
        # After a simulation is reset, the buffer would refuse every transform as too old.
        self._jump = node.get_clock().create_jump_callback(
            JumpThreshold(min_forward=None, min_backward=Duration(seconds=-0.1)),
            post_callback=lambda _: self._buffer.clear(),
        )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._thread = threading.Thread(target=self._executor.spin, name="tf", daemon=True)
        self._thread.start()

    def is_live(self) -> bool:
        return self._buffer.all_frames_as_string() != ""

    def lookup(self, target: str, source: str) -> TransformStamped:
        """The newest transform. It never waits."""
        try:
            return self._buffer.lookup_transform_core(target, source, Time())
        except tf2_ros.TransformException as error:
            raise PlanningError(
                Reason.TF_ERROR, f"no transform from {source} to {target}: {error}"
            ) from None

    def close(self) -> None:
        self._executor.shutdown()
        self._thread.join()
        self._node.destroy_node()


def broadcaster(node: Node) -> Callable[[TransformStamped], None]:
    return tf2_ros.TransformBroadcaster(node).sendTransform
