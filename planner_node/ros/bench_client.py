"""A plain ComputePathToPose client, which times any planner server."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathToPose
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import Header

from planner_node.bench.contenders import Answer, Contender
from planner_node.bench.trials import Trial, Workload, run_trial
from planner_node.geometry.poses import Pose
from planner_node.ros.common.messages import DEFAULT_FRAME, points_from, pose_message

TIMEOUT = 30.0  # seconds


def run_on_servers(workload: Workload, servers: Sequence[str]) -> list[Trial]:
    """Each server is `[NAMESPACE/]PLANNER_ID`. Its first answer is reported apart."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context)
    try:
        return [_trial(workload, server, context) for server in servers]
    finally:
        context.try_shutdown()


def _trial(workload: Workload, server: str, context: rclpy.Context) -> Trial:
    namespace, _, planner_id = server.rpartition("/")
    node = Node("planner_bench", namespace=namespace, context=context, enable_rosout=False)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    client = ActionClient(node, ComputePathToPose, "compute_path_to_pose")
    name = node.resolve_topic_name("compute_path_to_pose")
    if not client.wait_for_server(TIMEOUT):
        raise TimeoutError(f"no server for {name} within {TIMEOUT:g} s")

    def wait(future: Any) -> Any:
        executor.spin_until_future_complete(future, TIMEOUT)
        if not future.done():
            raise TimeoutError(f"no answer from {name} within {TIMEOUT:g} s")
        return future.result()

    def plan(start: PoseStamped, goal: PoseStamped) -> Any:
        request = ComputePathToPose.Goal(
            start=start, goal=goal, use_start=True, planner_id=planner_id
        )
        handle = wait(client.send_goal_async(request))
        if not handle.accepted:
            raise ConnectionRefusedError(f"{name} rejected a goal; is its server active?")
        return wait(handle.get_result_async()).result

    contender = Contender(_stamped, plan, _answer)
    first = run_trial(replace(workload, pairs=[workload.pairs[0][::-1]]), server, contender)
    trial = run_trial(workload, server, contender)
    client.destroy()
    node.destroy_node()
    return replace(trial, first_plan_seconds=float(first.seconds[0]), megabytes=math.nan)


def _stamped(pose: Pose) -> PoseStamped:
    return PoseStamped(header=Header(frame_id=DEFAULT_FRAME), pose=pose_message((*pose, 0.0)[:3]))


def _answer(result: Any) -> Answer:
    seconds = result.planning_time.sec + result.planning_time.nanosec / 1e9
    return Answer(points_from(result.path), own_seconds=seconds)
