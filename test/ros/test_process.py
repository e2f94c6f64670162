"""The executables from start-up to Ctrl-C."""

import sys

import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed: source ROS 2")

from harness import LATCHED, RemotePlanner, grid_message, points, until
from worlds import two_rooms

from planner_node.bench.scenarios import ROBOT_MAPS


def test_a_map_latched_before_start_up_is_planned_on_and_ctrl_c_is_clean(client):
    client.publish("map", grid_message(two_rooms()), LATCHED, listeners=0)
    node = RemotePlanner.started(client, weight=2, wheel_radius=0.1)
    node.process.says("unknown parameter wheel_radius")
    node.process.says("map of 120 x 80 cells")
    node.click_goal(5, 1)
    node.process.says("click 2D Pose Estimate")
    node.click_start(1, 1)
    assert tuple(points(node.paths.next())[-1]) == (5, 1)
    assert node.process.interrupt() == 0
    assert "Traceback" not in node.process.output


def test_a_goal_waits_for_the_map_publisher(client, data):
    node = RemotePlanner.started(client, goal_patience=1000)
    node.click_start(2, 2)
    node.click_goal(28, 13)
    node.reports(reason="NO_MAP")
    publisher = client.start("demo.map_publisher", map=data / "ros" / ROBOT_MAPS["depot"])
    assert len(node.path_to(28, 13).poses) > 500
    assert publisher.interrupt() == 0
    assert "Traceback" not in publisher.output


def test_a_goal_that_is_out_of_patience_never_starts_the_robot(client):
    node = RemotePlanner.started(client, goal_patience=0.5)
    node.click_start(1, 1)
    node.click_goal(5, 1)
    node.process.says("dropped the goal")
    node.show(two_rooms())
    until(lambda: node.make_plan((1, 1), (5, 1)).poses)
    node.heartbeats(3)
    node.click_goal(2, 2)
    assert tuple(points(node.paths.next())[-1]) == (2, 2)


@pytest.mark.parametrize(
    ("module", "parameters", "message"),
    [
        ("planner_node", {"weight": 0}, "weight must be a number from 1 to 100, not 0"),
        ("planner_node", {"robot_raduis": 0.6}, "did you mean robot_radius?"),
        ("planner_node", {"outer_radius": 0.6}, "size as robot_radius or footprint"),
        ("demo.map_publisher", {"map": "nowhere.yaml"}, "nowhere.yaml: cannot be read"),
    ],
)
def test_a_bad_name_or_value_at_start_up_is_one_clear_line(client, module, parameters, message):
    process = client.start(module, **parameters)
    assert process.popen.wait(90) == 1
    assert message in process.output
    assert "Traceback" not in process.output


STUCK_NODE = """
import threading
from planner_node.ros.planner_node.node import main
from planner_node.search.hierarchical.clusters import Clusters
Clusters._build = lambda *_: print("preparing") or threading.Event().wait()
raise SystemExit(main())
"""


def test_sigterm_does_not_wait_for_a_map_to_be_prepared(client):
    arguments = client.ros_arguments(algorithm="hierarchical")
    node = RemotePlanner(client, client.run(sys.executable, "-c", STUCK_NODE, *arguments))
    node.show(two_rooms())
    node.process.says("preparing")
    node.process.popen.terminate()
    assert node.process.popen.wait(90) == 0
    assert "Traceback" not in node.process.output


FAULTY_NODE = """
from planner_node.planners.grid.planner import GridPlanner
from planner_node.ros.planner_node.node import main
plan = GridPlanner.plan
GridPlanner.plan = lambda self, a, b, *rest: plan(self, a, b, *rest) if b[0] != 2 else 1 / 0
raise SystemExit(main())
"""


def test_an_unexpected_exception_fails_one_request_and_no_failure_floods_the_log(client):
    process = client.run(sys.executable, "-c", FAULTY_NODE, *client.ros_arguments())
    node = RemotePlanner(client, process)
    process.says("ready")
    node.show(two_rooms())
    until(lambda: node.make_plan((1, 1), (5, 1)).poses)
    for number in range(40):
        assert not node.make_plan((1, 1), (2, 2)).poses
        assert not node.make_plan((1, 1), (60 + number, 2)).poses
    assert "ZeroDivisionError" in node.reports(reason="INTERNAL_ERROR")["message"]
    assert node.make_plan((1, 1), (5, 1)).poses
    assert process.output.count("Traceback") == 1
    assert 0 < process.output.count("GOAL_OUTSIDE_MAP") < 30
