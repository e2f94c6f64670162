import math

import numpy as np
import pytest
from oracle import Oracle
from promises import check_plan
from shapes import LONG, box, car
from worlds import BEYOND_PILLAR, JITTERING, RING, floor, pillar, two_rooms

from planner_node import Planner, PlannerConfig, Reason, RouteGraph, load_map
from planner_node.bench.clearance import Clearance
from planner_node.geometry.progress import progress_along
from planner_node.geometry.track import Track
from planner_node.lanes import LanePlanner
from planner_node.planners.plan import join_plans
from planner_node.sim.obstacles import Obstacles
from planner_node.sim.robot import Robot, with_spins
from planner_node.tracking import (
    Arrival,
    Itinerary,
    LegError,
    has_strayed,
    is_blocked,
    replan,
)

PILLAR, GOAL = (2.6, 1.6, 3.4, 2.4), (5, 2, 1.0)


def passes_above(plan):
    return plan.poses[:, 1].max() > 2.5


def test_a_jittering_start_keeps_its_side_of_a_pillar():
    planner, route, fresh_sides, sides = Planner(pillar()), None, set(), set()
    for start in JITTERING:
        route, _ = replan(planner, start, BEYOND_PILLAR, route)
        check_plan(Oracle(pillar(), PlannerConfig()), route, start, BEYOND_PILLAR)
        sides.add(passes_above(route))
        fresh_sides.add(passes_above(planner.plan(start, BEYOND_PILLAR)))
    assert (len(sides), len(fresh_sides)) == (1, 2)


def test_the_route_changes_when_it_is_blocked_or_a_new_one_is_five_percent_cheaper():
    planner = Planner(floor(6, 4, PILLAR))
    above = planner.plan((1, 2.1), GOAL)
    assert passes_above(above)
    for boxes, kept in (
        ([(2.6, 1.7, 3.4, 2.4)], True),
        ([], False),
        ([PILLAR, (2.9, 2.4, 3.1, 4)], False),
    ):
        planner.update_map(floor(6, 4, *boxes))
        assert is_blocked(planner, [above]) == (len(boxes) == 2)
        route, same = replan(planner, (1, 2), GOAL, above)
        assert same == passes_above(route) == kept


def test_an_obstacle_behind_the_robot_does_not_change_the_route():
    planner = Planner(floor(6, 4, PILLAR))
    route = planner.plan((0.5, 2.1), GOAL)
    planner.update_map(floor(6, 4, PILLAR, (0.4, 2, 0.6, 2.2)))
    assert replan(planner, route.poses[30], GOAL, route)[1]


def test_a_goal_that_was_moved_is_taken_up_once_it_is_free():
    planner = Planner(floor(60, 4, (50, 1.9, 50.1, 2.1)))
    route = planner.plan((1, 2), (50, 2))
    planner.update_map(floor(60, 4))
    assert route.goal_moved > 0 == replan(planner, (1, 2), (50, 2), route)[0].goal_moved


def test_straying_is_measured_to_the_line_and_not_to_its_corners():
    route = Planner(floor(6, 4)).plan((1, 1), (5, 1))
    assert not has_strayed(route, (3, 1.4), 0.5)
    assert has_strayed(route, (3, 1.6), 0.5)


def out_and_back():
    """17 m, whose way back lies 20 cm beside the way out."""
    return Track.facing_along([(1, 1), (9.4, 1), (9.4, 1.2), (1, 1.2)])


def test_progress_is_on_the_way_out_even_where_the_way_back_is_nearer():
    route = out_and_back()
    dense = Track(route.sampled(0.05, 0.01)[1])
    for points in (route, dense):
        assert progress_along(points, (2, 1.12)) == pytest.approx((1, 0.12))
        assert progress_along(points, (2, 1.08), since=9) == pytest.approx((16, 0.12))


def test_progress_follows_a_robot_round_a_hairpin_and_never_goes_back():
    route, progress, seen = out_and_back(), 0.0, []
    driven = [(x, 1.12) for x in np.arange(1, 9.2, 0.1)] + [(x, 1.1) for x in np.arange(9, 1, -0.1)]
    for position in driven:
        progress, gap = progress_along(route, position, progress)
        seen.append(progress)
        assert gap < 0.65
    assert seen == sorted(seen)
    assert seen[81] < 8.4 < 16.8 < seen[-1]


@pytest.mark.parametrize("end", [(25, 28), (24.9, 28), (1, 8), (1, 1.2)])
def test_a_robot_that_has_turned_a_corner_is_not_sent_back_to_it(end):
    graph = RouteGraph({0: (20, 1), 1: (25, 1), 2: end}, [(0, 1), (1, 2)], directed=True)
    lanes = LanePlanner(Planner(floor(30, 30)), graph)
    route = lanes.plan((20, 1), end)
    for pose in route.poses[105:120]:
        assert not has_strayed(route, pose, 0.3)
        again, kept = replan(lanes, pose, end, route)
        assert kept and again.length == pytest.approx(math.dist(pose[:2], end))


def test_a_kept_lane_route_keeps_to_the_lanes_corners():
    lanes, goal = LanePlanner(Planner(floor(6, 4)), RING), (5, 2.5)
    route = lanes.plan((1.5, 1), goal)
    for x in np.arange(1.6, 5, 0.3):
        route, kept = replan(lanes, (x, 1.03), goal, route)
        assert kept
        assert route.waypoints == pytest.approx(np.array([(x, 1.03), (x, 1), (5, 1), goal]))


def test_a_route_is_kept_only_by_the_planner_and_the_parameters_that_made_it():
    planner, start, goal = Planner(floor(6, 4, PILLAR)), (1, 1), (5, 2.5)
    lanes, other_lanes = LanePlanner(planner, RING), LanePlanner(planner, RING)
    over_floor, over_lanes = planner.plan(start, goal), lanes.plan(start, goal)
    assert replan(planner, start, goal, over_floor)[1] and replan(lanes, start, goal, over_lanes)[1]
    assert not replan(lanes, start, goal, over_floor)[1]
    assert not replan(other_lanes, start, goal, over_lanes)[1]
    planner.config = PlannerConfig(smoothing="none")
    route, kept = replan(planner, start, goal, over_floor)
    assert not kept
    assert np.array_equal(route.poses, planner.plan(start, goal).poses)
    assert not replan(lanes, start, goal, over_lanes)[1]


def test_a_route_that_leaves_a_keepout_zone_is_kept():
    planner = Planner(floor(6, 4))
    planner.update_keepout(floor(6, 4, (0, 0, 3, 4)))
    route = planner.plan((1, 2), GOAL)
    assert not is_blocked(planner, [route])
    again, kept = replan(planner, route.poses[3], GOAL, route)
    assert kept and planner.is_clear(again)


def test_arrival_waits_for_the_robot_to_rest_by_its_own_clock():
    route, arrival = Planner(floor(6, 4)).plan((1, 1), (5, 1)), Arrival()
    steps = [((4.5, 1, 0), 0), ((4.5, 1, 0), 5), ((5, 1, 0), 6), ((5, 1, 1), 8), ((5, 1, 1), 8)]
    steps += [((5, 1, 1), 2), ((5, 1, 1), 2.5), ((5, 1.01, 1), 3.1)]
    assert [arrival.update(route, *step, 0.1) for step in steps] == [False] * 7 + [True]


def test_repeated_stops_give_no_repeated_pose_and_a_failure_names_its_leg():
    planner = Planner(two_rooms(door=0))
    poses = join_plans(Itinerary().plan(planner, (1, 1), [(2, 1, 3), (2, 1, 0), (2.3, 1)])).poses
    assert (np.diff(poses[:, 0]) > 0).all()
    assert not poses[:, 2].any()
    with pytest.raises(LegError, match="goal 3 of 3") as caught:
        Itinerary().plan(planner, (1, 1), [(2, 1), (2, 2), (5, 1)])
    assert (caught.value.reason, len(caught.value.reached)) == (Reason.NO_PATH, 2)


def test_the_simulated_robot_follows_a_path_closely_and_stops_for_an_empty_one():
    grid = load_map("builtin")
    plan = Planner(grid).plan((1, 16.5), (26.5, 7.2, 2.0))
    robot, driven = Robot((1, 16.5, 0), top_speed=1), []
    robot.follow(with_spins(plan.poses))
    for _ in range(1800):
        robot.step(1 / 30)
        driven.append(robot.pose[:2])
    assert robot.pose == pytest.approx((26.5, 7.2, 2.0), abs=0.02)
    assert Clearance(grid, grid.data > 0).of(driven) > 0.22
    robot.follow(plan.poses[::-1])
    robot.follow(np.empty((0, 3)))
    robot.step(1)
    assert robot.pose[:2] == driven[-1]


def test_the_simulated_robot_drives_a_path_that_doubles_back_on_itself():
    robot = Robot((0, 0, 0), top_speed=2)
    robot.follow(with_spins(np.array([(x, 0, 0) for x in (0, 1, 2, 1, 0.5)], float)))
    farthest = max(robot.step(1 / 30) or robot.pose[0] for _ in range(300))
    assert (farthest, *robot.pose) == pytest.approx((2, 0.5, 0, 0), abs=0.02)


def test_a_second_click_lifts_an_obstacle():
    obstacles = Obstacles(two_rooms())
    obstacles.toggle((1, 1), 0.4)
    assert (obstacles.grid().data != two_rooms().data).sum() == pytest.approx(math.pi * 64, abs=10)
    obstacles.toggle((1.2, 1), 0.4)
    assert obstacles.grid() == two_rooms()


@pytest.mark.parametrize("robot", [{}, {"footprint": LONG}])
@pytest.mark.parametrize("goal", [(26, 4), (9, 5, 2)])
def test_a_route_to_another_goal_is_not_kept(robot, goal):
    planner, start = Planner(load_map("builtin"), PlannerConfig(**robot)), (2, 2, 0)
    plan, kept = replan(planner, start, goal, planner.plan(start, (9, 5)))
    assert not kept and tuple(plan.poses[-1, : len(goal)]) == goal


@pytest.mark.parametrize("allow_reversing", [False, True])
def test_a_route_that_the_robot_cannot_join_is_not_kept(allow_reversing):
    config = PlannerConfig(footprint=box(-0.2, 0.8, 0.3), **car(1, allow_reversing))
    planner, goal = Planner(floor(12, 6, (6, 0, 6.1, 2.55), (6, 3.45, 6.1, 6)), config), (10, 3, 0)
    route, astray = planner.plan((2, 3, 0), goal), (5.15, 3.19, 0)
    assert replan(planner, (3, 3.19, 0), goal, route)[1]
    if allow_reversing:
        plan, kept = replan(planner, astray, goal, route)
        assert not kept and tuple(plan.poses[0]) == astray and plan.directions[0] == -1
    else:
        with pytest.raises(LegError, match="reversing would do it"):
            replan(planner, astray, goal, route)
