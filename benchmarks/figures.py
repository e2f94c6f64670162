"""Figures for round robots that need no ROS: PLANNER_DATA=... python benchmarks/figures.py

Name sections to run only those. Nothing else should be running.
"""

import math
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory

import numpy as np
from live import TESTS  # noqa: F401  (it puts the oracle on the path)
from one_tree import lower_bound
from oracle import Oracle
from passers_by import with_people
from PIL import Image
from published import POINT_ROBOT, read_scenarios
from scipy.sparse.csgraph import dijkstra
from shapes import PARKING_CAR
from tqdm import tqdm
from worlds import floor

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, RouteGraph, load_map
from planner_node.bench.clearance import Clearance
from planner_node.bench.contenders import OURS, installed_peers
from planner_node.bench.scenarios import ROBOT_MAPS, SPEED_MAPS, reachable_pairs
from planner_node.bench.tables import markdown, summary
from planner_node.bench.trials import Workload, in_new_process, peak_megabytes, run_locally
from planner_node.costs.places import largest_region
from planner_node.lanes import LanePlanner
from planner_node.maps.windows import Window
from planner_node.tours.ordering import visiting_order

DATA = Path(os.environ.get("PLANNER_DATA", ""))
SEED = int(os.environ.get("SEED", 0))
MORE_MAPS = (
    "adlink_f9/F9.yaml",
    "f1tenth_columbia/columbia.yaml",
    "fetch_office/3_1_16_localization.yaml",
    "locus_palette_scale/map.yaml",
    "nav2_100by100/100by100_10.yaml",
    "nav2_tb3_sandbox/tb3_sandbox.yaml",
    "neonavigation_4bit/demo_map.yaml",
    "nexte_fastlio_abs_path/scans.yaml",
    "orne_tsudanuma_4000/tsudanuma2-3.yaml",
)
JPS_MAPS = ("Aurora", "AcrosstheCape", "Paris_1_1024", "Berlin_0_512", "64room_000", "8room_000")


def robot_map(name: str) -> OccupancyMap:
    return load_map(DATA / "ros" / ROBOT_MAPS[name])


def seeded(name: str, config: PlannerConfig) -> Workload:
    grid = robot_map(name)
    return Workload(name, grid, config, reachable_pairs(Planner(grid, config).costmap(), 100, SEED))


def timed(
    function: Callable[..., object],
    *arguments: object,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    began = clock()
    function(*arguments)
    return clock() - began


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
    for change in ({}, {"algorithm": "theta"}, {"algorithm": "theta", "smoothing": "none"}):
        planner = Planner(load_map(map_file), replace(POINT_ROBOT, tolerance=1.5, **change))
        planner.prepare()
        lengths = [(planner.plan(*ends).length, best) for *ends, best in scenarios if best]
        ours, best = np.transpose(lengths)
        mean, total = np.mean(ours / best) - 1, ours.sum() / best.sum() - 1
        print(f"{change or 'default'}: mean {mean:.2%}, in total {total:.2%}")


def safety() -> None:
    """Defaults, 100 reachable pairs a map"""
    for name in ROBOT_MAPS:
        workload = seeded(name, PlannerConfig())
        planner = Planner(workload.grid)
        planner.prepare()
        plans = [planner.plan(*pair) for pair in workload.pairs]
        ends = [tuple(map(tuple, plan.poses[[0, -1], :2])) for plan in plans]
        clearance = Clearance(workload.grid, workload.grid.data >= 65)
        least = min(clearance.of(plan.waypoints) for plan in plans)
        exact = sum(found == pair for found, pair in zip(ends, workload.pairs, strict=True))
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


def race(workloads: list[Workload]) -> None:
    if not installed_peers():
        print("skipped: the peers are not installed")
        return
    ratios, trials = {}, []
    for workload in workloads:
        ours, *peers = run_locally(workload, [OURS, *installed_peers()])
        ratios[workload.name] = min(peer.seconds.mean() for peer in peers) / ours.seconds.mean()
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
    workloads = []
    for name in JPS_MAPS:
        map_file, scenarios = read_scenarios(next(DATA.glob(f"movingai/*/{name}.map.scen")))
        chosen = np.random.default_rng(SEED).choice(len(scenarios), 100, replace=False)
        config = replace(POINT_ROBOT, algorithm="jps", smoothing="none")
        workloads.append(
            Workload(name, load_map(map_file), config, [scenarios[i][:2] for i in chosen])
        )
    race(workloads)


def boxes(height: int, width: int) -> np.ndarray:
    """A floor with a 2 m box in each 10 m square, at 5 cm a cell."""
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


def _among_people(name: str, prepared: bool) -> list[float]:
    workload, times = seeded(name, PlannerConfig()), []
    grid, robot = workload.grid, workload.pairs[0][0]
    planner = Planner(OccupancyMap(with_people(grid, robot, 0), grid.resolution, grid.origin))
    planner.prepare() if prepared else planner.costmap()
    for number, (start, goal) in enumerate(workload.pairs, 1):
        cells = with_people(grid, start, number * 0.7)
        began = time.perf_counter()
        planner.update_map(OccupancyMap(cells, grid.resolution, grid.origin))
        with suppress(PlanningError):  # people may close the way
            planner.plan(start, goal)
        times.append(time.perf_counter() - began)
    return times


def moving() -> None:
    """From a new array of cells, with three people, to the path; against the peers' search alone"""
    for name in SPEED_MAPS:
        peers = run_locally(seeded(name, PlannerConfig()), installed_peers())
        best = min((peer.seconds for peer in peers), key=np.mean, default=np.array([math.nan]))
        for prepared in (True, False):
            ours = in_new_process(_among_people, name, prepared)
            print(
                f"{name}, {prepared=}: mean {np.mean(ours) * 1e3:.2f} ms against "
                f"{best.mean() * 1e3:.1f}; {best.mean() / np.mean(ours):.1f} times faster, and "
                f"{np.median(best) / median(ours):.1f} at the median"
            )


def map_change() -> None:
    """From a new map to its costs, as a share of a fresh planner's time for the same map"""

    def share(grid: OccupancyMap, windows: list[Window]) -> str:
        def part(window: Window) -> OccupancyMap:
            corner = grid.to_world(window.columns.start, window.rows.start)
            return OccupancyMap(grid.data[window], grid.resolution, (*corner, 0))

        planner, updates, fresh = Planner(part(windows[0])), [], []
        planner.costmap()
        for new in map(part, windows[1:]):
            updates.append(timed(planner.update_map, new) + timed(planner.costmap))
            fresh.append(timed(Planner(new).costmap))
        return f"{median(updates) * 1e3:.2f} ms, 1/{median(fresh) / median(updates):.1f}"

    for name in SPEED_MAPS:
        grid = robot_map(name)
        whole = Window.whole(grid.data.shape)
        for side in (200, 800):
            if side + 60 <= min(whole.shape):
                rolled = [Window.whole((side, side)).moved(2 * n, 3 * n) for n in range(20)]
                print(f"{name}, a window of {side} x {side} that rolls: {share(grid, rolled)}")
        grown = [whole.grown(-4 * n) for n in range(20, -1, -1)]
        print(f"{name}, growing by 4 cells on every side: {share(grid, grown)}")


def yard() -> None:
    """A 4.7 m car in a 300 m yard of 10 cm cells: CPU time from a new map to a short path"""
    cells, random = boxes(3100, 3100), np.random.default_rng(SEED)
    frame, planner = Window.whole((3000, 3000)).moved(50, 50), Planner()
    planner.config = PlannerConfig(**PARKING_CAR, landmark_memory=0)

    def replan(window: Window, people: int = 0) -> float:
        for row, column in random.integers(200, 3000, (people, 2)):
            cells[row : row + 5, column : column + 5] = 100
        origin = window.columns.start / 10, window.rows.start / 10, 0
        grid = OccupancyMap(cells[window], 0.1, origin)
        began = time.process_time()
        planner.update_map(grid)
        planner.plan((10, 15, 0), (15, 15, 0))
        return (time.process_time() - began) * 1e3

    print(f"a first map: {replan(frame):.0f} ms; its first change: {replan(frame, 1):.0f} ms")
    for people in (1, 3, 6, 20, 100):
        print(f"{people} people appear: {median(replan(frame, people) for _ in range(3)):.1f} ms")
    print(f"it rolls: {median(replan(frame.moved(2 * n, 3 * n)) for n in (3, 2, 1, 0)):.0f} ms")
    print(f"it grows: {median(replan(frame.grown(4 * n)) for n in (1, 2, 3)):.0f} ms")


def weights() -> None:
    """Whole plans at each weight, as a share of weight 1: cells expanded and cost"""
    for name in SPEED_MAPS:
        workload = seeded(name, PlannerConfig())
        for prepared in (True, False):
            # No memory for landmarks is what a planner has until they are measured.
            config = PlannerConfig() if prepared else PlannerConfig(landmark_memory=0)
            plain, *weighted = (
                run_locally(replace(workload, config=replace(config, weight=weight)), [OURS])[0]
                for weight in (1, 1.2, 2, 5)
            )
            for weight, trial in zip((1.2, 2, 5), weighted, strict=True):
                expanded, cost = (
                    getattr(trial, field).mean() / getattr(plain, field).mean()
                    for field in ("expanded", "cost")
                )
                print(f"{name}, {prepared=}, {weight}: {expanded:.2f} {cost:.3f}")


def every_weight() -> None:
    """CPU time at each weight as a share of weight 1's, over every map: the mean and the worst"""
    maps = [(DATA / "ros" / file, PlannerConfig()) for file in (*ROBOT_MAPS.values(), *MORE_MAPS)]
    maps += [(file, POINT_ROBOT) for file in sorted(DATA.glob("movingai/*/*.map"))]
    tried, shares = (1, 1.05, 1.2, 1.5, 2, 5), defaultdict(dict)

    def quickest(requests: list, pair: tuple) -> np.ndarray:
        """The weights take turns, so that whatever else the machine does slows them alike."""
        once = partial(timed, clock=time.process_time)
        return np.min([[once(each.plan, *pair) for each in requests] for _ in range(3)], axis=0)

    for file, base in tqdm(maps, leave=False, disable=None):
        planner = Planner(load_map(file), base)
        pairs = reachable_pairs(planner.costmap(), 40, SEED)
        for memory, smoothing in product((0, base.landmark_memory), ("theta", "none")):
            config = replace(base, landmark_memory=memory, max_planning_time=math.inf)
            planner.config, requests = config, []
            planner.prepare()
            for weight in tried:
                planner.config = replace(config, smoothing=smoothing, weight=weight)
                requests.append(planner.begin())
            totals = sum(quickest(requests, pair) for pair in pairs)
            for weight, share in zip(tried[1:], totals[1:] / totals[0], strict=True):
                shares[smoothing, bool(memory), weight][f"{file.parent.name}/{file.stem}"] = share
    for (smoothing, landmarks, weight), by_map in shares.items():
        worst, mean = max(by_map, key=by_map.get), np.mean(list(by_map.values()))
        print(f"{smoothing}, {landmarks=}, {weight}: {mean:.2f}; {by_map[worst]:.2f} on {worst}")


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


def choosing() -> None:
    """Each search without smoothing, on 30 pairs: ms, cells expanded, cost over the optimum, MB"""
    textbook = {"accelerate": False}
    choices = {"default": {}, "textbook": textbook}
    choices |= {
        name: textbook | {"heuristic": name}
        for name in ("euclidean", "chebyshev", "manhattan", "zero")
    }
    choices |= {
        name: {"algorithm": name} for name in ("jps", "bidirectional", "theta", "hierarchical")
    }
    for name, file, base in (
        ("warehouse", DATA / "ros" / ROBOT_MAPS["warehouse"], PlannerConfig()),
        ("Aurora", DATA / "movingai/sc1/Aurora.map", POINT_ROBOT),
        ("maze512-32", DATA / "movingai/maze512/maze512-32-0.map", POINT_ROBOT),
    ):
        grid = load_map(file)
        pairs, best = reachable_pairs(Planner(grid, base).costmap(), 30, SEED), None
        rows = []
        for label, change in choices.items():
            config = replace(base, smoothing="none", **change)
            (trial,) = run_locally(Workload(name, grid, config, pairs), [OURS])
            best = trial.cost if best is None else best
            row = {"Search": label, "ms": f"{trial.seconds.mean() * 1e3:.2f}"}
            row["Cells expanded"] = f"{trial.expanded.mean():,.0f}"
            row["Over the optimum"] = f"{round(np.mean(trial.cost / best) - 1, 4) + 0:+.1%}"
            rows.append(row | {"MB": f"{trial.megabytes:.0f}"})
        print(f"\n{name}\n{markdown(rows)}")


def hierarchical() -> None:
    """hierarchical against textbook A*, on the longer half of 100 pairs, without smoothing"""
    for file in ("orne_tsudanuma_4000/tsudanuma2-3.yaml", ROBOT_MAPS["100by100_20"]):
        grid = load_map(DATA / "ros" / file)
        pairs = reachable_pairs(Planner(grid).costmap(), 100, SEED)
        pairs = sorted(pairs, key=lambda pair: math.dist(*pair))[50:]
        textbook, ours = (
            run_locally(
                Workload(file, grid, PlannerConfig(smoothing="none", **change), pairs), [OURS]
            )[0]
            for change in ({"accelerate": False}, {"algorithm": "hierarchical"})
        )
        over = ours.cost / textbook.cost - 1
        print(
            f"{file}: {textbook.seconds.mean() / ours.seconds.mean():.1f} times faster; cost "
            f"{over.mean():+.2%} on average and {over.max():+.2%} at worst; "
            f"prepared in {ours.preparation_seconds:.1f} s"
        )


def stops() -> None:
    """Cost matrices and tours on warehouse"""
    planner = Planner(robot_map("warehouse"), PlannerConfig(smoothing="none"))
    planner.prepare()
    costmap, oracle = planner.costmap(), Oracle(robot_map("warehouse"), planner.config)
    rows, columns = (
        np.random.default_rng(SEED).permutation(np.transpose(largest_region(costmap)))[:101].T
    )
    points = np.column_stack(costmap.grid.to_world(columns + 0.5, rows + 0.5)).tolist()

    pairwise = np.array([[planner.plan(a, b).cost for b in points[:30]] for a in points[:30]])
    error = np.abs(planner.cost_matrix(points[:30]) - pairwise) / np.maximum(pairwise, 1e-9)
    both_ways = oracle.graph + oracle.graph.T
    sources = costmap.cells.cell(rows[:30], columns[:30])
    theirs, ours = (
        timed(dijkstra, both_ways, True, sources),
        timed(planner.cost_matrix, points[:30]),
    )
    print(f"30 points: {ours:.2f} s, {theirs / ours:.1f} times faster; error {error.max():.1e}")

    sweeping, costs = timed(planner.cost_matrix, points), planner.cost_matrix(points)
    for closed in (False, True):
        ordering, order = timed(visiting_order, costs, closed), visiting_order(costs, closed)
        cost = costs[[0, *order[:-1]], order].sum() + closed * costs[order[-1], 0]
        print(
            f"100 stops, {closed=}: {cost / lower_bound(costs, closed) - 1:.2%} "
            f"over the bound; ordering {ordering:.2f} s, matrix {sweeping:.2f} s"
        )


def polling() -> None:
    """The longest time between two calls of `cancelled`, on maps that are not prepared"""
    patient = PlannerConfig(max_planning_time=math.inf)
    warehouse, field = robot_map("warehouse"), OccupancyMap(boxes(4000, 4000), 0.05)
    stops = [goal for _, goal in reachable_pairs(Planner(warehouse).costmap(), 1000, SEED)]
    block = floor(200, 200, (2, 2, 200, 200))
    closet = floor(200, 200, (99, 99, 99.5, 99.5), (99.1, 99.1, 99.4, 99.4, 0))
    pen = floor(4, 4, (1.8, 1.8, 2.2, 2.2), (1.85, 1.85, 2.15, 2.15, 0), resolution=0.005)
    speckle = OccupancyMap((np.random.default_rng(SEED).random((3000, 3000)) < 0.3) * 100, 1)
    (in_speckle,) = reachable_pairs(Planner(speckle, POINT_ROBOT).costmap(), 1, SEED + 1)
    zoned = Planner(field, patient)
    zoned.update_keepout(floor(200, 200, (20, 20, 180, 180)))
    places = {(x, y): (2.0 * x + 1, 2.0 * y + 1) for x in range(100) for y in range(100)}
    lanes = [((x, y), to) for x, y in places for to in ((x + 1, y), (x, y + 1)) if to in places]
    across = (1, 1), (199, 198)
    requests: dict[str, Callable[..., object]] = {
        "a tour of 1,000 stops": partial(
            Planner(warehouse, patient).tour, stops[0], stops, skip_unreachable=True
        ),
        "a boxed-in start on 5 mm cells": partial(Planner(pen, patient).plan, (2, 2), (0.5, 0.5)),
        "a goal deep in a block": partial(Planner(block, patient).plan, *across, tolerance=1000),
        "a goal in a closet": partial(
            Planner(closet, patient).plan, (1, 1), (99.25, 99.25), tolerance=1000
        ),
        "a start deep in a zone": partial(zoned.plan, (100, 100), (1, 1)),
        "speckle": partial(Planner(speckle, POINT_ROBOT).plan, *in_speckle),
        "40,000 lanes": partial(
            LanePlanner(Planner(field, patient), RouteGraph(places, lanes)).plan, *across
        ),
    }
    for name in PlannerConfig.parameters()["algorithm"].choices:
        requests[name] = partial(Planner(field, replace(patient, algorithm=name)).plan, *across)
    for name in list(requests):
        began, longest, outcome = _longest_gap(requests.pop(name))
        print(f"{name}: {longest * 1e3:.0f} ms, in {time.perf_counter() - began:.1f} s; {outcome}")


def _longest_gap(request: Callable[..., object]) -> tuple[float, float, str]:
    began = last = time.perf_counter()
    longest, outcome = 0.0, "a path"

    def cancelled() -> bool:
        nonlocal last, longest
        now = time.perf_counter()
        last, longest = now, max(longest, now - last)
        return False

    try:
        request(cancelled=cancelled)
    except PlanningError as error:
        outcome = error.reason.name
    cancelled()
    return began, longest, outcome


SECTIONS = optima, any_angle, safety, grey_walls, peers, unsmoothed, jps
SECTIONS += moving, weights, every_weight, short_trip, map_change, yard
SECTIONS += big_map, scaling, choosing, hierarchical, stops, polling

if __name__ == "__main__":
    names = [section.__name__ for section in SECTIONS]
    if not (DATA / "ros").is_dir() or not set(sys.argv[1:]) <= set(names):
        sys.exit(f"{__doc__}\nSections: {' '.join(names)}")
    for section in SECTIONS:
        if section.__name__ in (sys.argv[1:] or names):
            print(f"\n## {section.__doc__}", flush=True)
            section()
