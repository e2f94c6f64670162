"""What the node costs when idle, and how long its answers take to reach a subscriber.

With ROS 2 sourced: PLANNER_DATA=... python benchmarks/responsiveness.py [idle] [delays]
"""

import os
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from live import cpu_seconds, local_ros

from planner_node import OccupancyMap, Planner, load_map
from planner_node.bench.scenarios import ROBOT_MAPS, SPEED_MAPS, reachable_pairs
from planner_node.bench.tables import markdown

IDLE = 20  # seconds
PAUSE = 0.3  # seconds between two messages
TRIPS = 20

# The least that any rclpy node could take: it reads the same messages, and has its paths ready.
RELAY = """
import rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.qos import DurabilityPolicy, QoSProfile
rclpy.init()
node = rclpy.create_node("relay")
plans = node.create_publisher(Path, "plan", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
path = Path(poses=[PoseStamped()] * POSES)
for kind, topic in ((OccupancyGrid, "map"), (PoseStamped, "goal_pose")):
    node.create_subscription(kind, topic, lambda _: plans.publish(path), 1)
print("ready")
rclpy.spin(node)
"""  # noqa: E501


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


def blocked(grid: OccupancyMap, x: float, y: float) -> OccupancyMap:
    cells, (u, v) = grid.data.copy(), map(int, grid.to_grid(x, y))
    cells[v : v + 4, u : u + 4] = 100
    return OccupancyMap(cells, grid.resolution, grid.origin)


def answer_times(client: Any, grid: OccupancyMap, plans: list) -> tuple[float, float]:
    """Median milliseconds to a new `plan`: from a goal, and from a map that blocks the path."""
    from harness import LATCHED, VOLATILE, Inbox, grid_message, points, pose
    from nav_msgs.msg import Path as PathMessage
    from rclpy.serialization import deserialize_message
    from stack import Puppet

    robot, arrivals = Puppet(client, *plans[0].waypoints[0]), Inbox()
    client.node.create_subscription(
        PathMessage, "plan", lambda raw: arrivals.put((time.perf_counter(), raw)), LATCHED, raw=True
    )

    def answer(topic: str, message: Any) -> tuple[float, np.ndarray]:
        time.sleep(PAUSE)
        arrivals.drain()
        began = time.perf_counter()
        client.publish(topic, message, LATCHED if topic == "map" else VOLATILE)
        ended, raw = arrivals.next()
        return (ended - began) * 1e3, points(deserialize_message(raw, PathMessage))

    clear, times = grid_message(grid), []
    client.publish("map", clear, LATCHED)
    time.sleep(5)
    for plan in plans:
        robot.place = plan.waypoints[0]
        client.publish("map", clear, LATCHED)
        to_goal, path = answer("goal_pose", pose(*plan.waypoints[-1]))
        to_map, _ = answer("map", grid_message(blocked(grid, *path[len(path) // 2])))
        times.append((to_goal, to_map))
    return tuple(np.median(times[1:], axis=0))  # the first waits for discovery


def delays() -> None:
    from harness import Client

    rows = []
    for name in SPEED_MAPS:
        grid = load_map(Path(os.environ["PLANNER_DATA"], "ros", ROBOT_MAPS[name]))
        planner = Planner(grid)
        plans = [planner.plan(*pair) for pair in reachable_pairs(planner.costmap(), TRIPS, 0)]
        plans = [plan for plan in plans if plan.length > 3]
        relay = RELAY.replace("POSES", str(int(median(len(plan.poses) for plan in plans))))
        for node in ("planner_node", "a bare relay"):
            with Client() as client:
                if node == "planner_node":
                    process = client.start(node)
                else:
                    process = client.run(sys.executable, "-c", relay, *client.ros_arguments())
                process.shows_output = False
                process.says("ready")
                goal, change = answer_times(client, grid, plans)
            rows.append(
                {"Map": name, "Node": node, "Goal ms": f"{goal:.1f}", "Map ms": f"{change:.1f}"}
            )
    print(markdown(rows))


if __name__ == "__main__":
    with local_ros():
        for section in (idle, delays):
            if section.__name__ in (sys.argv[1:] or [section.__name__]):
                section()
