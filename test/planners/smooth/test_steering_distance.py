"""`steering_distance`, judged from the poses alone and by a car that follows them."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from driving import Car, steering_used, steps_of
from rule_oracle import RuleOracle
from shapes import box, car, corridors, planned, ramped_tunnel, refusal
from worlds import floor
from zone_sets import one_way, strip, zone_set

from planner_node import Planner, PlannerConfig, Reason, RouteGraph
from planner_node.lanes import LanePlanner
from planner_node.tracking import replan

PI, RADIUS = math.pi, 1.5
FORWARDS = {
    "footprint": box(-0.2, 0.8, 0.3),
    "steering_distance": Car().steering_distance(RADIUS),
    "max_planning_time": 120.0,  # only ever reached by a failing test
    **car(RADIUS, allow_reversing=False),
}
REVERSING = FORWARDS | {"allow_reversing": True}
YARD, MIDDLE = floor(24, 24, resolution=0.1), (12, 12, 0)
ZIGZAG, START, GOAL = floor(20, 12, (6, 0, 7, 7), (13, 5, 14, 12)), (2, 2, PI / 2), (18, 10, PI / 2)


def ramped(grid, start, goal, **parameters):
    plan = planned(grid, start, goal, **parameters)
    assert steering_used(plan.poses, PlannerConfig(**parameters)) <= 1
    return plan


def test_a_car_that_steers_slowly_loses_an_s_bend_unless_it_is_planned_for():
    goal, plain = (18, 16, 0), FORWARDS | {"steering_distance": 0}
    assert Car().largest_error(planned(YARD, MIDDLE, goal, **plain).poses) > 0.5
    assert Car().largest_error(ramped(YARD, MIDDLE, goal, **FORWARDS).poses) < 0.15


@pytest.mark.parametrize("parameters", [FORWARDS, REVERSING], ids=["forwards", "reversing"])
def test_it_keeps_within_15_cm_to_any_goal(parameters):
    random = np.random.default_rng(0)
    for goal in MIDDLE + random.uniform(-1, 1, (8, 3)) * (5, 5, PI):
        assert Car().largest_error(ramped(YARD, MIDDLE, tuple(goal), **parameters).poses) < 0.15
    assert Car().largest_error(ramped(ZIGZAG, START, GOAL, **parameters).poses) < 0.15


@pytest.mark.parametrize(
    "change",
    [
        {"steering_distance": 0.01},
        {"steering_distance": 6.0},
        {"minimum_turning_radius": 0.3},
        {"pose_spacing": 0.01},
        {"pose_spacing": 0.5},
        {"smoothing": "curves"},
        {"smoothing": "none"},
        {"footprint": None},
        {"goal_heading_mode": "all_direction"},
    ],
    ids=str,
)
def test_it_holds_whatever_the_other_parameters(change):
    assert ramped(YARD, MIDDLE, (8, 17, 1), **FORWARDS | change).length < 30


@pytest.mark.parametrize(("ahead", "aside"), [(1, 0), (1, 0.002), (2, 0.1), (2, 0.2), (3, 0.5)])
@pytest.mark.parametrize("parameters", [FORWARDS, REVERSING], ids=["forwards", "reversing"])
def test_a_small_correction_is_no_loop_and_no_shunt(parameters, ahead, aside):
    plan = ramped(YARD, MIDDLE, (12 + ahead, 12 + aside, 0), **parameters)
    assert plan.length < 1.05 * ahead


@pytest.mark.parametrize("seed", range(6))
def test_a_path_is_found_through_the_tunnel_that_a_ramped_drive_sweeps(seed):
    config = PlannerConfig(tolerance=0, **(FORWARDS, REVERSING)[seed % 2])
    ramped(*ramped_tunnel(np.random.default_rng(seed), config), **vars(config))


def test_where_no_ramps_fit_there_is_no_path_and_the_failure_says_why():
    grid = corridors((1.1, (-1, 0), (1, 0), (2.5, 1), (4, 0), (6, 0)))
    ends = (-1, 0, 0), (5.5, 0, 0)
    planned(grid, *ends, **FORWARDS | {"minimum_turning_radius": 1.0, "steering_distance": 0})
    error = refusal(
        grid, *ends, **FORWARDS | {"minimum_turning_radius": 1.0, "steering_distance": 8}
    )
    assert error.reason is Reason.NO_PATH and "steering_distance" in error.message
    assert 0 < error.place[0] < 5


def test_a_car_with_a_wall_ahead_steers_before_it_sets_off():
    plan = ramped(floor(12, 10, (4.2, 0, 4.5, 4)), (2.1, 2, 0), (4, 8, PI / 2), **FORWARDS)
    assert steps_of(plan.poses).curvatures[0] > 0.2


def test_a_robot_that_can_spin_ignores_it():
    plans = (Planner(ZIGZAG, PlannerConfig(steering_distance=metres)) for metres in (0, 2))
    assert np.array_equal(*(planner.plan(START, GOAL).poses for planner in plans))


def test_it_holds_from_a_back_out_to_an_approach():
    config = PlannerConfig(back_out_distance=3.0, approach_distance=1.5, **FORWARDS)
    grid, start, goal = floor(16, 14, (8, 0, 9, 5)), (7.1, 4, 0), (12, 11, 0)
    plan = Planner(grid, config).plan(start, goal)
    RuleOracle(grid, replace(config, allow_reversing=True), []).check(plan, start, goal)
    steps = steps_of(plan.poses)
    assert steering_used(plan.poses, config) <= 1 and len(plan.cusps) == 1
    assert steps.lengths[steps.gears < 0].sum() <= 3
    assert np.abs(steps.curvatures[steps.lengths.cumsum() > plan.length - 1.49]).max() < 1e-9


@pytest.mark.parametrize("parameters", [FORWARDS, REVERSING], ids=["forwards", "reversing"])
def test_it_holds_through_the_stops_of_a_tour(parameters):
    planner = Planner(YARD, PlannerConfig(**parameters))
    tour = planner.tour(MIDDLE, [(17, 15), (8, 17, PI), (7, 8), (16, 7, 1)], return_to_start=True)
    assert steering_used(tour.plan.poses, planner.config) <= 1
    assert Car().largest_error(tour.plan.poses) < 0.15


def test_it_holds_on_lanes_and_in_a_one_way_zone():
    nodes = dict(enumerate([(4, 4), (20, 4), (20, 12), (12, 12), (12, 20), (4, 20)]))
    graph = RouteGraph(nodes, [*pairwise([*nodes, 0])], directed=True)
    zones = [one_way(strip((20, 5), (20, 11), 3), PI / 2, "STRICT")]
    planner, ends = Planner(YARD, PlannerConfig(**FORWARDS)), ((6, 4, 0), (6, 20, PI))
    planner.update_zones(zone_set(zones))
    route, plan = LanePlanner(planner, graph).route(*ends)
    RuleOracle(YARD, planner.config, zones, graph).check(plan, *ends)
    assert route.nodes == [*nodes] and steering_used(plan.poses, planner.config) <= 1
    assert Car().largest_error(plan.poses) < 0.15


@pytest.mark.parametrize("error", [0, 0.04])
def test_it_holds_in_every_replan_and_none_becomes_a_loop(error):
    planner = Planner(ZIGZAG, PlannerConfig(**FORWARDS))
    plan = first = planner.plan(START, GOAL)
    for index in range(7, len(first.poses), 23):
        start = first.poses[index] + error * np.cos([index, 2 * index, 3 * index])
        plan = planner.begin().rejoin(start, GOAL, plan, 0, None)
        assert steering_used(plan.poses, planner.config) <= 1
        assert math.dist(plan.poses[0, :2], start[:2]) <= 0.2
        assert plan.length < 0.05 * (len(first.poses) - index) + 0.3


def test_a_cheaper_route_is_not_taken_with_the_wheels_set_for_another():
    planner, goal = Planner(YARD, PlannerConfig(**FORWARDS)), (11.26, 6.14, -0.58)
    first, spurned = planner.plan(MIDDLE, goal), 0
    curvatures = steps_of(first.poses).curvatures
    for index in range(130, 180, 8):
        plan, _ = replan(planner, start := first.poses[index], goal, first)
        assert abs(steps_of(plan.poses).curvatures[0] - curvatures[index]) * RADIUS < 0.25
        spurned += planner.plan(start, goal).cost < 0.95 * plan.cost
    assert spurned


def test_a_car_may_stop_to_steer_where_its_way_out_ends():
    config = PlannerConfig(**FORWARDS)
    grid, start, goal = floor(14, 14, (0, 0, 1, 14)), (1.16, 7.1, 0), (5.75, 7.7, 0.42)
    plan = Planner(grid, config).plan(start, goal)
    RuleOracle(grid, config, []).check(plan, start, goal)
    way_out = (steps_of(plan.poses).lengths.cumsum() < plan.way_out + 1e-6).sum()
    assert way_out and steering_used(plan.poses[way_out:], config) <= 1
