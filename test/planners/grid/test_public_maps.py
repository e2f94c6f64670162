"""The promises on real maps, and against published optima. benchmarks/figures.py runs them all."""

from dataclasses import replace

import numpy as np
import pytest
from oracle import Oracle
from promises import bounds, check_plan
from published import POINT_ROBOT, read_scenarios
from worlds import ALGORITHMS

from planner_node import OccupancyMap, Planner, PlannerConfig, load_map
from planner_node.bench.clearance import Clearance
from planner_node.bench.scenarios import ROBOT_MAPS, reachable_pairs


@pytest.mark.parametrize(
    "change", [{"accelerate": False}, *({"algorithm": name} for name in ALGORITHMS)]
)
def test_lengths_keep_their_bounds_against_the_published_optima(data, change):
    files = sorted(data.glob("movingai/*/*.scen"))
    assert files
    for file in files:
        map_file, scenarios = read_scenarios(file)
        planner = Planner(load_map(map_file), replace(POINT_ROBOT, smoothing="none", **change))
        least, most = bounds(planner.config)
        for number, (*ends, shortest) in enumerate(scenarios[:: len(scenarios) // 30]):
            if number % 2:
                planner.prepare()
            length = planner.plan(*ends).length
            assert least * shortest - 0.0051 <= length <= most * shortest + 0.0051, file


def test_smoothed_paths_are_near_the_true_shortest(data):
    map_file, scenarios = read_scenarios(data / "anyangle/gppc/AcrosstheCape.map.scen")
    planner = Planner(load_map(map_file), replace(POINT_ROBOT, tolerance=1.5))
    ratios = [planner.plan(*ends).length / shortest for *ends, shortest in scenarios if shortest]
    assert np.mean(ratios) < 1.007


@pytest.mark.parametrize("name", ROBOT_MAPS)
def test_default_paths_keep_their_promises_on_robot_maps(data, name):
    grid = load_map(data / "ros" / ROBOT_MAPS[name])
    planner, oracle = Planner(grid), Oracle(grid, PlannerConfig())
    planner.prepare()
    pairs = reachable_pairs(planner.costmap(), 100, seed=7)
    for ends in pairs:
        check_plan(oracle, planner.plan(*ends), *ends)
    planner.config = PlannerConfig(smoothing="none")
    start = pairs[0][0]
    optima = oracle.optima(oracle.cell(start))
    for _, goal in pairs:
        if np.isfinite(optimum := optima[oracle.cell(goal)]):
            assert planner.plan(start, goal).cost == pytest.approx(optimum, rel=2e-5)


def test_walls_saved_as_unknown_are_kept_clear_of(data):
    grid = load_map(data / "ros" / ROBOT_MAPS["willow_garage"])
    walled = OccupancyMap(np.where(grid.data < 0, 100, grid.data), grid.resolution, grid.origin)
    planner, unknown = Planner(grid), Clearance(grid, grid.data < 0)
    pairs = reachable_pairs(Planner(walled).costmap(), 100, seed=7)
    assert sum(unknown.of(planner.plan(*ends).waypoints) < 0.1 for ends in pairs) <= 2
