"""The figures in docs/benchmarks.md that need no ROS: PLANNER_DATA=... python benchmarks/figures.py

Name sections to run only those. Nothing else should be running.
"""

import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from scipy import ndimage
from tqdm import tqdm

from planner_node import OccupancyMap, Planner, PlannerConfig, load_map
from planner_node.bench.clearance import Clearance
from planner_node.bench.contenders import OURS, installed_peers
from planner_node.bench.scenarios import (
    POINT_ROBOT,
    ROBOT_MAPS,
    SPEED_MAPS,
    reachable_pairs,
    read_scenarios,
)
from planner_node.bench.tables import summary
from planner_node.bench.trials import Course, in_new_process, peak_megabytes, run_locally

DATA = Path(os.environ.get("PLANNER_DATA", ""))
SEED = int(os.environ.get("SEED", 0))
JPS_MAPS = ("Aurora", "AcrosstheCape", "Paris_1_1024", "Berlin_0_512", "64room_000", "8room_000")


def robot_map(name: str) -> OccupancyMap:
    return load_map(DATA / "ros" / ROBOT_MAPS[name])


def seeded(name: str, config: PlannerConfig) -> Course:
    grid = robot_map(name)
    return Course(name, grid, config, reachable_pairs(Planner(grid, config).costmap(), 100, SEED))


def timed(function: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def optima() -> None:
    """Moving AI scenarios, point robot, no smoothing"""
    for algorithm in ("astar", "jps"):
        errors = []
        for file in tqdm(sorted(DATA.glob("movingai/*/*.scen")), leave=False, disable=None):
            map_file, scenarios = read_scenarios(file)
            config = replace(POINT_ROBOT, smoothing="none", algorithm=algorithm)
            planner = Planner(load_map(map_file), config)
            planner.prepare()
            errors += [abs(planner.plan(*ends).length - best) for *ends, best in scenarios]
        wrong = sum(error > 0.0051 for error in errors)
        print(f"{algorithm}: {wrong} of {len(errors)} differ; largest difference {max(errors):.4f}")


def any_angle() -> None:
    """Smoothed length over the true shortest"""
    map_file, scenarios = read_scenarios(DATA / "anyangle/gppc/AcrosstheCape.map.scen")
    planner = Planner(load_map(map_file), replace(POINT_ROBOT, tolerance=1.5))
    planner.prepare()
    ours, best = np.array(
        [(planner.plan(*ends).length, best) for *ends, best in scenarios if best]
    ).T
    print(f"mean {np.mean(ours / best) - 1:.2%}, in total {ours.sum() / best.sum() - 1:.2%}")


def safety() -> None:
    """Defaults, 100 reachable pairs a map"""
    for name in ROBOT_MAPS:
        course = seeded(name, PlannerConfig())
        planner = Planner(course.grid)
        planner.prepare()
        plans = [planner.plan(*pair) for pair in course.pairs]
        ends = [tuple(map(tuple, plan.poses[[0, -1], :2])) for plan in plans]
        clearance = Clearance(course.grid, course.grid.data >= 65)
        least = min(clearance.of(plan.waypoints) for plan in plans)
        exact = sum(found == pair for found, pair in zip(ends, course.pairs, strict=True))
        print(
            f"{name}: {len(plans)} solved, {exact} with exact ends, least clearance {least:.4f} m"
        )


def grey_walls() -> None:
    """willow_garage: paths within 10 cm of unknown, of 100 that connect if unknown is wall"""
    grid = robot_map("willow_garage")
    walled = OccupancyMap(np.where(grid.data < 0, 100, grid.data), grid.resolution, grid.origin)
    pairs = reachable_pairs(Planner(walled).costmap(), 100, SEED)
    unknown = Clearance(grid, grid.data < 0)
    for penalty in (PlannerConfig().cost_penalty, 0):
        planner = Planner(grid, PlannerConfig(cost_penalty=penalty))
        near = sum(unknown.of(planner.plan(*pair).waypoints) < 0.1 for pair in pairs)
        print(f"cost_penalty {penalty:g}: {near}")


def race(courses: list[Course]) -> None:
    if not installed_peers():
        print("skipped: the peers are not installed")
        return
    ratios, trials = {}, []
    for course in courses:
        ours, *peers = run_locally(course, [OURS, *installed_peers()])
        ratios[course.name] = min(peer.seconds.mean() for peer in peers) / ours.seconds.mean()
        trials += [ours, *peers]
    print(summary(trials))
    each = ", ".join(f"{name} {ratio:.1f}" for name, ratio in ratios.items())
    print(f"faster than the best peer: {each}; together {geometric_mean(ratios.values()):.1f}")


def peers() -> None:
    """A whole default plan(), against the peers' search alone"""
    race([seeded(name, PlannerConfig()) for name in SPEED_MAPS])


def unsmoothed() -> None:
    """plan() without smoothing, against the peers"""
    race([seeded(name, PlannerConfig(smoothing="none")) for name in SPEED_MAPS])


def jps() -> None:
    """jps, point robot, no smoothing, 100 published scenarios a map"""
    courses = []
    for name in JPS_MAPS:
        map_file, scenarios = read_scenarios(next(DATA.glob(f"movingai/*/{name}.map.scen")))
        chosen = np.random.default_rng(SEED).choice(len(scenarios), 100, replace=False)
        config = replace(POINT_ROBOT, algorithm="jps", smoothing="none")
        courses.append(Course(name, load_map(map_file), config, [scenarios[i][:2] for i in chosen]))
    race(courses)


def boxes(height: int, width: int) -> np.ndarray:
    """Floor with a 2 m box in each 10 m square, at 5 cm a cell."""
    return np.outer(
        np.arange(height) % 200 // 40 == 2, np.arange(width) % 200 // 40 == 2
    ) * np.int8(100)


def short_trip() -> None:
    """A 4 m trip round a box"""
    times = {}
    for side in (200, 4000):
        planner = Planner(OccupancyMap(boxes(side, side), 0.05))
        planner.prepare()
        random = np.random.default_rng(SEED)
        centres = (
            5 + 10 * random.integers(side // 200, size=(200, 2)) + random.normal(0, 0.1, (200, 2))
        )
        times[side] = median(
            timed(planner.plan, (x - 2, y), (x + 2, y)) for x, y in centres.tolist()
        )
        print(f"{side} x {side}: {times[side] * 1e3:.3f} ms")
    print(f"ratio {times[4000] / times[200]:.2f}")


def map_change() -> None:
    """100by100_20 with one box added or removed, and a short trip"""
    grid = robot_map("100by100_20")
    planner = Planner(grid)
    planner.prepare()
    floor = np.argwhere(planner.costmap().room >= 20)
    transform = median(timed(ndimage.distance_transform_edt, grid.data < 65) for _ in range(3))

    def change(data: np.ndarray, x: float, y: float) -> None:
        planner.update_map(OccupancyMap(data, grid.resolution, grid.origin))
        planner.plan((x - 0.9, y), (x + 0.9, y))

    times = []
    for row, column in np.random.default_rng(SEED).choice(floor, 20):
        boxed = grid.data.copy()
        boxed[row - 5 : row + 5, column - 5 : column + 5] = 100
        times += [timed(change, data, *grid.to_world(column, row)) for data in (boxed, grid.data)]
    print(
        f"median {median(times) * 1e3:.1f} ms, mean {np.mean(times) * 1e3:.1f} ms; "
        f"one transform {transform * 1e3:.0f} ms; 1/{transform / median(times):.0f}"
    )


def _cross(file: Path) -> tuple[float, float, float]:
    began = time.perf_counter()
    planner = Planner(load_map(file), PlannerConfig(max_planning_time=math.inf))
    planner.prepare()
    prepared = time.perf_counter() - began
    left, right, bottom, top = planner.costmap().grid.bounds()
    plan = planner.plan((left + 1, bottom + 1), (right - 1, top - 1))
    return prepared, plan.seconds, peak_megabytes()


def big_map() -> None:
    """Loading and crossing 10,000 x 10,000 cells"""
    with TemporaryDirectory() as folder:
        pixels = np.where(boxes(10_000, 10_000), np.uint8(0), np.uint8(254))
        Image.fromarray(pixels).save(Path(folder, "big.pgm"))
        file = Path(folder, "big.yaml")
        file.write_text("image: big.pgm\nresolution: 0.05\norigin: [0, 0, 0]\n")
        prepared, planned, megabytes = in_new_process(_cross, file)
    print(f"load and prepare {prepared:.1f} s, plan {planned:.2f} s, peak {megabytes:.0f} MB")


def scaling() -> None:
    """Preparation at ten times the cells"""
    for small in (400, 900, 2000):
        inflate, prepare = [], []
        for side in (small, round(small * math.sqrt(10))):
            grid = OccupancyMap(boxes(side, side), 0.05)
            inflate.append(min(timed(Planner(grid).costmap) for _ in range(3)))
            prepare.append(min(timed(Planner(grid).prepare) for _ in range(3)))
        print(
            f"from {small} x {small}: inflation {inflate[1] / inflate[0]:.1f} times as long, "
            f"prepare() {prepare[1] / prepare[0]:.1f} ({prepare[0]:.2f} s to {prepare[1]:.2f} s)"
        )


SECTIONS = optima, any_angle, safety, grey_walls, peers, unsmoothed, jps
SECTIONS += short_trip, map_change, big_map, scaling

if __name__ == "__main__":
    names = [section.__name__ for section in SECTIONS]
    if not (DATA / "ros").is_dir() or not set(sys.argv[1:]) <= set(names):
        sys.exit(f"{__doc__}\nSections: {' '.join(names)}")
    for section in SECTIONS:
        if section.__name__ in (sys.argv[1:] or names):
            print(f"\n## {section.__doc__}", flush=True)
            section()
