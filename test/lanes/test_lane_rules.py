"""Closed and one-way lanes bind the whole of a path, for every robot."""

import math
from itertools import pairwise

import numpy as np
import pytest
from rule_oracle import RuleOracle
from shape_oracle import gears_of, shapely
from shapes import LONG, box, car
from worlds import floor
from zone_sets import EAST, NORTH, SOUTH, WEST, blocked, one_way, slow, zone_set

from planner_node import Planner, PlannerConfig, PlanningError, Reason, RouteGraph
from planner_node.lanes import LanePlanner
from planner_node.tracking import replan

CAR = box(-0.2, 0.8, 0.3)
ROBOTS = {
    "round": {},
    "differential": {"footprint": LONG},
    "large differential": {"footprint": box(-0.8, 0.8, 0.45)},
    "omni": {"footprint": LONG, "motion_model": "omni", "allow_reversing": True},
    "forklift": {"footprint": box(-0.3, 1.2, 0.4), **car(0.8)},
    "car": {"footprint": CAR, **car(1.0)},
    "forward car": {"footprint": CAR, **car(1.0, allow_reversing=False)},
}
every_robot = pytest.mark.parametrize("robot", ROBOTS)

OPEN = floor(16, 10, resolution=0.1)
WALLS = (0, 0, 16, 1.1), (0, 8.9, 16, 10), (0, 0, 1.1, 10), (14.9, 0, 16, 10)
AISLES = floor(16, 10, (2.9, 2.9, 13.1, 7.1), *WALLS)  # 1.8 m wide, along the ring


def ring(directed=False):
    corners = {"SW": (2, 2), "SE": (14, 2), "NE": (14, 8), "NW": (2, 8)}
    return RouteGraph(corners, pairwise([*corners, "SW"]), directed=directed)


def closed(graph, *lanes):
    """In both directions."""
    graph.close(*(way for lane in lanes for way in (tuple(lane), tuple(lane[::-1]))))
    return graph


class Site:
    """A planner over lanes, each of whose plans is judged."""

    def __init__(self, grid, graph, robot, *zones):
        planner = Planner(grid, PlannerConfig(**ROBOTS[robot], max_planning_time=120.0))
        planner.update_zones(zone_set(zones))
        self.lanes = LanePlanner(planner, graph)
        self.oracle = RuleOracle(grid, planner.config, zones, graph)

    def plan(self, start, goal):
        plan = self.lanes.plan(start, goal)
        self.oracle.check_path(plan, start, goal)
        assert not plan.goal_moved
        return plan

    def refuses(self, start, goal, naming=None):
        with pytest.raises(PlanningError, match=naming) as raised:
            self.lanes.plan(start, goal)
        assert raised.value.reason is Reason.NO_PATH

    def off_lanes(self, plan):
        """The most, in metres."""
        graph = self.lanes.graph
        lines = [(graph.nodes[a], graph.nodes[b]) for a, b, _ in graph.unclosed_lanes()]
        return shapely.distance(
            shapely.multilinestrings(lines), shapely.points(plan.poses[:, :2])
        ).max()


def test_a_car_that_cannot_turn_round_does_not_drive_through_a_closed_lane():
    site = Site(AISLES, closed(ring(), ("SE", "NE")), "forward car")
    site.refuses((5, 2, EAST), (5, 8, WEST), "SE to NE")


def test_a_car_that_cannot_turn_round_does_not_drive_a_one_way_ring_the_wrong_way():
    site = Site(AISLES, ring(directed=True), "forward car")
    site.refuses((11, 2, WEST), (11, 8, EAST))
    assert site.plan((5, 2, EAST), (5, 8, WEST)).length == pytest.approx(23, abs=1)


@pytest.mark.parametrize("robot", ["round", "differential", "omni", "car"])
def test_a_robot_that_can_go_the_other_way_round_a_closed_lane_does(robot):
    site = Site(AISLES, closed(ring(), ("SE", "NE")), robot)
    assert site.plan((5, 2, EAST), (5, 8, WEST)).length < 16  # 12 m, and turning round twice


@every_robot
def test_a_closed_stretch_on_open_floor_is_left_for_its_bypass(robot):
    nodes = {"W": (1, 4), "A": (7, 4), "B": (9, 4), "E": (15, 4), "C": (7, 6), "D": (9, 6)}
    graph = closed(RouteGraph(nodes, [*pairwise("WABE"), *pairwise("ACDB")]), "AB")
    site, ends = Site(OPEN, graph, robot), ((3, 4, EAST), (13, 4, EAST))
    assert site.plan(*ends).poses[:, 1].max() > 5.25
    closed(graph, "CD")
    site.refuses(*ends, "closed")


@every_robot
def test_a_lane_that_a_closure_cuts_off_is_not_joined_across_the_floor(robot):
    nodes = {"A": (2, 2), "B": (8, 2), "C": (10.5, 2), "D": (8, 8), "E": (10.5, 8)}
    site = Site(OPEN, closed(RouteGraph(nodes, ["AB", "BC", "BD", "CE"]), "BC"), robot)
    site.refuses((3, 2, EAST), (10.5, 6, NORTH), "closed")
    site.refuses((10.5, 6, SOUTH), (3, 2, WEST), "closed")


@every_robot
@pytest.mark.parametrize("start", [(8, 3, SOUTH), (7, 3, EAST), (14, 5, SOUTH)], ids=str)
def test_a_goal_on_a_closed_lane_is_refused(robot, start):
    with pytest.raises(PlanningError, match="closed"):
        Site(OPEN, closed(ring(), ("SW", "SE")), robot).lanes.plan(start, (8, 2, EAST))


@pytest.mark.parametrize("robot", ["large differential", "car", "forward car"])
def test_turning_round_at_either_end_is_priced(robot):
    plan = Site(AISLES, ring(), robot).plan((7, 2, EAST), (7, 8, WEST))
    assert plan.length == pytest.approx(19.3, abs=0.8) and gears_of(plan.poses) == [1]


def test_a_goal_just_before_a_merge_is_reached_by_its_own_branch():
    nodes = {"S": (1, 5), "F": (4, 5), "N": (7, 8), "M": (11, 5), "E": (15, 5)}
    graph = RouteGraph(nodes, ["SF", "FM", "FN", "NM", "ME"], directed=True)
    site = Site(OPEN, graph, "forward car")
    plan = site.plan((2, 5, EAST), (11 - 0.32, 5 + 0.24, math.atan2(-3, 4)))
    assert plan.poses[:, 1].max() > 7.25 and site.off_lanes(plan) < 0.5 and plan.length < 11


@every_robot
@pytest.mark.parametrize("other", [(8, 1), (8, 4.98)], ids=["crossing", "dead end"])
def test_it_joins_a_lane_that_leads_to_the_goal_though_another_is_nearer(robot, other):
    nodes = {"W": (1, 5), "E": (15, 5), "S": other, "N": (8, 9)}
    site = Site(OPEN, RouteGraph(nodes, ["WE", "SN"], directed=True), robot)
    assert site.plan((8.02, 5.05, EAST), (13, 5, EAST)).length < 5.1


@every_robot
@pytest.mark.parametrize("degrees", [90, 40, 15])
def test_an_open_lane_may_cross_a_closed_one(robot, degrees):
    x, y = 4 * math.cos(math.radians(degrees)), 4 * math.sin(math.radians(degrees))
    nodes = {"W": (1, 5), "E": (15, 5), "S": (8 - x, 5 - y), "N": (8 + x, 5 + y)}
    site = Site(OPEN, closed(RouteGraph(nodes, ["WE", "SN"]), "SN"), robot)
    assert site.plan((3, 5, EAST), (13, 5, EAST)).length == pytest.approx(10)


@every_robot
def test_opposite_lanes_half_a_metre_apart_are_each_driven(robot):
    nodes = {"A": (1, 5), "B": (15, 5), "C": (15, 5.5), "D": (1, 5.5)}
    site = Site(OPEN, RouteGraph(nodes, ["AB", "CD"], directed=True), robot)
    assert site.plan((3, 5, EAST), (13, 5, EAST)).length == pytest.approx(10)
    assert site.plan((13, 5.5, WEST), (3, 5.5, WEST)).length == pytest.approx(10)


@pytest.mark.parametrize("robot", ["round", "omni", "car"])
def test_a_robot_goes_back_half_a_metre_on_a_one_way_lane_and_no_more(robot):
    site = Site(AISLES, ring(directed=True), robot)
    assert site.plan((8.4, 2, EAST), (8, 2, EAST)).length == pytest.approx(0.4)
    assert site.plan((8.6, 2, EAST), (8, 2, EAST)).length > 32


@every_robot
def test_a_lane_that_closes_is_finished_by_a_robot_on_it_and_avoided_by_one_before_it(robot):
    site, goal = Site(OPEN, graph := ring(), robot), (14, 5, NORTH)
    route = site.plan((2, 4.5, SOUTH), goal)
    closed(graph, ("SW", "SE"))
    for start, is_on_it in ((6, 2, EAST), True), ((2, 4.5, SOUTH), False):
        plan, _ = replan(site.lanes, start, goal, route)
        site.oracle.check_path(plan, start, goal)
        assert (plan.length < 11.1) if is_on_it else (plan.poses[:, 1].max() > 7.5)


@every_robot
@pytest.mark.parametrize(
    "zone",
    [blocked((7, 0, 9, 4)), one_way((7, 0, 9, 4), WEST), slow((4, 0, 12, 4), 0.1)],
    ids=lambda zone: zone["zoneType"],
)
def test_zones_bind_and_weigh_on_lanes_too(robot, zone):
    plan = Site(OPEN, ring(), robot, zone).plan((2, 4, NORTH), (14, 4, SOUTH))
    assert plan.poses[:, 1].max() > 7.5 and plan.length < 20.1


@every_robot
@pytest.mark.parametrize("degrees", [65, 80, 90])
def test_a_lane_that_crosses_a_one_way_aisle_leads_to_a_goal_in_it(robot, degrees):
    yaw = math.radians(degrees)
    first, start, goal, last = (
        (5 + along * math.cos(yaw), 1.5 + along * math.sin(yaw), yaw) for along in (0, 0.7, 4, 7)
    )
    graph = RouteGraph({"A": first, "B": last}, ["AB"], directed=True)
    site = Site(OPEN, graph, robot, one_way((0, 4, 16, 7), EAST))
    assert site.plan(start, goal).length == pytest.approx(3.3, abs=0.1)


@every_robot
def test_a_tour_keeps_the_lanes_rules_on_every_leg(robot):
    site = Site(OPEN, ring(directed=True), robot)
    stops = [(5, 2, EAST), (6, 8, WEST), (11, 2, EAST), (14, 5, NORTH)]
    tour = site.lanes.tour((8, 2, EAST), stops)
    site.oracle.check_clearance(tour.plan.poses * np.array([1, 1, robot != "round"]))
    assert tour.order == [2, 3, 1, 0] and tour.plan.length < 33.1


def test_a_closure_is_not_got_round_by_the_floor_between_two_lanes():
    nodes = {"A": (1, 4), "B": (7, 4), "C": (9, 4), "D": (15, 4), "P": (1, 6), "Q": (15, 6)}
    graph = closed(RouteGraph(nodes, ["AB", "BC", "CD", "PQ", "QD"]), "BC")
    site = Site(OPEN, graph, "round")
    site.refuses((3, 4, EAST), (13, 4, EAST), "closed")
    site.refuses((13, 4, WEST), (3, 4, WEST), "closed")


@pytest.mark.parametrize("robot", ["round", "differential"])
def test_a_detour_keeps_out_of_the_oncoming_lane(robot):
    grid = floor(20, 6, (0, 0, 20, 1.4), (9.75, 0, 10.25, 2.15))
    nodes = {"A": (2, 2), "B": (18, 2), "C": (18, 3.3), "D": (2, 3.3)}
    site = Site(grid, RouteGraph(nodes, pairwise("ABCDA"), directed=True), robot)
    assert site.plan((3, 2, EAST), (17, 2, EAST)).length < 14.5


def test_a_zone_weighs_only_on_the_part_of_a_lane_that_is_driven():
    site = Site(OPEN, ring(), "round", slow((3, 0, 5, 4), 0.1))
    assert site.plan((6, 2, EAST), (10, 8, WEST)).cost == pytest.approx(18)


def test_a_closed_lane_is_finished_where_an_open_one_crosses_it():
    nodes = {"W": (1, 5), "M": (12, 5), "E": (15, 5), "S": (8, 1), "N": (8, 9)}
    graph = closed(RouteGraph(nodes, ["WM", "ME", "SN"]), "WM")
    assert Site(OPEN, graph, "round").plan((8.02, 5.05, EAST), (14, 5, EAST)).length < 6.1


def test_a_car_that_faces_against_its_lane_steers_off_it_within_the_half_metre():
    graph = RouteGraph({"W": (1, 3), "E": (15, 3)}, ["WE"], directed=True)
    assert Site(OPEN, graph, "forward car").plan((6, 3, WEST - 0.25), (13, 3, EAST)).length < 14


def test_a_car_at_the_mouth_of_a_closed_lane_is_not_on_it():
    nodes = {"W": (1, 2), "A": (9, 2), "B": (11, 2), "E": (15, 2)}
    graph = closed(RouteGraph(nodes, pairwise("WABE")), "AB")
    Site(OPEN, graph, "car").refuses((9, 2, EAST), (13, 2, EAST), "closed")
