"""Ours and Nav2's three planners, timed by one action client on the same costmap and pairs.

With Nav2 and this package sourced: PLANNER_DATA=... python benchmarks/against_nav2.py [PLOT]
"""

import os
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np
from live import local_ros

from planner_node import Planner, PlannerConfig, load_map
from planner_node.bench.scenarios import ROBOT_MAPS, SPEED_MAPS, reachable_pairs
from planner_node.bench.tables import solved_by_all, summary
from planner_node.bench.trials import Trial, Workload
from planner_node.cli.chart import draw_times
from planner_node.ros.bench_client import run_on_servers

OURS = {"planner_node": "planner_node::Planner"}
STOCK = {
    "NavFn": "nav2_navfn_planner::NavfnPlanner",
    "Smac2D": "nav2_smac_planner::SmacPlanner2D",
    "ThetaStar": "nav2_theta_star_planner::ThetaStarPlanner",
}
SETTLE = 8  # seconds for the costmap to fill, and our landmarks to be measured
COSTMAP = {"footprint_padding": 0.0, "update_frequency": 1.0}


def measure(workload: Workload, plugins: dict[str, str]) -> list[Trial]:
    """Only one server runs at a time."""
    from harness import Client
    from planner_server import PlannerServer

    blocks = {name: {"plugin": plugin, "allow_unknown": False} for name, plugin in plugins.items()}
    with Client(namespace="") as client, TemporaryDirectory() as folder:
        server = PlannerServer(client, folder, blocks, COSTMAP)
        server.process.shows_output, server.robot.place = False, workload.pairs[0][0]
        server.start(workload.grid)
        time.sleep(SETTLE)
        return run_on_servers(workload, list(plugins))


def compare(trials: list[Trial]) -> None:
    ratios: dict[int, list[float]] = {50: [], 95: []}
    for name in SPEED_MAPS:
        ours, *stock = (trial for trial in trials if trial.workload == name)
        for rank, found in ratios.items():
            fastest = min(
                np.percentile(trial.own_seconds[np.isfinite(trial.length)], rank) for trial in stock
            )
            found.append(fastest / np.percentile(ours.own_seconds, rank))
        common = solved_by_all(name, trials)
        longer = ours.length[common].mean() / min(t.length[common].mean() for t in stock) - 1
        print(
            f"{name}: planning {ratios[50][-1]:.0f} times faster at the median and "
            f"{ratios[95][-1]:.0f} at the 95th percentile; length {longer:+.2%}"
        )
    print("together: {:.0f} and {:.0f}".format(*map(geometric_mean, ratios.values())))


if __name__ == "__main__":
    measured = []
    with local_ros():
        for name in SPEED_MAPS:
            grid = load_map(Path(os.environ["PLANNER_DATA"], "ros", ROBOT_MAPS[name]))
            pairs = reachable_pairs(Planner(grid).costmap(), 100, int(os.environ.get("SEED", 0)))
            workload = Workload(name, grid, PlannerConfig(), pairs)
            measured += measure(workload, OURS) + measure(workload, STOCK)
    print(summary(measured))
    compare(measured)
    if sys.argv[1:]:
        draw_times(measured, Path(sys.argv[1]))
