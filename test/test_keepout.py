import math

import numpy as np
import pytest
from hypothesis import given
from oracle import Oracle
from worlds import any_point, cluttered, floor, two_rooms, worlds

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason
from planner_node.bench.clearance import Clearance


def masked(grid, mask):
    planner = Planner(grid)
    planner.update_keepout(mask)
    return planner


@given(worlds())
def test_paths_keep_the_radius_from_a_mask_at_any_origin_and_resolution(world):
    grid, config, random = world
    resolution = grid.resolution * random.choice([0.4, 1, 2.5])
    origin = *any_point(random, grid), random.choice([grid.origin[2], 0.7])
    mask = OccupancyMap(cluttered(random, 15, 20), resolution, origin)
    planner = Planner(grid, config)
    planner.update_keepout(mask)
    zones = Clearance(mask, mask.data >= config.occupied_threshold)
    for _ in range(5):
        start = any_point(random, grid)
        try:
            plan = planner.plan(start, any_point(random, grid))
        except PlanningError:
            continue
        free = planner.costmap().flags == 0
        oracle = Oracle(grid, config)
        on_free = [index for index, point in enumerate(plan.waypoints) if free[oracle.cell(point)]]
        rest = plan.waypoints[0 if math.isfinite(planner.cost_of([start])) else on_free[-1] :]
        assert zones.of(rest) >= config.robot_radius - 2e-3 * grid.resolution
        assert oracle.is_safe(rest)


def test_an_aligned_mask_blocks_only_its_own_cells_and_outlives_a_new_map():
    mask = floor(6, 4, (1.5, 0, 2, 3))
    planner = masked(floor(6, 4), mask)
    assert np.array_equal(planner.costmap().grid.data, mask.data)
    planner.update_map(OccupancyMap(floor(8, 6).data, 0.05, (-1, -0.1, 0)))
    assert planner.plan((1, 1), (3, 1)).length > 5
    assert not planner.grid.data.any()
    planner.update_keepout(None)
    assert planner.plan((1, 1), (3, 1)).length == 2


def test_a_robot_deep_in_a_zone_is_led_out_through_the_door_and_not_the_wall():
    planner = masked(two_rooms(), floor(6, 4, (0, 0, 3.1, 4)))
    plan = planner.plan((2.5, 0.5), (5, 0.5))
    assert Oracle(two_rooms(), PlannerConfig()).is_safe(plan.waypoints)
    inside = plan.poses[:, 0] < 3.1 + 0.22
    assert not inside[np.argmin(inside) :].any()


def test_a_goal_in_a_zone_or_a_zone_with_no_way_out_is_refused():
    for grid, ends, reason in (
        (two_rooms(), ((5, 1), (1, 1)), Reason.GOAL_OCCUPIED),
        (two_rooms(door=0), ((1, 1), (5, 1)), Reason.START_OCCUPIED),
    ):
        with pytest.raises(PlanningError) as caught:
            masked(grid, floor(6, 4, (0, 0, 3.1, 4))).plan(*ends)
        assert caught.value.reason is reason


def test_lower_values_in_a_mask_are_soft_cost():
    plan = masked(floor(6, 4), floor(6, 4, (2, 0, 3, 4, 50), resolution=0.5)).plan((1, 1), (5, 1))
    assert plan.cost == pytest.approx(5)
