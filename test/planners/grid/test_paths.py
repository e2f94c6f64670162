"""Small cases on which other planners are reported to go wrong, with the right answers."""

import math

import numpy as np
import pytest
from oracle import Oracle
from promises import check_plan, turns
from worlds import drawn, floor, serpentine, two_rooms

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason

POINT = {"robot_radius": 0, "inflation_margin": 0}


def planned(grid, start, goal, **parameters):
    config = PlannerConfig(**parameters)
    plan = Planner(grid, config).plan(start, goal)
    check_plan(Oracle(grid, config), plan, start, goal)
    return plan


def refusal(grid, start, goal, **parameters):
    with pytest.raises(PlanningError) as caught:
        Planner(grid, PlannerConfig(**parameters)).plan(start, goal)
    return caught.value


def test_a_start_beside_a_wall_is_led_straight_to_the_nearest_free_cell():
    plan = planned(floor(3, 3, (0, 0, 0.05, 3)), (0.12, 1.51), (2.5, 0.5))
    assert plan.waypoints[1] == pytest.approx((0.275, 1.525))


def test_a_start_in_a_door_that_is_too_narrow_is_not_sent_through_it():
    assert refusal(two_rooms(door=0.4), (2.95, 2.675), (5, 1)).reason is Reason.NO_PATH


def test_a_start_on_unknown_leaves_its_patch_and_enters_no_other():
    grid = floor(4, 2, (0, 0, 0.6, 2, -1), (2, 0, 2.05, 2, -1))
    assert planned(grid, (0.3, 1.01), (1.5, 1)).waypoints[1] == pytest.approx((0.825, 1.025))
    assert "allow_unknown" in str(refusal(grid, (0.3, 1), (3, 1)))


def test_a_start_inside_an_obstacle_is_refused():
    assert refusal(two_rooms(), (3, 1), (1, 1)).reason is Reason.START_OCCUPIED


def test_a_blocked_goal_moves_within_the_tolerance_and_says_so():
    plan = planned(two_rooms(), (1, 1), (2.8, 1.025, 2.0))
    assert plan.poses[-1] == pytest.approx((2.675, 1.025, 2.0))
    assert plan.goal_moved == pytest.approx(0.125)
    assert refusal(two_rooms(), (1, 1), (2.8, 1), tolerance=0).reason is Reason.GOAL_OCCUPIED


def test_a_blocked_goal_skips_a_nearer_cell_in_a_sealed_room():
    plan = planned(two_rooms(door=0), (1, 1), (3.08, 1.025))
    assert plan.poses[-1, 0] == pytest.approx(2.675)


@pytest.mark.parametrize("partition", [100, -1])
def test_a_blocked_goal_is_not_moved_into_the_next_room(partition):
    grid = floor(10, 8, (5, 0, 5.05, 7, partition), (5.25, 0.3, 5.85, 1.7))
    assert refusal(grid, (8, 1), (5.15, 1)).reason is Reason.GOAL_OCCUPIED
    assert planned(grid, (8, 1), (5.15, 1), tolerance=2).waypoints[-1, 0] > 5.05


def test_a_path_keeps_to_the_middle_round_a_corner():
    grid = floor(5, 5, (0, 0, 5, 0.2), (4.8, 0, 5, 5), (0, 1.4, 3.6, 5))
    plan = planned(grid, (0.5, 0.8), (4.2, 4.5))
    assert Oracle(grid, PlannerConfig()).clearance.of(plan.waypoints) >= 0.4
    assert plan.cost <= planned(grid, (0.5, 0.8), (4.2, 4.5), smoothing="none").cost


@pytest.mark.parametrize("algorithm", ["astar", "jps"])
def test_a_long_winding_or_thin_map_is_solved(algorithm):
    options = POINT | {"algorithm": algorithm}
    assert planned(serpentine(21, 1), (0.5, 0.5), (20.5, 20.5), **options).length == 240
    strip = floor(20, 0.25, (10, 0, 10.05, 0.2))
    assert planned(strip, (0.01, 0.1), (19.99, 0.1), **options).length < 20


@pytest.mark.parametrize("x", [-0.01, 2.0, 2.01, 1e300])
def test_a_goal_off_the_map_is_refused_with_the_bounds_and_never_moved(x):
    error = refusal(floor(2, 2), (1, 1), (x, 1))
    assert error.reason is Reason.GOAL_OUTSIDE_MAP
    assert "x 0.00 to 2.00 m" in str(error)
    assert refusal(floor(2, 2), (x, 1), (1, 1)).reason is Reason.START_OUTSIDE_MAP


@pytest.mark.parametrize("smoothing", ["theta", "none"])
def test_ends_between_centres_are_exact_and_have_no_kink(smoothing):
    plan = planned(
        floor(3, 3), (0.513, 0.507), (1.987, 1.234), smoothing=smoothing, accelerate=False
    )
    assert plan.goal_moved == 0
    assert max(turns(plan.waypoints), default=0) < (1e-6 if smoothing == "theta" else 60)


def test_inner_poses_face_along_even_a_short_path():
    poses = planned(floor(2, 2), (1.2, 1), (1.0, 1, 1.0)).poses
    assert poses[:, 2] == pytest.approx([math.pi] * 4 + [1.0])


def test_equal_ends_give_one_pose_with_the_new_yaw():
    assert planned(two_rooms(), (1.01, 1, 0.3), (1.01, 1, 2)).poses.tolist() == [[1.01, 1, 2]]


@pytest.mark.parametrize("accelerate", [True, False])
def test_open_floor_gives_a_straight_dense_line(accelerate):
    plan = planned(floor(5, 3), (0.5, 0.5), (4.5, 2.0), accelerate=accelerate)
    assert (len(plan.waypoints), len(plan.poses)) == (2, 87)
    assert plan.length == pytest.approx(4.272, abs=1e-3)
    assert (plan.expanded == 0) == accelerate


def test_unknown_is_crossed_only_when_allowed_and_is_never_cheap():
    row, ends = drawn("..??"), ((0.5, 0.5), (3.5, 0.5))
    assert planned(row, *ends, **POINT, allow_unknown=True).cost == pytest.approx(1.5 + 1.5 * 2)
    error = refusal(row, *ends, **POINT, tolerance=0)
    assert error.reason is Reason.GOAL_OCCUPIED
    assert "allow_unknown" in str(error)


def test_one_unknown_cell_in_a_wall_is_no_door():
    grid = floor(4, 2, (2, 0, 2.05, 2), (2, 1, 2.05, 1.05, -1))
    assert refusal(grid, (1, 1), (3, 1), allow_unknown=True).reason is Reason.NO_PATH
    assert "allow_unknown" not in str(refusal(grid, (1, 1), (3, 1)))


def test_a_costmap_is_not_inflated_twice_but_a_block_with_no_halo_is_inflated():
    halo = floor(6, 4, (2.7, 0, 3.3, 4, 99), (2.9, 0, 3.1, 1.7), (2.9, 2.3, 3.1, 4))
    assert refusal(halo, (1, 2), (5, 2)).reason is Reason.NO_PATH
    planned(halo, (1, 2), (5, 2), occupied_threshold=100)
    assert planned(floor(6, 4, (2, 1, 4, 3)), (1, 2), (5, 2), occupied_threshold=100).length > 5


def test_a_wall_of_70_is_a_wall_unless_the_threshold_is_raised():
    grid = floor(4, 2, (2, 0, 2.1, 2, 70))
    assert refusal(grid, (1, 1), (3, 1)).reason is Reason.NO_PATH
    assert planned(grid, (1, 1), (3, 1), occupied_threshold=100).cost == pytest.approx(2.14)


@pytest.mark.parametrize("ends", [((0.5, 0.5), (5.5, 2.5)), ((5.5, 2.5), (0.5, 0.5))])
def test_a_line_that_clips_a_corner_is_not_taken(ends):
    assert len(planned(drawn("......", ".#....", "......"), *ends, **POINT).waypoints) > 2


@pytest.mark.parametrize("wall", "#?")
def test_no_path_slips_through_a_diagonal_wall(wall):
    grid = drawn(f".{wall}", f"{wall}.")
    for start in ((0.5, 0.5), (0.9, 0.9)):
        assert refusal(grid, start, (1.5, 1.5), **POINT).reason is Reason.NO_PATH


def test_no_path_wraps_round_the_edge_and_corners_work():
    assert refusal(drawn(*["..#.."] * 5), (0.5, 2.5), (4.5, 2.5), **POINT).reason is Reason.NO_PATH
    planned(drawn(*["....."] * 5), (0, 0), (4.999, 4.999), **POINT)


def test_clearance_is_measured_to_a_cells_square_and_not_its_centre():
    data = np.zeros((20, 20), np.int8)
    data[10, 10] = 100
    flags = Planner(OccupancyMap(data, 0.1), PlannerConfig(robot_radius=0.215)).costmap().flags
    assert flags[12, 12], "0.212 m from the square's corner, though 0.283 m from its centre"
    assert not flags[10, 13]
