"""The worst trips: a quick no, and paths that a driver would take. Work is counted, not timed."""

import math
from itertools import groupby

import numpy as np
import pytest
from barriers import room, with_a_gap, with_two_turns
from scipy import ndimage
from shape_oracle import steps_of
from shapes import (
    CAR,
    FORKLIFT,
    LONG,
    PARKING_CAR,
    box,
    car,
    check_a_tunnel,
    corridors,
    planned,
    refusal,
)

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason, load_map
from planner_node.bench.scenarios import ROBOT_MAPS
from planner_node.planners.shaped import connecting
from planner_node.planners.shaped.hybrid import full_search

PI = math.pi
ROBOTS = {
    "car": CAR,
    "forward car": CAR | {"allow_reversing": False},
    "long": {"footprint": LONG},
    "omni": {"footprint": LONG, "motion_model": "omni", "allow_reversing": True},
}
BARRIERS = {
    "gap": lambda *size, **more: with_a_gap(*size, 0.5, resolution=0.1, **more),
    "gap of its own width": lambda *size, **more: with_a_gap(*size, 0.6, **more),
    "tight turns": lambda *size, **more: with_two_turns(*size, 0.7, **more),
}
QUICKLY = 30_000  # expansions; to exhaust one of these halls takes millions


def full_search_expansions(monkeypatch):
    """A list that gains the count of each full search, in diagnoses too."""
    counts, first_path = [], full_search.ShapedSearch.first_path

    def counted(self, *limits):
        track = first_path(self, *limits)
        counts.append(self.expanded)
        return track

    monkeypatch.setattr(full_search.ShapedSearch, "first_path", counted)
    return counts


def stretches_of(plan):
    steps = steps_of(plan.poses)[0]
    return [sum(run) for _, run in groupby(steps[abs(steps) > 1e-9], lambda step: step > 0)]


def spin_of(plan):
    return np.abs(steps_of(plan.poses)[2][plan.directions[:-1] == 0]).sum()


@pytest.mark.parametrize("barrier", BARRIERS)
@pytest.mark.parametrize("robot", ROBOTS)
def test_a_way_that_the_body_cannot_take_is_given_up_quickly(robot, barrier, monkeypatch):
    counts, slow = full_search_expansions(monkeypatch), {"max_planning_time": 60}
    error = refusal(*BARRIERS[barrier](40, 20), **ROBOTS[robot], **slow)
    assert error.reason is Reason.NO_PATH and sum(counts) < QUICKLY

    counts.clear()
    grid, start, goal = BARRIERS[barrier](60, 60, has_opening=True)
    plan = Planner(grid, PlannerConfig(**ROBOTS[robot], **slow)).plan(start, goal)
    by_the_opening = math.dist(start[:2], (30, 50)) + math.dist((30, 50), goal[:2])
    assert 0.98 < plan.length / by_the_opening < 1.1 and sum(counts) < QUICKLY


def test_a_flood_loses_no_path_that_is_promised(monkeypatch):
    monkeypatch.setattr(full_search, "BY_GUIDES", 0)
    monkeypatch.setattr(connecting, "may_accelerate", lambda config: False)
    for seed in range(12):
        print("seed", seed)
        check_a_tunnel(seed)


def test_a_flood_finds_the_strip_that_an_inflated_door_leaves_open(monkeypatch):
    """For so long a body, the lattice's points are farther apart than the strip is wide."""
    monkeypatch.setattr(full_search, "BY_GUIDES", 0)
    monkeypatch.setattr(connecting, "may_accelerate", lambda config: False)
    cells = room(30, 8, (14, 0, 16, 2.475), (14, 5.225, 16, 8)).data
    is_inscribed = ndimage.distance_transform_edt(cells == 0) <= 25
    costmap = OccupancyMap(np.maximum(cells, 99 * is_inscribed), 0.05)
    as_nav2 = {"inscribed_threshold": 99, "occupied_threshold": 100, "max_planning_time": 60}
    planner = Planner(costmap, PlannerConfig(footprint=box(-2, 8, 1.25), **car(8), **as_nav2))
    assert planner.is_clear(planner.plan((3, 3.7, 0), (21, 3.7, 0)))


def test_a_robot_whose_spins_are_free_leaves_an_aisle_to_turn_round():
    aisle = room(16, 8, (5, 0, 11, 3.5), (5, 4.5, 11, 8))
    assert planned(aisle, (9, 4, 0), (9, 4, PI), spin_penalty=0).length > 4


@pytest.mark.parametrize(
    ("grid", "start", "goal", "footprint"),
    [
        (room(40, 10), (10, 0.45, 0), (6, 0.45, PI), LONG),
        (load_map("builtin"), (5.09, 12.56, 1.41), (1.82, 17.16, -2.62), FORKLIFT),
    ],
    ids=["along a wall", "forklift"],
)
def test_more_freedom_costs_no_more(grid, start, goal, footprint):
    free, bound = (
        planned(grid, start, goal, footprint=footprint, allow_reversing=may)
        for may in (True, False)
    )
    assert free.cost <= 1.02 * bound.cost and free.length < 8


@pytest.mark.parametrize("x", [8, 12])
def test_a_dear_cusp_is_made_only_once_into_a_bay(x):
    grid = room(30, 12.1, (0, 6.6, 13.7, 12.1), (16.3, 6.6, 30, 12.1))
    plan = planned(grid, (x, 3.3, 0), (15, 10.7, -PI / 2), **PARKING_CAR, cusp_penalty=20)
    assert len(plan.cusps) == 1 and plan.cost < 55


@pytest.mark.parametrize("may_reverse", [False, True])
@pytest.mark.parametrize("yaw", [0, PI])
def test_a_dear_spin_is_not_made(may_reverse, yaw):
    aisle, robot = room(16, 8, (5, 0, 11, 3.2), (5, 4.8, 11, 8)), {"motion_model": "omni"}
    plan = planned(
        aisle, (9, 4, 0), (7, 4, yaw), **robot, allow_reversing=may_reverse, spin_penalty=50
    )
    assert spin_of(plan) < 0.01 and plan.cost < 18


def test_no_stretch_beside_a_cusp_is_too_short_to_drive():
    planner, random = Planner(room(12, 12), PlannerConfig(**CAR)), np.random.default_rng(0)
    goals = (7, 6.28, 0), (6, 6.02, 0), *random.uniform((4, 4, -PI), (8, 8, PI), (200, 3))
    plans = [plan for goal in goals if len((plan := planner.plan((6, 6, 0), goal)).cusps)]
    assert len(plans) > 50
    assert min(abs(stretch) for plan in plans for stretch in stretches_of(plan)) > 0.149


@pytest.mark.parametrize("may_reverse", [False, True])
def test_a_corner_of_a_rack_is_not_shaved(data, may_reverse):
    grid = load_map(data / "ros" / ROBOT_MAPS["depot"])
    robot = {"footprint": box(-0.3, 1.3, 0.4), **car(1.3, may_reverse)}
    planner, random = Planner(grid, PlannerConfig(**robot)), np.random.default_rng(0)
    for start in (19, 7.05, 0), *random.normal((19, 7.05, 0), 0.03, (5, 3)):
        assert planner.clearance_of(planner.plan(start, (16.87, 4.9, PI / 2))) >= 0.1


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(("aside", "is_taken"), [(5, True), (14, False)])
def test_a_tight_door_is_left_for_a_wide_one_unless_that_is_far(robot, aside, is_taken):
    walls = (20, 0, 20.2, 3.65), (20, 4.35, 20.2, 4 + aside), (20, 6 + aside, 20.2, 22)
    planner = Planner(room(40, 22, *walls), PlannerConfig(**ROBOTS[robot]))
    plan = planner.plan((4, 4, 0), (36, 4, 0))
    assert (planner.clearance_of(plan) >= 0.1) == is_taken
    assert plan.length < 32 * (1.15 if is_taken else 1.01)


def test_a_timeout_while_a_path_is_improved_returns_that_path(monkeypatch):
    def out_of_time(*_):
        raise PlanningError(Reason.TIMEOUT, "")

    monkeypatch.setattr(full_search.ShapedSearch, "better_path", out_of_time)
    assert len(planned(corridors((2.2, (-3, 0), (3, 0))), (0, 0, 0), (-2, 0, PI), **car(1)).cusps)
