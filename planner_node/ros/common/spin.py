"""Running one node as a process."""

import signal
import sys
import traceback
from collections.abc import Callable

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from planner_node.ros.common.log import Log

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM
SIGNAL_POLL = 0.25  # seconds; Python runs a signal's handler only once the executor's wait returns
GIL_TURN = 0.0005  # seconds; with the usual 5 ms, a busy planning thread delays acknowledgements


def spin(make_node: Callable[[], Node]) -> int:
    """Spin until Ctrl-C. A callback's exception is logged, and the node lives on."""
    signals: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda received, _: signals.append(received))
    sys.setswitchinterval(GIL_TURN)
    # rclpy's own handlers would end the context before the node could publish its last words.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make_node()
    except (ValueError, ParameterException) as error:
        print(f"error: {error}", file=sys.stderr)
        rclpy.try_shutdown()
        return 1

    log = Log(node)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not signals:
        try:
            executor.spin_once(timeout_sec=SIGNAL_POLL)
        except ExternalShutdownException:
            break
        except Exception:
            log.once(f"a callback failed:\n{traceback.format_exc()}")
    node.destroy_node()
    rclpy.try_shutdown()
    for number in STOP_SIGNALS:  # a terminal and `ros2 launch` each send one
        signal.signal(number, signal.SIG_IGN)
    return 0
