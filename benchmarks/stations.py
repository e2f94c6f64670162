"""A round of stations on depot under the whole of Nav2, with the controllers of docs/nav2.md.

With Nav2, shapely and this package:
PLANNER_DATA=... python benchmarks/stations.py [ROBOT ...] [CONTROLLER ...] [PLANNER ...]

ROBOT is forwards, backing, reversing or car; CONTROLLER is pursuit or mppi; PLANNER is ours or
smac. Without any of a kind, it drives them all. A round takes two or three minutes.
"""

import math
import sys
from itertools import pairwise, product
from tempfile import TemporaryDirectory
from typing import Any

from live import local_ros  # isort: skip  (it puts the harness on the path)

import numpy as np
from against_smac import OURS, smac_block
from harness import Client, Process, pose
from loopback import Robot, Trip, by_the_manual, with_shape
from shape_oracle import ShapeOracle
from shaped import public_map
from shapes import LONG, box, car

from planner_node import PlannerConfig
from planner_node.bench.tables import markdown

PI = math.pi
ROBOTS: dict[str, dict[str, Any]] = {
    "forwards": {"footprint": LONG},
    "backing": {"footprint": LONG, "back_out_distance": 1.0},
    "reversing": {"footprint": LONG, "allow_reversing": True},
    "car": {"footprint": box(-0.2, 0.8, 0.3), **car(1.0)},
}
CONTROLLERS = {"pursuit": "Pure pursuit", "mppi": "MPPI"}
PLANNERS = "ours", "smac"
TRUE_RADIUS = 0.87  # of the car, whatever it is told
# Of the middle of the body: 5 cm from the south wall; five stations 15 to 30 cm beside racks; one
# with its nose 8 cm from a rack; and open floor, for a robot that can leave that one.
STOPS = [
    *((11.5, 0.65, 0), (18.3, 1.95, 0), (25, 3.1, PI / 2), (23.7, 6.7, PI), (17.2, 5.5, -PI / 2)),
    *((14.3, 3.1, PI / 2), (15.2, 6.83, -PI / 2), (12.5, 7.5, PI)),
]
AT_A_STOP = 1.5  # metres from it, within which the body may be as near to things as the stop is
PATIENCE = 45  # seconds for each leg
BATCH = 500  # of MPPI's trajectories: a quarter of the stock number, for a small computer


def parameters(robot: str, controller: str, planner: str) -> dict[str, Any]:
    kinds = ["reversing"] * (robot != "forwards") + ["car"] * (robot == "car")
    tree, block = by_the_manual(CONTROLLERS[controller], *kinds)
    block = {"plugin": OURS, **block, **ROBOTS[robot]}
    footprint = block.pop("footprint")
    if planner == "smac":  # it has no back-out, so it may reverse instead
        block = smac_block(PlannerConfig(**ROBOTS[robot]))
        block["allow_reverse_expansion"] = robot != "forwards"
    tree["bt_navigator"]["ros__parameters"]["bt_loop_duration"] = 50
    server = tree["controller_server"]["ros__parameters"]
    server["costmap_update_timeout"] = 3.0
    if controller == "mppi":
        server["FollowPath"].update(batch_size=BATCH, visualize=False)
    return with_shape(tree, footprint, block)


def stops_of(robot: str) -> list[tuple[float, float, float]]:
    middle = np.mean(ROBOTS[robot]["footprint"], axis=0)[0]
    stops = [(x - middle * math.cos(yaw), y - middle * math.sin(yaw), yaw) for x, y, yaw in STOPS]
    return stops[:-1] if robot == "forwards" else stops


def drive(robot: str, controller: str, planner: str) -> list[Trip]:
    """Each leg begins exactly at its stop, so that it is the same for both planners."""
    stops, trips = stops_of(robot), []
    with Client(namespace="") as client, TemporaryDirectory() as folder:
        radius = TRUE_RADIUS * (robot == "car")
        driven = Robot(client, public_map("depot"), stops[0], turning_radius=radius)
        tree = parameters(robot, controller, planner)
        driven.launch(folder, tree, "navigation_launch.py", "nav2_bringup")
        for start, goal in pairwise(stops):
            driven.place(start)
            trips.append(driven.drive(driven.to_pose, PATIENCE, pose=pose(*goal)))
    return trips


def summary(robot: str, trips: list[Trip]) -> dict[str, str]:
    oracle = ShapeOracle(public_map("depot"), PlannerConfig(**ROBOTS[robot]))
    between, anywhere = math.inf, math.inf
    for trip, ends in zip(trips, pairwise(stops_of(robot)), strict=True):
        track = trip.track.reshape(-1, 3)
        gaps = oracle.gaps(oracle.obstacles, track)
        from_ends = np.linalg.norm(track[:, None, :2] - np.array(ends)[:, :2], axis=2).min(axis=1)
        between = gaps[from_ends > AT_A_STOP].min(initial=between)
        anywhere = gaps.min(initial=anywhere)
    return {
        "Arrivals": f"{sum(trip.arrived for trip in trips)} of {len(trips)}",
        "Recoveries": str(sum(trip.recoveries for trip in trips)),
        "Seconds": f"{sum(trip.seconds for trip in trips):.0f}",
        "By leg": " ".join(f"{t.seconds:.1f}" if t.arrived else "-" for t in trips),
        "Gap between stops, m": f"{between:.2f}",
        "Gap anywhere, m": f"{anywhere:.2f}",
    }


def main(words: list[str]) -> None:
    choices = ROBOTS, CONTROLLERS, PLANNERS
    if set(words).difference(*choices):
        sys.exit(__doc__)
    Process.shows_output, rows = False, []
    with local_ros():
        for run in product(*([name for name in each if name in words] or each for each in choices)):
            names = dict(zip(("Robot", "Controller", "Planner"), run, strict=True))
            rows.append(names | summary(run[0], drive(*run)))
            print(*rows[-1].values(), sep=", ", file=sys.stderr)
    print(markdown(rows))


if __name__ == "__main__":
    main(sys.argv[1:])
