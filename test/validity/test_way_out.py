"""Leaving a start that is not valid, such as one along a wall."""

import math
from dataclasses import replace

import numpy as np
import pytest
from shapes import LONG, box, car, planned
from worlds import floor

from planner_node import OccupancyMap, Planner, PlannerConfig, RouteGraph
from planner_node.geometry.track import Track
from planner_node.lanes import LanePlanner
from planner_node.planners import checking

LONG_WALL = floor(40, 8, (2, 0, 31, 1))
ROBOTS = {"long": {"footprint": LONG}, "car": {"footprint": box(-0.2, 0.8, 0.3), **car(1)}}


@pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)
@pytest.mark.parametrize("allow_reversing", [False, True])
@pytest.mark.parametrize("padding", [0.01, 0.035])
@pytest.mark.parametrize("gap", [0.005, 0.04, 0.07])
def test_a_robot_along_a_wall_leaves_it_by_a_shallow_arc(robot, allow_reversing, padding, gap):
    robot = robot | {"allow_reversing": allow_reversing, "footprint_padding": padding}
    assert planned(LONG_WALL, (5, 1.3 + gap, 0), (8, 3.1, 0), **robot).length < 4.5


@pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)
@pytest.mark.parametrize("overlap", [0.05, 0.2])
def test_one_that_lies_along_unknown_space_and_over_it_leaves_it_too(robot, overlap):
    planner = Planner(floor(10, 8, (0, 0, 10, 1, -1)), PlannerConfig(**robot))
    plan = planner.plan((2, 1.3 - overlap, 0), (7, 5, 0))
    assert plan.length < 7.5 and planner.is_clear(plan)


@pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)
@pytest.mark.parametrize("x", [2.85, 3.1, 3.25])
def test_unknown_space_that_lies_wholly_under_the_body_does_not_hold_it(robot, x):
    planner = Planner(floor(10, 8, (x, 4.1, x + 0.2, 4.15, -1)), PlannerConfig(**robot))
    assert planner.plan((3, 4, 0), (8, 4, 0)).length < 6


@pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)
def test_tours_lanes_and_costs_leave_a_start_as_a_plan_does(robot):
    planner = Planner(floor(10, 8, (1.5, 2.5, 4.5, 5.5, -1)), PlannerConfig(**robot))
    lanes = LanePlanner(planner, RouteGraph({0: (6.5, 4), 1: (8, 4)}, [(0, 1)]))
    start, goal = (3, 4, 0), (8, 4, 0)
    plan = planner.plan(start, goal)
    for other in planner.tour(start, [goal]).plan, lanes.plan(start, goal):
        assert other.length == pytest.approx(plan.length, rel=0.1)
    assert planner.cost_matrix([start, goal])[0, 1] == pytest.approx(plan.cost, rel=0.25)


@pytest.mark.parametrize(
    "walls, start",
    [(True, (0.67, 0.77, 2.17)), (True, (0.63, 0.61, 1.97)), (False, (0.72, 0.72, 2.46))],
)
def test_a_car_backs_out_of_a_corner_that_it_overlaps(walls, start):
    grid = floor(6, 6, *[(0, 0, 6, 0.05), (0, 0, 0.05, 6)] * walls)
    planner = Planner(grid, PlannerConfig(**ROBOTS["car"] | {"allow_reversing": True}))
    plan = planner.plan(start, (3.5, 3.5))
    assert plan.length < 6 and planner.is_clear(plan)


@pytest.mark.parametrize("value", [-1, 100])
def test_a_start_on_the_edge_of_a_cell_gives_a_plan_that_is_clear(value):
    for x in np.arange(2, 4, 0.05).round(2):
        data = floor(10, 6, (x - 1, 2, x, 4, value)).data
        planner = Planner(OccupancyMap(data, 0.05, (-7.3, 0.1, 0)), PlannerConfig(footprint=LONG))
        assert planner.is_clear(planner.plan((x - 7.3, 3.1, 0), (0.7, 3.1, 0)))


def test_a_body_that_has_come_out_of_an_obstacle_does_not_go_back_in():
    planner = Planner(
        floor(10, 6, (0, 0, 10, 1)), PlannerConfig(footprint=LONG, motion_model="omni")
    )
    plan = planner.plan((5, 1.15, 0), (5, 3, 0))

    def by_way_of(*ys):
        return replace(plan, track=Track([(5, y, 0) for y in (1.15, *ys, 3)]), way_out=1)

    assert planner.is_clear(by_way_of(1.2, 1.305)) and not planner.is_clear(by_way_of(1.305, 1.2))


def test_it_draws_up_to_a_wall_in_the_same_way():
    assert planned(LONG_WALL, (5, 3.1, 0), (8.5, 1.34, 0)).length < 4.5


def test_a_box_may_come_nearer_by_half_its_gap_and_a_circle_not_at_all():
    def is_excused(config, y, nearer):
        path = [(5, y, 0), (5, y - nearer, 0), (5, y + 0.3, 0)]
        planner = Planner(LONG_WALL, config)
        plan = planner.plan(path[0], (5, 3, 0))
        assert plan.way_out > nearer
        return planner.first_unsafe(path) is None

    omni = PlannerConfig(footprint=LONG, motion_model="omni", footprint_padding=0.05)
    assert is_excused(omni, 1.31, 0.004) and not is_excused(omni, 1.31, 0.006)
    assert is_excused(omni, 1.34, 0.009) and not is_excused(omni, 1.34, 0.011)
    assert is_excused(PlannerConfig(), 1.1, 0) and not is_excused(PlannerConfig(), 1.1, 0.001)


@pytest.mark.parametrize("robot", [{}, {"footprint": LONG}])
def test_checking_a_plan_runs_no_search_whatever_has_changed(monkeypatch, robot):
    planner = Planner(floor(20, 10), PlannerConfig(**robot))
    planner.update_keepout(floor(20, 10, (0, 0, 6, 10)))
    plan = planner.plan((3, 5, 0), (18, 5, 0))
    monkeypatch.delattr(checking, "ways_out")
    assert planner.is_clear(plan)
    planner.update_keepout(floor(20, 10, (0, 0, 3.5, 10), (5.8, 0, 15, 10)))
    assert 1.5 < planner.first_unsafe(plan) < 3
    planner.update_keepout(floor(20, 10, (0, 0, 17, 10)))
    assert math.isinf(planner.cost_of(plan))
