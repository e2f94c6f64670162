"""What an idle planner_node costs. With ROS 2 sourced: python benchmarks/responsiveness.py"""

import time

from live import cpu_seconds, local_ros

IDLE = 20  # seconds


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
        idle()
