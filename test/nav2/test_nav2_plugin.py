"""The Python half of the Nav2 plugin, called as the C++ half calls it."""

import logging
import math
import threading

import numpy as np
import pytest
import yaml
from oracle import Oracle
from worlds import BEYOND_PILLAR, JITTERING, floor, pillar, two_rooms

from planner_node import OccupancyMap, PlannerConfig
from planner_node.config.params_file import node_parameters
from planner_node.config.stock_planners import OURS, THETA_STAR
from planner_node.costs.costmap import Costmap
from planner_node.nav2 import plugin as plugin_module
from planner_node.nav2.plugin import Plugin
from planner_node.planners.grid.planner import GridPlanner
from planner_node.ros.launching.nav2_params import with_our_plugin

START, GOAL = (1.0, 1.0, 0.0), (5.0, 1.0, 1.0)
CIRCLE = [(0.22 * math.cos(n * math.pi / 8), 0.22 * math.sin(n * math.pi / 8)) for n in range(16)]
BOX = [(0.4, 0.2), (-0.4, 0.2), (-0.4, -0.2), (0.4, -0.2)]


def lent(grid):
    """A map as Nav2 would hold it, with 99 as its inscribed cost."""
    kinds = [grid.data == value for value in (-1, 100, 99)]
    costs = np.select(kinds, [255, 254, 253], grid.data.astype(int) * 252 // 98).astype(np.uint8)
    return memoryview(costs.tobytes()), (*grid.data.shape, grid.resolution, *grid.origin[:2])


class Server:
    def __init__(self, grid=None, name="Grid", **block):
        self.log = []
        parameters = {f"{name}.{key}": value for key, value in block.items()}
        self.plugin = Plugin(name, parameters, lambda *line: self.log.append(line))
        self.plugin.set_footprint(CIRCLE, CIRCLE)
        if grid is not None:
            self.plugin.read(*lent(grid))

    def answer(self, *goals, start=START, cancelled=bool):
        return self.plugin.plan(start, goals or [GOAL], cancelled)

    def path(self, *goals, **options):
        answer = self.answer(*goals, **options)
        assert answer.poses is not None, answer.message
        return answer.poses

    def warnings(self):
        return [text for level, text in self.log if level >= logging.WARNING]


def test_a_path_has_exact_ends_and_keeps_the_whole_circle_from_lethal_cells():
    server = Server(two_rooms(), cost_penalty=0)
    path = server.path()
    assert path.flags.c_contiguous and path.dtype == np.float64
    assert (tuple(path[0, :2]), tuple(path[-1])) == (START[:2], GOAL)
    assert Oracle(two_rooms(), PlannerConfig(robot_radius=0.22)).is_safe(path)
    assert server.log == [
        (
            logging.INFO,
            "Grid: from the costmap's footprint: robot_radius 0.220 m",
        )
    ]


def test_inscribed_cells_are_closed_but_not_inflated_again():
    slit = floor(6, 4, (3, 0, 3.2, 2, 99), (3, 2.05, 3.2, 4, 99))
    path = Server(slit).path()
    crossing = path[(path[:, 0] > 3) & (path[:, 0] < 3.2)]
    assert len(crossing) and ((crossing[:, 1] > 2) & (crossing[:, 1] < 2.05)).all()
    assert "NO_PATH" in Server(floor(6, 4, (3, 0, 3.05, 4, 99))).answer().message


def test_a_robot_on_inscribed_cells_is_led_off_them_and_a_goal_there_is_moved_and_logged_once():
    server = Server(floor(6, 4, (0, 0, 1.2, 4, 99), (4.8, 0, 6, 4, 99)), tolerance=0.5)
    for _ in range(3):
        assert server.path()[-1] == pytest.approx((4.775, 1, 1), abs=0.03)
    assert ["moved 0.23 m" in text for text in server.warnings()] == [True]


def test_the_costmaps_values_are_soft_cost():
    assert Server(floor(6, 4, (2, 0, 4, 2, 98))).path()[:, 1].max() > 2
    assert Server(floor(6, 4, (2, 0, 4, 2, 1))).path()[:, 1].max() < 1.1


def test_a_stock_blocks_settings_are_obeyed():
    unknown, in_wall = floor(6, 4, (3, 0, 3.1, 4, -1)), (3, 1, 0)
    assert Server(unknown, use_astar=False).answer().poses is not None
    assert "allow_unknown" in Server(unknown, allow_unknown=False).answer().message
    assert Server(two_rooms(), use_astar=False).answer(in_wall).poses is not None
    assert "GOAL_OCCUPIED" in Server(two_rooms(), tolerance=0.125).answer(in_wall).message
    assert Server(floor(6, 4), use_final_approach_orientation=True).path()[-1, 2] == 0


def test_the_size_follows_the_footprint_unless_the_block_gives_one():
    server = Server(two_rooms(door=0.55))
    for footprint, padding, passes in ((BOX, 0, True), (BOX, 0.1, False), (CIRCLE, 0, True)):
        server.plugin.set_footprint(footprint + np.sign(footprint) * padding, footprint)
        assert (server.answer().poses is not None) == passes
    assert "a polygon of 0.800 x 0.400 m" in server.log[1][1]
    for radius, passes in ((0.3, False), (0, True)):
        assert not server.plugin.set_parameters({"Grid.robot_radius": radius})
        assert (server.answer().poses is not None) == passes
    assert not server.plugin.set_parameters({"Grid.footprint": "[[.4,.3],[-.4,.3],[0,-.4]]"})
    assert server.answer().poses is None


def test_a_costmap_may_grow_and_roll():
    server, world = Server(), floor(12, 4, (2.9, 0, 3.1, 2.5), (7, 1.5, 7.2, 4))
    for left, right in ((0, 6), (0, 9), (2, 11), (3, 12)):
        grid = OccupancyMap(world.data[:, left * 20 : right * 20], 0.05, (left, 0, 0))
        server.plugin.read(*lent(grid))
        path = server.path((right - 0.5, 3, 0), start=(left + 0.5, 1, 0))
        assert Oracle(world, PlannerConfig()).is_safe(path)


@pytest.mark.parametrize(
    ("start", "goal", "exception", "reason"),
    [
        (START, GOAL, "NoValidPathCouldBeFound", "NO_PATH"),
        (START, (3, 1, 0), "NoValidPathCouldBeFound", "GOAL_OCCUPIED"),
        ((3, 1, 0), START, "NoValidPathCouldBeFound", "START_OCCUPIED"),
        ((-3, 1, 0), START, "StartOutsideMapBounds", "START_OUTSIDE_MAP"),
        (START, (50, 1, 0), "GoalOutsideMapBounds", "GOAL_OUTSIDE_MAP"),
        (START, (math.nan, 1, 0), "", "INVALID_REQUEST"),
    ],
)
def test_each_failure_names_its_exception_and_its_reason(start, goal, exception, reason):
    answer = Server(floor(6, 4, (2, 0, 4, 4))).answer(goal, start=start)
    assert (answer.poses, answer.exception) == (None, exception)
    assert answer.message.startswith(f"{reason}: ")


def test_a_cancel_a_timeout_and_a_fault_of_ours_each_fail_one_request(monkeypatch):
    server = Server(two_rooms())
    assert server.answer(cancelled=lambda: True).exception == "PlannerCancelled"
    assert Server(two_rooms(), max_planning_time=1e-9).answer().exception == "PlannerTimedOut"
    with monkeypatch.context() as patch:
        patch.setattr(GridPlanner, "plan", lambda *_: 1 / 0)
        assert "ZeroDivisionError" in server.answer().message
    assert "Traceback" in server.warnings()[0]
    server.path()


def above(path):
    return path[:, 1].mean() > 2


def test_it_keeps_its_route_for_each_goal_until_the_trip_is_over(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(plugin_module.time, "monotonic", lambda: now[0])
    server, goals, sides = Server(pillar()), [(*BEYOND_PILLAR, yaw) for yaw in (0, 1)], set()
    for start in JITTERING:
        sides |= {(goal, above(server.path(goal, start=(*start, 0)))) for goal in goals}
    assert len(sides) == 2
    for start in JITTERING:
        now[0] += plugin_module.TRIP_PAUSE + 1
        sides.add((goals[0], above(server.path(goals[0], start=(*start, 0)))))
    assert len(sides) == 3


def test_a_patrol_that_comes_to_one_goal_from_two_sides_keeps_both_routes():
    server = Server(floor(12, 4, (2.6, 1.2, 3.4, 2.8), (8.6, 1.2, 9.4, 2.8)))
    sides = {
        (x, above(server.path((6, 2, 0), start=(x, y, 0))))
        for _, y in JITTERING
        for x in (1.7, 10.3)
    }
    assert len(sides) == 2


def test_viapoints_are_passed_in_order():
    path = Server(floor(6, 4)).path((2, 3, 0), GOAL)[:, :2].tolist()
    assert 0 < path.index([2, 3]) < path.index([5, 1])


def test_the_map_is_prepared_before_the_first_request(monkeypatch):
    server, before = Server(), set(threading.enumerate())
    for grid in (floor(6, 4), two_rooms()):  # it is blank at first
        server.plugin.read(*lent(grid))
        server.plugin.prepare()
        for thread in set(threading.enumerate()) - before:
            thread.join()
    monkeypatch.delattr(Costmap, "__init__")
    server.plugin.read(*lent(two_rooms()))
    assert len(server.path()) > 100


def test_it_looks_at_the_costmap_more_often_while_requests_come(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(plugin_module.time, "monotonic", lambda: now[0])
    server = Server(two_rooms())
    idle = server.plugin.prepare()
    server.path()
    assert server.plugin.prepare() < idle
    now[0] += plugin_module.TRIP_PAUSE + 1
    assert server.plugin.prepare() == idle


def test_each_request_sees_what_has_come_and_gone_since_the_last():
    server = Server(floor(20, 14))
    for x in (2, 2.3, 6.4, 9, 12.8, 2):
        world = floor(20, 14, (x - 0.25, 0.6, x + 0.25, 1.4), (19, 13, 19.5, 13.5, x))
        server.plugin.read(*lent(world))
        path, fresh = (
            each.path((x + 1, 1, 0), start=(x - 1, 1, 0)) for each in (server, Server(world))
        )
        assert Oracle(world, PlannerConfig(allow_unknown=True)).is_safe(path)
        assert len(path) == pytest.approx(len(fresh), abs=2)


def test_it_keeps_its_route_while_the_costmap_grows():
    server, sides = Server(), set()
    for rows, start in enumerate(JITTERING):
        grown = np.pad(pillar().data, ((0, rows), (0, 0)))
        server.plugin.read(*lent(OccupancyMap(grown, 0.05)))
        sides.add(above(server.path((*BEYOND_PILLAR, 0), start=(*start, 0))))
    assert len(sides) == 1


def test_every_parameter_is_declared_and_each_instance_has_its_own():
    one, other = Server(floor(6, 4), "One", weight=2), Server(floor(6, 4), "Other")
    declared = {entry.name: entry.value for entry in one.plugin.declarations()}
    assert declared.keys() >= {f"One.{name}" for name in PlannerConfig.parameters()}
    assert (declared["One.weight"], declared["One.allow_unknown"]) == (2.0, True)
    for server in (one, other):
        assert not server.plugin.set_parameters(
            {"One.pose_spacing": 1, "One.heuristic": "manhattan"}
        )
    assert (len(one.path()), len(other.path())) == (5, 81)
    assert "overestimates" in one.warnings()[0] and not other.warnings()
    assert "weight must be" in one.plugin.set_parameters({"One.pose_spacing": 2, "One.weight": 0})
    assert len(one.path()) == 5


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ({"lattice_filepath": "diff.json"}, "lattice_filepath: 'diff.json' gives no motion model"),
        ({"motion_model_for_search": "OMNI"}, "motion_model_for_search: OMNI is not"),
        ({"analytic_expansion_ratio": 3.5}, "give `motion_model: differential` if"),
        ({"motion_model": "ackermann", "minimum_turning_radius": 0}, "minimum_turning_radius must"),
        ({"footprint": "[[1, 1], [1, -1]]"}, "footprint must be"),
        ({"weight": 0}, "weight must be"),
    ],
)
def test_a_block_that_it_cannot_obey_is_refused(block, cause):
    with pytest.raises(ValueError, match=cause):
        Server(**block)


def test_what_was_set_before_a_cleanup_still_holds():
    block = {"Grid.replaces": THETA_STAR, "Grid.motion_model": "omni", "Grid.weight": 2}
    first, changes = Plugin("Grid", block, print), {"tolerance": 0.3, "motion_model": "auto"}
    assert not first.set_parameters({f"Grid.{name}": value for name, value in changes.items()})
    declared = {entry.name.removeprefix("Grid."): entry.value for entry in first.declarations()}
    assert declared.items() >= changes.items()
    assert Plugin("Grid", block, print, declared=declared).declarations() == first.declarations()


@pytest.mark.parametrize(
    ("footprint", "cause"), [([BOX[n] for n in (0, 2, 1, 3)], "crosses"), ([], "is empty")]
)
def test_a_costmaps_footprint_that_is_no_polygon_is_refused_unless_the_block_has_a_size(
    footprint, cause
):
    with pytest.raises(ValueError, match=f"the costmap's footprint {cause}"):
        Server().plugin.set_footprint(footprint, footprint)
    server = Server(floor(6, 4), robot_radius=0.3)
    server.plugin.set_footprint(footprint, footprint)
    assert cause in server.plugin.set_parameters({"Grid.robot_radius": 0})
    assert len(server.path())


@pytest.mark.parametrize("footprint", [CIRCLE, BOX])
@pytest.mark.parametrize("ends", [(START, (3, 1, 0)), ((3, 1, 0), START)])
def test_an_end_among_lethal_cells_may_be_in_a_keepout_zone(footprint, ends):
    server = Server(floor(6, 4, (2, 0, 4, 4)))
    server.plugin.set_footprint(footprint, footprint)
    assert "may be a keepout zone" in server.answer(ends[1], start=ends[0]).message


@pytest.mark.parametrize("footprint", [CIRCLE, BOX])
@pytest.mark.parametrize(("mode", "yaw"), [("BIDIRECTIONAL", 3 - math.pi), ("ALL_DIRECTION", 0)])
def test_goal_heading_mode_is_obeyed(footprint, mode, yaw):
    server = Server(floor(6, 4), goal_heading_mode=mode)
    server.plugin.set_footprint(footprint, footprint)
    assert server.path((5, 1, 3))[-1] == pytest.approx((5, 1, yaw))


def test_a_2d_block_is_taken_and_a_misplaced_name_is_warned_of():
    assert not Server(motion_model_for_search="MOORE", **{"smoother.w_data": 0.2}).warnings()
    assert not Server(reverse_penalty=2.0, minimum_turning_radius=0).warnings()
    assert not Server(motion_model="differential").warnings()
    log = []
    Plugin("Grid", {"robot_radius": 0.3, "use_sim_time": True}, lambda *line: log.append(line))
    assert ["put it under Grid" in text for _, text in log] == [True]


USERS_FILE = """
/**/planner_server:
  ros__parameters:
    planner_plugins: [Old, Flat, Car, Ours, Other]
planner_server:
  ros__parameters:
    Old: {plugin: "nav2_navfn_planner/NavfnPlanner", tolerance: 0.1, weight: 3}
    Flat: {plugin: "nav2_smac_planner::SmacPlanner2D", minimum_turning_radius: 0.4}
    Car: {plugin: "nav2_smac_planner::SmacPlannerHybrid", minimum_turning_radius: 1.5}
    Ours: {plugin: "planner_node::Planner"}
    Other: {plugin: "other::Planner"}
bt_navigator: {ros__parameters: {odom_topic: <robot_namespace>/odom}}
"""


def launched(folder, text, **values):
    """What the server would be given, once Nav2's launch file has written the tree out again."""
    (file := folder / "nav2.yaml").write_text(text, "utf-8-sig")
    tree = with_our_plugin(str(file), "r1", values)
    file.write_text(yaml.dump(tree))
    return node_parameters(file, "planner_server", "r1"), tree


def test_the_launch_file_replaces_only_the_stock_planners(tmp_path, caplog):
    caplog.set_level("INFO")
    server, tree = launched(tmp_path, USERS_FILE, weight="2")
    replaced = [line.msg.partition(":")[0] for line in caplog.records if "the place" in line.msg]
    assert replaced == ["Old", "Flat", "Car"]
    assert {name for name, value in server.items() if value == OURS} == {
        f"{name}.plugin" for name in ("Old", "Flat", "Car", "Ours")
    }
    assert (server["Old.tolerance"], server["Old.weight"], server["Ours.weight"]) == (0.1, "2", "2")
    assert server["Car.replaces"].endswith("Hybrid") and "Ours.replaces" not in server
    assert (server["Car.minimum_turning_radius"], "Other.weight" in server) == (1.5, False)
    assert tree["planner_server"]["ros__parameters"]["Old"]["weight"] == "2", (
        "it is not given twice"
    )
    assert Plugin("Flat", server, print)
    assert tree["bt_navigator"]["ros__parameters"] == {"odom_topic": "/r1/odom"}


def test_the_launch_file_replaces_the_servers_default_planner(tmp_path):
    assert launched(tmp_path, "amcl: {ros__parameters: {}}")[0]["GridBased.plugin"] == OURS
