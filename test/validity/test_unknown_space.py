"""The whole body keeps out of unknown space and stays on the map, but may pass over a speck."""

import math

import numpy as np
import pytest
from scipy import ndimage
from shapes import LONG, box, car, planned, refusal
from worlds import floor

from planner_node import OccupancyMap, Planner, PlannerConfig, Reason, load_map
from planner_node.bench.scenarios import ROBOT_MAPS
from planner_node.costs.kinds import UNMAPPED
from planner_node.maps.windows import Window

CAR = {"footprint": box(-0.2, 0.8, 0.3), **car(1)}
ROBOTS = {"round": {}, "forklift": {"footprint": box(-0.3, 1.5, 0.45)}, "car": CAR}
each_robot = pytest.mark.parametrize("robot", ROBOTS.values(), ids=ROBOTS)


@each_robot
def test_a_slit_in_a_wall_that_was_saved_as_unknown_is_no_door(robot):
    wall = (6, 0, 6.2, 2, -1), (6, 2.1, 6.2, 14, -1)
    planner, ends = (
        Planner(floor(12, 16, *wall), PlannerConfig(**robot)),
        [(3, 2.05, 0), (9, 2.05, 0)],
    )
    assert planner.plan(*ends).poses[:, 1].max() > 14.2
    assert not planner.is_clear(ends)


@each_robot
@pytest.mark.parametrize(("side", "is_speck"), [(0.15, True), (0.2, False)])
def test_the_body_may_pass_over_a_speck_and_nothing_larger(robot, side, is_speck):
    planner = Planner(floor(8, 4, (4, 2.1, 4 + side, 2.15, -1)), PlannerConfig(**robot))
    assert planner.is_clear([(1, 2, 0), (6, 2, 0)]) == is_speck
    assert not planner.is_clear([(1, 2.12, 0), (6, 2.12, 0)]), "the base point keeps off both"


@pytest.mark.parametrize(("resolution", "side"), [(0.01, 15), (0.03, 5), (0.05, 3), (0.25, 2)])
def test_specks_are_the_patches_that_scipy_measures_as_small(resolution, side):
    unknown = np.random.default_rng(0).random((150, 150)) < np.linspace(0, 0.45, 150)
    labels, _ = ndimage.label(unknown, np.ones((3, 3)))
    is_large = [False, *(max(Window(*box).shape) > side for box in ndimage.find_objects(labels))]
    terrain = Planner(OccupancyMap(-unknown.astype(int), resolution)).costmap().terrain
    kinds, _ = terrain.read(Window.whole(unknown.shape))
    assert np.array_equal(kinds & UNMAPPED > 0, np.array(is_large)[labels])


def test_a_car_that_turns_round_by_the_edge_stays_on_the_map():
    poses = planned(floor(10, 6), (5, 0.6, 0), (5, 0.6, math.pi), **CAR).poses
    assert PlannerConfig(**CAR).robot.body.drawn_at(poses)[..., 1].min() >= 0.01


def test_a_nose_that_may_overhang_the_edge_keeps_out_of_a_zone_beyond_it():
    config = PlannerConfig(footprint=box(-0.2, 1, 0.3), allow_unknown=True, tolerance=0)
    planner, path = Planner(floor(6, 4), config), [(3, 2, 0), (5.8, 2, 0)]
    assert planner.is_clear(path)
    planner.update_keepout(zone := OccupancyMap([[100]], 1, (6.6, 1.5, 0)))
    assert planner.first_unsafe(path) == pytest.approx(2.6, abs=0.06)
    assert refusal(floor(6, 4), *path, zone, **vars(config)).reason is Reason.GOAL_OCCUPIED


@pytest.mark.parametrize("robot", [{}, {"footprint": LONG}, CAR | {"allow_reversing": False}])
@pytest.mark.parametrize(
    "grid", [floor(12, 6), floor(12, 7, (0, 0, 12, 1, -1))], ids=["edge", "grey"]
)
def test_a_start_that_overhangs_along_its_side_is_led_out(grid, robot):
    start = 2, len(grid.data) * 0.05 - 6 + 0.2, 0
    planner = Planner(grid, PlannerConfig(**robot))
    plan = planner.plan(start, (8, 4, 0))
    assert plan.way_out > 0 and plan.length < 8 and planner.is_clear(plan)


@pytest.mark.parametrize(("name", "most"), [("mit_stata_basement", 0.03), ("willow_garage", 0.17)])
def test_a_real_map_loses_little_of_the_floor_that_the_body_can_cover(data, name, most):
    grid = load_map(data / "ros" / ROBOT_MAPS[name])

    def covered(allow_unknown):
        flags = Planner(grid, PlannerConfig(allow_unknown=allow_unknown)).costmap().flags
        regions, _ = ndimage.label((flags == 0) & (grid.data == 0))
        largest = regions == 1 + np.bincount(regions.ravel())[1:].argmax()
        cells = ndimage.distance_transform_edt(~largest) - 0.5
        return ((cells * grid.resolution <= 0.22) & (grid.data == 0)).sum()

    assert 0 < 1 - covered(False) / covered(True) < most
