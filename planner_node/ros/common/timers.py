"""Timers that run on while simulated time is paused."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
