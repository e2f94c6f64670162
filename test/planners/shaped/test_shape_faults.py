"""Faults that users report of other planners in x, y and heading, each with a small input.

Unless a test says otherwise, the robot is 1.0 x 0.6 m, and a car's turning radius is 1 m.
"""

import math

import numpy as np
import pytest
from shape_oracle import shapely, steps_of
from shapes import BOUNDS, LONG, car, corridors, drawn_in_metres, planned, refusal

from planner_node import OccupancyMap, Planner, PlannerConfig, Reason
from planner_node.tracking import Itinerary, replan

START, PI = (0.0, 0.0, 0.0), math.pi
NO_PENALTIES = {"reverse_penalty": 1, "cusp_penalty": 0}
FORWARDS = car(1, allow_reversing=False)


def floor_with(*boxes, resolution=0.05):
    solid = shapely.union_all([shapely.box(*box) for box in boxes])
    return drawn_in_metres(BOUNDS, solid, resolution)


OPEN = floor_with()


def test_an_obstacle_inside_the_footprint_is_seen():
    error = refusal(floor_with((3.4, 0, 3.45, 0.05)), START, (3, 0, 0), tolerance=0)
    assert error.reason is Reason.GOAL_OCCUPIED and "does not fit" in error.message


def test_a_corner_does_not_sweep_an_obstacle_between_two_clear_poses():
    grid = floor_with((0.35, 0.35, 0.4, 0.4))
    assert not Planner(grid, PlannerConfig(footprint=LONG)).is_clear([START, (0, 0, PI / 2)])
    plan = planned(grid, START, (0, 0, PI / 2))
    assert plan.length or steps_of(plan.poses)[2].sum() < 0


@pytest.mark.parametrize("smoothing", ["theta", "none"])
def test_a_corridor_with_a_corner_is_safe_smoothed_or_not(smoothing):
    grid = corridors((1.2, (-1, 0), (4, 0), (4, 4)))
    assert planned(grid, START, (4, 3.5, PI / 2), smoothing=smoothing).length < 8


def test_it_leaves_an_aisle_to_turn_round():
    grid = corridors((0.8, (-1, 0), (4, 0)), (3, (5, 0), (6, 0)))
    plan = planned(grid, START, (1, 0, PI), inflation_margin=0)
    assert plan.poses[:, 0].max() > 3.5


@pytest.mark.parametrize("robot", [{}, FORWARDS])
def test_a_narrow_corridor_at_an_odd_angle_is_found(robot):
    way = np.array([math.cos(math.radians(13)), math.sin(math.radians(13))])
    grid = corridors((0.8, -way, 7 * way), (3, (-2, 0), (-1, 0)), (3, (7.5, 2), (8, 2)))
    planned(grid, (-2.5, 0, 0), (8.5, 2, 0), **robot)


def test_a_short_cut_that_is_too_tight_gives_the_detour_or_no_path():
    rooms = (3, (-1, 0), (0, 0)), (3, (4, 3), (5, 3))
    short_cut = 0.7, (0, 0), (4, 0), (4, 3)
    detour = 1.5, (0, 0), (0, -3.5), (8.5, -3.5), (8.5, 3), (5, 3)
    assert planned(corridors(*rooms, short_cut, detour), START, (4, 3, 0)).length > 18
    error = refusal(corridors(*rooms, short_cut), START, (4, 3, 0), max_planning_time=60)
    assert error.reason is Reason.NO_PATH and "cannot turn" in error.message


@pytest.mark.parametrize("robot", [{"allow_reversing": True}, car(1)])
def test_a_nose_in_a_wall_is_backed_out(robot):
    grid, start = floor_with((0.5, -2, 1, 2)), (0.02, 0, 0)
    plan = planned(grid, start, (-3, 2, PI), **robot)
    assert plan.way_out > 0.02 and plan.directions[0] == -1
    error = refusal(grid, start, (-3, 2, PI), **robot | {"allow_reversing": False})
    assert error.reason is Reason.START_OCCUPIED and "allow_reversing" in error.message


def test_the_reverse_penalty_counts_on_the_last_curve_and_yaws_face_forwards():
    plan = planned(OPEN, START, (-2, 0, 0), **car(1), reverse_penalty=1)
    assert plan.length == pytest.approx(2) and (plan.directions == -1).all()
    assert not plan.poses[:, 2].any()
    assert planned(OPEN, START, (-2, 0, 0), **car(1), reverse_penalty=10).cost <= 8.284


@pytest.mark.parametrize("robot", [{}, car(1)])
def test_a_dear_patch_before_the_goal_is_skirted(robot):
    cells = floor_with((4.5, -0.2, 5.5, 0.2)).data // 100 * 60
    plan = planned(OccupancyMap(cells, 0.05, OPEN.origin), START, (8, 0, 0), **robot)
    assert plan.cost < 8.3


@pytest.mark.parametrize(("penalty", "length", "count"), [(0, 6.142, 1), (5, 8.547, 0)])
def test_a_cusp_has_its_price(penalty, length, count):
    plan = planned(OPEN, START, (5, 0, PI), **car(1), reverse_penalty=1, cusp_penalty=penalty)
    assert (round(plan.length, 3), len(plan.cusps)) == (length, count)


@pytest.mark.parametrize(("goal", "length"), [((0.3, 0.05, 0), 6.587), ((0, 0.45, 0), 6.733)])
def test_a_car_drives_a_loop_to_a_free_goal_beside_it(goal, length):
    plan = planned(OPEN, START, goal, **FORWARDS)
    assert (round(plan.length, 3), plan.goal_moved) == (length, 0)


def test_a_car_that_is_finishing_its_route_is_spared_a_loop_and_the_log_says_so(caplog):
    caplog.set_level("WARNING")
    planner, goal = Planner(OPEN, PlannerConfig(footprint=LONG, **FORWARDS)), (5, 0, 0)
    route = planner.plan(START, goal)
    assert replan(planner, (4.5, 0.25, 0), goal, route, tolerance=0)[0].length > 6
    for x in 4.5, 4.7, 4.9:
        route, kept = replan(planner, (x, 0.25, 0), goal, route)
        assert kept and route.length < 0.6 and 0.15 < route.goal_moved <= 0.25
    assert ["whole loop" in line for line in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("robot", "length"), [(car(1) | NO_PENALTIES, 3.142), (FORWARDS, 7.330), ({}, 0)]
)
def test_a_goal_in_the_starts_own_cell_is_turned_to(robot, length):
    plan = planned(OPEN, START, (0, 0, PI), **robot)
    assert round(plan.length, 3) == length and len(plan.poses) > 10


@pytest.mark.parametrize("robot", [{}, car(1), {"motion_model": "omni"}])
def test_the_ends_are_exact(robot):
    plan = planned(OPEN, (0.001, 0.002, -7), (3.013, 0.027, 0.01), **robot)
    assert plan.poses[[0, -1]].tolist() == [[0.001, 0.002, -7], [3.013, 0.027, 0.01]]


@pytest.mark.parametrize("robot", [{}, car(1)])
def test_a_line_at_an_odd_angle_does_not_wobble(robot):
    yaw = math.radians(7)
    plan = planned(OPEN, (-2, 0, yaw), (10 * math.cos(yaw) - 2, 10 * math.sin(yaw), yaw), **robot)
    assert len(plan.waypoints) == 2 and plan.poses[:, 2] == pytest.approx(yaw)


def test_a_half_circle_is_no_tighter_than_the_radius():
    assert planned(OPEN, START, (0, 2, PI), **FORWARDS).length == pytest.approx(PI)


def test_an_omni_robot_slides():
    plan = planned(OPEN, START, (0, 1, 0), motion_model="omni")
    assert plan.length == pytest.approx(1) and not plan.poses[:, 2].any()


@pytest.mark.parametrize(
    ("goal", "mode"),
    [((3, 0), "default"), ((3, 0, PI), "bidirectional"), ((3, 0, 2), "all_direction")],
)
def test_the_goals_yaw_may_be_left_open(goal, mode):
    assert planned(OPEN, START, goal, **FORWARDS, goal_heading_mode=mode).length == pytest.approx(3)


def test_there_is_no_loop_at_a_waypoint():
    config = PlannerConfig(footprint=LONG, **FORWARDS, goal_heading_mode="all_direction")
    legs = Itinerary().plan(Planner(OPEN, config), START, [(3, 0, PI), (6, 0, 0)])
    assert sum(leg.length for leg in legs) == pytest.approx(6)


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize(
    ("grid", "goal"),
    [(floor_with((3, -0.5, 4, 0.5)), (7, 0, 0)), (corridors((2.2, (-3, 0), (3, 0))), (-2, 0, PI))],
    ids=["pillar", "three-point turn"],
)
def test_replanning_keeps_to_the_same_manoeuvre(grid, goal, noise):
    planner, random = (
        Planner(grid, PlannerConfig(footprint=LONG, **car(1))),
        np.random.default_rng(0),
    )
    first = route = planner.plan(START, goal)
    driven, dropped = [START], 0
    while route.length > 0.3:
        driven.append(route.poses[2] + random.normal(0, noise, 3))
        before, (route, kept) = route, replan(planner, driven[-1], goal, route)
        # Noise may put it where the route cannot be joined. After the last cusp it may switch.
        dropped += not (kept or len(before.cusps) > len(route.cusps) == 0)
        assert len(route.cusps) <= len(before.cusps) and planner.is_clear(route)
    assert len(driven) <= len(first.poses) and dropped <= bool(noise)


@pytest.mark.parametrize("resolution", [0.01, 0.06, 0.25])
@pytest.mark.parametrize("robot", [{}, car(1e-6)])
def test_any_cell_size_and_radius_work_with_no_file(resolution, robot):
    cells = np.zeros((round(4 / resolution), round(6 / resolution)), np.int8)
    cells[: len(cells) // 2, len(cells.T) // 2] = 100
    planned(OccupancyMap(cells, resolution), (1, 1, 0), (5, 1, 0), **robot)
