"""The figures for `smoothing: curves` and `steering_distance`. It borrows the tests' models.

PLANNER_DATA=... python benchmarks/smooth.py [curves] [steering] [tunnels]
"""

import math
import sys
import time
from collections.abc import Iterator
from dataclasses import replace

import live  # noqa: F401  (it puts the tests on the path)
import numpy as np
from driving import Car, sharpest_turn, steering_used, steps_of, time_to_follow
from shaped import DRIVEN_MAPS, public_map
from shapes import LONG, box, car, ramped_tunnel
from worlds import floor

from planner_node import Plan, Planner, PlannerConfig, PlanningError
from planner_node.bench.scenarios import pairs_for
from planner_node.bench.tables import markdown

TRIPS, TUNNELS, RADIUS = 50, 100, 1.5
STEERING = {
    "footprint": box(-0.2, 0.8, 0.3),
    "steering_distance": Car().steering_distance(RADIUS),
    **car(RADIUS),
}
GEARS = {"forwards": False, "reversing": True}
STRAIGHT = 0.1  # of full lock; a path that begins with less begins with the wheels straight


def timed(planner: Planner, *ends: tuple) -> tuple[Plan | None, float]:
    """The plan if there is one, and the milliseconds of processor time."""
    began = time.process_time()
    try:
        plan = planner.plan(*ends)
    except PlanningError:
        plan = None
    return plan, (time.process_time() - began) * 1e3


def compared(plain: Planner, trips: list | None = None, **change: object) -> Iterator[tuple]:
    """For each trip that has a plan without the change: both plans, and the time of each."""
    changed = Planner(plain.grid, replace(plain.config, **change))
    plain.prepare()
    changed.prepare()
    for ends in trips or pairs_for(plain, TRIPS, seed=0):
        before, ms_before = timed(plain, *ends)
        if before and before.length:
            yield before, ms_before, *timed(changed, *ends)


def curves() -> None:
    """Times are the mean, over that of a straight run. Degrees, cost and ms are medians."""
    rows = []
    for robot, parameters in ("round", {}), ("long", {"footprint": LONG}):
        for name in DRIVEN_MAPS:
            plain = Planner(public_map(name), PlannerConfig(**parameters))
            befores, ms_before, afters, ms = zip(*compared(plain, smoothing="curves"), strict=True)
            pairs = list(zip(befores, afters, strict=True))
            times = np.array([[time_to_follow(plan.poses) for plan in pair] for pair in pairs])
            turns = [sharpest_turn(plan.poses) for plan in afters]
            lost = [plain.clearance_of(old) - plain.clearance_of(new) for old, new in pairs]
            figures = {
                "Trips": len(pairs),
                "Time, theta": times[:, 0].mean(),
                "Time, curves": times[:, 1].mean(),
                "Trips over 1.15": (times[:, 1] > 1.15).sum(),
                "Degrees in 5 cm": np.median(turns),
                "Trips over 7": np.greater(turns, 7).sum(),
                "Most cm lost": 100 * max(lost),
                "Cost": np.median([new.cost / old.cost for old, new in pairs]),
                "ms, theta": np.median(ms_before),
                "ms, curves": np.median(ms),
            }
            rows.append({"Robot": robot, "Map": name} | {k: f"{v:.3g}" for k, v in figures.items()})
    print(markdown(rows))


def steering() -> None:
    """Errors are each trip's largest. A car that is not planned for loses most paths."""
    rows, random = [], np.random.default_rng(0)
    goals = random.uniform((12, 12, -math.pi), (28, 28, math.pi), (TRIPS, 3)).tolist()
    sites = {"open floor": (floor(40, 40), [((20, 20, 0), goal) for goal in goals])}
    sites |= {name: (public_map(name), None) for name in DRIVEN_MAPS[:2]}
    for gears, may_reverse in GEARS.items():
        config = PlannerConfig(**STEERING | {"allow_reversing": may_reverse})
        for name, (grid, trips) in sites.items():
            plain = Planner(grid, replace(config, steering_distance=0))
            results = list(compared(plain, trips, steering_distance=config.steering_distance))
            befores, _, plans, ms = zip(*(row for row in results if row[2]), strict=True)
            errors = np.array([Car().largest_error(plan.poses) for plan in plans])
            first = np.array([abs(steps_of(plan.poses).curvatures[0]) for plan in plans])
            is_straight = first * RADIUS < STRAIGHT
            figures = {
                "Trips": len(results),
                "Found": len(plans),
                "Steering used": max(steering_used(plan.poses, config) for plan in plans),
                "Over 15 cm, without": sum(Car().largest_error(p.poses) > 0.15 for p in befores),
                "Over 15 cm, with": (errors > 0.15).sum(),
                "Start with lock": (~is_straight).sum(),
                "Most cm of the rest": 100 * errors[is_straight].max(),
                "Most cm, steering first": 100
                * max(Car().largest_error(p.poses, True) for p in plans),
                "Cost": np.median([b.cost / a.cost for a, b in zip(befores, plans, strict=True)]),
                "Median ms": np.median(ms),
                "Most ms": max(ms),
            }
            rows.append({"Car": gears, "Map": name} | {k: f"{v:.4g}" for k, v in figures.items()})
    print(markdown(rows))


def tunnels() -> None:
    """Each is what a random drive with ramps sweeps, with 0.15 m to spare, so it has a path."""
    for gears, may_reverse in GEARS.items():
        config, found = PlannerConfig(**STEERING | {"allow_reversing": may_reverse}, tolerance=0), 0
        for seed in range(TUNNELS):
            grid, *ends = ramped_tunnel(np.random.default_rng(seed), config)
            found += timed(Planner(grid, config), *ends)[0] is not None
        print(f"{gears}: {found} of {TUNNELS}")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (curves, steering, tunnels)}
    for chosen in sys.argv[1:] or sections:
        print(f"\n## {chosen}", flush=True)
        sections[chosen]()
