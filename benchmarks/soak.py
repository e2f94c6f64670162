"""Everything at once against a real planner_node. With rclpy: benchmarks/soak.py [SECONDS] [shapes]

Maps of changing size at 20 Hz, goals, cancels, make_plan, parameter changes, lifecycle cycles and
malformed messages. It fails on a crash, a lost answer or an invalid path. With `shapes`, the
footprint and the motion model change too.
"""

import json
import math
import random
import sys
import time
from collections import Counter
from itertools import pairwise
from typing import Any

from live import local_ros  # isort: skip  (it puts the harness on the path)

from harness import (
    Client,
    RemotePlanner,
    grid_message,
    points,
    pose,
    resident_megabytes,
    result_of,
    until,
)
from nav_msgs.srv import GetPlan
from oracle import Oracle
from std_srvs.srv import Trigger
from worlds import floor

from planner_node import PlannerConfig
from planner_node.ros.common.messages import poses_from

PERIOD = 0.05  # seconds between maps
ROUND = 100  # maps between two pauses, in which the standing path is checked
DOORS = 8
PARAMETERS = {
    "robot_radius": [0.22, 0.3, -1.0],
    "weight": [1, 1, 2.5, 0],
    "heuristic": ["octile", "euclidean", "zero", "fast"],
    "algorithm": ["astar", "astar", "jps"],
    "smoothing": ["theta", "none"],
}


OUTLINES = [
    [(0.5, 0.3), (-0.5, 0.3), (-0.5, -0.3), (0.5, -0.3)],
    [(0.8, 0.35), (-0.35, 0.35), (-0.35, -0.35), (0.8, -0.35)],
    [(0, 0)],
]
SHAPES = {
    "footprint": [json.dumps(outline) for outline in OUTLINES],
    "motion_model": ["differential", "omni", "ackermann"],
    "allow_reversing": [True, True, False],
    "weight": [1, 2.5],
}
# It lies inside each of those footprints.
SMALLEST = PlannerConfig(footprint=[(0.5, 0.3), (-0.35, 0.3), (-0.35, -0.3), (0.5, -0.3)])


class Soak:
    def __init__(self, client: Client, has_shapes: bool) -> None:
        self.client, self.random, self.counts = client, random.Random(0), Counter()
        self.node = RemotePlanner.started(client)
        self.node.process.shows_output = False
        # Each has its door elsewhere, so a path across is valid on its own map alone.
        walls = [[(4, 0, 4.2, door + 1), (4, door + 2, 4.2, 99)] for door in range(DOORS)]
        grids = [floor(8 + 2 * n, 10 + n % 3 * 4, *boxes) for n, boxes in enumerate(walls)]
        grids.append(floor(9, 10, (4, 0, 4.2, 99)))
        self.oracles: list[Any] = [Oracle(grid, PlannerConfig()) for grid in grids]
        self.has_shapes, self.parameters = has_shapes, SHAPES if has_shapes else PARAMETERS
        if has_shapes:
            from shape_oracle import ShapeOracle  # it needs shapely

            self.oracles = [ShapeOracle(grid, SMALLEST) for grid in grids]
            self.node.set(footprint=SHAPES["footprint"][0], minimum_turning_radius=0.8)
        self.newest = self.oracles[0]
        self.standing: Any = None
        self.pending: list[Any] = []

    def place(self, x: float) -> tuple[float, float]:
        return x + self.random.uniform(-1, 1), self.random.uniform(1, 9)

    def run_round(self) -> None:
        acts = [self.goal] * 6 + [self.make_plan] * 6 + [self.start, self.parameter] * 2
        acts += [self.malformed, self.malformed, self.cancel, self.cycle]
        began = time.monotonic()
        for step in range(ROUND):
            self.newest = self.random.choice(self.oracles)
            self.node.show(self.newest.grid)
            act = self.random.choice(acts)
            act()
            self.counts.update(["maps", act.__name__])
            self.check_published()
            time.sleep(max(began + (step + 1) * PERIOD - time.monotonic(), 0))
        while self.pending:
            if (reply := result_of(self.pending.pop())) and hasattr(reply, "plan"):
                self.check(reply.plan)
        until(self.standing_path_is_valid, "a path that the newest map blocks to be withdrawn", 30)

    def goal(self) -> None:
        self.node.click_goal(*self.place(6.5))

    def start(self) -> None:
        self.node.click_start(*self.place(2))

    def make_plan(self) -> None:
        ends = {"start": pose(*self.place(2)), "goal": pose(*self.place(6.5))}
        self.pending.append(self.client.send(GetPlan, "make_plan", **ends))

    def cancel(self) -> None:
        self.pending.append(self.client.send(Trigger, "cancel_goal"))

    def parameter(self) -> None:
        name = self.random.choice(list(self.parameters))
        self.node.set(**{name: self.random.choice(self.parameters[name])})

    def cycle(self) -> None:
        assert all(map(self.node.transition, ["deactivate", "cleanup", "configure", "activate"]))

    def malformed(self) -> None:
        broken = grid_message(self.newest.grid)
        broken.info.width += 1
        self.client.publish("map", broken)
        self.node.show(self.newest.grid)  # its queue holds one map, which the bad one may displace
        self.client.publish(
            "goal_pose", self.random.choice([pose(math.nan, 1), pose(1, 1, 0, "x")])
        )
        self.node.click_start(math.inf, 0)

    def check(self, path: Any) -> None:
        if path.poses:
            self.counts["paths checked"] += 1
            assert any(self.is_safe(oracle, path) for oracle in self.oracles), "an invalid path"

    def check_published(self) -> None:
        for self.standing in self.node.paths.drain():  # noqa: B020
            self.check(self.standing)

    def standing_path_is_valid(self) -> bool:
        self.check_published()
        is_empty = not (self.standing and self.standing.poses)
        return is_empty or self.is_safe(self.newest, self.standing)

    def is_safe(self, oracle: Any, path: Any) -> bool:
        if self.has_shapes:
            return oracle.are_clear(oracle.densely(poses_from(path))).all()
        return oracle.is_safe(corners(path))


def corners(path: Any) -> Any:
    """The poses at which the heading changes, and the ends."""
    headings = [None, *(stamped.pose.orientation for stamped in path.poses[:-1]), None]
    return (
        points(path)[[a != b for a, b in pairwise(headings)]] if len(headings) > 2 else points(path)
    )


def main(seconds: float, has_shapes: bool) -> None:
    with local_ros(), Client() as client:
        soak, began, memory = Soak(client, has_shapes), time.monotonic(), []
        process = soak.node.process
        while time.monotonic() - began < seconds:
            soak.run_round()
            memory.append((time.monotonic() - began, resident_megabytes(process.popen.pid)))
        assert process.interrupt() == 0, "the node had died"
        assert "Traceback" not in process.output, process.output
        assert soak.counts["paths checked"], "nothing was planned"
        print(", ".join(f"{name} {count}" for name, count in soak.counts.items()))
        print(f"log: {len(process.output.splitlines()) / seconds:.1f} lines a second")
        later = [megabytes for when, megabytes in memory if when >= seconds / 6]
        print(f"memory: {later[0]:.1f} MB after a sixth, then {min(later):.1f} to {max(later):.1f}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1800, "shapes" in sys.argv)
