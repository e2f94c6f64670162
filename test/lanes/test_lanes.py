"""Lanes on a real floor: joining them, stepping round things, closing them, and tours."""

import math
from itertools import pairwise, permutations

import numpy as np
import pytest
from oracle import Oracle
from worlds import floor, geojson

from planner_node import MapError, Planner, PlannerConfig, PlanningError, RouteGraph
from planner_node.lanes import LanePlanner
from planner_node.tours.ordering import visiting_order
from planner_node.tracking import replan

CORNERS = {"A": (4, 4), "B": (16, 4), "C": (16, 10), "D": (4, 10)}


def one_way_ring():
    lanes = [(a, b, None, 10 + n) for n, (a, b) in enumerate(pairwise("ABCDA"))]
    return RouteGraph(CORNERS, lanes, directed=True)


def test_a_lane_behind_a_wall_does_not_hide_the_one_in_the_robots_room():
    behind = {n: (n, 5.6) for n in range(1, 15)}
    nodes = behind | {"a": (1, 2), "b": (14, 2)}
    graph = RouteGraph(nodes, [*pairwise(behind), ("a", "b"), ("b", 14)])
    plan = LanePlanner(Planner(floor(16, 8, (0, 5, 13, 5.1))), graph).plan((4, 4.5), (8.5, 2))
    assert plan.length == pytest.approx(7)


def test_a_goal_nearer_than_the_lanes_is_driven_to_straight():
    lanes = LanePlanner(Planner(floor(20, 14)), one_way_ring())
    assert lanes.plan((10, 1.5), (9.3, 1.5)).length == pytest.approx(0.7)
    assert lanes.plan((10, 4), (9.3, 4)).length == pytest.approx(36 - 0.7)


@pytest.mark.parametrize("leg", [(10, 4.1), (10, 3.98), (15.98, 3.98)], ids=str)
@pytest.mark.parametrize("robot", [{}, {"footprint": [(0.3, 0.2), (-0.3, 0), (0.3, -0.2)]}])
def test_a_chair_leg_on_a_lane_is_stepped_round(leg, robot):
    grid = floor(20, 14, (*leg, leg[0] + 0.05, leg[1] + 0.05))
    planner = Planner(grid, PlannerConfig(**robot))
    lanes = LanePlanner(planner, one_way_ring())
    plan = lanes.plan((5, 4, 0), (16, 9))
    off_lane = np.minimum(np.abs(plan.poses[:, 1] - 4), np.abs(plan.poses[:, 0] - 16))
    assert planner.is_clear(plan) and 0.1 < off_lane.max() <= 0.75 + 0.1 * bool(robot)
    assert robot or Oracle(grid, planner.config).is_safe(plan.waypoints)
    beside = plan.poses[np.hypot(*(plan.poses[:, :2] - leg).T).argmin()]
    assert lanes.plan(beside, (16, 9)).length < 12.5


def test_a_lane_that_is_really_blocked_is_named():
    lanes = LanePlanner(Planner(floor(20, 14, (10, 2, 10.2, 6))), one_way_ring())
    for goal in (16, 9), (13, 4):
        with pytest.raises(PlanningError, match="blocked: lane 10 from A to B"):
            lanes.plan((5, 4), goal)


def test_lanes_are_closed_and_opened_by_id(tmp_path):
    ring = RouteGraph(dict(enumerate(CORNERS.values())), pairwise((0, 1, 2, 3, 0)))
    (file := tmp_path / "lanes.geojson").write_text(geojson(ring))
    graph = RouteGraph.load(file)
    lanes, ends = LanePlanner(Planner(floor(20, 14)), graph), ((4, 4), (16, 4))
    route = lanes.plan(*ends)
    graph.close("0")
    plan, kept = replan(lanes, *ends, route)
    assert (plan.length, kept, graph.route(0, 1).nodes) == (24, False, [0, 3, 2, 1])
    graph.close((2, 1))
    with pytest.raises(PlanningError, match="closed: lane 0 from 0 to 1"):
        lanes.plan(*ends)
    graph.open(0, (2, 1))
    assert lanes.plan(*ends).length == 12
    with pytest.raises(MapError, match="no lane 77"):
        graph.close(77)


def test_a_closed_lane_is_not_driven_as_if_it_were_floor():
    lanes = LanePlanner(Planner(floor(20, 14)), graph := one_way_ring())
    graph.close(10)
    for start in (12, 4), (4, 8):
        with pytest.raises(PlanningError, match="closed: lane 10"):
            lanes.plan(start, (8, 4))
    assert lanes.plan((12, 4), (4, 8)).length == pytest.approx(4 + 6 + 12 + 2)


def test_many_lanes_behind_a_wall_do_not_hide_the_cheapest():
    behind = {n: (3 + n / 10, 5.6) for n in range(40)}
    graph = RouteGraph(behind | {"a": (1, 1), "b": (14, 1)}, [*pairwise(behind), ("a", "b")])
    lanes = LanePlanner(Planner(floor(16, 8, (0, 5, 13, 5.1))), graph)
    assert lanes.plan((4, 4.5), (8.5, 1)).length == pytest.approx(8)


def test_a_tour_blames_the_stops_in_a_one_way_dead_end():
    nodes = {"W": (2, 5), "M": (10, 5), "E": (28, 5), "N": (10, 15)}
    graph = RouteGraph(nodes, ["WM", "MW", "ME", "EM", "MN"], directed=True)
    lanes, stops = LanePlanner(Planner(floor(30, 20)), graph), [(10, 10), (10, 14), (27, 5)]
    assert lanes.tour((2, 5), stops).order == [2, 0, 1]
    assert lanes.tour((2, 5), stops, return_to_start=True, skip_unreachable=True).order == [2]


@pytest.mark.parametrize("count", [6, 30])
def test_a_tour_over_one_way_lanes_goes_round_once(count):
    angles = np.random.default_rng(0).permutation(count) * math.tau / count + 0.1
    ring = {
        n: (10 + 8 * math.cos(n / 40 * math.tau), 10 + 8 * math.sin(n / 40 * math.tau))
        for n in range(40)
    }
    graph = RouteGraph(ring, [(n, (n - 1) % 40) for n in ring], directed=True)
    stops = 10 + 8 * np.column_stack([np.cos(angles), np.sin(angles)])
    tour = LanePlanner(Planner(floor(20, 20)), graph).tour((18, 10), stops)
    assert tour.order == np.argsort(-angles).tolist() and tour.plan.length < 8.2 * math.tau


@pytest.mark.parametrize("closed", [False, True])
def test_the_order_for_one_way_costs_is_near_the_best(monkeypatch, closed):
    monkeypatch.setattr("planner_node.tours.ordering.EXACT_UP_TO", 0)

    def total(order):
        return sum(costs[a, b] for a, b in pairwise([0, *order, *[0] * closed]))

    ratios = []
    for seed in range(20):
        costs = np.random.default_rng(seed).uniform(1, 10, (7, 7))
        order = visiting_order(costs, closed)
        assert sorted(order) == [1, 2, 3, 4, 5, 6]
        ratios.append(total(order) / min(map(total, permutations(order))))
    assert np.mean(ratios) < 1.03
