"""A shaped path's promises, on random requests and against OMPL's curves."""

import math
import os
from collections import Counter

import numpy as np
import pytest
from shapes import PARKING_CAR, car, check_a_tunnel, check_random_requests, parking_case, planned
from worlds import floor

from planner_node import OccupancyMap, Planner, PlannerConfig

EXAMPLES = int(os.environ.get("PLANNER_EXAMPLES", 300))
NO_PENALTIES = {"reverse_penalty": 1, "cusp_penalty": 0, "tolerance": 0}


def test_random_requests_keep_every_promise_and_most_are_solved():
    counts, seeds = Counter(), max(EXAMPLES // 2, 40)  # fewer would leave the shares to chance
    for seed in range(seeds):
        print("seed", seed)
        counts.update(check_random_requests(seed))
    print(counts)
    assert counts["driven", "solved"] >= 0.9 * seeds
    assert counts["roomy", "solved"] >= 0.75 * seeds
    assert counts["any", "led out"] >= 0.05 * seeds
    assert counts["any", "moved"] >= 0.02 * seeds


@pytest.mark.parametrize("origin", [(0, 0), (815_025.5, 7_524_649.5)], ids=["near", "UTM"])
def test_rounding_adds_no_pose(origin):
    grid = OccupancyMap(np.zeros((120, 120)), 0.05, (*origin, 0))
    x, y = np.add(origin, 3)
    for yaw in np.arange(-3, 3, 0.5):
        plan = planned(grid, (x, y, yaw), (x + math.cos(yaw), y + math.sin(yaw), yaw))
        assert len(plan.poses) == 21


def test_a_path_is_found_with_only_the_promised_room_to_spare():
    for seed in range(EXAMPLES // 10):
        print("seed", seed)
        check_a_tunnel(seed)


@pytest.mark.parametrize("may_reverse", [False, True])
def test_on_open_floor_a_car_takes_the_shortest_curve(may_reverse):
    base = pytest.importorskip("ompl.base", reason="pip install ompl")
    space = (base.ReedsSheppStateSpace if may_reverse else base.DubinsStateSpace)(1.5)
    states, random = (space.allocState(), space.allocState()), np.random.default_rng(0)
    config = PlannerConfig(**car(1.5, may_reverse), **NO_PENALTIES)
    planner = Planner(floor(30, 30, resolution=0.1), config)
    for _ in range(10 * EXAMPLES):
        ends = random.uniform(-1, 1, (2, 3)) * [*[random.choice([0.3, 2, 6])] * 2, math.pi]
        ends += 15, 15, 0
        for state, (x, y, yaw) in zip(states, ends, strict=True):
            state.setX(x), state.setY(y), state.setYaw(yaw)
        assert planner.plan(*ends).length == pytest.approx(space.distance(*states), rel=1e-6)


@pytest.mark.parametrize("case", [1, 7, 15, 20])
def test_a_car_parks(data, case):
    request = parking_case(data / f"parking/Case{case}.csv")
    assert not planned(*request, **PARKING_CAR, max_planning_time=60).goal_moved
