"""Ours and Nav2's three planners, each alone in Nav2's server, on the same costmap and trips.

With Nav2 and this package sourced: PLANNER_DATA=... python benchmarks/against_nav2.py [SCENE ...]

  live     People walk about the robot, so the costmap changes all the time. Trips are anywhere.
  crowded  The same, but the robot is carried to each trip's start, so it begins among the people.
  driving  As in crowded, but the robot drives on between ten requests for each goal.
  still    Nothing moves.

With --rules, ours alone also obeys a dozen one-way zones and keeps to the right.
"""

import argparse
import math
import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import passers_by
from live import cpu_seconds, local_ros
from rules import AISLES, aisles
from zone_sets import zone_text

from planner_node import OccupancyMap, Planner, load_map
from planner_node.bench.clearance import Clearance
from planner_node.bench.scenarios import ROBOT_MAPS, SPEED_MAPS, reachable_pairs
from planner_node.bench.tables import markdown
from planner_node.geometry.polyline import distances_along, points_at
from planner_node.geometry.poses import Point

OURS = "planner_node"
PLUGINS = {
    OURS: "planner_node::Planner",
    "NavFn": "nav2_navfn_planner::NavfnPlanner",
    "Smac2D": "nav2_smac_planner::SmacPlanner2D",
    "ThetaStar": "nav2_theta_star_planner::ThetaStarPlanner",
}
SETTLE = 8  # seconds from the server's start to the first request
PERIOD = 0.7  # seconds between requests; the costmap is updated every 0.5
SCAN_PERIOD = 0.1
STRIDE, STRIDES = 0.35, 10  # metres that a driving robot goes between requests, and how often
SCAN = {"topic": "/scan", "data_type": "LaserScan", "clearing": True, "inf_is_valid": True}
COSTMAP = {
    "footprint_padding": 0.0,
    "update_frequency": 2.0,
    "plugins": ["static", "obstacles", "inflation"],
    "obstacles": {
        "plugin": "nav2_costmap_2d::ObstacleLayer",
        "observation_sources": "scan",
        "scan": SCAN | {"max_obstacle_height": 2.0},
    },
}

Trip = tuple[Point, Point]


class Run(NamedTuple):
    """The arrays have an entry for each request, which is NaN if it failed."""

    milliseconds: np.ndarray  # the server's own planning_time
    length: np.ndarray
    clearance: np.ndarray  # from the map's own obstacles
    cpu: float  # the server's share of a core, from the first request to the last
    megabytes: float


def trips(scene: str, grid: OccupancyMap, count: int) -> Iterator[Trip]:
    planner = Planner(grid)
    pairs = reachable_pairs(planner.costmap(), count, int(os.environ.get("SEED", 0)))
    if scene != "driving":
        yield from pairs
        return
    for start, goal in pairs[: math.ceil(count / STRIDES)]:
        route = planner.plan(start, goal).waypoints
        yield from (((x, y), goal) for x, y in points_at(route, np.arange(STRIDES) * STRIDE))


class Laser:
    """It scans from wherever the robot is."""

    def __init__(self, client: Any, robot: Any, grid: OccupancyMap) -> None:
        from sensor_msgs.msg import LaserScan

        self._sees_people, self._robot, self._grid = True, robot, grid
        self._began, self._noise = time.monotonic(), np.random.default_rng(0)
        self._scan = LaserScan(
            angle_max=2 * math.pi,
            angle_increment=2 * math.pi / passers_by.BEAMS,
            range_max=passers_by.RANGE,
        )
        self._scan.header.frame_id = "base_link"
        self._publisher = client.node.create_publisher(LaserScan, "scan", 1)
        client.node.create_timer(SCAN_PERIOD, self._publish)

    def move_robot(self, place: Point) -> None:
        """Before a long way, the people leave. Otherwise their marks would stay for good."""
        if math.dist(place, self._robot.place) > 2 * STRIDE:
            self._sees_people = False
            time.sleep(PERIOD)
        self._robot.place, self._sees_people = place, True

    def _publish(self) -> None:
        place, seconds = self._robot.place, time.monotonic() - self._began
        people = passers_by.people(place, seconds) if self._sees_people else []
        self._scan.header.stamp = self._robot.now().to_msg()
        self._scan.ranges = passers_by.laser_ranges(self._grid, place, people, self._noise).tolist()
        self._publisher.publish(self._scan)


def measure(
    scene: str, grid: OccupancyMap, requests: list[Trip], plugin: str, zones: list[dict]
) -> Run:
    from harness import Client, points, resident_megabytes
    from planner_server import PlannerServer

    with Client(namespace="") as client, TemporaryDirectory() as folder:
        block = {"plugin": plugin, "allow_unknown": False}
        if zones:
            (file := Path(folder, "zones.json")).write_text(zone_text(zones))
            block |= {"zones": str(file), "keep_side": "right"}
        server = PlannerServer(client, folder, {"GridBased": block}, COSTMAP)
        server.process.shows_output, server.robot.place = "SHOW" in os.environ, requests[0][0]
        laser = None if scene == "still" else Laser(client, server.robot, grid)
        server.start(grid)
        time.sleep(SETTLE)
        pid, results = server.process.popen.pid, []
        began, cpu_before = time.monotonic(), cpu_seconds(pid)
        for start, goal in requests:
            if laser and scene != "live":
                laser.move_robot(start)
            time.sleep(PERIOD)
            results.append(server.ask(*goal, start=start))
        cpu = (cpu_seconds(pid) - cpu_before) / (time.monotonic() - began)
        megabytes = resident_megabytes(pid)

    clearance, figures = Clearance(grid, grid.data == 100), np.full((len(results), 3), np.nan)
    for row, result in zip(figures, results, strict=True):
        if len(path := points(result.path)):
            milliseconds = result.planning_time.sec * 1e3 + result.planning_time.nanosec / 1e6
            row[:] = milliseconds, distances_along(path)[-1], clearance.of(path)
    return Run(*figures.T, cpu, megabytes)


def table(runs: dict[str, dict[str, Run]]) -> str:
    rows = []
    for name, by_planner in runs.items():
        common = np.isfinite(sum(run.length for run in by_planner.values()))
        rows += [
            {
                "Map": name,
                "Planner": planner,
                "Median ms": f"{np.nanmedian(run.milliseconds):.3g}",
                "95th percentile ms": f"{np.nanpercentile(run.milliseconds, 95):.3g}",
                "CPU %": f"{run.cpu * 100:.1f}",
                "Memory MB": f"{run.megabytes:.0f}",
                "Length m": f"{run.length[common].mean():.2f}",
                "Least clearance m": f"{np.nanmin(run.clearance):.3f}",
                "Failed": str(np.isnan(run.length).sum()),
            }
            for planner, run in by_planner.items()
        ]
    return markdown(rows)


def speed_up(runs: dict[str, dict[str, Run]], rank: int) -> str:
    ratios = {}
    for name, by_planner in runs.items():
        times = {key: np.nanpercentile(run.milliseconds, rank) for key, run in by_planner.items()}
        ours = times.pop(OURS)
        ratios[name] = min(times.values()) / ours
    each = ", ".join(f"{name} {ratio:.1f}" for name, ratio in ratios.items())
    return f"at percentile {rank}: {each}; together {geometric_mean(ratios.values()):.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument(
        "scenes", nargs="*", choices=["live", "crowded", "driving", "still"], default="live"
    )
    parser.add_argument("--maps", nargs="+", choices=ROBOT_MAPS)
    parser.add_argument("--planners", nargs="+", choices=PLUGINS, default=list(PLUGINS))
    parser.add_argument("--requests", type=int, default=30)
    parser.add_argument("--rules", action="store_true")
    options = parser.parse_args()
    maps = options.maps or (list(AISLES) if options.rules else SPEED_MAPS)
    if options.rules and not AISLES.keys() >= set(maps):
        parser.error(f"--rules has zones only for {' and '.join(AISLES)}")
    with local_ros():
        for scene in np.atleast_1d(options.scenes):
            runs = {}
            for name in maps:
                grid = load_map(Path(os.environ["PLANNER_DATA"], "ros", ROBOT_MAPS[name]))
                requests = list(trips(scene, grid, options.requests))
                zones = {OURS: aisles(name)} if options.rules else {}
                runs[name] = {
                    planner: measure(
                        scene, grid, requests, PLUGINS[planner], zones.get(planner, [])
                    )
                    for planner in options.planners
                }
            print(f"\n## {scene}\n{table(runs)}", flush=True)
            if OURS in options.planners and len(options.planners) > 1:
                print("Times faster than the fastest stock planner")
                print(*(speed_up(runs, rank) for rank in (50, 95)), sep="\n", flush=True)
