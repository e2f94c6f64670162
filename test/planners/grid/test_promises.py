"""The promises of a path, on random maps with every kind of setting."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import Oracle
from promises import anchors, bounds, check_plan, check_request, turns
from worlds import ALGORITHMS, any_point, worlds

from planner_node import Planner, PlanningError
from planner_node.search import algorithms, weighted


@pytest.fixture(autouse=True, scope="module")
def landmarks_and_dives_on_small_maps_too():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(algorithms, "SMALL_MAP", 0)
        patch.setattr(weighted, "SHORT_TRIP", 10)
        yield


def connected_cells(oracle, random):
    cells = np.argwhere(oracle.free)
    assume(len(cells))
    start = tuple(random.choice(cells))
    others = np.argwhere(oracle.regions == oracle.regions[start])
    return start, [tuple(cell) for cell in random.choice(others, 4)]


@given(worlds())
def test_blocked_cells_and_soft_cost_follow_the_rules(world):
    grid, config, _ = world
    oracle, costmap = Oracle(grid, config), Planner(grid, config).costmap()
    assert np.array_equal(costmap.flags == 0, oracle.free)
    assert np.array_equal(costmap.soft_cost(), oracle.soft_cost)


@given(worlds())
def test_any_request_gets_a_safe_path_or_a_true_reason(world):
    grid, config, random = world
    oracle, planner = Oracle(grid, config), Planner(grid, config)
    for yaw in ((), (1.0,), (), ()):
        check_request(oracle, planner, any_point(random, grid), any_point(random, grid) + yaw)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(st.data(), st.booleans())
def test_each_algorithm_keeps_its_bound(algorithm, draws, prepared):
    grid, config, random = draws.draw(worlds(smoothing="none", algorithm=algorithm))
    oracle, planner = Oracle(grid, config), Planner(grid, config)
    start, goals = connected_cells(oracle, random)
    shortest = algorithm == "jps"  # it ignores soft cost
    optima = (Oracle(grid, replace(config, cost_penalty=0)) if shortest else oracle).optima(start)
    least, most = bounds(config)
    if prepared:
        planner.prepare()
    for goal in goals:
        ends = oracle.centre(*start), oracle.centre(*goal)
        plan = planner.plan(*ends)
        check_plan(oracle, plan, *ends)
        found = plan.length if shortest else plan.cost
        assert least * optima[goal] - 1e-7 <= found <= most * (optima[goal] + 1e-7) * 1.00001


@given(worlds(smoothing="theta"))
def test_smoothing_never_raises_the_cost(world):
    grid, config, random = world
    smooth, plain = Planner(grid, config), Planner(grid, replace(config, smoothing="none"))
    for _ in range(6):
        ends = any_point(random, grid), any_point(random, grid)
        try:
            grid_cost = plain.plan(*ends).cost
        except PlanningError as error:
            with pytest.raises(PlanningError) as same:
                smooth.plan(*ends)
            assert same.value.reason is error.reason
        else:
            assert smooth.plan(*ends).cost <= grid_cost * (1 + 1e-9)


@given(worlds(cost_penalty=0, weight=1))
def test_snapping_to_cells_leaves_no_hook(world):
    grid, config, random = world
    oracle, planner = Oracle(grid, config), Planner(grid, config)
    for _ in range(6):
        ends = any_point(random, grid), any_point(random, grid)
        if not all(anchors(oracle, end, -1e-5) for end in ends):
            continue
        plan = check_request(oracle, planner, *ends)
        if plan is not None and len(plan.waypoints) > 2:
            for a, corner, b in (plan.waypoints[:3], plan.waypoints[-3:]):
                assert turns([a, corner, b])[0] < 90.01 or not oracle.is_safe([a, b], -1e-5)


@given(worlds())
def test_the_same_request_gives_the_same_path_whatever_came_between(world):
    grid, config, random = world
    oracle, used, fresh = Oracle(grid, config), Planner(grid, config), Planner(grid, config)
    start, goals = connected_cells(oracle, random)
    used.prepare()
    fresh.prepare()
    for goal in goals:
        last = used.plan(oracle.centre(*start), oracle.centre(*goal))
    assert np.array_equal(last.poses, fresh.plan(oracle.centre(*start), oracle.centre(*goal)).poses)
