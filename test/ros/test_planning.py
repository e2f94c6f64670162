"""planner_node's topics and services, from another process. One node serves the whole module."""

import array
import math

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed: source ROS 2")

from geometry_msgs.msg import PoseArray
from harness import LATCHED, Client, RemotePlanner, grid_message, points, pose, until
from nav_msgs.msg import OccupancyGrid
from oracle import Oracle
from rcl_interfaces.srv import DescribeParameters
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray
from worlds import BEYOND_PILLAR, JITTERING, RING, floor, geojson, pillar, two_rooms

from planner_node import OccupancyMap, PlannerConfig
from planner_node.config.node_settings import NodeSettings
from planner_node.tracking import TrackingSettings

START, GOAL = (1.0, 1.0), (5.0, 1.0)


@pytest.fixture(scope="module")
def running(ros):
    with Client() as client:
        planner = RemotePlanner.started(client)
        yield planner
        assert "Traceback" not in planner.process.output


@pytest.fixture
def node(running):
    """With default parameters, the two rooms, a start, and no goal."""
    running.client.call(Trigger, "cancel_goal")
    running.set(**PlannerConfig().written())
    running.show(two_rooms())
    running.click_start(*START)
    until(lambda: len(running.make_plan(START, GOAL).poses) > 100)
    running.click_goal(1.5, 0.9)
    running.path_to(1.5, 0.9)
    running.client.call(Trigger, "cancel_goal")
    running.empty_path()
    return running


def test_a_clicked_goal_gives_a_safe_path_with_exact_ends(node):
    node.click_goal(*GOAL, 1.0)
    path = node.paths.next()
    assert tuple(points(path)[0]) == START
    assert path.poses[-1].pose == pose(*GOAL, 1.0).pose
    assert Oracle(two_rooms(), PlannerConfig()).is_safe(points(path))
    assert {stamped.header.frame_id for stamped in [path, *path.poses]} == {"map"}
    turns = [stamped.pose.orientation for stamped in path.poses]
    assert [math.hypot(q.z, q.w) for q in turns] == pytest.approx([1] * len(turns))
    assert 2 * math.atan2(turns[0].z, turns[0].w) == pytest.approx(
        math.atan2(*(points(path)[1] - START)[::-1])
    )
    assert path.header.stamp.sec > 0
    length = np.hypot(*np.diff(points(path), axis=0).T).sum()
    report = node.reports(outcome="SUCCEEDED", length=f"{length:.3f}")
    assert report.keys() >= {"planning_time", "expanded", "goal_moved"}


def test_a_volatile_map_that_shuts_the_door_empties_the_path_until_it_opens(node):
    node.click_goal(*GOAL)
    node.path_to(*GOAL)
    node.show(two_rooms(door=0))
    empty = node.paths.next()
    assert (list(empty.poses), empty.header.frame_id) == ([], "map")
    assert empty.header.stamp.sec > 0
    node.reports(outcome="FAILED", reason="NO_PATH")
    node.show(two_rooms())
    node.path_to(*GOAL)


def test_the_path_is_replaced_only_when_a_map_blocks_it(node):
    node.click_goal(*GOAL)
    node.path_to(*GOAL)
    elsewhere, in_the_way = (two_rooms().data.copy() for _ in range(2))
    elsewhere[-3:, :3] = 100
    in_the_way[30:50, 30:50] = 100
    node.show(OccupancyMap(elsewhere, 0.05))
    until(lambda: not node.make_plan(START, (0.05, 3.95), tolerance=0.01).poses)
    node.show(blocked := OccupancyMap(in_the_way, 0.05))
    assert Oracle(blocked, PlannerConfig()).is_safe(points(node.path_to(*GOAL)))


def test_make_plan_answers_with_its_own_tolerance_and_publishes_nothing(node):
    in_the_wall = (3.0, 1.0)
    assert points(node.make_plan(START, in_the_wall))[-1][0] == pytest.approx(2.675)
    assert not node.make_plan(START, in_the_wall, tolerance=0.1).poses
    node.click_goal(*GOAL)
    assert tuple(points(node.paths.next())[-1]) == GOAL


def test_a_moved_goal_is_logged_and_reported(node):
    node.click_goal(2.8, 1.025)
    node.reports(goal_moved="0.125")
    node.process.says("so it was moved 0.12 m")


def test_cancelling_withdraws_the_path_for_good(node):
    node.click_goal(*GOAL)
    node.path_to(*GOAL)
    assert node.client.call(Trigger, "cancel_goal").success
    assert not node.paths.next().poses
    node.show(floor(6, 4))
    until(lambda: len(node.make_plan(START, GOAL).poses) == 81)
    node.heartbeats(2)
    node.click_goal(2, 2)
    assert tuple(points(node.paths.next())[-1]) == (2, 2)


def test_deactivation_withdraws_the_path_and_refuses_work(node):
    node.click_goal(*GOAL)
    node.path_to(*GOAL)
    assert node.transition("deactivate")
    assert not node.paths.next().poses
    assert not node.make_plan(START, GOAL).poses
    assert not node.transition("deactivate"), "an impossible transition is still answered"
    assert all(map(node.transition, ["cleanup", "configure", "activate"]))
    assert node.make_plan(START, GOAL).poses


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda m: setattr(m.info, "width", 0), "the map is empty"),
        (lambda m: setattr(m, "data", array.array("b", [0] * 7)), "its data has 7 cells"),
        (lambda m: setattr(m.info, "resolution", math.nan), "resolution must be"),
        (lambda m: setattr(m.info.origin.position, "x", math.inf), "origin must be"),
        (lambda m: setattr(m.info.origin.orientation, "x", 1.0), "tilted"),
    ],
)
def test_a_bad_map_is_named_and_the_last_good_one_stays(node, spoil, cause):
    message = grid_message(two_rooms(door=0))
    spoil(message)
    node.client.publish("map", message)
    node.process.says(cause)
    assert node.make_plan(START, GOAL).poses


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        (pose(math.nan, 1), "INVALID_REQUEST"),
        (pose(*GOAL, frame="elsewhere"), "TF_ERROR"),
        (pose(60, 1), "GOAL_OUTSIDE_MAP"),
    ],
)
def test_a_bad_goal_gives_an_empty_path_and_its_reason(node, goal, reason):
    node.client.publish("goal_pose", goal)
    assert not node.paths.next().poses
    node.reports(reason=reason)
    node.process.says(reason)


def test_a_rotated_map_and_an_all_zero_quaternion_are_both_read(node):
    for x in (0.5, 0):
        node.show(OccupancyMap(two_rooms().data, 0.05, (x, 0, math.pi / 2)))
        until(lambda x=x: node.make_plan((x - 3.7, 1), (x - 0.3, 5), tolerance=0.01).poses)
    assert node.process.output.count("AMCL and Nav2's costmaps ignore it") == 1
    message = grid_message(two_rooms())
    message.info.origin.orientation.w = 0.0
    node.client.publish("map", message)
    until(lambda: node.make_plan(START, GOAL).poses)


def test_a_parameter_takes_effect_at_once_and_a_bad_value_is_refused(node):
    assert node.set(weight=2, heuristic="Euclidean")[0].successful
    for name, value in [
        ("weight", 0),
        ("weight", 0.5),
        ("heuristic", "fast"),
        ("tolerance", math.nan),
        ("footprint", None),
        ("footprint", "[[1, 1], [1, -1]]"),
    ]:
        (result,) = node.set(**{name: value})
        assert not result.successful
        assert name in result.reason
    assert node.get("weight") == 2
    node.click_goal(*GOAL)
    node.path_to(*GOAL)
    for radius in (0.6, 220):
        assert node.set(robot_radius=radius)[0].successful
        node.empty_path()
        node.set(robot_radius=0.22)
        node.click_goal(*GOAL)
        node.path_to(*GOAL)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("keepout", "~maps/x"),
        ("keepout", "~maps/x.yaml"),
        ("keepout", "{robot}/mask"),
        ("keepout", "two words"),
        ("graph_file", "~maps/x"),
    ],
)
def test_a_name_that_leads_nowhere_is_refused_with_the_reason(node, name, value):
    (result,) = node.set(**{name: value})
    assert not result.successful
    assert value in result.reason
    assert node.make_plan(START, GOAL).poses


def test_the_log_says_from_where_to_where_it_planned_and_why(node):
    node.process.says("from (1.00, 1.00) to (1.50, 0.90), since the goal is new")


def test_every_parameter_is_described(node):
    names = [
        *PlannerConfig.parameters(),
        *NodeSettings.parameters(),
        *TrackingSettings.parameters(),
    ]
    reply = node.client.call(DescribeParameters, "planner_node/describe_parameters", names=names)
    described = dict(zip(names, reply.descriptors, strict=True))
    assert all(entry.description and entry.additional_constraints for entry in described.values())
    assert described["weight"].floating_point_range[0].to_value == 100


def test_the_route_keeps_to_one_side_of_a_pillar_until_that_side_is_shut(node):
    node.show(pillar())
    until(lambda: node.make_plan((3, 0.5), (3, 0.6), tolerance=0.01).poses)
    node.click_goal(*BEYOND_PILLAR)
    sides = set()
    for start in JITTERING:
        node.click_start(*start)
        path = node.paths.next(lambda path, start=start: tuple(points(path)[0]) == start)
        sides.add(points(path)[:, 1].mean() > 2)
    (above,) = sides
    node.show(pillar((2.6, 2, 3.4, 4) if above else (2.6, 0, 3.4, 2)))
    assert (points(node.path_to(*BEYOND_PILLAR))[:, 1].mean() > 2) != above


def test_a_keepout_topic_is_awaited_and_then_obeyed(node):
    assert not node.set(keepout="missing.yaml")[0].successful
    node.set(keepout="zones")
    try:
        assert not node.make_plan(START, GOAL).poses
        node.process.says("no keepout mask has come")
        mask = floor(6, 4, (1.5, 0, 2, 3), resolution=0.1)
        node.client.publish("zones", grid_message(mask), LATCHED)
        path = until(lambda: points(node.make_plan(START, GOAL)).tolist())
        assert Oracle(mask, PlannerConfig()).is_safe(path)
    finally:
        node.set(keepout="")


def test_rviz_is_shown_the_inflation_the_search_and_a_failure(node):
    inflated = node.client.listen(OccupancyGrid, "inflated_map")
    expanded = node.client.listen(OccupancyGrid, "expanded_cells")
    markers = node.client.listen(MarkerArray, "goal_markers")
    row = np.array(inflated.next().data).reshape(80, 120)[20]
    assert list(row[[20, 54, 58]]) == [0, 99, 100]
    assert 0 < row[48] < row[53] < 99
    node.click_goal(*GOAL)
    assert expanded.next(lambda message: np.count_nonzero(message.data) > 50)
    node.click_goal(60, 1)
    text = markers.next(lambda message: len(message.markers) > 2).markers[2]
    assert text.text.startswith("GOAL_OUTSIDE_MAP")
    assert text.pose.position.x == 60


def test_a_tour_is_ordered_and_published_with_each_stops_yaw(node):
    stops = pose(5, 1, 1.0), pose(2, 1, 2.0), pose(4, 3, 3.0)
    node.client.publish("tour_goals", PoseArray(poses=[stop.pose for stop in stops]))
    path = node.path_to(5, 1)
    places = [points(path).tolist().index(place) for place in ([2, 1], [4, 3], [5, 1])]
    assert places == sorted(places)
    yaws = [2 * math.acos(path.poses[index].pose.orientation.w) for index in places]
    assert yaws == pytest.approx([2, 3, 1])
    node.client.publish("tour_goals", PoseArray())
    assert not node.paths.next().poses
    node.reports(reason="INVALID_REQUEST")


def test_with_a_graph_file_goals_keep_to_the_lanes(node, tmp_path):
    (file := tmp_path / "lanes.geojson").write_text(geojson(RING))
    markers = node.client.listen(MarkerArray, "lane_markers")
    assert not node.set(graph_file="absent.geojson")[0].successful
    node.set(graph_file=str(file))
    try:
        node.click_goal(*GOAL)
        corners = {(1, 3), (5, 3)}
        assert corners <= set(map(tuple, points(node.path_to(*GOAL)).round(9)))
        assert corners <= set(map(tuple, points(node.make_plan(START, GOAL)).round(9)))
        assert len(markers.next().markers[1].points) == 16
        assert "no lane '99'" in node.set(closed_lanes=[99])[0].reason
        assert node.set(closed_lanes=list(range(8)))[0].successful
        node.empty_path()
        assert not node.make_plan(START, GOAL).poses
        node.process.says("closed_lanes is now '0, 1, 2")
        node.set(closed_lanes="")
        node.path_to(*GOAL)
    finally:
        node.set(closed_lanes="", graph_file="")
