"""planner_node while its planning thread is busy. One node serves the whole module."""

import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed: source ROS 2")

from harness import LATCHED, Client, RemotePlanner, grid_message, points, pose, result_of, until
from nav_msgs.srv import GetPlan
from oracle import Oracle
from std_srvs.srv import Trigger
from worlds import floor, two_rooms

from planner_node import PlannerConfig

START, GOAL = (1.0, 1.0), (5.0, 1.0)
ENDS = {"start": pose(*START), "goal": pose(*GOAL)}
POST = (2.9, 1.3, 3.1, 1.5)  # beside the straight path, which has no margin here
ACROSS = floor(6, 4, POST, (2.9, 0, 3.1, 1.3))
CONFIG = {"robot_radius": 0.22, "inflation_margin": 0.0}

# Each forbids the straight path, and comes with what must then judge a path.
CHANGES = {
    "map": (lambda node: node.show(ACROSS), Oracle(ACROSS, PlannerConfig())),
    "mask": (lambda node: node.show_mask(ACROSS), Oracle(ACROSS, PlannerConfig())),
    "radius": (
        lambda node: node.set(robot_radius=0.6),
        Oracle(floor(6, 4, POST), PlannerConfig(robot_radius=0.6)),
    ),
}


class GatedPlanner(RemotePlanner):
    def __init__(self, client, folder):
        script = Path(__file__).parents[1] / "support/gated_node.py"
        arguments = client.ros_arguments(keepout="zones")
        super().__init__(client, client.run(sys.executable, script, folder, *arguments))
        self._shut, self._holding = folder / "shut", folder / "holding"
        self.process.says("ready")

    def show_mask(self, mask):
        self.client.publish("zones", grid_message(mask), LATCHED)

    @contextmanager
    def holding(self, ask):
        """The planning thread has planned what `ask` asks for, and is busy until the block ends."""
        until(lambda: not self._holding.exists())
        self._shut.touch()
        try:
            answer = ask()
            until(self._holding.exists, "the planning thread to be held")
            yield answer
        finally:
            self._shut.unlink()


@pytest.fixture(scope="module")
def running(ros, tmp_path_factory):
    with Client() as client:
        planner = GatedPlanner(client, tmp_path_factory.mktemp("gate"))
        yield planner
        assert "Traceback" not in planner.process.output


@pytest.fixture
def node(running):
    """Following the straight path from START to GOAL."""
    running.client.call(Trigger, "cancel_goal")
    running.set(**CONFIG)
    running.show(floor(6, 4, POST))
    running.show_mask(floor(6, 4))
    running.click_start(*START)
    until(lambda: len(running.make_plan(START, GOAL).poses) == 81)
    running.click_goal(2, 0.9)
    running.path_to(2, 0.9)
    running.click_goal(*GOAL)
    running.path_to(*GOAL)
    return running


@pytest.mark.parametrize(("change", "oracle"), CHANGES.values(), ids=CHANGES)
def test_a_change_withdraws_the_path_and_voids_those_planned_before_it(node, change, oracle):
    with node.holding(lambda: node.click_goal(*GOAL)):
        change(node)
        assert not node.paths.next().poses
    assert oracle.is_safe(points(node.paths.next()))


@pytest.mark.parametrize(("change", "oracle"), CHANGES.values(), ids=CHANGES)
def test_make_plan_never_answers_with_a_path_that_a_change_has_forbidden(node, change, oracle):
    with node.holding(lambda: node.client.send(GetPlan, "make_plan", **ENDS)) as answer:
        change(node)
        assert not node.paths.next().poses, "which shows that the change has come"
    path = points(result_of(answer).plan)
    assert len(path) and oracle.is_safe(path)


def test_a_radius_that_is_raised_during_a_retry_gets_no_path_for_the_old_one(node):
    node.show(two_rooms(door=0))
    node.empty_path()
    with node.holding(lambda: node.show(two_rooms())):
        assert node.set(robot_radius=0.6)[0].successful
    assert not node.make_plan(START, GOAL).poses
    node.click_goal(1, 2)
    assert tuple(points(node.paths.next(lambda path: path.poses))[-1]) == (1, 2)


def test_the_node_answers_meanwhile_and_the_newest_goal_wins_but_never_over_make_plan(node):
    with node.holding(lambda: node.client.send(GetPlan, "make_plan", **ENDS)) as answer:
        node.click_goal(2, 2)
        node.click_goal(2, 3)
        node.heartbeats(2)
        assert node.get("robot_radius") == 0.22
        assert not answer.done()
    assert result_of(answer).plan.poses
    assert tuple(points(node.paths.next())[-1]) == (2, 3)
