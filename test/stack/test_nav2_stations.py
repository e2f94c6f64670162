"""Pure pursuit as docs/nav2.md sets it up, taken from the page itself, between two pallets."""

from loopback import Robot, by_the_manual, with_shape  # isort: skip  (it may skip all)

from harness import pose
from shape_oracle import ShapeOracle, steps_of
from shapes import LONG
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
