"""The controllers as docs/nav2.md sets them up, taken from the page itself."""

from loopback import DISTRO, MANUAL, Robot, by_the_manual, recipe_in, with_shape  # isort: skip

import math
import re

import pytest
from harness import Remote, pose
from shape_oracle import ShapeOracle, steps_of
from shapes import LONG, box, car, corridors
from worlds import floor

from planner_node import PlannerConfig

HALL = floor(7, 6, (5, 1, 6.2, 2.2), (5, 3.8, 6.2, 5))
NOSE_IN = (4.42, 1.6, 0), (4.35, 4.4, 0)


def test_a_cart_backs_out_from_one_pallet_and_comes_straight_to_the_next(client, tmp_path):
    tree, block = by_the_manual("Pure pursuit", "reversing", namespace=client.namespace)
    block |= {"plugin": "planner_node::Planner", "back_out_distance": 1.0, "approach_distance": 0.6}
    robot = Robot(client, HALL, NOSE_IN[0]).launch(tmp_path, with_shape(tree, LONG, block))
    trip = robot.drive(robot.to_pose, pose=pose(*NOSE_IN[1]))
    assert trip.arrived and not trip.recoveries
    assert not ShapeOracle(HALL, PlannerConfig(footprint=LONG)).touches(trip.track)
    assert 0.05 < -steps_of(trip.track)[0].clip(max=0).sum() < 1.2


def settings_in(tree, prefix=""):
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from settings_in(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value


def is_for_another_distribution(line):
    names = re.findall("Humble|Jazzy|Lyrical", line)
    return names and DISTRO.title() not in names


@pytest.mark.parametrize("controller", ["Pure pursuit", "MPPI"])
def test_the_server_reads_each_setting_and_a_car_makes_a_three_point_turn(
    client, tmp_path, controller
):
    kinds, body = ("reversing", "car"), box(-0.2, 0.8, 0.3)
    tree, block = by_the_manual(controller, *kinds, namespace=client.namespace)
    block |= {"plugin": "planner_node::Planner", **car(1.0)}
    server = tree["controller_server"]["ros__parameters"]
    server["costmap_update_timeout"] = 3.0
    server["FollowPath"].update(batch_size=500, visualize=False)  # for a small computer
    street = corridors((2.8, (-3, 0), (4, 0)))
    robot = Robot(client, street, (0, -0.7, 0), turning_radius=0.87)
    robot.launch(tmp_path, with_shape(tree, body, block))

    page = "\n".join(line for line in MANUAL.splitlines() if not is_for_another_distribution(line))
    recipe = recipe_in(page, controller, *kinds)
    wanted = dict(settings_in({name: recipe[name] for name in ("FollowPath", "PathHandler")}))
    remote = Remote(client, "controller_server")
    assert {name: remote.get(name) for name in wanted} == wanted

    trip = robot.drive(robot.to_pose, pose=pose(-2, 0.7, math.pi))
    assert trip.arrived and not trip.recoveries
    assert not ShapeOracle(street, PlannerConfig(footprint=body)).touches(trip.track)
    assert steps_of(trip.track)[0].clip(max=0).sum() < -0.1
