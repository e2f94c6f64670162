"""A shaped robot with everything else: parameters, masks, changing maps, tours, lanes, the CLI."""

import json
import math
import pickle
from itertools import pairwise

import numpy as np
import pytest
from shape_oracle import ShapeOracle, shapely, steps_of
from shapes import FORKED, LONG, box, car, corridors, planned, refusal
from worlds import floor, two_rooms

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason, RouteGraph
from planner_node.cli.main import main
from planner_node.geometry.polyline import points_at
from planner_node.lanes import LanePlanner
from planner_node.sim.robot import Robot
from planner_node.tracking import replan

PI = math.pi
FORWARDS = car(1, allow_reversing=False)


def planner_for(grid, **parameters):
    return Planner(grid, PlannerConfig(**{"footprint": LONG} | parameters))


@pytest.mark.parametrize(
    "given",
    [
        "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]",
        "[ [.5,3e-1],\n[-.5,.3],[-0.5,-0.3],[+0.5,-0.3], ]",
        np.array(LONG),
        [*LONG, LONG[0]],
    ],
)
def test_a_footprint_is_read_as_people_give_it(given):
    assert PlannerConfig(footprint=given) == PlannerConfig(footprint=LONG)
    assert PlannerConfig(footprint="[]") == PlannerConfig(footprint="") == PlannerConfig()


@pytest.mark.parametrize(
    ("footprint", "cause"),
    [
        ([(1, 1), (-1, -1), (-1, 1), (1, -1)], "crosses"),
        ([(0, 0), (1, 0), (2, 0)], "touches itself"),
        ([(0, 0), (1, 1)], "has 2 corners"),
        ([(math.cos(n / 50), math.sin(n / 50)) for n in range(300)], "from 3 to 128"),
        ([(0, 0), (1, 0), (0, math.inf)], "not finite"),
        (box(-500, 500, 300), "over 50 m"),
        ("[[1, 1], [1, -1], [-1]]", "not a list of pairs"),
        ("a box", "not a list of pairs"),
    ],
)
def test_a_bad_footprint_is_refused_by_name(footprint, cause):
    with pytest.raises(ValueError, match=f"footprint must be .* {cause}"):
        PlannerConfig(footprint=footprint)


def test_a_car_needs_a_radius_and_a_start_needs_a_yaw():
    with pytest.raises(ValueError, match="minimum_turning_radius must be above 0"):
        PlannerConfig(motion_model="ackermann")
    error = refusal(floor(6, 4), (1, 1), (5, 1))
    assert error.reason is Reason.INVALID_REQUEST and "needs a yaw" in error.message


def test_it_passes_a_door_that_its_outer_circle_cannot_and_takes_the_middle():
    for door in 0.7, 0.9, 1.1:
        poses = planned(two_rooms(door), (1, 1, 0), (5, 1, 0)).poses
        assert poses[np.abs(poses[:, 0] - 3).argmin(), 1] == pytest.approx(2.5 + door / 2, abs=0.05)


def test_forks_go_round_a_post():
    plan = planned(floor(6, 4, (4.6, 2, 4.65, 2.05)), (1, 1, PI / 2), (4, 2, 0), footprint=FORKED)
    assert not plan.goal_moved


def test_any_path_can_be_tested_against_the_robot():
    planner = planner_for(floor(6, 4, (3, 0, 3.05, 1.7)))
    assert planner.is_clear([(1, 2.02, 0), (5, 2.02, 0)])
    assert planner.cost_of([(1, 3, 0), (5, 3, 0), (4, 3, 0), (4, 3, 1)]) == pytest.approx(7.3)
    assert planner.first_unsafe([(1, 2, 0), (5, 2, 0)]) == pytest.approx(1.5, abs=0.06)
    assert planner.cost_of([(1, 2.1, 0), (5, 2.1, PI / 2)]) == math.inf
    assert planner.is_clear([(1, 2.1), (5, 2.1)]) and not planner.is_clear([(3, 3), (3, 2.1)])
    for end in (7, 3, 0), (1e300, 3, 0), (math.nan, 3, 0):
        assert not planner.is_clear([(1, 3, 0), end])
    assert not planner.is_clear([])


def test_failures_say_why():
    aisle = floor(8, 4, (3, 0, 8, 1.5), (3, 2.5, 8, 4))
    assert "would with another" in refusal(aisle, (1, 2, 0), (6, 2, PI / 2), tolerance=0).message
    error = refusal(aisle, (1, 2, 0), (6, 2, PI))
    assert error.reason is Reason.NO_PATH and "reversing would do it" in error.message
    assert "0.62 m wide" in refusal(two_rooms(door=0.5), (1, 1, 0), (5, 1, 0)).message
    assert "inside an obstacle" in refusal(aisle, (4, 1.45, 0), (1, 2, 0)).message


def test_a_goal_where_the_body_does_not_fit_is_moved():
    plan = planned(floor(6, 4, (5, 0, 6, 4)), (1, 2, 0), (4.7, 2, 0))
    assert 0.2 < plan.goal_moved < 0.35


def test_a_corner_in_a_wall_is_turned_out_of_it_without_reversing():
    plan = planned(floor(6, 4, (0, 0, 6, 1)), (1, 1.43, -0.35), (5, 3, 0))
    assert plan.directions[0] == 0


def test_a_way_out_touches_nothing_else():
    grid = floor(6, 4, (3.5, 0, 4, 4), (2.3, 1.9, 2.4, 2.1))
    planner = planner_for(grid, allow_reversing=True)
    assert planner.is_clear([(3.02, 2, 0), (2.95, 2, 0)])
    assert not planner.is_clear([(3.02, 2, 0), (1, 2, 0)])
    assert not planner.is_clear([(3.02, 2, 0), (3.06, 2, 0), (2.95, 2, 0)])


@pytest.mark.parametrize("robot", [{}, {"motion_model": "omni"}, FORWARDS, car(1)])
@pytest.mark.parametrize("x", [5.3, 5.6, 5.9])
def test_a_way_out_does_not_lead_through_a_thin_wall(robot, x):
    planner = planner_for(floor(12, 8, (6, 0, 6.1, 8)), footprint=box(-0.2, 0.8, 0.3), **robot)
    assert not planner.is_clear([(x, 4, 0), (9, 4, 0)])
    with pytest.raises(PlanningError):
        planner.plan((x, 4, 0), (9, 4, 0))


def test_a_zone_is_kept_out_of_and_left():
    mask = OccupancyMap(np.full((10, 10), 100), 0.2, (4, 1, 0.3))
    assert planned(floor(10, 6), (1, 2, 0), (9, 2, 0), mask).length > 8.2
    assert planned(floor(10, 6), (4.7, 2.2, 0), (9, 2, 0), mask).way_out > 0.5
    assert planned(floor(30, 20), (12, 11, 0), (2, 2, 0), floor(30, 20, (5, 5, 25, 18))).way_out > 6


def test_replanning_adds_no_poses_to_a_spin():
    planner, goal = planner_for(floor(30, 6)), (28, 3, PI)
    route = first = planner.plan((2, 3, 0), goal)
    for _ in range(30):
        route, kept = replan(planner, route.poses[3], goal, route)
    assert kept and (route.directions == 0).sum() == (first.directions == 0).sum() > 0


@pytest.mark.parametrize("robot", [{}, car(1)])
def test_a_changing_map_gives_what_a_fresh_planner_does(robot):
    robot = robot | {"landmark_memory": 0}
    planner, ends = planner_for(floor(20, 14), **robot), ((1, 7, 0), (19, 7, 0))
    route = planner.plan(*ends)
    for x in 5, 5.2, 12, 12, 16:
        planner.update_map(grid := floor(20, 14, (x, 6.5, x + 0.5, 8)))
        plan = planner.plan(*ends)
        assert np.array_equal(plan.poses, planned(grid, *ends, **robot).poses)
        assert not planner.is_clear(route) and not replan(planner, *ends, route)[1]


def test_the_search_is_watched_cancelled_and_timed_out():
    ends, batches = ((1, 1, 0), (5, 1, PI)), []
    planner = planner_for(two_rooms(), **car(1), accelerate=False, smoothing="none")
    plan = planner.plan(*ends, watch=batches.append)
    assert sum(batch["expanded"].sum() for batch in batches) == plan.expanded
    seen = []
    with pytest.raises(PlanningError, match="cancelled"):
        planner.plan(*ends, watch=seen.append, cancelled=lambda: len(seen) == len(batches) - 1)
    assert len(seen) == len(batches) - 1
    assert refusal(two_rooms(), *ends, max_planning_time=1e-9).reason is Reason.TIMEOUT


def test_a_weight_expands_less():
    grid, ends = floor(20, 10, (6, 0, 7, 7), (13, 3, 14, 10)), ((2, 2, 0), (18, 8, 0))
    plain, greedy = (planned(grid, *ends, **car(1), smoothing="none", weight=w) for w in (1, 3))
    assert greedy.expanded < plain.expanded


def test_a_tour_passes_each_stop_in_a_heading_that_suits_the_next_leg():
    planner, start = planner_for(floor(14, 14), **FORWARDS), (3, 3, 0)
    tour = planner.tour(start, [(10, 3), (10, 11), (3, 11)])
    ShapeOracle(planner.grid, planner.config).check(tour.plan, start, (3, 11))
    assert tour.legs[0].poses[-1, 2] == pytest.approx(PI / 4, abs=0.2)
    assert tour.plan.length < 22.7


def test_a_tour_skips_a_stop_that_the_robot_cannot_turn_to():
    planner = planner_for(floor(8, 4, (3, 0, 8, 1.5), (3, 2.5, 8, 4)))
    stops = [(6, 2, PI), (2, 3, 0)]
    assert planner.tour((1, 2, 0), stops, skip_unreachable=True).skipped == [0]
    with pytest.raises(PlanningError, match=r"stop 0, at \(6, 2\), cannot be reached"):
        planner.tour((1, 2, 0), stops)


def test_a_stop_that_cannot_be_left_is_visited_last_or_named():
    grid = floor(20, 10, (8, 4, 12, 4.5), (8, 5.5, 12, 6), (11.8, 4, 12, 6))
    planner, stops = planner_for(grid, **FORWARDS), [(10, 5), (16, 2), (16, 8)]
    assert planner.tour((6, 5, 0), stops).order[2] == 0
    with pytest.raises(PlanningError, match=r"stop 0, at \(10, 5\), cannot be left"):
        planner.tour((6, 5, 0), stops, return_to_start=True)


def chain(*places, first=0):
    nodes = dict(enumerate(places, first))
    return nodes, [(a, b) for a, b in pairwise(nodes)]


def lane_plan(grid, graph, start, goal, **robot):
    planner = planner_for(grid, **robot)
    plan = LanePlanner(planner, RouteGraph(*graph, directed=True)).plan(start, goal)
    ShapeOracle(grid, planner.config).check(plan, start, goal)
    return plan


def test_a_car_skips_no_leg_of_the_lanes_and_dense_nodes_cause_no_shunt():
    rows = [[(3, y), (7, y)][:: 1 - 2 * (n % 2)] for n, y in enumerate((2, 3.5, 5, 6.5, 8))]
    plan = lane_plan(floor(10, 10), chain(*np.vstack(rows)), (3, 2, 0), (7, 8, 0), **car(1))
    assert all(np.hypot(*(plan.poses[:, :2] - (5, row[0][1])).T).min() < 0.3 for row in rows)
    dense = points_at([(2, 2), (12, 2), (12, 10), (2, 10)], np.linspace(0, 28, 281))
    plan = lane_plan(floor(15, 12), chain(*dense), (2, 2, 0), (2, 10, PI), **car(1))
    assert plan.length == pytest.approx(24 + PI, abs=0.01)


def test_other_lanes_are_taken_where_a_corner_is_too_tight():
    tight, wide = [(-4, -4), (8, -4), (8, 4)], [(-4, -4), (-4, 4), (8, 4)]
    grid, ends = corridors((0.8, *tight), (2, *wide)), ((-4, -4, 0), (8, 4, 0))
    nodes, edges = chain(*tight)
    with pytest.raises(PlanningError, match=r"cannot turn onto the lane at \(8"):
        lane_plan(grid, (nodes, edges), *ends, allow_reversing=True)
    graph = nodes | {3: wide[1]}, [*edges, (0, 3, 20), (3, 2, 20)]
    assert lane_plan(grid, graph, *ends, allow_reversing=True).length < 21


@pytest.mark.parametrize(("robot", "cut"), [({}, 0.2), (FORWARDS, 0.35)])
def test_the_corners_of_lanes_are_turned(robot, cut):
    places = {0: (2, 2), 1: (12, 2), 2: (12, 10), 3: (7, 13), 4: (2, 13)}
    graph = RouteGraph(places, [(n, n + 1, 1) for n in range(4)], directed=True)
    planner, ends = planner_for(floor(15, 15), **robot), ((2, 2, 0), (2, 13, PI))
    lanes = LanePlanner(planner, graph)
    plan = lanes.plan(*ends)
    ShapeOracle(planner.grid, planner.config).check(plan, *ends)
    line = shapely.LineString(list(places.values()))
    assert line.distance(shapely.points(plan.poses[:, :2])).max() < cut
    assert (plan.directions == 1).all() and replan(lanes, plan.poses[40], ends[1], plan)[1]


@pytest.mark.parametrize("robot", [{}, {"motion_model": "omni"}, car(1), FORWARDS])
def test_the_simulated_robot_obeys_its_motion_model_and_makes_up_an_error(robot):
    plan = planned(grid := floor(12, 8, (5, 0, 5.2, 5)), (2, 2, -1), goal := (9, 2, 2), **robot)
    radius = robot.get("minimum_turning_radius", 0) / 1.15
    simulated, driven = Robot((2.02, 2, -1.03), 2, radius, "omni" in robot.values()), []
    simulated.follow(plan.poses)
    for _ in range(900):
        simulated.step(1 / 30)
        driven.append(simulated.pose)
    ahead, aside, turns = steps_of(np.array(driven))
    assert (np.abs(turns) * radius <= np.abs(ahead) + 1e-3).all()
    assert (np.abs(aside).max() > 0.01) == ("omni" in robot.values())
    assert driven[-1] == pytest.approx(goal, abs=0.02)
    assert not ShapeOracle(grid, PlannerConfig(footprint=LONG)).touches(np.array(driven))


def test_the_command_line_takes_a_footprint(tmp_path, capsys):
    robot = f"--footprint={json.dumps(LONG)}", "--motion-model", "ackermann", "--allow-reversing"
    robot += "--minimum-turning-radius", "1"
    ends = "--start", "2", "2", "0", "--goal", "3", "2", "3.14"
    assert not main(["plan", "builtin", *ends, *robot, "--json", "--image", f"{tmp_path}/a.svg"])
    assert set(json.loads(capsys.readouterr().out)["directions"]) == {-1, 1}
    assert all(word in (tmp_path / "a.svg").read_text() for word in ("body", "reversing", "cusp"))
    assert not main(["bench", "builtin", "--pairs", "3", *robot])
    assert "planner_node" in capsys.readouterr().out


@pytest.mark.parametrize("yaw", [(), (0,)])
@pytest.mark.parametrize(("door", "is_open"), [(0.6, False), (1.1, True)])
def test_the_matrix_and_the_reachable_cells_go_by_the_bodys_width(door, is_open, yaw):
    planner = planner_for(two_rooms(door), footprint=box(-0.1, 1, 0.4), tolerance=0)
    ends = [(0.15, 2, *yaw), (4.5, 2, *yaw)]
    costs, reachable = planner.cost_matrix(ends), planner.reachable_from(ends[0])
    assert math.isfinite(costs[0, 1]) == math.isfinite(costs[1, 0]) == reachable[40, 90] == is_open
    assert reachable[40, 3], "its tail may be nearer to the edge than its middle"
    if is_open:
        planner.plan((0.15, 2, 0), ends[1])
    else:
        with pytest.raises(PlanningError, match=r"0\.8\d* m wide"):
            planner.plan((0.15, 2, 0), ends[1])


def test_a_reversing_omni_robot_exhausts_its_search():
    """The build with the sanitizers holds each batch of it to the memory that it has reserved."""
    grid = corridors((3, (-1, 0), (0, 0)), (3, (4, 3), (5, 3)), (0.7, (0, 0), (4, 0), (4, 3)))
    robot = {"motion_model": "omni", "allow_reversing": True, "max_planning_time": math.inf}
    assert "cannot turn" in refusal(grid, (0, 0, 0), (4, 3, 0), **robot).message


def test_a_plan_can_be_pickled_and_still_be_checked_and_kept():
    planner, ends = planner_for(two_rooms(), **car(1)), ((1, 1, 0), (5, 1, PI))
    plan = pickle.loads(pickle.dumps(planner.plan(*ends)))
    assert planner.is_clear(plan) and replan(planner, *ends, plan)[1]
