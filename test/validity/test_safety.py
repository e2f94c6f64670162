"""The one check, as `first_unsafe`, `is_clear` and `cost_of` give it."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import Oracle
from promises import check_failure, keeps_its_clearance, sure_ways_out
from scipy import ndimage
from scipy.spatial import cKDTree
from worlds import any_mask, any_point, cluttered, floor, worlds

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError

NARROW_GAP = floor(6, 4, (3, 0, 3.1, 1.9), (3, 2.1, 3.1, 4))


def check_passes(planner, plan):
    for path in (plan, plan.waypoints.tolist(), plan.poses):
        assert planner.first_unsafe(path) is None
        assert math.isfinite(planner.cost_of(path))
    assert planner.cost_of(plan.waypoints) == pytest.approx(plan.cost, 1e-4, 1e-4)


def surely_joined(oracle, mask, random):
    """Three centres in one region of floor that no zone comes near, or none."""
    usable, grid = oracle.free.copy(), oracle.grid
    if mask is not None:
        zones = np.argwhere(mask.data >= oracle.config.occupied_threshold)[:, ::-1] + 0.5
        centres = np.column_stack(oracle.centre(*np.nonzero(usable)))
        gaps = cKDTree(np.column_stack(mask.to_world(*zones.T))).query(centres)[0]
        # A zone covers each cell that it overlaps.
        reach = oracle.config.robot_radius + mask.resolution + 2 * grid.resolution
        usable[oracle.free] = gaps > reach
    if not usable.any():
        return []
    regions = ndimage.label(usable)[0]
    cells = np.argwhere(regions == random.choice(regions[usable]))
    return [oracle.centre(*cell) for cell in random.choice(cells, 3)]


def test_every_planned_path_passes():
    counts = Counter()

    @settings(max_examples=max(settings().max_examples, 40))
    @given(worlds(), st.booleans())
    def check_world(world, has_mask):
        grid, config, random = world
        oracle, planner = Oracle(grid, config), Planner(grid, config)
        planner.update_keepout(mask := any_mask(random, grid) if has_mask else None)
        counts["worlds"] += 1
        if joined := surely_joined(oracle, mask, random):
            check_passes(planner, planner.plan(*joined[:2]))
            check_passes(planner, planner.tour(joined[0], joined[1:]).plan)
            counts["joined"] += 1
        for _ in range(5):
            start, *stops = (any_point(random, grid) for _ in range(3))
            try:
                plan = planner.plan(start, stops[0])
            except PlanningError as error:
                if not has_mask:
                    check_failure(oracle, error, start, stops[0])
                continue
            check_passes(planner, plan)
            check_passes(planner, planner.tour(start, stops, skip_unreachable=True).plan)
            counts.update(solved=1, led_out=plan.way_out > 0, moved=plan.goal_moved > 0)

    check_world()
    print(counts)
    assert counts["joined"] >= 0.5 * counts["worlds"]
    assert counts["solved"] >= counts["worlds"]
    assert min(counts["led_out"], counts["moved"]) >= 0.1 * counts["worlds"]


@pytest.mark.parametrize("radius", [0, 0.025, 0.05])
def test_poses_pass_despite_the_rounding_of_a_far_origin(radius):
    """Ends on the corners of cells give lines that graze other corners exactly."""
    random, passed = np.random.default_rng(0), 0
    config = PlannerConfig(robot_radius=radius, cost_penalty=0, pose_spacing=0.05 * math.sqrt(0.5))
    for _ in range(60):
        grid = OccupancyMap(cluttered(random, 20, 20), 0.05, (500_000, 4_000_000, 0))
        planner = Planner(grid, config)
        for ends in random.integers(40, size=(40, 2, 2)) / 2:
            try:
                plan = planner.plan(*(grid.to_world(*end) for end in ends))
            except PlanningError:
                continue
            assert planner.is_clear(plan.poses)
            passed += 1
    assert passed > 500


@given(worlds())
def test_a_segment_is_clear_only_if_it_is_safe_or_as_quick_a_way_out_as_the_planners(world):
    grid, config, random = world
    oracle, planner = Oracle(grid, config), Planner(grid, config)
    for _ in range(10):
        a = np.array(any_point(random, grid)) + random.normal(size=2) * grid.resolution * 0.01
        b = a + random.normal(size=2) * grid.resolution * 6
        is_clear = planner.is_clear([a, b])
        assert math.isfinite(planner.cost_of([a, b])) == is_clear
        if oracle.is_safe([a, b], -1e-5):
            assert is_clear
        elif is_clear and not oracle.is_safe([a, b]):
            assert not oracle.is_safe([a], -1e-5)
            assert keeps_its_clearance(oracle, [a, b], 1e-5)
            ways_out = [math.dist(a, c) for c in sure_ways_out(oracle, a, config.robot_radius + 1)]
            share = min(min(ways_out, default=math.inf) / math.dist(a, b) + 1e-6, 1)
            assert oracle.is_safe([a + share * (b - a), b], 1e-4)


@pytest.mark.parametrize(
    ("points", "is_clear"),
    [
        ([(2.92, 1.6), (2.92, 2), (3.6, 2), (5, 2)], False),
        ([(2.92, 1), (2.7, 1.6)], False),
        ([(3.01, 2), (5, 2)], False),
        ([(2.92, 1), (2.9, 1)], False),
        ([(2.92, 1), (2, 1), (2.85, 1), (2, 1.5)], False),
        ([(2.92, 1), (2, 1)], True),
        ([(2.99, 2), (1, 2)], True),
    ],
)
def test_a_start_in_the_margin_excuses_only_a_prompt_way_out(points, is_clear):
    planner = Planner(NARROW_GAP)
    assert planner.is_clear(points) == math.isfinite(planner.cost_of(points)) == is_clear


def test_a_plan_that_had_no_way_out_is_not_excused_when_something_comes_near_its_start():
    planner = Planner(floor(6, 4))
    plan = planner.plan((1, 1), (5, 1))
    planner.update_map(floor(6, 4, (0.5, 0.5, 0.9, 1.5)))
    assert planner.first_unsafe(plan) == 0
    assert planner.is_clear(plan.waypoints)


def test_it_says_where_a_path_first_becomes_unsafe():
    planner, path = Planner(NARROW_GAP), [(1, 0.5), (1, 1), (5, 1)]
    assert planner.first_unsafe(path) == pytest.approx(0.5 + 2 - 0.22, abs=1e-3)
    planner.update_keepout(floor(6, 4, (2, 0, 2.1, 4)))
    assert planner.first_unsafe(path) == pytest.approx(0.5 + 1 - 0.22, abs=1e-3)
    planner.config = PlannerConfig(robot_radius=0.5)
    assert planner.first_unsafe(path) == pytest.approx(0.5 + 1 - 0.5, abs=1e-3)


@pytest.mark.parametrize("path", [[], [(math.nan, 1)], [(1, 1), (1, math.inf)]])
def test_an_empty_path_or_one_that_leaves_the_map_is_not_clear(path):
    planner = Planner(floor(6, 4))
    assert (planner.first_unsafe(path), planner.cost_of(path)) == (0, math.inf)
    assert planner.first_unsafe([(1, 1), (-1, 1)]) == pytest.approx(1 - 0.22, abs=1e-3)
