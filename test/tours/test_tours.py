import math
from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import assume, given
from one_tree import lower_bound
from oracle import Oracle
from worlds import any_point, floor, two_rooms, worlds

from planner_node import Planner, PlannerConfig, PlanningError, Reason, load_map
from planner_node.bench.scenarios import reachable_pairs
from planner_node.cli.arguments import UsageError
from planner_node.cli.stops.reading import read_stops
from planner_node.tours.ordering import visiting_order


def cost_of(costs, order, closed):
    return sum(costs[a, b] for a, b in pairwise([0, *order, *[0] * closed]))


@given(worlds(algorithm="astar"))
def test_the_matrix_holds_the_optimum_between_centres(world):
    grid, config, random = world
    oracle = Oracle(grid, config)
    assume(oracle.free.any())
    cells = [tuple(cell) for cell in random.choice(np.argwhere(oracle.free), 5)]
    costs = Planner(grid, config).cost_matrix([oracle.centre(*cell) for cell in cells])
    expected = [[optima[cell] for cell in cells] for optima in map(oracle.optima, cells)]
    assert costs == pytest.approx(np.array(expected), rel=1e-5)


@given(worlds(algorithm="astar", weight=1, heuristic="octile", smoothing="none"))
def test_between_any_points_the_matrix_agrees_with_plan(world):
    grid, config, random = world
    planner, points = Planner(grid, config), [any_point(random, grid) for _ in range(4)]
    costs = planner.cost_matrix(points)
    # Off a centre, paths that tie on the grid may join the ends a little differently.
    joining = 2 * grid.resolution * Oracle(grid, config).weights.max()
    for a, b in permutations(range(4), 2):
        try:
            assert costs[a, b] == pytest.approx(
                planner.plan(points[a], points[b]).cost, abs=joining
            )
        except PlanningError:
            assert costs[a, b] == math.inf


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("count", [1, 2, 5, 8])
def test_a_short_tour_is_the_best_of_all_orders(count, closed):
    planner = Planner(load_map("builtin"))
    start, *stops = (goal for _, goal in reachable_pairs(planner.costmap(), count + 1, seed=count))
    tour = planner.tour(start, stops, return_to_start=closed)
    costs = planner.cost_matrix([start, *stops])
    best = min(cost_of(costs, order, closed) for order in permutations(range(1, count + 1)))
    assert cost_of(costs, [index + 1 for index in tour.order], closed) == pytest.approx(best)
    assert tuple(tour.plan.poses[-1, :2]) == (start if closed else stops[tour.order[-1]])
    assert Oracle(planner.grid, PlannerConfig()).is_safe(tour.plan.waypoints)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("count", [13, 100])
def test_a_long_tour_is_near_the_lower_bound(count, closed):
    points = np.random.default_rng(count).random((count + 1, 2))
    costs = np.linalg.norm(points[:, np.newaxis] - points, axis=-1)
    order = visiting_order(costs, closed)
    assert sorted(order) == list(range(1, count + 1))
    assert 1 - 1e-9 <= cost_of(costs, order, closed) / lower_bound(costs, closed) < 1.03


def test_each_stop_keeps_its_yaw_and_no_pose_repeats():
    stops = [(5, 1, 0.5), (2, 3, -2.0), (2.8, 1.025, 1.0), (2, 3, -2.0)]
    tour = Planner(two_rooms()).tour((1, 1), stops)
    poses = tour.plan.poses
    assert np.hypot(*np.diff(poses[:, :2], axis=0).T).min() > 0
    for stop in [*stops[:2], (2.675, 1.025, 1.0)]:
        assert np.isclose(poses, stop).all(axis=1).sum() == 1
    assert tour.plan.length == pytest.approx(sum(leg.length for leg in tour.legs))


def test_an_unreachable_stop_is_named_or_left_out():
    planner, stops = Planner(two_rooms(door=0)), [(2, 3), (5, 1), (2, 1), (50, 1)]
    with pytest.raises(PlanningError, match=r"stop 1, at \(5, 1\)") as caught:
        planner.tour((1, 1), stops)
    assert caught.value.reason is Reason.NO_PATH
    tour = planner.tour((1, 1), stops, skip_unreachable=True)
    assert (tour.order, tour.skipped) == ([2, 0], [1, 3])
    assert len(planner.tour((1, 1), [(5, 1)], skip_unreachable=True).plan.poses) == 1


def test_a_round_trip_begins_with_the_stop_at_its_start_and_may_return_to_the_margin():
    tour = Planner(floor(6, 4)).tour((1, 1), [(1, 1), (5, 1), (1, 3)], return_to_start=True)
    assert tour.order[0] == 0
    assert tour.plan.poses[0, 2] == tour.plan.poses[1, 2]
    planner = Planner(floor(6, 4, (0, 0, 0.05, 4)), PlannerConfig(robot_radius=0.7))
    assert 0.5 < planner.tour((0.15, 2), [(5, 2)], return_to_start=True).plan.goal_moved < 0.7


def test_a_tour_may_start_in_a_keepout_zone():
    planner = Planner(floor(6, 4), replace(PlannerConfig(), tolerance=0))
    planner.update_keepout(floor(6, 4, (0, 0, 2, 4)))
    assert planner.tour((1, 1), [(5, 1), (3, 1), (4, 1)]).order == [1, 2, 0]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,0.5\n3,4\n",
        "\ufeffx,y,yaw\r\n1.5,-2,0.5\r\n,,\r\n\r\n3,4,\r\n",
        "X;Y;Yaw\n1,5;-2;0,5\n3;4;\n",
        "1.5\t-2\t0.5\n3\t4\n",
        'Night round,,,\n\nName, Y (m), X (m), Heading\n"dock; a", -2, 1.5, 0.5\n"b; 2",4,3,\n',
        "# stops\ndock,1.5,\u22122,5e-1\nshelf,3,4\n",
        "name,x (metres),y (metres),angle\n#1,1.5,-2,0.5\nB;C,3,4\nTotal,4.5,2\n",
        "# stations, x, y\n1.5,-2,0.5\n# x, y of the second floor\n3,4\n",
        "# x, y, and yaw\n1.5,-2,0.5\n3,4\n",
        "# x, y\n1.5,-2,0.5\n3,4\n",
        "X in mm,Y in mm,yaw,rot_z\n1500,-2000,0.5,1\n3000,4000,,\n",
        "sep=,\n1.5,-2,0.5\n3,4\n",
        "id,x_mm,y_mm,yaw (deg)\n1,1500,-2000,28.64788976\n2,3000,4000,\n",
    ],
)
def test_stops_are_read_as_spreadsheets_save_them(tmp_path, text):
    (file := tmp_path / "stops.csv").write_bytes(text.encode())
    assert [stop.pose for stop in read_stops(file)] == [pytest.approx((1.5, -2, 0.5)), (3, 4)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,2\n3,far\n", "line 3: y must be a number"),
        ("1,2,3,4\n", "line 1: expected x, y"),
        ("x,y\n1,5,2,5\n", "line 2: .* more cells than the header"),
        ("x (ft),y (ft)\n1,2\n", "the unit"),
        ("x,y\n", "no stops"),
        ("x (in),y (in)\n100,200\n", "the unit"),
        ("x y yaw [deg]\n1 2 3\n", "fewer cells"),
        ("Bay 7 5 6\nBay 9 7 2\n", "put commas"),
        ("1,2\n#DIV/0!,2.25\n", "line 2"),
        ("1,2.5,2.25\n2,26,4.5\n", "add a header"),
        ("x,y,yaw\n1,2,90\n", "yaw is in radians"),
        ("x,y,qw\n1,2,1\n", "a quaternion needs"),
        ("x,y\nnan,1\n", "line 2"),
    ],
)
def test_a_bad_stops_file_is_refused_by_line(tmp_path, text, cause):
    (file := tmp_path / "stops.csv").write_text(text)
    with pytest.raises(UsageError, match=cause):
        read_stops(file)
