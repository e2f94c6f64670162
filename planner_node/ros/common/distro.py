"""What differs between Humble, Jazzy, Kilted and Lyrical, told by what exists and not by name."""

from typing import Any

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks


def no_qos_warnings() -> SubscriptionEventCallbacks:
    return SubscriptionEventCallbacks(use_default_callbacks=False)


def with_fields(message: Any, **values: Any) -> Any:
    """Set those of the fields that this distribution's message has."""
    for name, value in values.items():
        if name in message.get_fields_and_field_types():
            setattr(message, name, value)
    return message


def goal_poses(request: Any) -> list[Any]:
    """The stops of a ComputePathToPose or ComputePathThroughPoses goal."""
    if hasattr(request, "goal"):
        return [*getattr(request, "viapoints", ()), request.goal]  # viapoints from Lyrical
    return list(getattr(request.goals, "goals", request.goals))  # nav_msgs/Goals from Kilted


def error_code(result: Any, name: str) -> int:
    """Humble's results have no codes."""
    return getattr(type(result), name, 0)
