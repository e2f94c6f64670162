"""A long robot and a car under the whole of Nav2, judged by the body along the track driven."""

from loopback import Robot, light_parameters, with_shape  # isort: skip  (it may skip all)

import math

import numpy as np
import pytest
from harness import VOLATILE, pose
from nav2_msgs.srv import IsPathValid
from nav_msgs.msg import Path
from shape_oracle import ShapeOracle, gears_of
from shapes import LONG, box, corridors

from planner_node import PlannerConfig
from planner_node.ros.common.messages import poses_from

PI = math.pi
ROOMS = (3, (-1, 0), (0, 0)), (3, (4, 3), (5, 3))
L_TURN = 0.75, (0, 0), (4, 0), (4, 3)
DETOUR = 1.6, (0, 0), (0, -3.5), (8.5, -3.5), (8.5, 3), (5, 3)
SHORT_SIGHTED = {"lookahead_dist": 0.4}


def started(client, folder, grid, start, footprint, block, radius=0, **pure_pursuit):
    tree = light_parameters(client.namespace, **SHORT_SIGHTED, **pure_pursuit)
    robot = Robot(client, grid, start, turning_radius=radius)
    robot.oracle = ShapeOracle(grid, PlannerConfig(footprint=footprint))
    robot.plans = client.listen(Path, "plan", VOLATILE)
    return robot.launch(folder, with_shape(tree, footprint, block))


@pytest.mark.parametrize(
    ("ways", "goal", "least_length"),
    [
        ([(3, (-1, 0), (0, 0)), (0.9, (0, 0.4), (6, 0.4)), (3, (7, 0), (8, 0))], (8, -0.5, 0), 9),
        ([*ROOMS, L_TURN, DETOUR], (4.5, 3, PI), 19),
    ],
    ids=["aisle", "detour"],
)
def test_a_long_robot_drives_an_aisle_and_avoids_a_turn_too_tight(
    client, tmp_path, ways, goal, least_length
):
    block = {"plugin": "nav2_navfn_planner::NavfnPlanner"}
    robot = started(client, tmp_path, corridors(*ways), (-1, -0.5, 0), LONG, block)
    trip = robot.drive(robot.to_pose, pose=pose(*goal))
    assert trip.arrived and not trip.recoveries and not robot.oracle.touches(trip.track)
    assert np.hypot(*np.diff(trip.track[:, :2], axis=0).T).sum() > least_length - 0.5
    assert client.call(IsPathValid, "is_path_valid", path=robot.plans.drain()[-1]).is_valid


def test_with_no_detour_it_refuses_and_says_why(client, tmp_path):
    block = {"plugin": "nav2_navfn_planner::NavfnPlanner", "allow_unknown": False}
    robot = started(client, tmp_path, corridors(*ROOMS, L_TURN), (-1, 0, 0), LONG, block)
    robot.to_pose.send(pose=pose(4.5, 3, PI))
    robot.process.says("cannot turn or pass near")
    assert not robot.plans.drain()


def test_a_three_point_turn_is_the_same_manoeuvre_to_its_end(client, tmp_path):
    block = {
        "plugin": "nav2_smac_planner::SmacPlannerHybrid",
        "motion_model_for_search": "REEDS_SHEPP",
        "minimum_turning_radius": 1.5,
    }
    controller = {"allow_reversing": True, "use_rotate_to_heading": False}
    grid, car = corridors((3.4, (-3, 0), (4, 0))), box(-0.2, 0.8, 0.3)
    robot = started(client, tmp_path, grid, (0, -0.9, 0), car, block, 1.3, **controller)
    trip = robot.drive(robot.to_pose, pose=pose(-2, 0.9, PI))
    assert trip.arrived and not trip.recoveries and not robot.oracle.touches(trip.track)
    first, *later = (gears_of(poses_from(plan)) for plan in robot.plans.drain())
    assert len(first) > 1 and len(later) > 3 and gears_of(trip.track) == first
    assert all(gears == first[len(first) - len(gears) :] for gears in later)
