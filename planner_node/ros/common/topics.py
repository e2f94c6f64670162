"""The names of topics."""

from rclpy.node import Node


def full_name(node: Node, topic: str) -> str:
    """After remapping. A name that no topic can have raises ValueError."""
    try:
        return node.resolve_topic_name(topic)
    except RuntimeError as error:
        raise ValueError(str(error)) from None
