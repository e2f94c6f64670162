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
import yaml
from live import local_ros

from planner_node import Planner, PlannerConfig, load_map
from planner_node.bench.scenarios import ROBOT_MAPS, SPEED_MAPS, reachable_pairs
from planner_node.bench.tables import solved_by_all, summary
from planner_node.bench.trials import Trial, Workload
from planner_node.cli.chart import draw_times
from planner_node.ros.nav2.bench_client import run_on_servers

OURS = "planner_node"
STOCK = {
    "NavFn": "nav2_navfn_planner::NavfnPlanner",
    "Smac2D": "nav2_smac_planner::SmacPlanner2D",
    "ThetaStar": "nav2_theta_star_planner::ThetaStarPlanner",
}
SETTLE = 8  # seconds for the costmap to fill, and our landmarks to be measured
COSTMAP = {
    "robot_radius": 0.22,
    "footprint_padding": 0.0,
    "track_unknown_space": True,
    "update_frequency": 1.0,
    "always_send_full_costmap": True,
    "plugins": ["static", "inflation"],
    "static": {"plugin": "nav2_costmap_2d::StaticLayer"},
    "inflation": {
        "plugin": "nav2_costmap_2d::InflationLayer",
        "inflation_radius": 0.55,
        "cost_scaling_factor": 3.0,
    },
}


def parameter_file(folder: str, ids: list[str]) -> Path:
    server = {name: {"plugin": STOCK.get(name, ""), "allow_unknown": False} for name in ids}
    tree = {
        "planner_server": {"ros__parameters": {"planner_plugins": ids, **server}},
        "global_costmap": {"global_costmap": {"ros__parameters": COSTMAP}},
    }
    file = Path(folder, "params.yaml")
    file.write_text(yaml.safe_dump(tree))
    return file


def measure(workload: Workload, ids: list[str]) -> list[Trial]:
    """Only one server runs at a time."""
    from harness import LATCHED, Client, Remote, grid_message
    from stack import launch, publish_static, transform

    with Client(namespace="") as client, TemporaryDirectory() as folder:
        client.publish("map", grid_message(workload.grid), LATCHED, listeners=0)
        publish_static(client, transform("map", "base_link", *workload.pairs[0][0]))
        file = parameter_file(folder, ids)
        if ids == [OURS]:
            server = launch(client, "nav2.launch.py", params_file=file)
            server.says("from the costmap's footprint")
        else:
            arguments = "planner_server", "--ros-args", "--params-file", file
            server = client.run("ros2", "run", "nav2_planner", *arguments)
            assert all(map(Remote(client, "planner_server").transition, ["configure", "activate"]))
        server.shows_output = False
        time.sleep(SETTLE)
        return run_on_servers(workload, ids)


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
            measured += measure(workload, [OURS]) + measure(workload, list(STOCK))
    print(summary(measured))
    compare(measured)
    if sys.argv[1:]:
        draw_times(measured, Path(sys.argv[1]))
