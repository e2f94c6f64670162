"""How soon planner_server acknowledges goals while it inflates, and what an idle node costs.

With Nav2 and this package sourced: python benchmarks/responsiveness.py
"""

import time
from typing import Any
from uuid import uuid4

import numpy as np
from live import cpu_seconds, local_ros

from planner_node import OccupancyMap

ACTION = "compute_path_to_pose/_action"
SIDE = 2000
MAPS = 40
IDLE = 20  # seconds


def acknowledgement() -> None:
    from bond.msg import Status
    from harness import LATCHED, VOLATILE, Client, grid_message, pose, result_of
    from nav2_msgs.action import ComputePathToPose
    from stack import Puppet
    from unique_identifier_msgs.msg import UUID

    random = np.random.default_rng(0)
    with Client() as client:
        client.start("nav2.planner_server", autostart=True, robot_radius=0.22).shows_output = False
        Puppet(client, 50, 50)
        beats, delays = [], []
        client.node.create_subscription(
            Status, "bond", lambda _: beats.append(time.monotonic()), VOLATILE
        )

        # The action's own services: rclpy's action client would spend most of the time measured
        # on reading the status topic, which lists every recent goal.
        def send() -> Any:
            goal = {"goal_id": UUID(uuid=list(uuid4().bytes))}
            request = ComputePathToPose.Goal(goal=pose(50.5, 50))
            began = time.perf_counter()
            assert client.call(
                services.SendGoalService, f"{ACTION}/send_goal", goal=request, **goal
            ).accepted
            delays.append(time.perf_counter() - began)
            return client.send(services.GetResultService, f"{ACTION}/get_result", **goal)

        services = ComputePathToPose.Impl
        result_of(send())
        delays.clear()  # that one waited for discovery
        for _ in range(MAPS):
            # Each map differs everywhere, so all of it is inflated.
            blocks = np.kron(random.random((SIDE // 20, SIDE // 20)) < 0.1, np.full((20, 20), 100))
            message = grid_message(OccupancyMap(blocks, 0.05))
            client.publish("global_costmap/costmap", message, LATCHED)
            # The first goal may overtake the map. The second is answered once that is inflated.
            answers = []
            while len(answers) < 12 or not (answers[0].done() and answers[1].done()):
                answers.append(send())
                time.sleep(0.01)
            result_of(answers[-1])
        median, high, worst = np.percentile(delays, [50, 99, 100]) * 1e3
        print(
            f"{len(delays)} goals: median {median:.1f} ms, 99th percentile {high:.1f} ms, "
            f"worst {worst:.1f} ms; longest gap in the bond {np.diff(beats).max():.2f} s"
        )


def idle() -> None:
    from harness import Client, RemotePlanner
    from stack import Puppet
    from worlds import two_rooms

    with Client() as client:
        Puppet(client, 1, 1, rate=50)
        node = RemotePlanner.started(client)
        node.process.shows_output = False
        node.show(two_rooms())
        for state in ("idle", "with a goal"):
            before = cpu_seconds(node.process.popen.pid)
            time.sleep(IDLE)
            share = (cpu_seconds(node.process.popen.pid) - before) / IDLE
            print(f"TF at 50 Hz, {state}: {share:.1%} of a core")
            node.click_goal(5, 1)


if __name__ == "__main__":
    with local_ros():
        acknowledgement()
        idle()
