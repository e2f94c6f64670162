"""The figures for shaped robots that need no ROS. It borrows the tests' oracle.

PLANNER_DATA=... python benchmarks/shaped.py [promises] [driven] [parking] [speed]
"""

import os
import sys
import time
from collections import Counter
from pathlib import Path

import live  # noqa: F401  (it puts the tests on the path)
import numpy as np
from shape_oracle import ShapeOracle
from shapes import (
    LONG,
    PARKING_CAR,
    REAL_ROBOTS,
    box,
    car,
    check_random_requests,
    parking_case,
)
from tqdm import tqdm

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, load_map
from planner_node.bench.scenarios import ROBOT_MAPS, SPEED_MAPS, pairs_for
from planner_node.bench.tables import markdown

REQUESTS = 10_000
DRIVEN_MAPS = "depot", "warehouse", "aws_small_house", "mit_stata_basement", "willow_garage"
DRIVES, MOVES = 20, 150
COMPARED = {"long": {"footprint": LONG}, "car": {"footprint": box(-0.5, 0.5, 0.35), **car(1)}}
PAIRS = 40


def public_map(name: str) -> OccupancyMap:
    return load_map(Path(os.environ["PLANNER_DATA"], "ros", ROBOT_MAPS[name]))


def parking_cases() -> dict[int, tuple]:
    files = Path(os.environ["PLANNER_DATA"], "parking").glob("Case*.csv")
    return dict(sorted((int(file.stem[4:]), parking_case(file)) for file in files))


def promises() -> None:
    """A broken one raises AssertionError."""
    outcomes: Counter[str] = Counter()
    for seed in tqdm(range(REQUESTS), disable=None):
        outcomes.update(check_random_requests(seed))
        if outcomes.total() >= REQUESTS:
            break
    print(dict(outcomes))


def driven() -> None:
    rows = []
    for name in DRIVEN_MAPS:
        grid, row = public_map(name), {"Map": name}
        for robot, parameters in REAL_ROBOTS.items():
            planner = Planner(grid, PlannerConfig(**parameters, tolerance=0))
            oracle, random = ShapeOracle(grid, planner.config), np.random.default_rng(0)
            seconds = []
            for _ in range(DRIVES):
                start = oracle.random_pose(random, oracle.spare + grid.resolution / 4, tries=1000)
                goal = oracle.drive_at_random(random, start, MOVES)
                try:
                    plan = planner.plan(start, goal)
                except PlanningError as error:
                    print(name, robot, start, goal, error.summary)
                else:
                    oracle.check(plan, start, goal)
                    seconds.append(plan.seconds)
            row[robot] = f"{len(seconds)} of {DRIVES}, at most {max(seconds) * 1e3:.0f} ms"
        rows.append(row)
    print(markdown(rows))


def parking() -> None:
    rows = []
    for case, (grid, start, goal) in parking_cases().items():
        planner = Planner(grid, PlannerConfig(**PARKING_CAR))
        planner.prepare()
        plan = planner.plan(start, goal)
        ShapeOracle(grid, planner.config).check(plan, start, goal)
        figures = plan.seconds * 1e3, plan.length, len(plan.cusps), plan.goal_moved
        names = "ms", "Length m", "Cusps", "Goal moved m"
        rows.append(
            {"Case": str(case)} | {k: f"{v:.3g}" for k, v in zip(names, figures, strict=True)}
        )
    print(markdown(rows))


def speed() -> None:
    rows = []
    for robot, parameters in COMPARED.items():
        for name in SPEED_MAPS:
            planner = Planner(public_map(name), PlannerConfig(**parameters))
            planner.prepare()
            figures = []
            for ends in pairs_for(planner, PAIRS, seed=0):
                began = time.perf_counter()
                try:
                    plan = planner.plan(*ends)
                except PlanningError as error:
                    print(name, robot, ends, error.summary)
                else:
                    seconds = time.perf_counter() - began
                    figures.append((seconds * 1e3, plan.length, plan.cost, len(plan.cusps)))
            times, *others = np.transpose(figures)
            values = len(times), *np.percentile(times, [50, 95, 100]), *np.mean(others, axis=1)
            names = "Solved", "Median ms", "95th ms", "Most ms", "Length m", "Cost", "Cusps"
            row = {key: f"{value:.4g}" for key, value in zip(names, values, strict=True)}
            rows.append({"Robot": robot, "Map": name} | row)
    print(markdown(rows))


if __name__ == "__main__":
    sections = {section.__name__: section for section in (promises, driven, parking, speed)}
    for chosen in sys.argv[1:] or sections:
        print(f"\n## {chosen}", flush=True)
        sections[chosen]()
