"""`smoothing: curves`, judged from the poses alone."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from driving import sharpest_turn, steps_of, time_to_follow
from rule_oracle import RuleOracle
from shape_oracle import shapely
from shapes import LONG, box, car
from worlds import floor
from zone_sets import blocked, one_way, penalty, slow, strip, zone_set

from planner_node import Planner, PlannerConfig, RouteGraph, load_map
from planner_node.bench.scenarios import pairs_for
from planner_node.lanes import LanePlanner

PI = math.pi
ROBOTS = {
    "round": {},
    "shortest": {"cost_penalty": 0.0},
    "point": {"robot_radius": 0.0, "cost_penalty": 0.0},
    "long": {"footprint": LONG},
}
ZIGZAG = floor(12, 8, (3, 0, 4, 5), (7, 3, 8, 8))
START, GOAL = (1.5, 1.5, PI / 2), (10.5, 6.5, PI / 2)
SQUARE = strip((4, 2), (8, 2), 4)


def both(grid, start, goal, zones=(), graph=None, **parameters):
    """The plan without curves, and that with them, which is checked against every promise."""
    plans = []
    for smoothing in "theta", "curves":
        planner = Planner(grid, PlannerConfig(smoothing=smoothing, **parameters))
        planner.update_zones(zone_set(zones))
        plans.append((LanePlanner(planner, graph) if graph else planner).plan(start, goal))
    plain, plan = plans
    RuleOracle(grid, planner.config, list(zones), graph).check_path(plan, start, goal)
    assert planner.is_clear(plan) and planner.is_clear(plan.poses)
    assert planner.cost_of(plan) == pytest.approx(plan.cost)
    assert planner.clearance_of(plan) >= planner.clearance_of(plain) - 0.05
    return plain, plan


def distances(poses, line):
    return shapely.distance(shapely.points(poses[:, :2]), shapely.LineString(np.array(line)[:, :2]))


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_zigzag_takes_little_longer_than_a_straight_run(robot):
    plain, plan = both(ZIGZAG, START, GOAL, **ROBOTS[robot])
    assert time_to_follow(plan.poses) < min(1.15, time_to_follow(plain.poses) / 1.1)
    assert sharpest_turn(plan.poses) < 7
    assert plan.cost < 1.12 * plain.cost


@pytest.mark.parametrize("robot", ["round", "shortest", "long"])
def test_trips_on_a_furnished_floor(robot):
    grid = load_map("builtin")
    planner = Planner(grid, PlannerConfig(smoothing="curves", **ROBOTS[robot]))
    plain = Planner(grid, replace(planner.config, smoothing="theta"))
    times = []
    for ends in pairs_for(planner, 8, seed=1):
        plan = planner.plan(*ends)
        assert planner.is_clear(plan.poses)
        assert planner.clearance_of(plan) >= planner.clearance_of(plain.plan(*ends)) - 0.05
        times.append(time_to_follow(plan.poses))
    assert np.mean(times) < 1.15


@pytest.mark.parametrize("parameters", [{}, {"allow_reversing": True}, car(1.0)])
def test_a_footprint_has_no_spin_or_step_in_curvature_on_its_way(parameters):
    plain, plan = both(ZIGZAG, START, GOAL, footprint=box(-0.3, 0.7, 0.3), **parameters)
    assert np.trim_zeros(plan.directions).all()
    assert steps_of(plan.poses).sharpness.max() < 3 < steps_of(plain.poses).sharpness.max()


def test_a_straight_line_is_left_as_it_is():
    plain, plan = both(floor(8, 4), (1, 1), (7, 3))
    assert np.array_equal(plan.poses, plain.poses) and len(plan.waypoints) == 2


@pytest.mark.parametrize("spacing", [0.01, 0.5])
def test_the_curve_does_not_depend_on_the_spacing_of_its_poses(spacing):
    plan = both(ZIGZAG, START, GOAL, pose_spacing=spacing)[1]
    assert np.hypot(*np.diff(plan.poses[:, :2], axis=0).T).max() <= spacing + 1e-9
    assert distances(plan.poses, both(ZIGZAG, START, GOAL)[1].poses).max() < 0.02


def test_a_corner_with_no_room_stays_and_the_others_are_rounded():
    """The passage is exactly as wide as the robot."""
    walls = (0, 0, 5, 1), (0, 1.55, 2, 4), (2.55, 1, 5, 4), (0, 6, 3.5, 6.5)
    plan = both(floor(5, 9, *walls), (0.525, 1.275), (1, 8), robot_radius=0.275)[1]
    assert sharpest_turn(plan.poses) > 45
    assert sharpest_turn(plan.poses[plan.poses[:, 1] > 4]) < 7


@pytest.mark.parametrize("robot", ["round", "long"])
@pytest.mark.parametrize(
    "zone",
    [slow(SQUARE, 0.1), penalty(SQUARE, 1), blocked(SQUARE), one_way(SQUARE, PI, "STRICT")],
    ids=["slow", "penalty", "blocked", "one-way"],
)
def test_a_curve_does_not_cut_into_a_zone_that_its_route_goes_round(zone, robot):
    plan = both(floor(12, 7), (2, 1, 1), (10, 1, -1), [zone], **ROBOTS[robot])[1]
    inside = shapely.Polygon(SQUARE).buffer(-0.05)
    assert not shapely.contains_xy(inside, *plan.poses[:, :2].T).any()
    assert sharpest_turn(plan.poses) < 7


@pytest.mark.parametrize("robot", ["round", "long"])
@pytest.mark.parametrize("limitation", ["RESTRICTED", "STRICT"])
def test_a_one_way_aisle_is_entered_and_left_by_curves(limitation, robot):
    grid, aisle = floor(14, 9, (4, 2, 10, 3), (4, 5, 10, 6)), strip((4, 4), (10, 4), 2)
    zones = [one_way(aisle, 0, limitation)]
    plan = both(grid, (7, 4, 0), (5, 4, 0), zones, **ROBOTS[robot])[1]
    assert plan.length > 12 and sharpest_turn(plan.poses) < 7


@pytest.mark.parametrize("robot", ["round", "long"])
def test_lanes_are_kept_to_but_for_their_corners(robot):
    nodes = dict(enumerate([(2, 2), (12, 2), (12, 10), (2, 10)]))
    graph = RouteGraph(nodes, [*pairwise([0, 1, 2, 3, 0])], directed=True)
    plan = both(floor(14, 12), (3, 2, 0), (3, 10, PI), graph=graph, **ROBOTS[robot])[1]
    gaps = distances(plan.poses, [*nodes.values()])
    assert gaps.max() < 0.45 and gaps[plan.poses[:, 0] < 8].max() < 1e-9
    assert sharpest_turn(plan.poses) < 7 and time_to_follow(plan.poses) < 1.15


@pytest.mark.parametrize("robot", ["round", "long"])
def test_an_approach_stays_straight_and_is_reached_by_a_curve(robot):
    plan = both(floor(10, 8), (1, 3, 0), (7, 6, PI / 2), approach_distance=1.5, **ROBOTS[robot])[1]
    last = plan.poses[plan.poses[:, 1] >= 4.5 - 1e-9]
    assert np.abs(last[:, 0] - 7).max() < 1e-9 and sharpest_turn(plan.poses) < 7


def test_each_leg_of_a_tour_is_rounded():
    planner = Planner(ZIGZAG, PlannerConfig(smoothing="curves"))
    tour = planner.tour(START, [GOAL, (5.5, 1)], return_to_start=True)
    assert all(sharpest_turn(leg.poses) < 7 for leg in tour.legs)
    assert planner.cost_of(tour.plan) == pytest.approx(tour.plan.cost)


@pytest.mark.parametrize("robot", ["round", "long"])
@pytest.mark.parametrize("error", [0, 0.03])
def test_replanning_neither_kinks_a_route_nor_wears_it_down(robot, error):
    planner = Planner(ZIGZAG, PlannerConfig(smoothing="curves", **ROBOTS[robot]))
    plan = first = planner.plan(START, GOAL)
    for index, pose in enumerate(first.poses[8:-30:8]):
        start = pose + error * np.array([math.cos(index), math.sin(index), math.cos(2 * index)])
        plan = planner.begin().rejoin(start, GOAL, plan, 0, None)
        assert tuple(plan.poses[0, :2]) == tuple(start[:2])
        assert sharpest_turn(plan.poses) < sharpest_turn(first.poses) + 1
        assert distances(plan.poses, first.poses).max() < 2 * error + 0.003


def test_a_robot_far_from_its_route_rejoins_it_by_a_curve():
    planner = Planner(ZIGZAG, PlannerConfig(smoothing="curves"))
    first = planner.plan(START, GOAL)
    plan = planner.begin().rejoin((2.6, 1.7), GOAL, first, 0, None)
    assert sharpest_turn(plan.poses) < 7
    assert np.allclose(plan.poses[-100:], first.poses[-100:])
