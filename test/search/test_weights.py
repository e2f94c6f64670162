"""A weight saves work, and keeps its bound."""

from dataclasses import replace

import numpy as np
import pytest
from worlds import cluttered, floor

from planner_node import OccupancyMap, Planner, PlannerConfig, load_map
from planner_node.bench.scenarios import reachable_pairs

UNSMOOTHED = PlannerConfig(smoothing="none")


def expansions(grid, config, weights, pairs=None):
    """In all, as a share of weight 1's. Each path is checked against its bound."""
    planner, shares = Planner(grid, config), []
    planner.prepare()
    pairs = pairs or reachable_pairs(planner.costmap(), 40, seed=0)
    optimal = [planner.plan(*ends) for ends in pairs]
    for weight in weights:
        planner.config = replace(config, weight=weight)
        plans = [planner.plan(*ends) for ends in pairs]
        assert all(a.cost <= weight * b.cost + 1e-9 for a, b in zip(plans, optimal, strict=True))
        shares.append(sum(a.expanded for a in plans) / sum(b.expanded for b in optimal))
    return shares


@pytest.mark.parametrize("memory", [0, 200])
def test_every_weight_saves_expansions(memory):
    config = replace(UNSMOOTHED, landmark_memory=memory)
    assert max(expansions(load_map("builtin"), config, [1.05, 1.1, 1.2, 1.5, 2, 5])) < 1


@pytest.mark.parametrize("seed", range(6))
def test_the_bound_holds_where_a_step_may_cost_more_than_the_whole_allowance(seed):
    grid = OccupancyMap(cluttered(np.random.default_rng(seed), 60, 60), 0.05)
    config = replace(UNSMOOTHED, robot_radius=0, cost_penalty=[2, 100][seed % 2])
    expansions(grid, config, [1.001, 1.02, 1.1, 1.5, 3])  # which asserts the bound


@pytest.mark.parametrize(("memory", "weight"), [(0, 2), (200, 1.2)])
def test_a_long_trip_among_posts_is_a_dive(memory, weight):
    corners = np.random.default_rng(0).uniform(2, 37, (250, 2))
    grid = floor(40, 40, *((x, y, x + 0.3, y + 0.3) for x, y in corners))
    pairs = [((1.025, y), (39.025, 40 - y)) for y in (5.025, 12.025, 25.025)]
    assert expansions(grid, replace(UNSMOOTHED, landmark_memory=memory), [weight], pairs)[0] < 0.8


@pytest.mark.parametrize(("memory", "weights"), [(0, [1.1, 1.5]), (200, [1.1, 1.5, 2, 5])])
def test_no_work_is_wasted_on_a_way_that_winds(memory, weights):
    walls = [(4 * (n % 2), 3 * n, 16 + 4 * (n % 2), 3 * n + 0.1) for n in range(1, 6)]
    pairs = [((x, 1.025), (x, 17.025)) for x in (2.025, 9.025, 18.025)]
    config = replace(UNSMOOTHED, landmark_memory=memory)
    assert max(expansions(floor(20, 18, *walls), config, weights, pairs)) <= 1
