"""Ours and Smac's Lattice and Hybrid, each alone in Nav2's server. Only the `plugin` line differs.

With Nav2, shapely and this package: PLANNER_DATA=... python benchmarks/against_smac.py [SCENE ...]

  still    A long differential robot and a car, between random poses on three maps.
  live     The same, with people walking by, so that the costmap changes all the time.
  parking  The TPCAP competition's cases, on 2.5 cm cells.
"""

import json
import math
import sys
import time
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from against_nav2 import COSTMAP, PERIOD, SETTLE, Laser
from live import local_ros
from shape_oracle import ShapeOracle, gears_of, steps_of
from shaped import COMPARED, PAIRS, parking_cases, public_map
from shapes import PARKING_CAR

from planner_node import OccupancyMap, Planner, PlannerConfig
from planner_node.bench.scenarios import SPEED_MAPS, pairs_for
from planner_node.bench.tables import markdown

OURS = "planner_node::Planner"
LATTICE = "sample_primitives/5cm_resolution/0.5m_turning_radius/diff/output.json"
INFLATION = {
    "plugin": "nav2_costmap_2d::InflationLayer",
    "inflation_radius": 1.0,
    "cost_scaling_factor": 3.0,
}
MILLISECONDS, LENGTH, CUSPS, TOUCHES, MISSES = range(5)


def smac_block(config: PlannerConfig) -> dict[str, Any]:
    from ament_index_python.packages import get_package_share_directory

    if config.motion_model == "ackermann":
        return {
            "plugin": "nav2_smac_planner::SmacPlannerHybrid",
            "motion_model_for_search": "REEDS_SHEPP",
            "minimum_turning_radius": config.minimum_turning_radius,
        }
    file = f"{get_package_share_directory('nav2_smac_planner')}/{LATTICE}"
    return {"plugin": "nav2_smac_planner::SmacPlannerLattice", "lattice_filepath": file}


def measure(config: PlannerConfig, block: dict, requests: list, is_live: bool) -> np.ndarray:
    """A row for each request, which is a map and two poses; NaN if there was no path."""
    from harness import Client
    from planner_server import PlannerServer

    from planner_node.ros.common.messages import poses_from

    inflation = INFLATION | {"inflation_radius": max(1.0, config.robot.body.reach)}
    costmap = {"footprint": json.dumps(config.footprint), "inflation": inflation}
    with Client(namespace="") as client, TemporaryDirectory() as folder:
        blocks = {"GridBased": block | {"allow_unknown": False}}
        server = PlannerServer(client, folder, blocks, COSTMAP | costmap)
        shown, (x, y, _), _ = requests[0]
        server.process.shows_output, server.robot.place = False, (x, y)
        if is_live:
            Laser(client, server.robot, shown)
        server.start(shown)
        time.sleep(SETTLE)
        results = []
        for grid, start, goal in requests:
            if grid is not shown:
                server.show(shown := grid)
                time.sleep(SETTLE / 2)
            time.sleep(PERIOD if is_live else 0.05)
            results.append(server.ask(*goal, start=start))

    oracles = {id(grid): grid for grid, *_ in requests}
    oracles = {key: ShapeOracle(grid, config) for key, grid in oracles.items()}
    figures = np.full((len(requests), 5), math.nan)
    for row, result, (grid, _, goal) in zip(figures, results, requests, strict=True):
        if len(poses := poses_from(result.path)):
            ahead, aside, _ = steps_of(poses)
            row[MILLISECONDS] = result.planning_time.sec * 1e3 + result.planning_time.nanosec / 1e6
            row[LENGTH] = np.hypot(ahead, aside).sum()
            row[CUSPS] = len(gears_of(poses, 1e-3)[1:])
            row[TOUCHES] = oracles[id(grid)].touches(poses)
            row[MISSES] = math.dist(poses[-1, :2], goal[:2])
    return figures


def both(config: PlannerConfig, requests: list, is_live: bool = False) -> list:
    block = smac_block(config)
    return [measure(config, b, requests, is_live) for b in (block | {"plugin": OURS}, block)]


def on_maps(is_live: bool) -> None:
    rows, ratios = [], []
    for robot, parameters in COMPARED.items():
        for name in SPEED_MAPS:
            grid, config = public_map(name), PlannerConfig(**parameters)
            pairs = pairs_for(Planner(grid, config), PAIRS, seed=0)
            runs = both(config, [(grid, *pair) for pair in pairs], is_live)
            common = np.isfinite(runs[0] + runs[1]).all(axis=1)
            times = [np.nanpercentile(run[:, MILLISECONDS], [50, 95]) for run in runs]
            ratios.append(times[1] / times[0])
            for planner, run, (median, high) in zip(("ours", "Smac"), runs, times, strict=True):
                figures = {
                    "Solved": np.isfinite(run[:, LENGTH]).sum(),
                    "Median ms": median,
                    "95th percentile ms": high,
                    "Length m": run[common, LENGTH].mean(),
                    "Cusps": run[common, CUSPS].sum(),
                    "Touch a wall": np.nansum(run[:, TOUCHES]),
                }
                row = {key: f"{value:.4g}" for key, value in figures.items()}
                rows.append({"Robot": robot, "Map": name, "Planner": planner} | row)
    print(markdown(rows))
    for rank, each in zip((50, 95), np.transpose(ratios), strict=True):
        print(f"Times faster at percentile {rank}: {each.round(1)}; {geometric_mean(each):.1f}")


def parking() -> None:
    cases, requests, rows = parking_cases(), [], []
    for grid, *ends in cases.values():
        # Smac works in single precision, so cases that lie far away are brought to the origin.
        ends = [tuple(np.subtract(end, (*grid.origin[:2], 0))) for end in ends]
        requests.append((OccupancyMap(grid.data, grid.resolution), *ends))
    for case, *runs in zip(cases, *both(PlannerConfig(**PARKING_CAR), requests), strict=True):
        row = {"Case": str(case)}
        for planner, figures in zip(("ours", "Smac"), runs, strict=True):
            for name, value in zip(("ms", "m", "cusps", "touches", "m off"), figures, strict=True):
                row[f"{planner} {name}"] = f"{value:.3g}"
        rows.append(row)
    print(markdown(rows))


if __name__ == "__main__":
    scenes = {"still": lambda: on_maps(False), "live": lambda: on_maps(True), "parking": parking}
    with local_ros():
        for scene in sys.argv[1:] or scenes:
            print(f"\n## {scene}", flush=True)
            scenes[scene]()
