"""Every use of a private name of rclpy or its messages. Each has a test that fails if it goes."""

from collections.abc import Iterable
from typing import Any

from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.node import Node
from std_msgs.msg import Header


def given_parameters(node: Node) -> dict[str, Any]:
    """The values that the node was started with. No public call lists those never declared."""
    return {name: entry.value for name, entry in node._parameter_overrides.items()}


class AnsweringLifecycleNode(LifecycleNode):
    """Refuses a transition that its state lacks. rclpy raises, and leaves the client unanswered."""

    def _LifecycleNodeMixin__change_state(self, transition: int) -> TransitionCallbackReturn:
        if transition not in (entry[0] for entry in self._state_machine.available_transitions):
            return TransitionCallbackReturn.FAILURE
        return super()._LifecycleNodeMixin__change_state(transition)


def stamped_poses(
    header: Header, poses: Iterable[tuple[float, float, Quaternion]]
) -> list[PoseStamped]:
    """For publishing only: they share their parts, and have no working setters.

    The messages' constructors would take ten times as long as a plan does, so this fills their
    slots, which every distribution names alike.
    """
    messages, new = [], object.__new__
    for x, y, orientation in poses:
        stamped, pose, point = new(PoseStamped), new(Pose), new(Point)
        point._x, point._y, point._z = x, y, 0.0
        pose._position, pose._orientation = point, orientation
        stamped._header, stamped._pose = header, pose
        messages.append(stamped)
    return messages
