"""The plugin in Nav2's own planner server."""

from stack import require

require("nav2_msgs", "tf2_ros", packages=["nav2_planner", "nav2_navfn_planner"], plugin=True)

import math
import os
from itertools import pairwise

import pytest
from action_msgs.msg import GoalStatus
from actions import finish
from geometry_msgs.msg import Point32, Polygon
from harness import points, pose, resident_megabytes, result_of, until
from nav2_msgs.action import ComputePathToPose
from nav2_msgs.srv import ClearEntireCostmap, GetCostmap, IsPathValid
from oracle import Oracle
from planner_server import IS_HUMBLE, NAVFN, OURS, PlannerServer
from rcl_interfaces.srv import DescribeParameters
from worlds import BEYOND_PILLAR, JITTERING, floor, pillar, two_rooms

from planner_node import OccupancyMap, PlannerConfig


@pytest.fixture
def make(client, tmp_path):
    return lambda *arguments, **options: PlannerServer(client, tmp_path, *arguments, **options)


HOOK = """
import os, time
from planner_node.nav2.plugin import Plugin
from planner_node.planners.grid.planner import GridPlanner
real = {owner}.{method}
def hooked(self, *arguments):
    print("hooked", flush=True)
    {first}
    return real(self, *arguments)
{owner}.{method} = hooked
"""


@pytest.fixture
def hooked(make, tmp_path):
    """Starts a server in whose Python a method first runs another statement, to hold it."""

    def start(owner, method, first, grid=None, costmap=None):
        hook = HOOK.format(owner=owner, method=method, first=first)
        (tmp_path / "sitecustomize.py").write_text(hook)
        server = make(costmap=costmap, PYTHONPATH=f"{tmp_path}:{os.environ['PYTHONPATH']}")
        return server.start(grid or floor(6, 4))

    return start


def through_door(path):
    return path[:, 1].max() > 2.5


def test_a_path_is_safe_has_exact_ends_and_passes_the_servers_own_check(make):
    server = make().start(two_rooms())
    server.await_path(5, 1, such_that=through_door)
    path = server.ask(5, 1, 1.0).path
    assert tuple(points(path)[0]) == (1, 1)
    assert path.poses[-1].pose.position == pose(5, 1).pose.position
    assert path.poses[-1].pose.orientation.z == pytest.approx(math.sin(0.5))
    assert {stamped.header.frame_id for stamped in [path, *path.poses]} == {"map"}
    assert path.header.stamp.sec > 0
    assert Oracle(two_rooms(), PlannerConfig(robot_radius=0.225)).is_safe(points(path))
    assert server.client.call(IsPathValid, "is_path_valid", path=path).is_valid
    server.process.says("GridBased: from the costmap's footprint: robot_radius 0.225 m")


def test_each_failure_has_its_code_and_logs_our_reason(make):
    server = make().start(floor(6, 4, (2, 0, 4, 4)))
    until(lambda: not len(server.path(5, 1)) and len(server.path(1, 2)))
    for start, goal, code, reason in (
        ((1, 1), (5, 1), 208, "NO_PATH: obstacles close every way"),
        ((1, 1), (3, 1), 208, "GOAL_OCCUPIED"),
        ((3, 1), (1, 1), 208, "START_OCCUPIED"),
        ((-3, 1), (1, 1), 203, "START_OUTSIDE_MAP"),
        ((1, 1), (50, 1), 204, "GOAL_OUTSIDE_MAP"),
        ((1, 1), (math.nan, 1), 200, "INVALID_REQUEST"),
    ):
        result = server.ask(*goal, start=start)
        assert not result.path.poses
        assert IS_HUMBLE or result.error_code == code
        server.process.says(reason)


@pytest.mark.skipif(IS_HUMBLE, reason="Humble's server waits for a current costmap for ever")
@pytest.mark.parametrize("trouble", ["no map", "a late sensor"])
def test_without_a_current_costmap_it_is_refused_as_a_stock_planner_is(make, trouble):
    planners = {"Ours": {"plugin": OURS}, "Stock": {"plugin": NAVFN}}
    scan = {"topic": "scan", "data_type": "LaserScan", "expected_update_rate": 0.3}
    obstacles = {"plugin": "nav2_costmap_2d::ObstacleLayer", "observation_sources": "scan"}
    late = {"plugins": ["static", "obstacles"], "obstacles": obstacles | {"scan": scan}}
    costmap, grid = ({}, None) if trouble == "no map" else (late, floor(6, 4))
    server, timeout = make(planners, costmap).start(grid), ComputePathToPose.Result.TIMEOUT
    until(lambda: server.ask(2, 2, planner_id="Stock").error_code == timeout)
    assert server.ask(2, 2, planner_id="Ours").error_code == timeout


def test_a_cars_block_is_refused_and_the_server_lives(make):
    server = make({"GridBased": {"plugin": OURS, "analytic_expansion_ratio": 3.5}})
    assert not server.transition("configure")
    server.process.says("GridBased: analytic_expansion_ratio: this block is Smac's")
    assert server.get("planner_plugins") == ["GridBased"]


def test_a_costmaps_footprint_that_crosses_itself_fails_the_configuration(make):
    server = make(costmap={"footprint": "[[0.4, 0.2], [-0.4, -0.2], [-0.4, 0.2], [0.4, -0.2]]"})
    assert not server.transition("configure")
    server.process.says("GridBased: the costmap's footprint crosses or touches itself")


def test_a_missing_module_fails_the_configuration_with_its_name(make, tmp_path):
    (tmp_path / "scipy.py").write_text("import a_module_that_is_missing")
    server = make(PYTHONPATH=f"{tmp_path}:{os.environ['PYTHONPATH']}")
    assert not server.transition("configure")
    server.process.says("ModuleNotFoundError: No module named 'a_module_that_is_missing'")
    assert server.get("planner_plugins") == ["GridBased"]


def test_two_of_ours_beside_navfn_outlive_twenty_resets_and_exit_cleanly(make):
    planners = {
        "Sparse": {"plugin": OURS, "pose_spacing": 1},
        "Wide": {"plugin": OURS, "robot_radius": 0.6},
        "Stock": {"plugin": NAVFN},
    }
    server = make(planners).start(floor(30, 20, (2.9, 0, 3.1, 2.5), (2.9, 3.5, 3.1, 15)))
    assert server.set(**{"Sparse.pose_spacing": 100})[0].successful
    megabytes = []
    for _ in range(21):
        wide = server.await_path(5, 1, such_that=through_door, planner_id="Wide")
        sparse, stock = (server.path(5, 1, planner_id=name) for name in ("Sparse", "Stock"))
        assert len(sparse) < 20 < len(stock)
        assert max(sparse[:, 1].max(), stock[:, 1].max()) < 3.5 < 15 < wide[:, 1].max()
        megabytes.append(resident_megabytes(server.process.popen.pid))
        assert server.transition("deactivate") and server.transition("cleanup")
        server.start()
    print("resident megabytes:", *(round(size) for size in megabytes))
    assert server.get("Sparse.pose_spacing") == 100
    assert min(megabytes[-5:]) < max(megabytes[:10]) + 10
    assert server.process.interrupt() == 0
    assert "Traceback" not in server.process.output


def test_every_parameter_is_declared_and_is_set_or_refused_with_the_reason(make):
    server = make({"GridBased": {"plugin": OURS, "weight": 2}}).start(floor(6, 4))
    names = [f"GridBased.{name}" for name in PlannerConfig.parameters()]
    reply = server.client.call(
        DescribeParameters, "planner_server/describe_parameters", names=names
    )
    assert [bool(entry.description) for entry in reply.descriptors] == [True] * len(names)
    assert server.get("GridBased.weight") == 2.0
    for name, value in (("weight", 0), ("heuristic", "fast"), ("tolerance", [1.0])):
        (result,) = server.set(**{f"GridBased.{name}": value})
        assert not result.successful
        assert f"{name} must be" in result.reason
    assert server.set(**{"GridBased.pose_spacing": 1})[0].successful
    assert len(server.await_path(5, 1)) == 5
    server.set(**{"GridBased.heuristic": "manhattan"})
    server.process.says("GridBased: the manhattan heuristic overestimates")


def test_a_footprint_that_changes_and_a_map_that_grows_are_followed(make):
    server = make().start(two_rooms())
    server.await_path(5, 1, such_that=through_door)
    corners = (0.7, 0.6), (-0.7, 0.6), (-0.7, -0.6), (0.7, -0.6)
    wide = Polygon(points=[Point32(x=x, y=y) for x, y in corners])
    server.client.publish("global_costmap/footprint", wide)
    until(lambda: not len(server.path(5, 1)))
    server.process.says("a polygon of 1.420 x 1.220 m")
    server.show(OccupancyMap(floor(10, 10, (4.9, 0, 5.1, 7)).data, 0.05, (-2, -2, 0)))
    server.await_path(7, 1, such_that=lambda path: path[:, 1].max() > 5.6)


def test_a_rolling_costmap_is_followed(make):
    world = floor(20, 4, (2.9, 0, 3.1, 2.5), (12.9, 0, 13.1, 2.5))
    server = make(costmap={"rolling_window": True, "width": 10, "height": 10}).start(world)
    for x in (1, 11):
        server.robot.place = x, 1
        path = server.await_path(x + 4, 1, such_that=through_door)
        assert Oracle(world, PlannerConfig(robot_radius=0.17, allow_unknown=True)).is_safe(
            path[path[:, 1] > 0]
        )


def test_it_keeps_to_one_side_of_a_pillar_through_poses_too(make):
    server = make().start(pillar())
    server.await_path(*BEYOND_PILLAR, start=JITTERING[0], such_that=lambda p: len(p) > 90)
    goals, sides = [pose(*BEYOND_PILLAR), pose(5, 0.5), pose(5, 0.5)], set()
    for start in JITTERING:
        route = points(
            server.through.run(goals=goals, start=pose(*start), use_start=True).result.path
        )
        sides.add(route[:, 1].max() > 2.8)
        assert all(math.dist(a, b) < 0.0501 for a, b in pairwise(route))
    assert len(sides) == 1


@pytest.mark.skipif(IS_HUMBLE, reason="Humble's server passes no cancel to its plugins")
def test_a_cancel_stops_a_search_during_which_the_costmap_still_answers(hooked):
    server = hooked("GridPlanner", "plan", "while True: self.request.budget.poll_cancel()")
    handle = server.to_pose.send(goal=pose(5, 1))
    server.process.says("hooked")
    assert server.client.call(GetCostmap, "global_costmap/get_costmap").map.data
    assert result_of(handle.cancel_goal_async()).goals_canceling
    assert finish(handle).status == GoalStatus.STATUS_CANCELED


def test_the_server_answers_while_the_plugin_is_busy_with_a_new_costmap(hooked, tmp_path):
    """Its executor also sends the bond's heartbeats."""
    server = hooked(
        "Plugin", "prepare", f"while not os.path.exists('{tmp_path}/go'): time.sleep(0.01)"
    )
    server.process.says("hooked")
    try:
        assert server.get("planner_plugins") == ["GridBased"]
    finally:
        (tmp_path / "go").touch()


def test_a_clear_between_two_legs_is_waited_out_and_no_leg_is_planned_on_a_blank(hooked, tmp_path):
    wait = f"while not os.path.exists('{tmp_path}/go'): time.sleep(0.01)"
    server = hooked("GridPlanner", "plan", wait, two_rooms(), {"update_frequency": 1.0})
    until(lambda: 254 in server.client.call(GetCostmap, "global_costmap/get_costmap").map.data)
    handle = server.through.send(goals=[pose(2, 1), pose(5, 1)])
    server.process.says("hooked")
    server.client.call(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
    (tmp_path / "go").touch()
    assert through_door(points(finish(handle).result.path))
