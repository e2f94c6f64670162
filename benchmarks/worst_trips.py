"""How slow and how poor a shaped robot's worst trips are. It needs no ROS. Times are CPU time.

PLANNER_DATA=... python benchmarks/worst_trips.py [times] [clearance] [costs]
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace

import live  # noqa: F401  (it puts the tests on the path)
import numpy as np
from barriers import with_a_gap, with_two_turns
from shaped import DRIVEN_MAPS, public_map
from shapes import CAR, FORKLIFT, LONG
from smooth import timed
from tqdm import tqdm

from planner_node import OccupancyMap, Planner, PlannerConfig
from planner_node.bench.scenarios import pairs_for
from planner_node.bench.tables import markdown
from planner_node.planners.shaped.connecting import Connector
from planner_node.planners.shaped.ends import Goal
from planner_node.planners.shaped.keeping_clear import keeping_clear

ROBOTS = {
    "car": CAR,
    "car, forwards only": CAR | {"allow_reversing": False},
    "long": {"footprint": LONG, "allow_reversing": True},
    "forklift": {"footprint": FORKLIFT, "allow_reversing": True},
}
TRIPS = 100  # for each robot on each map
SPARE = 0.12  # metres round the body at both ends
EFFORT, MAX_SECONDS = 100, 1.5  # for the thorough search, whose effort is cut to suit the latter


def prepared(grid: OccupancyMap, parameters: dict) -> Planner:
    planner = Planner(grid, PlannerConfig(**parameters, tolerance=0))
    planner.prepare()
    return planner


def show(rows: list[dict]) -> None:
    print(markdown([{key: str(value) for key, value in row.items()} for row in rows]))


def every_site() -> Iterator[tuple[str, str, Planner, list]]:
    sites = [(robot, name) for name in DRIVEN_MAPS for robot in ROBOTS]
    for robot, name in tqdm(sites, leave=False, disable=None):
        planner = prepared(public_map(name), ROBOTS[robot])
        yield robot, name, planner, pairs_for(planner, TRIPS, seed=1, spare=SPARE)


def times() -> None:
    milliseconds, rows = {}, []
    for robot, name, planner, pairs in every_site():
        plans, milliseconds[robot, name] = zip(
            *(timed(planner, *ends) for ends in pairs), strict=True
        )
        rows.append(
            {"Robot": robot, "Map": name, "Trips": len(pairs), "No path": plans.count(None)}
        )
    unit = np.median(milliseconds["car", "warehouse"])
    for row, each in zip(rows, milliseconds.values(), strict=True):
        row |= {"Median ms": f"{np.median(each):.1f}", "Most ms": f"{max(each):.0f}"}
        row["Over 100 times"] = sum(value > 100 * unit for value in each)
    show(rows)
    print(f"\nThe median for a car on warehouse is {unit:.2f} ms.\n")

    barriers = {
        "100 m hall, 0.5 m gap and an opening": with_a_gap(100, 100, 0.5, True, 0.1),
        "100 m hall, tight turns and an opening": with_two_turns(100, 100, 0.7, True),
        "20 m halls, 0.5 m gap": with_a_gap(40, 20, 0.5, resolution=0.1),
        "20 m halls, tight turns": with_two_turns(40, 20, 0.7),
    }
    rows = [{"Barrier": name} for name in barriers]
    for row, (grid, *ends) in zip(rows, barriers.values(), strict=True):
        for robot, parameters in ROBOTS.items():
            plan, taken = timed(prepared(grid, parameters), *ends)
            row[robot] = f"{'path' if plan else 'no'}, {taken / unit:.0f} times"
    show(rows)


def clearance() -> None:
    """Against a robot that is padded by 0.1 m, and so must keep that."""
    close = needless = count = 0
    for robot, name, planner, pairs in every_site():
        padded = prepared(planner.grid, ROBOTS[robot] | {"footprint_padding": 0.1})
        for ends in pairs:
            count += (plan := timed(planner, *ends)[0]) is not None
            if plan and planner.clearance_of(plan) < 0.0999:
                close, wary = close + 1, timed(padded, *ends)[0]
                if wary and wary.length + len(wary.cusps) <= 1.15 * (plan.length + len(plan.cusps)):
                    needless += 1
                    print(robot, name, ends, f"{planner.clearance_of(plan):.3f} m")
    print(f"Of {count} paths, {close} come within 0.1 m; {needless} of them have a way round.")


def best_known(planner: Planner, bound: Planner | None, ends: tuple) -> tuple[float, float]:
    """The plan's cost, and the least by any means."""
    plan, milliseconds = timed(planner, *ends)
    costs = [other.cost for other in (plan, bound and timed(bound, *ends)[0]) if other]
    if plan is None:
        return math.inf, min(costs, default=math.inf)
    middle = plan.poses[len(plan.poses) // 2].tolist()
    first, second = timed(planner, ends[0], middle)[0], timed(planner, middle, ends[1])[0]
    if first and second:
        costs.append(planner.cost_of(np.vstack([first.poses, second.poses[1:]])))

    shaped = planner.begin()
    request, effort = shaped.request, min(EFFORT, MAX_SECONDS * 1e3 / milliseconds)
    connector = Connector(request, shaped.algorithm, request.model.robot, effort=effort)
    start, goal = map(request.start_on_grid, ends)
    track = keeping_clear(connector, connector.between(start, Goal([goal])).track, 0)
    return plan.cost, min(*costs, request.model.cost_of(track) * planner.grid.resolution)


def costs() -> None:
    rows = []
    for robot, name, planner, pairs in every_site():
        forwards = ROBOTS[robot] | {"allow_reversing": False, "max_planning_time": MAX_SECONDS}
        bound = prepared(planner.grid, forwards) if planner.config.allow_reversing else None
        planner.config = replace(planner.config, max_planning_time=60)
        found = [best_known(planner, bound, ends) for ends in pairs]
        ratios = np.array([cost / least for cost, least in found if least < math.inf])
        over = {f"Over {limit}": (ratios > limit).sum() for limit in (1.1, 1.3)}
        rows.append({"Robot": robot, "Map": name, "Paths": len(ratios)} | over)
        rows[-1] |= {"Mean": f"{ratios.mean():.3f}", "Most": f"{ratios.max():.2f}"}
        tqdm.write(str(rows[-1]), sys.stderr)
    show(rows)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (times, clearance, costs)}
    for chosen in sys.argv[1:] or sections:
        print(f"\n## {chosen}", flush=True)
        sections[chosen]()
