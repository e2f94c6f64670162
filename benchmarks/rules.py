"""The figures for the rules of a site that need no ROS.

PLANNER_DATA=... python benchmarks/rules.py [promises] [sides] [one_way] [change]
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from itertools import count

import live  # noqa: F401  (it puts the tests on the path)
import numpy as np
from numpy.typing import NDArray
from rule_worlds import RandomSite
from scipy.spatial import cKDTree
from shaped import COMPARED, public_map
from tqdm import tqdm
from zone_sets import EAST, NORTH, SOUTH, WEST, blocked, one_way, slow, zone_set

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError
from planner_node.bench.scenarios import ROBOT_MAPS, pairs_for
from planner_node.bench.tables import markdown

REQUESTS = 10_000
PAIRS, REPEATS = 100, 3
ROBOTS = {"round": {}, **COMPARED}
RADIUS = 0.3  # metres, of the robot that keeps to a side
ENDS = 2.0  # metres at each end of a trip, where it must meet the trip back

# Left, bottom, right and top, and the arrow. Each can be left again by the others.
AISLES = {
    "depot": [
        ((14.7, 0.2, 27.2, 2.5), EAST),
        ((14.7, 6.3, 27.2, 7.9), WEST),
        ((16.6, 7.9, 25.5, 10.4), EAST),
        ((16.6, 10.4, 25.5, 13.0), WEST),
        ((16.6, 13.0, 25.5, 15.3), EAST),
        ((16.0, 2.5, 17.7, 6.3), NORTH),
        ((19.0, 2.5, 20.5, 6.3), SOUTH),
        ((21.8, 2.5, 23.1, 6.3), NORTH),
        ((24.4, 2.5, 25.8, 6.3), SOUTH),
        ((27.2, 2.5, 30.1, 6.3), NORTH),
        ((5.0, 4.3, 11.0, 7.7), EAST),
        ((5.0, 7.7, 11.0, 11.2), WEST),
    ],
    "warehouse": [
        ((-15.0, -22.0, -10.0, -4.0), SOUTH),
        ((-8.0, -22.0, -3.0, -4.0), NORTH),
        ((-1.0, -22.0, 5.0, -4.0), SOUTH),
        ((7.0, -22.0, 11.2, -4.0), NORTH),
        ((-8.0, -25.0, 5.0, -22.0), EAST),
        ((-5.0, -1.5, 5.0, 3.2), EAST),
        ((-5.0, 3.2, 5.0, 8.0), WEST),
        ((-10.1, 8.0, -5.5, 10.1), SOUTH),
        ((12.5, 8.0, 15.0, 10.1), NORTH),
        ((-3.0, 10.1, 7.0, 13.6), EAST),
        ((-3.0, 13.6, 7.0, 17.1), WEST),
        ((7.8, 17.1, 11.4, 19.2), SOUTH),
    ],
}


def aisles(name: str) -> list[dict]:
    return [one_way(*aisle) for aisle in AISLES[name]]


def prepared(grid: OccupancyMap, zones: list[dict] | None = None, **parameters: object) -> Planner:
    planner = Planner(grid, PlannerConfig(**parameters))
    planner.update_zones(zones and zone_set(zones))
    planner.prepare()
    return planner


def timed(work: Callable, *arguments: object, **keywords: object) -> tuple[float, object]:
    """Milliseconds, and the result or the planner's refusal."""
    began = time.perf_counter()
    try:
        result = work(*arguments, **keywords)
    except PlanningError as error:
        result = error
    return (time.perf_counter() - began) * 1e3, result


def widths_across(grid: OccupancyMap, poses: NDArray, most: float) -> NDArray:
    """Metres of floor at right angles to each pose, counting up to `most` on each side."""
    steps = np.arange(0.5, most / grid.resolution * 4) * grid.resolution / 4
    floor, widths = np.pad((grid.data >= 0) & (grid.data < 65), 1), 0
    for side in 1j, -1j:
        rays = (poses[:, :2] @ [1, 1j])[:, None] + np.outer(side * np.exp(1j * poses[:, 2]), steps)
        cells = np.floor(grid.to_grid(rays.real, rays.imag)[::-1]).astype(int) + 1
        is_floor = floor.flat[np.ravel_multi_index(cells, floor.shape, mode="clip")]
        widths += is_floor.cumprod(axis=1).sum(axis=1) * grid.resolution / 4
    return widths


def shared_metres(grid: OccupancyMap, there: NDArray, back: NDArray) -> tuple[float, float]:
    """Of a trip: those within a robot's width of the trip back, and all where two could pass."""
    steps = np.hypot(*np.diff(there[:, :2], axis=0).T)
    counts = (steps.cumsum() > ENDS) & (steps.cumsum() < steps.sum() - ENDS)
    counts &= widths_across(grid, there[:-1], 4 * RADIUS) >= 4 * RADIUS
    is_near = cKDTree(back[:, :2]).query(there[:-1, :2])[0] < 2 * RADIUS
    return steps[counts & is_near].sum(), steps[counts].sum()


def promises() -> None:
    """A broken one raises AssertionError."""
    outcomes: Counter[tuple[str, str]] = Counter()
    for seed in tqdm(count(), unit="site", disable=None):
        outcomes += RandomSite(seed).check()
        if outcomes.total() - outcomes["optimum", "met"] >= REQUESTS:
            break
    print(dict(sorted(outcomes.items())))


def sides() -> None:
    rows = []
    for name in ROBOT_MAPS:
        grid, figures, pairs = public_map(name), {}, None
        for side in "none", "right":
            planner = prepared(grid, robot_radius=RADIUS, keep_side=side, pose_spacing=0.02)
            pairs = pairs or pairs_for(planner, PAIRS, seed=0)
            trips = [(planner.plan(a, b), planner.plan(b, a)) for a, b in pairs]
            near, passable = np.sum([shared_metres(grid, a.poses, b.poses) for a, b in trips], 0)
            length = sum(there.length + back.length for there, back in trips)
            figures[side] = near / passable, length, np.median([a.seconds for a, _ in trips])
        (before, length, seconds), (after, longer, slower) = figures.values()
        rows.append(
            {
                "Map": name,
                "Shared, none": f"{before:.1%}",
                "Shared, right": f"{after:.1%}",
                "Extra length": f"{longer / length - 1:.1%}",
                "Median ms, none": f"{seconds * 1e3:.3g}",
                "Median ms, right": f"{slower * 1e3:.3g}",
            }
        )
    print(markdown(rows))


def one_way_aisles() -> None:
    """Each trip counts with its quickest repeat. One that the zones refuse counts too."""
    rows = []
    for name in AISLES:
        for robot, parameters in ROBOTS.items():
            planners = [prepared(public_map(name), z, **parameters) for z in (None, aisles(name))]
            times, refused = [], 0
            for ends in pairs_for(planners[0], PAIRS, seed=0):
                runs = [[timed(each.plan, *ends) for each in planners] for _ in range(REPEATS)]
                times.append(np.min([[ms for ms, _ in run] for run in runs], axis=0))
                plain, ruled = (isinstance(result, PlanningError) for _, result in runs[0])
                if ruled and not plain:
                    refused += 1
                    print(name, robot, ends, runs[0][1][1].summary)
            row = {"Map": name, "Robot": robot}
            for key, measure in ("Median", np.median), ("Mean", np.mean), ("Most", np.max):
                plain, ruled = measure(times, axis=0)
                row |= {f"{key} ms": f"{ruled:.3g}", f"{key} ratio": f"{ruled / plain:.2f}"}
            rows.append(row | {"Refused by zones": str(refused)})
    print(markdown(rows))


def change() -> None:
    """The last aisle changes and a trip is planned, with no `prepare` between."""
    rows = []
    for name, (*_, (area, arrow)) in AISLES.items():
        grid, zones = public_map(name), aisles(name)
        changes = {
            "Reversed": one_way(area, arrow - np.copysign(np.pi, arrow)),
            "Blocked": blocked(area),
            "Slowed": slow(area, 0.3),
        }
        for robot, parameters in ROBOTS.items():
            first, planner = timed(prepared, grid, zones, **parameters)
            row = {"Map": name, "Robot": robot, "First preparation ms": f"{first:.0f}"}
            pairs = pairs_for(planner, 9, seed=0)
            for kind, zone in changes.items():
                times, sets = [], [zone_set([*zones[:-1], zone]), zone_set(zones)]
                for ends in pairs:
                    for each in sets:
                        times.append(
                            timed(planner.update_zones, each)[0] + timed(planner.plan, *ends)[0]
                        )
                median = np.median(times)
                row |= {f"{kind} ms": f"{median:.3g}", f"{kind} ratio": f"{median / first:.3f}"}
            rows.append(row)
    print(markdown(rows))


if __name__ == "__main__":
    sections = {"promises": promises, "sides": sides, "one_way": one_way_aisles, "change": change}
    for chosen in sys.argv[1:] or sections:
        print(f"\n## {chosen}", flush=True)
        sections[chosen]()
