"""What each kind of zone, a speed mask and `keep_side` do to a path."""

import logging
import math
from itertools import product

import numpy as np
import pytest
from promises import turns
from rule_oracle import DirectedGrid, RuleOracle, outline
from rule_worlds import random_map, random_place, random_zones
from shape_oracle import gears_of, shapely
from shapes import LONG, box, car, drawn_in_metres
from worlds import floor
from zone_sets import (
    EAST,
    NORTH,
    SOUTH,
    WEST,
    blocked,
    entry,
    one_way,
    penalty,
    priority,
    slow,
    strip,
    two_way,
    zone_set,
)

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason
from planner_node.tracking import Itinerary, replan

CAR = box(-0.2, 0.8, 0.3)
ROBOTS = {
    "round": {},
    "differential": {"footprint": LONG, "allow_reversing": True},
    "omni": {"footprint": LONG, "motion_model": "omni", "allow_reversing": True},
    "car": {"footprint": CAR, **car(1.0)},
    "forward car": {"footprint": CAR, **car(1.0, allow_reversing=False)},
}
BACKING_ROBOTS = "round", "differential", "omni", "car"
every_robot = pytest.mark.parametrize("robot", ROBOTS)

OPEN = floor(16, 10, resolution=0.1)
HALL = floor(16, 4, (0, 0, 16, 0.5), (0, 3.5, 16, 4))  # 3 m wide, about y = 2
RING = floor(16, 10, (3, 3, 13, 7), resolution=0.1)
SOUTH_SIDE, NORTH_SIDE = (5, 0, 11, 3), (5, 7, 11, 10)


class Site:
    """A planner, each of whose plans is judged."""

    def __init__(self, grid, *zones, robot="round", **parameters):
        config = PlannerConfig(**{"max_planning_time": 120.0} | ROBOTS[robot] | parameters)
        self.planner = Planner(grid, config)
        self.change(*zones)

    def change(self, *zones):
        self.planner.update_zones(zone_set(zones))
        self.oracle = RuleOracle(self.planner.grid, self.planner.config, zones)

    def plan(self, start, goal):
        plan = self.planner.plan(start, goal)
        self.oracle.check_path(plan, start, goal)
        assert self.planner.is_clear(plan) and self.planner.is_clear(plan.poses)
        assert self.planner.cost_of(plan) == pytest.approx(plan.cost, rel=1e-3)
        return plan

    def refuses(self, start, goal, naming, reason=Reason.NO_PATH):
        with pytest.raises(PlanningError, match=naming) as raised:
            self.planner.plan(start, goal)
        assert raised.value.reason is reason

    def rate(self, start, goal):
        """The cost of a metre of the straight line."""
        return self.planner.cost_of([start, goal]) / math.dist(start[:2], goal[:2])


def turning(plan):
    """All the degrees through which the velocity turns."""
    places = plan.poses[:, :2]
    return sum(turns(places[np.append(True, np.diff(places, axis=0).any(axis=1))]))


def least_cost(planner, ends):
    try:
        return planner.plan(*ends).cost
    except PlanningError as error:
        assert error.reason is Reason.NO_PATH
        return math.inf


def y_at(plan, x):
    return plan.poses[np.abs(plan.poses[:, 0] - x).argmin(), 1]


# One-way zones


@every_robot
def test_one_trip_round_a_ring_with_a_one_way_side_goes_the_long_way(robot):
    site = Site(RING, one_way(SOUTH_SIDE, EAST), robot=robot)
    assert site.plan((3, 1.5, EAST), (13, 1.5, EAST)).length == pytest.approx(10, abs=0.05)
    assert y_at(back := site.plan((14.5, 2, NORTH), (1.5, 2, SOUTH)), 8) > 7
    assert back.length < 25


@pytest.mark.parametrize("robot", ["round", "differential", "omni"])
@pytest.mark.parametrize("limitation", ["RESTRICTED", "STRICT"])
def test_a_goal_against_the_arrow_of_a_wide_zone_is_not_reached_by_tacking(robot, limitation):
    site = Site(OPEN, one_way((2, 2, 14, 8), EAST, limitation), robot=robot)
    plan = site.plan((10.5, 5, EAST), (5.5, 5, EAST))
    assert np.abs(plan.poses[:, 1] - 5).max() >= 3
    assert turning(plan) < 365
    site.change(one_way((-1, -1, 17, 11), EAST, limitation, "hall"))
    site.refuses((10.5, 5, EAST), (5.5, 5, EAST), "hall")


@pytest.mark.parametrize("robot", BACKING_ROBOTS)
@pytest.mark.parametrize("passed", [0.1, 0.49])
def test_a_robot_may_go_back_to_a_goal_that_it_has_just_passed(robot, passed):
    site = Site(RING, one_way(SOUTH_SIDE, EAST), robot=robot)
    assert site.plan((8 + passed, 1.5, EAST), (8, 1.5, EAST)).length == pytest.approx(passed)


@every_robot
@pytest.mark.parametrize(("passed", "limitation"), [(0.1, "STRICT"), (0.55, "RESTRICTED")])
def test_it_goes_round_if_it_is_farther_past_or_the_zone_is_strict(robot, passed, limitation):
    site = Site(RING, one_way(SOUTH_SIDE, EAST, limitation), robot=robot)
    assert site.plan((8 + passed, 1.5, EAST), (8, 1.5, EAST)).length > 28


def test_a_car_that_cannot_back_up_goes_round_to_a_goal_that_it_has_just_passed():
    site = Site(RING, one_way(SOUTH_SIDE, EAST), robot="forward car")
    assert site.plan((8.1, 1.5, EAST), (8, 1.5, EAST)).length > 28
    site.refuses((8.3, 1.5, WEST), (8, 1.5, WEST), "zone")


@pytest.mark.parametrize("robot", BACKING_ROBOTS)
def test_the_half_metre_does_not_open_a_short_zone_to_through_traffic(robot):
    site = Site(HALL, one_way((8, 0, 8.2, 4), EAST, name="gate"), robot=robot)
    site.refuses((12, 2, WEST), (4, 2, WEST), "gate")
    site.refuses((12, 2, WEST), (7.9, 2, WEST), "gate")
    site.refuses((8.3, 2, WEST), (4, 2, WEST), "gate")


@every_robot
def test_a_one_way_dead_end_is_named_and_no_other_zone(robot):
    grid = floor(12, 6, (6, 0, 12, 2), (6, 4, 12, 6), resolution=0.1)
    zones = one_way((0, 5, 2, 6), NORTH, name="corner"), one_way((6, 2, 12, 4), EAST, name="spur")
    site = Site(grid, *zones, robot=robot)
    assert site.plan((2, 3, EAST), (10, 3, EAST)).length == pytest.approx(8, abs=0.05)
    site.refuses((10, 3, EAST), (2, 3, WEST), "^(?!.*corner).*spur")


@every_robot
@pytest.mark.parametrize("thickness", [0.05, 0.004])
@pytest.mark.parametrize("slant", [0, 22, 45])
def test_a_thin_zone_does_not_leak(robot, thickness, slant):
    lean = 3 * math.tan(math.radians(slant))
    area = strip((8.01 + lean, -1), (8.01 - lean, 5), thickness)
    site = Site(HALL, one_way(area, math.radians(slant), name="line"), robot=robot)
    assert site.plan((3, 2, EAST), (13, 2, EAST)).length < 10.2
    site.refuses((13, 2, WEST), (3, 2, WEST), "line")


@every_robot
@pytest.mark.parametrize("limitation", ["SOFT", "RESTRICTED", "STRICT"])
def test_a_slanted_aisle_is_driven_with_no_zigzag(robot, limitation):
    angle = math.radians(22)
    start, goal, *ends = ((s * math.cos(angle), s * math.sin(angle), angle) for s in (0, 9, -2, 11))
    bounds, aisle = (-3, -2, 12, 6), strip(*ends, 1.8)
    grid = drawn_in_metres(bounds, shapely.box(*bounds) - shapely.Polygon(aisle))
    plan = Site(grid, one_way(aisle, angle, limitation), robot=robot).plan(start, goal)
    assert plan.length < 9.01 and turning(plan) < 5


@every_robot
@pytest.mark.parametrize("edge", [2, 2.025, 2.01], ids=["cells' edges", "centres", "between"])
def test_two_zones_that_share_an_edge_leave_no_gap(robot, edge):
    halves = one_way((6, 0, 10, edge), EAST, name="half 1"), one_way((6, edge, 10, 4), EAST)
    site = Site(HALL, *halves, robot=robot)
    site.refuses((13, edge, WEST), (3, edge, WEST), "DIRECTED")
    assert site.planner.first_unsafe([(13, edge, WEST), (3, edge, WEST)]) == pytest.approx(3, 1e-2)
    assert site.plan((3, edge, EAST), (13, edge, EAST)).length == pytest.approx(10)


@every_robot
def test_two_opposite_zones_make_a_road_whose_middle_line_is_not_hugged(robot):
    halves = one_way((4, 0, 12, 2), EAST), one_way((4, 2, 12, 4), WEST)
    site = Site(HALL, *halves, robot=robot)
    assert y_at(site.plan((1.5, 2.6, EAST), (14.5, 2.6, EAST)), 8) < 1.8
    assert y_at(site.plan((14.5, 1.4, WEST), (1.5, 1.4, WEST)), 8) > 2.2


@pytest.mark.parametrize("robot", ["car", "differential", "omni"])
def test_the_arrow_binds_the_velocity_and_not_the_heading(robot):
    site = Site(floor(16, 0.9), one_way((0, 0, 16, 1), EAST, name="aisle"), robot=robot)
    site.refuses((10, 0.45, EAST), (7, 0.45, EAST), "aisle")
    assert gears_of(site.plan((7, 0.45, WEST), (10, 0.45, WEST)).poses) == [-1]


@every_robot
def test_a_kept_route_is_dropped_when_its_zone_is_reversed(robot):
    site, goal = Site(RING, one_way(SOUTH_SIDE, EAST), robot=robot), (14.5, 4, NORTH)
    route = site.plan((1.5, 3, SOUTH), goal)
    assert y_at(route, 8) < 3 and replan(site.planner, route.poses[5], goal, route)[1]
    site.change(one_way(SOUTH_SIDE, WEST))
    assert site.planner.first_unsafe(route) < 5.5 and site.planner.cost_of(route) == math.inf
    plan, is_kept = replan(site.planner, tuple(route.poses[5]), goal, route)
    site.oracle.check_clearance(plan.poses * (1, 1, robot != "round"))
    assert not is_kept and y_at(plan, 8) > 7


@pytest.mark.parametrize(
    ("zone", "limitation", "allowed"),
    [
        (one_way, "SOFT", range(0, 181)),
        (one_way, "RESTRICTED", range(0, 91)),
        (one_way, "STRICT", range(0, 46)),
        (two_way, "SOFT", range(0, 181)),
        (two_way, "RESTRICTED", [*range(0, 46), *range(135, 181)]),
    ],
)
@pytest.mark.parametrize("arrow", [EAST, 0.4, -2.0])
def test_each_limitation_has_its_angle_and_leaving_the_arrow_costs(
    zone, limitation, allowed, arrow
):
    site = Site(OPEN, zone((0, 0, 16, 10), arrow, limitation))
    for degrees, side in product([0, 20, 44, 46, 89, 91, 134, 136, 180], [1, -1]):
        off = side * math.radians(degrees)
        rate = site.rate((8, 5), (8 + 3 * math.cos(arrow + off), 5 + 3 * math.sin(arrow + off)))
        extra = 1 - math.cos(off) * abs(math.cos(off)) if zone is one_way else math.sin(off) ** 2
        assert rate == pytest.approx(1 + extra if degrees in allowed else math.inf, abs=0.02)


@every_robot
def test_a_soft_zone_is_avoided_where_that_is_cheap_and_is_otherwise_driven_against(robot):
    site = Site(RING, one_way((3, 0, 13, 3), WEST, "SOFT"), robot=robot)
    assert y_at(site.plan((1.5, 4.5, NORTH), (14.5, 4.5, SOUTH)), 8) > 7
    site = Site(HALL, one_way((5, 0, 11, 4), WEST, "SOFT"), robot=robot)
    assert site.plan((3, 2, EAST), (13, 2, EAST)).length == pytest.approx(10, abs=0.05)


@every_robot
def test_a_restricted_zone_may_be_crossed_and_a_strict_one_is_crossed_at_a_slant(robot):
    ends = (8, 1.5, NORTH), (8, 8.5, NORTH)
    site = Site(OPEN, one_way((-1, 4, 17, 6), EAST), robot=robot)
    assert site.plan(*ends).length == pytest.approx(7, abs=0.05)
    site.change(one_way((-1, 4, 17, 6), EAST, "STRICT"))
    assert 7.6 < site.plan(*ends).length < 12


@every_robot
@pytest.mark.parametrize("border", [5, 5.05, 5.03], ids=["cells' edges", "centres", "between"])
def test_ends_may_lie_exactly_on_a_border(robot, border):
    left, right = border, border + 6
    site = Site(RING, one_way((left, 0, right, 3), EAST), robot=robot)
    for start, goal in [
        ((left, 1.5, EAST), (right, 1.5, EAST)),
        ((left, 1.5, WEST), (left - 3, 1.5, WEST)),
        ((right + 3, 1.5, WEST), (right, 1.5, WEST)),
    ]:
        assert site.plan(start, goal).length == pytest.approx(math.dist(start, goal), abs=0.05)
    assert site.plan((right, 1.5, EAST), (left, 1.5, EAST)).length > 24


@every_robot
@pytest.mark.parametrize("yaw", [math.pi / 2, 0.6, -2.5])
def test_zones_are_in_the_frame_of_the_map_and_not_of_its_cells(robot, yaw):
    grid = OccupancyMap(RING.data, RING.resolution, (-7.3, 20.1, yaw))

    def placed(x, y, heading=0.0):
        return *map(float, grid.to_world(x * 10, y * 10)), math.remainder(heading + yaw, math.tau)

    site = Site(
        grid, one_way(strip(placed(5, 1.5), placed(11, 1.5), 3), yaw, "STRICT"), robot=robot
    )
    assert site.plan(placed(3, 1.5), placed(13, 1.5)).length == pytest.approx(10, abs=0.05)
    assert 20 < site.plan(placed(14.5, 2, NORTH), placed(1.5, 2, SOUTH)).length < 25


def test_the_cost_matrix_has_a_direction():
    zones = [one_way(SOUTH_SIDE, EAST), slow(NORTH_SIDE, 0.5), one_way((0, 4, 3, 6), SOUTH)]
    planner = Site(RING, *zones).planner
    steps, cells = (
        DirectedGrid(RING, planner.config, zones),
        [(15, 30), (15, 80), (15, 130), (85, 80)],
    )
    costs = planner.cost_matrix([steps.centre(*cell) for cell in cells])
    expected = [[steps.optima(a)[1][b] for b in cells] for a in cells]
    assert costs == pytest.approx(np.array(expected), rel=1e-3)
    assert costs[2, 0] > 2 * costs[0, 2]


def test_what_lies_behind_a_one_way_gate_is_out_of_reach():
    planner = Site(HALL, one_way((8, 0, 9, 4), EAST)).planner
    assert planner.cost_matrix([(4, 2), (12, 2)]) == pytest.approx(
        np.array([[0, 8], [math.inf, 0]]), abs=0.1
    )
    assert planner.reachable_from((4, 2))[40, 240] and not planner.reachable_from((12, 2))[40, 80]


@every_robot
def test_a_tour_goes_once_round_a_one_way_ring(robot):
    site = Site(RING, one_way(SOUTH_SIDE, EAST), one_way(NORTH_SIDE, WEST), robot=robot)
    stops = [(6, 1.5, EAST), (7, 8.5, WEST), (10, 1.5, EAST), (10, 8.5, WEST)]
    tour = site.planner.tour((8, 1.5, EAST), stops, return_to_start=True)
    site.oracle.check_clearance(tour.plan.poses * (1, 1, robot != "round"))
    assert tour.order == [2, 3, 1, 0] and tour.plan.length < 38


@every_robot
def test_a_tour_leaves_what_lies_behind_a_one_way_gate_for_last(robot):
    grid = floor(12, 6, resolution=0.1)
    site = Site(grid, one_way((8, 0, 9, 6), EAST, name="gate"), robot=robot)
    start, stops = (7, 3, WEST), [(10, 3), (3, 3)]
    assert site.planner.tour(start, stops).order == [1, 0]
    with pytest.raises(PlanningError, match="gate"):
        site.planner.tour(start, stops, return_to_start=True)


@pytest.mark.parametrize("algorithm", ["jps", "hierarchical"])
def test_an_algorithm_that_cannot_obey_is_refused_by_name(algorithm):
    with pytest.raises((PlanningError, ValueError), match=algorithm):
        Site(RING, one_way(SOUTH_SIDE, WEST), algorithm=algorithm).plan((3, 1.5), (13, 1.5))
    with pytest.raises((PlanningError, ValueError), match=algorithm):
        Site(RING, keep_side="right", algorithm=algorithm).plan((3, 1.5), (13, 1.5))


# Closed zones


@every_robot
def test_a_start_in_a_blocked_zone_is_refused_but_one_in_a_keepout_mask_is_led_out(robot):
    site, ends = Site(OPEN, blocked((4, 4, 6, 6), "stairs"), robot=robot), ((5.7, 5, 0), (12, 5, 0))
    site.refuses(*ends, "stairs", Reason.START_OCCUPIED)
    assert site.planner.first_unsafe(ends) == 0
    site.change()
    site.planner.update_keepout(floor(16, 10, (4, 4, 6, 6), resolution=0.1))
    assert site.planner.plan(*ends).way_out > 0


def test_the_way_out_of_a_keepout_mask_keeps_to_the_arrow():
    site = Site(OPEN, one_way((0, 0, 16, 10), WEST))
    site.planner.update_keepout(floor(16, 10, (3.5, 0, 6, 10), resolution=0.1))
    assert site.plan((5.7, 5), (1, 5)).way_out > 2.2


@every_robot
def test_a_blocked_zone_that_holds_the_goal_or_bars_the_way_is_named(robot):
    site = Site(HALL, blocked((7, 0, 10, 4), "spill"), robot=robot)
    site.refuses((3, 2, EAST), (8.5, 2, EAST), "spill", Reason.GOAL_OCCUPIED)
    site.refuses((3, 2, EAST), (13, 2, EAST), "spill")


@pytest.mark.parametrize("robot", ["differential", "omni", "car"])
def test_the_outline_of_a_long_body_stays_out_of_a_blocked_zone(robot):
    """A spin at the start would swing its tail through the zone."""
    zone = blocked([(3, 5.45), (9.03, 5.45), (7.5, 8), (3, 8)])
    site = Site(OPEN, zone, robot=robot, footprint=box(-1.5, 0.4, 0.3), cost_penalty=0)
    assert not site.planner.is_clear([(6, 5, EAST), (6, 5, SOUTH)])
    for goal in (6, 2, SOUTH), (10, 8, NORTH):
        assert not site.plan((6, 5, EAST), goal).goal_moved


@pytest.mark.parametrize("kind", ["RELEASE", "LINE_GUIDED", "COORDINATED_REPLANNING", "ACTION"])
def test_zones_for_a_fleet_manager_are_closed_or_ignored_and_logged_once(kind, caplog):
    zone = entry(kind, SOUTH_SIDE, "lift")
    with caplog.at_level(logging.INFO, "planner_node"):
        site = Site(RING, zone)
        for more in [], [slow((0, 9, 1, 10), 0.5)]:
            site.change(zone, *more)
            assert (y_at(site.plan((3, 1.5), (13, 1.5)), 8) < 3) == (kind == "ACTION")
    assert len([text for text in caplog.messages if "lift" in text and kind in text]) == 1


# Slow, dear and preferred zones


@every_robot
@pytest.mark.parametrize(("speed", "goes_round"), [(0.25, True), (0.8, False)])
def test_ten_slow_metres_are_weighed_against_twenty_round(robot, speed, goes_round):
    site = Site(RING, slow((3, 0, 13, 3), speed), robot=robot)
    assert (y_at(site.plan((1.5, 1.5, EAST), (14.5, 1.5, EAST)), 8) > 7) == goes_round


@pytest.mark.parametrize(("robot", "body"), [("round", 0.44), ("differential", 1), ("car", 1)])
def test_a_metre_is_slow_while_any_of_the_body_is_inside(robot, body):
    site = Site(floor(16, 10), slow((6, 0, 10, 5), 0.5), robot=robot, max_speed=1.5)
    assert site.rate((3, 3, 0), (13, 3, 0)) * 10 == pytest.approx(10 + 2 * (4 + body), abs=0.25)
    assert site.rate((7, 5.15, 0), (9, 5.15, 0)) == pytest.approx(3)
    assert site.rate((7, 5.45, 0), (9, 5.45, 0)) == pytest.approx(1)


A, B, ELSEWHERE = (2, 2, 10, 8), (4, 1, 12, 7), (14, 0, 16, 1)


@pytest.mark.parametrize(
    ("zones", "rate"),
    [
        ([slow(A, 0.5), slow(B, 0.25)], 4),
        ([slow(A, 3.0)], 1),
        ([penalty(A, 0.5), penalty(B, 0.75)], 4),
        ([penalty(A, 0)], 1),
        ([penalty(A, 1)], 1000),
        ([priority(A, 1)], 1),
        ([priority(ELSEWHERE, 1)], 3),
        ([priority(A, 1), priority(B, 0.5)], 1.5),
        ([priority(A, 1), penalty(B, 0.5)], 6),
        ([slow(A, 0.5), penalty(B, 0.5)], 4),
        ([slow(A, 0.5), one_way(B, WEST, "SOFT")], 6),
        ([priority(A, 1), blocked(B)], math.inf),
    ],
    ids=lambda value: "+".join(z["zoneType"] for z in value) if isinstance(value, list) else None,
)
@pytest.mark.parametrize("robot", ["round", "car"])
def test_zones_overlap_as_the_standard_says_in_either_order(zones, rate, robot):
    for order in zones, zones[::-1]:
        assert Site(OPEN, *order, robot=robot).rate((6, 5, 0), (8, 5, 0)) == pytest.approx(rate)


@every_robot
def test_a_penalty_of_1_is_a_last_resort(robot):
    site = Site(RING, penalty((8, 0, 8.5, 3), 1), robot=robot)
    ends = (1.2, 1.5, EAST), (14.6, 1.5, EAST)
    assert y_at(site.plan(*ends), 8) > 7
    site.change(penalty((8, 0, 8.5, 3), 1), blocked(NORTH_SIDE))
    assert site.plan(*ends).length == pytest.approx(13.4, abs=0.1)


@every_robot
def test_a_priority_zone_draws_the_path_to_it(robot):
    site = Site(OPEN, priority((2, 6, 14, 7), 1), robot=robot)
    assert 6 <= y_at(site.plan((1.5, 4.5, EAST), (14.5, 4.5, EAST)), 8) <= 7


@every_robot
def test_a_speed_mask_is_weighed_until_it_is_taken_away(robot):
    site, ends = Site(RING, robot=robot), ((1.5, 1.5, EAST), (14.5, 1.5, EAST))
    for value, goes_round in (75, True), (20, False), (-1, False), (75, True), (None, False):
        mask = value and floor(16, 10, (3, 0, 13, 3, value), resolution=0.25)
        site.planner.update_speed_mask(mask)
        assert (y_at(site.plan(*ends), 8) > 7) == goes_round


@pytest.mark.parametrize(
    ("value", "filter_info", "rate"),
    [
        (75, {}, 4),
        (0, {}, 1),
        (-1, {}, 1),
        (25, {"base": 0, "multiplier": 2}, 2),
        (50, {"base": 0, "multiplier": 0.01, "is_percent": False}, 4),
    ],
)
def test_a_speed_mask_is_read_as_its_filter_reads_it(value, filter_info, rate):
    site = Site(OPEN, max_speed=2.0)
    mask = OccupancyMap(np.full((8, 8), value), 0.5, (9, 3, math.pi / 2))  # x from 5 to 9
    site.planner.update_speed_mask(mask, **filter_info)
    assert (site.rate((6, 5), (8, 5)), site.rate((10, 5), (12, 5))) == pytest.approx((rate, 1))
    site.change(slow(A, 2 / 3))
    assert site.rate((6, 5), (8, 5)) == pytest.approx(max(rate, 3))


# Changes


@pytest.mark.parametrize("robot", ["round", "differential", "car"])
@pytest.mark.parametrize("seed", range(3))
def test_a_planner_whose_zones_changed_plans_as_a_fresh_one_does(robot, seed):
    def answers(planner):
        planner.prepare()
        for ends in requests:
            try:
                yield planner.plan(*ends).poses.tolist()
            except PlanningError as error:
                yield error.summary

    random, zones = np.random.default_rng(seed), []
    grid, side = random_map(random, False, 4), ["none", "right", "none"][seed]
    site = Site(grid, robot=robot, keep_side=side)
    requests = [[(*random_place(random, grid), 0.0) for _ in range(2)] for _ in range(4)]
    for _ in range(4):
        zones = random_zones(random, grid, 2, [zone for zone in zones if random.random() < 0.6])
        site.change(*zones)
        fresh = Site(grid, *zones, robot=robot, keep_side=side)
        assert list(answers(site.planner)) == list(answers(fresh.planner))
    site.planner.update_zones(None)
    assert list(answers(site.planner)) == list(answers(Planner(grid, site.planner.config)))


@pytest.mark.parametrize("seed", range(3))
def test_landmarks_cost_nothing_while_the_map_and_every_rule_change(seed):
    """The oracle has no costs for a side, so textbook A* on a fresh planner is the measure."""
    random, zones, mask = np.random.default_rng(seed), [], None
    grid, side = random_map(random, True, 8), ["right", "left", "none"][seed % 3]
    planner = Site(grid, keep_side=side, smoothing="none").planner
    planner.prepare()
    for step in range(4):
        cells, (row, column) = grid.data.copy(), random.integers(200, size=2)
        cells[row : row + 60, column : column + 30] = random.choice([0, 100])
        grid = OccupancyMap(cells, grid.resolution, grid.origin)
        zones = random_zones(random, grid, step % 2, [z for z in zones if random.random() < 0.7])
        if random.random() < 0.5:
            mask = OccupancyMap(random.choice([0, 0, 60], (7, 7)), 2.0, grid.origin)
        textbook = Site(grid, keep_side=side, smoothing="none", accelerate=False).planner
        for each in planner, textbook:
            each.update_map(grid)
            each.update_zones(zone_set(zones))
            each.update_speed_mask(mask)
        if side != "none":  # the tables hold a side's cost as it was when they were built
            planner.prepare()
        rows, columns = random.choice(np.argwhere(textbook.costmap().flags == 0), 6).T
        for ends in np.reshape(np.transpose(grid.to_world(columns + 0.5, rows + 0.5)), (3, 2, 2)):
            assert least_cost(planner, ends) == pytest.approx(least_cost(textbook, ends), rel=2e-4)


def test_zones_stay_where_they_are_when_the_map_grows_and_shifts():
    zones = one_way((6, 0, 8, 3), WEST), blocked((6, 3, 8, 5.5))
    site = Site(floor(10, 5), *zones)
    site.refuses((3, 1.5), (9, 1.5), "zone")
    site.planner.update_map(OccupancyMap(np.zeros((160, 260), np.int8), 0.05, (-2, 0, 0)))
    site.change(*zones)
    path = shapely.LineString(site.plan((3, 1.5), (9, 1.5)).waypoints)
    assert not any(path.intersects(outline(zone)) for zone in zones)


# Keeping to a side


@every_robot
@pytest.mark.parametrize(("side", "sign"), [("right", -1), ("left", 1)])
def test_a_robot_keeps_to_its_side_of_a_straight_hall_with_no_weaving(robot, side, sign):
    site = Site(HALL, robot=robot, keep_side=side, robot_radius=0.3)
    for start, goal, way in (
        ((1.5, 2, EAST), (14.5, 2, EAST), 1),
        ((14.5, 2, WEST), (1.5, 2, WEST), -1),
    ):
        poses = site.plan(start, goal).poses
        offsets = (poses[np.abs(poses[:, 0] - 8) < 3.5, 1] - 2) * sign * way
        assert offsets.min() >= 0.3 and np.abs(np.diff(offsets)).sum() < 0.2


@every_robot
@pytest.mark.parametrize("side", ["right", "left"])
def test_keeping_to_a_side_has_no_effect_in_a_door(robot, side):
    grid = floor(12, 8, (5.9, 0, 6.1, 3.5), (5.9, 4.5, 6.1, 8))
    ends = (2, 4, EAST), (10, 4, EAST)
    plain, kept = (Site(grid, robot=robot, keep_side=s, robot_radius=0.3) for s in ("none", side))
    assert y_at(kept.plan(*ends), 6) == pytest.approx(y_at(plain.plan(*ends), 6), abs=0.075)
    assert kept.rate((5.92, 4, 0), (6.08, 4, 0)) == pytest.approx(
        plain.rate((5.92, 4, 0), (6.08, 4, 0))
    )


def test_keeping_to_a_side_has_no_effect_in_an_aisle_that_is_too_narrow_for_two():
    grid, ends = floor(12, 3, (0, 0, 12, 1), (0, 2.05, 12, 3)), ((1, 1.525), (11, 1.525))
    plain, kept = (Site(grid, keep_side=s, robot_radius=0.3).plan(*ends) for s in ("none", "right"))
    assert kept.cost == pytest.approx(plain.cost) and kept.length == pytest.approx(10)


@pytest.mark.parametrize("degrees", [-2, 2, 43])
def test_an_obstacle_in_a_slanted_strict_aisle_is_passed_on_either_side(degrees):
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    for side in 1, -1:
        wall = [6 + 6j + (3 + side * 1j * aside) * turn for aside in np.arange(-0.3, 5, 0.05)]
        grid = floor(16, 16, *[(at.real, at.imag, at.real + 0.1, at.imag + 0.1) for at in wall])
        site = Site(grid, one_way((0, 0, 16, 16), math.radians(degrees), "STRICT"))
        goal = 6 + 6j + 6 * turn
        assert site.plan((6, 6, 0), (goal.real, goal.imag, 0)).length < 6.5


def test_only_the_first_of_several_goals_can_have_just_been_passed():
    planner = Planner(HALL)
    planner.update_zones(zone_set([one_way((0, 0, 16, 4), EAST)]))
    assert len(Itinerary().plan(planner, (9, 2), [(8.6, 2)])) == 1
    with pytest.raises(PlanningError, match="goal 2 of 2: the DIRECTED zone"):
        Itinerary().plan(planner, (9, 2), [(8.6, 2), (8.2, 2)])


def test_a_robot_a_little_off_its_route_in_a_strict_zone_is_not_sent_round():
    planner, goal = Planner(RING), (8, 1)
    planner.update_zones(zone_set([one_way(SOUTH_SIDE, EAST, "STRICT")]))
    route = planner.plan((7, 1.95), goal)
    assert planner.plan((7.7, 1.35), goal).length > 20
    plan, kept = replan(planner, (7.7, 1.35), goal, route)
    assert kept and plan.length < 0.5 and planner.is_clear(plan)


def test_a_round_robot_is_led_out_of_a_keepout_mask_along_the_arrow():
    planner = Planner(HALL)
    planner.update_zones(zone_set([one_way((0, 0, 16, 4), EAST)]))
    planner.update_keepout(floor(16, 4, (6, 0, 8.5, 4)))
    assert planner.plan((6.3, 2), (12, 2)).length == pytest.approx(5.7, abs=0.1)


def test_a_robot_just_too_near_a_box_ahead_steps_aside_in_a_one_way_aisle():
    planner = Planner(floor(16, 5, (11.75, 0, 12.5, 2.2)), PlannerConfig(robot_radius=0.3))
    planner.update_zones(zone_set([one_way((0, 0, 16, 5), EAST)]))
    plan = planner.plan((11.455, 2.2), (15, 3))
    assert 0 < plan.way_out < 0.5 and np.diff(plan.poses[:, 0]).min() > -1e-9
