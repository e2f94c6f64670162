import math

import numpy as np
import pytest
from hypothesis import given
from oracle import Oracle
from worlds import any_mask, any_point, floor, two_rooms, worlds

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason
from planner_node.bench.clearance import Clearance
from planner_node.rules import keepout


def masked(grid, mask):
    planner = Planner(grid)
    planner.update_keepout(mask)
    return planner


@given(worlds())
def test_paths_keep_the_radius_from_a_mask_at_any_origin_and_resolution(world):
    grid, config, random = world
    mask, planner, oracle = any_mask(random, grid), Planner(grid, config), Oracle(grid, config)
    planner.update_keepout(mask)
    zones = Clearance(mask, mask.data >= config.occupied_threshold)
    radius, slack = config.robot_radius, 2e-3 * grid.resolution
    for _ in range(5):
        start = any_point(random, grid)
        try:
            plan = planner.plan(start, any_point(random, grid))
        except PlanningError:
            continue
        along = np.append(0, np.hypot(*np.diff(plan.waypoints, axis=0).T).cumsum())
        rest = plan.waypoints[along >= plan.way_out - 1e-4 * grid.resolution]
        assert zones.of(rest) >= radius - slack
        assert oracle.is_safe(rest)
        # The way out never nears a real obstacle, and after its first leg keeps the radius.
        had = min(oracle.clearance.of([start]), radius)
        assert oracle.clearance.of(plan.waypoints) >= had - slack
        assert len(plan.waypoints) == 1 or oracle.is_safe(plan.waypoints[1:])
        # A zone covers each cell that it overlaps, so a robot that far from one is not in it.
        if zones.of([start]) > radius + 2.5 * grid.resolution and not near_edge(
            grid, start, radius
        ):
            assert zones.of(plan.waypoints) >= radius - slack


def near_edge(grid, point, radius):
    """There, a zone beyond the edge covers the map's outermost cells."""
    u, v = grid.to_grid(*point)
    return min(u, v, *np.subtract(grid.data.shape, (v, u))) < radius / grid.resolution + 1


@given(worlds())
def test_a_mask_gives_the_same_cells_whatever_the_tiles_and_whatever_came_before(world):
    grid, config, random = world
    mask, fresh, used = any_mask(random, grid), Planner(grid, config), Planner(grid, config)
    fresh.update_keepout(mask)
    expected = fresh.costmap()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keepout, "TILE", 8)
        for earlier in (None, any_mask(random, grid), mask):
            used.update_keepout(earlier)
            found = used.costmap()
    assert np.array_equal(found.bordered, expected.bordered)


def test_a_new_weight_or_the_same_mask_again_is_not_inflated_again():
    planner = masked(two_rooms(), floor(6, 4, (1.5, 0, 2, 3)))
    first = planner.costmap()
    planner.config = PlannerConfig(weight=2)
    planner.update_keepout(floor(6, 4, (1.5, 0, 2, 3)))
    assert planner.costmap() is first


def test_a_path_from_inside_a_zone_passes_the_check_but_a_longer_way_out_does_not():
    planner = masked(floor(6, 4), floor(6, 4, (1, 0, 4, 4)))
    plan = planner.plan((3.5, 2), (5.5, 2))
    assert plan.way_out == pytest.approx(0.725, abs=0.01)
    assert planner.cost_of(plan.poses) == pytest.approx(plan.cost)
    assert planner.is_clear(plan) and planner.is_clear(plan.poses[5:])
    assert not planner.is_clear([(3.5, 2), (0.5, 2)])
    assert not planner.is_clear([(4.1, 2), (0.5, 2)])
    assert not planner.is_clear([(5.5, 2), (0.5, 2)])
    reachable = planner.reachable_from((3.5, 2))
    assert reachable[40, 110] and not reachable[40, :84].any()


def test_a_planned_way_out_of_a_zone_does_not_excuse_entering_a_new_one():
    planner = masked(floor(8, 4), floor(8, 4, (0, 0, 5, 4)))
    plan = planner.plan((1, 2), (7, 2))
    planner.update_keepout(floor(8, 4, (0, 0, 1.5, 4), (3, 0, 5, 4)))
    assert planner.first_unsafe(plan) == pytest.approx(2 - 0.22, abs=0.01)


def test_a_round_trip_from_a_zone_returns_to_the_end_of_its_way_out():
    planner = masked(two_rooms(), floor(6, 4, (0, 0, 3.1, 4)))
    tour = planner.tour((2.5, 0.5), [(5, 1)], return_to_start=True)
    assert tour.plan.waypoints[-1, 0] == pytest.approx(3.325)
    assert tour.plan.goal_moved == pytest.approx(math.dist(tour.plan.waypoints[-1], (2.5, 0.5)))


@pytest.mark.parametrize("zone", [(0.36, 1, 1, 1.6), (0.3, 0, 0.5, 4), (0.35, 1.45, 2, 3)])
def test_a_start_near_both_a_zone_and_a_wall_never_nears_the_wall(zone):
    grid = floor(6, 4, (0, 0, 0.05, 4))
    plan = masked(grid, floor(6, 4, zone)).plan((0.26, 1.5), (5, 1))
    assert Oracle(grid, PlannerConfig()).clearance.of(plan.waypoints) == pytest.approx(0.21)


def test_a_robot_that_is_outside_every_zone_is_never_sent_through_one():
    planner = masked(floor(6, 4, (0, 0, 0.05, 4)), floor(6, 4, (0.45, 0, 0.6, 4)))
    with pytest.raises(PlanningError, match="keepout mask") as caught:
        planner.plan((0.15, 2), (5, 2))
    assert caught.value.reason is Reason.START_OCCUPIED


def test_a_goal_is_not_moved_out_of_a_zone_through_a_wall():
    planner = masked(floor(6, 4, (3, 0, 3.05, 3)), floor(6, 4, (1, 0, 3.05, 3)))
    with pytest.raises(PlanningError, match="keepout mask"):
        planner.plan((5, 1), (2.95, 1))


def test_an_aligned_mask_blocks_only_its_own_cells_and_outlives_a_new_map():
    mask = floor(6, 4, (1.5, 0, 2, 3))
    planner = masked(floor(6, 4), mask)
    assert np.array_equal(planner.costmap().flags > 0, Planner(mask).costmap().flags > 0)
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
        with pytest.raises(PlanningError, match="mask") as caught:
            masked(grid, floor(6, 4, (0, 0, 3.1, 4))).plan(*ends)
        assert caught.value.reason is reason


def test_lower_values_in_a_mask_are_soft_cost():
    plan = masked(floor(6, 4), floor(6, 4, (2, 0, 3, 4, 50), resolution=0.5)).plan((1, 1), (5, 1))
    assert plan.cost == pytest.approx(5)


def test_a_masks_soft_cost_closes_no_cell_on_a_costmap():
    planner = Planner(floor(6, 4), PlannerConfig(occupied_threshold=100, inscribed_threshold=99))
    planner.update_keepout(floor(6, 4, (2, 0, 3, 4, 99)))
    assert planner.plan((1, 1), (5, 1)).length == pytest.approx(4)


def test_a_way_that_only_a_zone_closes_names_the_mask():
    with pytest.raises(PlanningError, match="keepout mask"):
        masked(floor(6, 4), floor(6, 4, (2, 0, 3, 4))).plan((1, 1), (5, 1))
