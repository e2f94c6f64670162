"""`back_out_distance` and `approach_distance`, judged by the shapely oracle."""

import math
import re
from itertools import product

import numpy as np
import pytest
from shape_oracle import ShapeOracle, gears_of, steps_of, wrapped
from shapes import LONG, box, car
from worlds import floor
from zone_sets import EAST, WEST, one_way, zone_set

from planner_node import Planner, PlannerConfig, PlanningError, Reason, RouteGraph
from planner_node.lanes import LanePlanner
from planner_node.nav2.cusps import with_visible_cusps
from planner_node.sim.robot import Robot, with_spins
from planner_node.tracking import replan

PI = math.pi
PALLET = 8, 3.4, 9.2, 4.6
HALL = floor(10, 8, PALLET)
SIDES = (6.9, 3.3, 8, 3.55), (6.9, 4.45, 8, 4.7)
BAY = floor(10, 8, PALLET, *SIDES)
AWAY = 2, 6, PI
FORWARDS = {
    "cart": {"footprint": LONG},
    "car": {"footprint": box(-0.2, 0.8, 0.3), **car(1.0, allow_reversing=False)},
}
ROBOTS = FORWARDS | {
    "round": {"robot_radius": 0.3},
    "omni": {"footprint": LONG, "motion_model": "omni"},
    "reversing cart": {"footprint": LONG, "allow_reversing": True},
    "reversing car": FORWARDS["car"] | {"allow_reversing": True},
}


def planner_for(robot, grid=HALL, **parameters):
    return Planner(grid, PlannerConfig(**ROBOTS[robot] | parameters, max_planning_time=60))


def nose_in(robot, gap=0.08):
    return PALLET[0] - gap - ROBOTS[robot].get("footprint", [(0.3, 0)])[0][0], 4.0, 0.0


def aisle(planner):
    """Two lanes, both ways, which pass the pallet."""
    nodes = {"a": (5.0, 1.0), "b": (5.0, 6.0), "c": (1.0, 6.0)}
    return LanePlanner(
        planner, RouteGraph(nodes, [tuple(lane) for lane in ("ab", "ba", "bc", "cb")])
    )


def judged(planner, plan, start, goal):
    oracle = ShapeOracle(
        planner.grid, PlannerConfig(**vars(planner.config) | {"allow_reversing": True})
    )
    if planner.config.robot.is_round:
        oracle.check_clearance(plan.poses * (1, 1, 0))
    else:
        oracle.check(plan, start, goal)
    assert planner.cost_of(plan) == pytest.approx(plan.cost)
    return plan


def planned(planner, start, goal):
    return judged(planner, planner.plan(start, goal), start, goal)


def refusal(planner, start, goal):
    with pytest.raises(PlanningError) as raised:
        planner.plan(start, goal)
    return raised.value


def backed(poses):
    return -steps_of(poses)[0].clip(max=0).sum()


def straight_end(poses):
    """Metres at its end that lie on the line of the last pose, and face along it."""
    offsets = (poses[:, :2] - poses[-1, :2]) @ [1, 1j] * np.exp(-1j * poses[-1, 2])
    is_off = (np.abs(offsets.imag) > 1e-6) | (np.abs(wrapped(poses[:, 2] - poses[-1, 2])) > 1e-6)
    return abs(offsets[np.append(-1, np.flatnonzero(is_off))[-1] + 1].real)


def driven(planner, start, goal, error=0.01, remembers=True):
    """By the simulated robot, which is given a new plan twice a second from a noisy pose."""
    shape, random = planner.config.robot, np.random.default_rng(0)
    robot = Robot(start, 0.4, 0 if shape.can_spin else 0.85 * shape.turning_radius, shape.can_slide)
    route, track = None, [start]
    while math.dist(robot.pose[:2], goal[:2]) > 0.05:
        assert len(track) < 1500, "it does not arrive"
        believed = np.add(robot.pose, random.uniform(-error, error, 3) * bool(route)).tolist()
        route, _ = replan(planner, believed, goal, route if remembers else None)
        robot.follow(with_spins(route.poses) if shape.is_round else route.poses)
        for _ in range(10):
            robot.step(0.05)
            track.append(robot.pose)
    assert not ShapeOracle(planner.grid, planner.config).touches(np.array(track))
    return np.array(track)


@pytest.mark.parametrize("robot", FORWARDS)
@pytest.mark.parametrize("grid", [HALL, BAY], ids=["pallet", "bay"])
@pytest.mark.parametrize("gap", [0.08, 0.005], ids=["clear", "in contact"])
def test_a_failure_suggests_a_back_out_that_works_and_more_never_costs_more(robot, grid, gap):
    start = nose_in(robot, gap)
    message = refusal(planner_for(robot, grid), start, AWAY).message
    metres = float(re.search(r"set back_out_distance to ([\d.]+)", message)[1])
    plans = [
        planned(planner_for(robot, grid, back_out_distance=limit), start, AWAY)
        for limit in (metres, metres + 1, 50)
    ]
    for plan in plans:
        assert gears_of(plan.poses) == [-1, 1] and 0.15 - 1e-6 < backed(plan.poses) < metres + 1e-6
        assert plan.cost <= plans[0].cost + 1e-6


def test_too_short_a_back_out_is_refused_and_a_tiny_one_is_used_if_nothing_else_fits():
    message = refusal(planner_for("car", BAY, back_out_distance=0.3), nose_in("car"), AWAY).message
    assert "set back_out_distance to" in message
    plan = planned(planner_for("cart", back_out_distance=0.1), nose_in("cart"), AWAY)
    assert backed(plan.poses) == pytest.approx(0.1)


@pytest.mark.parametrize("robot", [*FORWARDS, "round", "reversing car"])
@pytest.mark.parametrize("goal", [AWAY, (4.5, 4, 0)], ids=["away", "just behind"])
def test_a_robot_that_need_not_back_out_gets_the_same_path(robot, goal):
    plans = [planner_for(robot, back_out_distance=m).plan((5, 4, 0), goal) for m in (0, 2)]
    assert np.array_equal(plans[0].poses, plans[1].poses)


@pytest.mark.parametrize(("robot", "remembers"), [("cart", True), ("car", True), ("cart", False)])
def test_replanning_finishes_the_back_out(robot, remembers):
    planner = planner_for(robot, BAY if remembers else HALL, back_out_distance=3)
    track = driven(planner, nose_in(robot), AWAY, 0.01 * remembers, remembers)
    assert gears_of(track) == [-1, 1]
    assert backed(track) < backed(planner.plan(nose_in(robot), AWAY).poses) + 0.2


def test_a_robot_is_not_pushed_backwards_for_ever_by_what_follows_it():
    planner, pose, route = planner_for("car", back_out_distance=2), nose_in("car"), None
    with pytest.raises(PlanningError, match="only at the start of a trip"):
        for step in range(20):
            planner.update_map(floor(10, 8, *np.subtract([PALLET, *SIDES], (0.2 * step, 0) * 2)))
            route, _ = replan(planner, pose, AWAY, route)
            pose = route.poses[4].tolist()
    assert 0.4 < math.dist(pose[:2], nose_in("car")[:2]) <= 2


@pytest.mark.parametrize("robot", FORWARDS)
@pytest.mark.parametrize("source", [lambda planner: planner, aisle], ids=["floor", "lanes"])
def test_each_leg_of_a_tour_docks_and_backs_out(robot, source):
    grid = floor(10, 8, PALLET, (8, 0.9, 9.2, 2.1))
    planner = planner_for(robot, grid, back_out_distance=2, approach_distance=0.7)
    start, other = nose_in(robot), (nose_in(robot)[0], 1.5, 0.0)
    tour = source(planner).tour(start, [other], return_to_start=True)
    for leg, ends in zip(tour.legs, [(start, other), (other, start)], strict=True):
        judged(planner, leg, *ends)
        assert gears_of(leg.poses) == [-1, 1] and backed(leg.poses) < 2 + 1e-6
        assert straight_end(leg.poses) > 0.7 - 1e-6


def test_neither_goes_against_a_one_way_zone():
    planner = planner_for("cart", back_out_distance=1)
    planner.update_zones(zone_set([one_way((6, 3, 8, 5), EAST)]))
    assert "back_out" not in refusal(planner, nose_in("cart"), AWAY).message
    planner = planner_for("cart", approach_distance=1)
    planner.update_zones(zone_set([one_way((6, 3, 7, 5), WEST)]))
    assert re.search(
        "approach .* blocked .* forbids", refusal(planner, AWAY, nose_in("cart")).message
    )


def test_the_plugin_shows_mppi_a_cusp_that_has_a_spin_in_it():
    def inversions(poses):
        steps = np.diff(poses[:, :2], axis=0)
        return ((steps[:-1] * steps[1:]).sum(axis=1) < 0).sum()

    planner = planner_for("cart", back_out_distance=1, spin_penalty=0)
    plan = planner.plan(nose_in("cart"), AWAY)
    poses = with_visible_cusps(plan)
    assert (inversions(plan.poses), inversions(poses)) == (0, 1) and gears_of(poses) == [-1, 1]
    ShapeOracle(HALL, planner_for("reversing cart").config).check_steps(poses)


def test_an_approach_from_off_the_map_is_refused():
    planner = planner_for("round", approach_distance=2, allow_unknown=True)
    assert "off the map" in refusal(planner, AWAY, (1, 2, 0)).message


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("mode", ["default", "bidirectional"])
def test_a_path_ends_with_its_approach(robot, mode):
    planner, random = (
        planner_for(robot, approach_distance=1, goal_heading_mode=mode),
        np.random.default_rng(1),
    )
    for goal in (
        nose_in(robot, 0.3),
        *random.uniform((3.5, 3.5, -PI), (4.5, 4.5, PI), (4, 3)).tolist(),
    ):
        start = tuple(random.uniform((3, 3, -PI), (5, 5, PI)).tolist())
        for source in planner, aisle(planner):
            plan = judged(planner, source.plan(start, goal), start, goal)
            assert straight_end(plan.poses) > 1 - 1e-6 and not plan.goal_moved


@pytest.mark.parametrize("robot", ["round", "cart", "car"])
def test_a_goal_that_leaves_the_heading_open_has_no_approach(robot):
    for goal, mode in ((6, 2), "default"), ((6, 2, 1), "all_direction"):
        planners = (planner_for(robot, approach_distance=m, goal_heading_mode=mode) for m in (0, 1))
        assert np.array_equal(*(planner.plan(AWAY, goal).poses for planner in planners))


@pytest.mark.parametrize("robot", ["round", "cart", "car"])
def test_a_moved_goal_is_approached_too(robot):
    planner, goal = planner_for(robot, approach_distance=1), nose_in(robot, -0.1)
    plan = planned(planner, AWAY, goal)
    assert 0.1 < plan.goal_moved < 0.3 and straight_end(plan.poses) > 1 - 1e-6


@pytest.mark.parametrize("robot", ["reversing cart", "reversing car"])
def test_a_robot_that_may_reverse_backs_into_a_bay(robot):
    plan = planned(planner_for(robot, BAY, approach_distance=2), AWAY, (7.3, 4, PI))
    assert straight_end(plan.poses) > 2 - 1e-6 and plan.directions[-2] == -1


@pytest.mark.parametrize("robot", ["round", "cart", "car"])
def test_a_blocked_approach_is_refused_with_how_much_is_free(robot):
    error = refusal(planner_for(robot, approach_distance=2), AWAY, (6.5, 4, PI))
    free = re.search(r"approach of 2 m is blocked .* ([\d.]+) m before .* obstacle", error.message)
    assert error.reason is Reason.NO_PATH
    assert float(free[1]) == pytest.approx({"round": 1.2, "cart": 1, "car": 1.3}[robot], abs=0.08)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize(("aside", "yaw"), [(0, 0), (0.02, 0.03)])
def test_a_robot_that_is_on_the_approach_goes_straight_on(robot, aside, yaw):
    planner, (x, y, _) = planner_for(robot, approach_distance=1.5), (goal := nose_in(robot))
    assert planned(planner, (x - 1, y + aside, yaw), goal).length < 1.01
    assert planned(planner, goal, goal).length == 0


@pytest.mark.parametrize(
    ("robot", "remembers"),
    [*product(["round", "cart"], [True, False]), ("car", True), ("reversing car", True)],
)
def test_replanning_keeps_the_approach_and_does_not_loop(robot, remembers):
    planner, start, goal = (
        planner_for(robot, approach_distance=1),
        (6, 7, -PI / 2),
        nose_in(robot, 0.2),
    )
    track = driven(planner, start, goal, 0.01 * remembers, remembers)
    assert np.hypot(*steps_of(track)[:2]).sum() < planner.plan(start, goal).length + 0.2
    assert np.abs(track[np.hypot(*(track[:, :2] - goal[:2]).T) < 0.8, 1] - goal[1]).max() < 0.06


@pytest.mark.parametrize("robot", ["car", "reversing car"])
@pytest.mark.parametrize("approach", [0, 0.5])
def test_a_car_stops_short_of_a_pallet_that_turns_out_nearer_rather_than_loop(robot, approach):
    planner, goal = planner_for(robot, approach_distance=approach), nose_in(robot)
    route = planner.plan((4.5, 1, PI / 2), goal)
    start = tuple(route.poses[-30].tolist())
    planner.update_map(floor(10, 8, np.subtract(PALLET, (0.1, 0, 0, 0))))
    plan, _ = replan(planner, start, goal, route)
    judged(planner, plan, start, goal)
    assert plan.length < 1.5 and 0 < plan.goal_moved < 0.25 and plan.spares_loop
    assert straight_end(plan.poses) > approach - plan.goal_moved - 1e-6
    planner.update_map(HALL)
    assert replan(planner, start, goal, plan)[0].goal_moved == 0


def test_a_car_stops_beside_a_rack_that_turns_out_nearer_rather_than_loop():
    """The goal is still free, but the nose has no room to swing in to it."""
    planner, goal = planner_for("car", floor(10, 8, (5, 4.45, 8, 5))), (6, 4, 0)
    route, start = planner.plan((4.2, 3.5, 0), goal), (4.65, 3.56, 0.37)
    planner.update_map(floor(10, 8, (5, 4.37, 8, 5)))
    plan, _ = replan(planner, start, goal, route)
    judged(planner, plan, start, goal)
    assert plan.length < 1.5 and 0 < plan.goal_moved < 0.25 and plan.spares_loop
