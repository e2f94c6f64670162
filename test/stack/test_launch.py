"""The launch files under a real `ros2 launch`, and the demo's robot driving."""

from stack import launch, require, track

require("launch_ros", "tf2_ros", packages=["planner_node"])

import math

import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped, PoseArray
from harness import Client, Remote, RemotePlanner, points, pose, until
from shape_oracle import ShapeOracle, wrapped
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from planner_node import Planner, PlannerConfig, load_map
from planner_node.bench.clearance import Clearance
from planner_node.bench.scenarios import ROBOT_MAPS, pairs_for, reachable_pairs
from planner_node.config.params_file import required_parameters
from planner_node.ros.launching.actions import config_file
from planner_node.sim.obstacles import Obstacles


def test_arguments_reach_the_node_and_those_left_out_do_not_override_the_file(client, tmp_path):
    file = tmp_path / "my robot.yaml"
    text = "planner_node:\r\n  ros__parameters:\r\n    weight: 3\r\n    robot_radius: 3e-1\r\n"
    file.write_text(text + "    heuristic: zero\r\n    use_sim_time: true\r\n", "utf-8-sig")
    launch(client, "planner.launch.py", params_file=file, heuristic="euclidean", slam="True")
    node = Remote(client)
    names = "heuristic", "weight", "robot_radius", "allow_unknown", "use_sim_time"
    assert [node.get(name) for name in names] == ["euclidean", 3.0, 0.3, True, True]


def test_the_shipped_file_and_a_map_give_a_path_and_a_clean_exit(ros):
    with Client(namespace="") as client:
        process = launch(
            client, "planner.launch.py", map="builtin", heuristic="euclidean", weight=2
        )
        node = RemotePlanner(client)
        assert (node.get("heuristic"), node.get("weight")) == ("euclidean", 2.0)
        node.click_start(2, 2)
        node.click_goal(23, 16.5)
        node.path_to(23, 16.5)
        assert process.interrupt() == 0
        assert process.output.count("process has finished cleanly") == 2
        assert "Traceback" not in process.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"weight": "heavy"}, "weight must be"), ({"map": "nowhere.yaml"}, "cannot be read")],
)
def test_a_bad_argument_ends_the_launch_with_its_cause(client, arguments, message):
    process = launch(client, "planner.launch.py", **arguments)
    process.popen.wait(90)
    assert message in process.output


@pytest.mark.parametrize("name", ["builtin", "depot"])
def test_the_demo_robot_reaches_ten_goals_and_goes_round_a_dropped_obstacle(client, name, request):
    file = name if name == "builtin" else request.getfixturevalue("data") / "ros" / ROBOT_MAPS[name]
    grid = load_map(file)
    planner = Planner(grid)
    launch(client, "demo.launch.py", map=file, rviz="false", zones="none")
    node, driven = RemotePlanner(client), track(client)
    Remote(client, "sim_robot").set(speed=2.5)
    until(lambda: driven)
    costmap = planner.costmap()
    region = costmap.regions.of(*(int(axis) for axis in grid.to_grid(*driven[-1])[::-1]))
    goals = [goal for _, goal in reachable_pairs(costmap, 30, seed=1)]
    goals = [g for g in goals if costmap.regions.of(*map(int, grid.to_grid(*g)[::-1])) == region]

    dropped = None
    for goal in goals[:10]:
        node.click_goal(*goal, 1.0)
        path = points(node.path_to(*goal))
        roomy = [
            p
            for p in path[120:-40]
            if costmap.uniform_radius[tuple(map(int, grid.to_grid(*p)[::-1]))] > 12
        ]
        click = None
        if dropped is None and roomy:
            dropped, since = roomy[0], len(driven)
            click = PointStamped(point=Point(x=dropped[0], y=dropped[1]))
            client.publish("clicked_point", click)
        node.empty_path()
        assert node.reports(outcome="ARRIVED")
        assert math.dist(driven[-1], goal) < 0.1
        if click:
            assert min(math.dist(place, dropped) for place in driven[since:]) > 0.4 + 0.2
            client.publish("clicked_point", click)
    assert len(goals) >= 10 and dropped is not None
    assert Clearance(grid, grid.data > 0).of(driven) > 0.2

    node.click_goal(*goals[0])
    node.path_to(*goals[0])
    until(lambda: math.dist(driven[-1], goals[9]) > 0.5)
    client.call(Trigger, "cancel_goal")
    until(lambda: driven[-1] == driven[-10])
    assert math.dist(driven[-1], goals[0]) > 0.5


def test_the_demo_shows_its_zones_and_its_robot_obeys_a_one_way_aisle(client):
    launch(client, "demo.launch.py", rviz="false", x=17, y=7.2, keep_side="right")
    node, driven = RemotePlanner(client), track(client)
    assert node.get("keep_side") == "right"
    shown = client.listen(MarkerArray, "zone_markers").next(lambda each: len(each.markers) > 1)
    assert "aisle 1" in {marker.text for marker in shown.markers}
    Remote(client, "sim_robot").set(speed=2.0)
    node.click_goal(23.2, 7.2)
    node.reports(outcome="ARRIVED")
    assert not [(x, y) for x, y in driven if 18.2 < x < 22.2 and 6.2 < y < 8.2]


def test_the_demo_robot_drives_a_tour_that_doubles_back(client):
    process = launch(client, "demo.launch.py", rviz="false", x=3, y=10.8)
    node, driven = RemotePlanner(client), track(client)
    shown = client.listen(MarkerArray, "robot_markers")
    shown.next(lambda each: any("2D Goal Pose" in marker.text for marker in each.markers))
    Remote(client, "sim_robot").set(speed=2.0)
    stops = (12, 10.8), (5.1, 14), (1.1, 14)
    client.publish("tour_goals", PoseArray(poses=[pose(*stop).pose for stop in stops]))
    shown.next(lambda each: not any(marker.text for marker in each.markers))
    visits = [node.reports(outcome="VISITED", remaining=left)["stop"] for left in "210"]
    assert sorted(visits) == ["0", "1", "2"]
    process.says(f"visited stop {visits[0]} of the tour; 2 to go")
    node.reports(outcome="ARRIVED")
    assert all(min(math.dist(stop, place) for place in driven) < 0.3 for stop in stops)


@pytest.mark.parametrize("name", ["builtin", "depot"])
@pytest.mark.parametrize("robot", ["long", "car"])
def test_a_shaped_robot_reaches_ten_goals_each_round_an_obstacle(client, robot, name, request):
    file = name if name == "builtin" else request.getfixturevalue("data") / "ros" / ROBOT_MAPS[name]
    config = PlannerConfig(**required_parameters(config_file(f"{robot}.yaml"), "planner_node"))
    planner, obstacles = Planner(grid := load_map(file), config), Obstacles(grid)
    process = launch(client, "demo.launch.py", robot=robot, map=file, rviz="false", zones="none")
    node, driven = RemotePlanner(client), track(client, with_yaw=True)
    bodies = client.listen(MarkerArray, "path_markers")
    Remote(client, "sim_robot").set(speed=2.5)
    until(lambda: driven)

    def place_to_block(goal):
        """A pose on open floor along the way, and clear of both ends."""
        if planner.costmap().regions.of(*cell_of(goal)) == planner.costmap().regions.of(
            *cell_of(driven[-1])
        ):
            for place in planner.plan(driven[-1], goal).poses.tolist():
                is_open = planner.costmap().uniform_radius[cell_of(place)] > 12
                gap = min(math.dist(place[:2], end[:2]) for end in (driven[-1], goal))
                if is_open and gap > 3.5:
                    return place
        return None

    def cell_of(place):
        return tuple(int(axis) for axis in grid.to_grid(*place[:2])[::-1])

    def toggle_obstacle(place, is_there):
        """Returns once the node has that map, on which a plan can or cannot begin at the place."""
        client.publish("clicked_point", PointStamped(point=Point(x=place[0], y=place[1])))
        obstacles.toggle(place[:2], 0.4)
        until(lambda: bool(node.make_plan(place, place).poses) != is_there, "the node's new map")

    goals, trips = (goal for _, goal in pairs_for(planner, 60, seed=1)), 0
    while trips < 10:
        if not (place := place_to_block(goal := next(goals))):
            continue
        trips, since = trips + 1, len(driven)
        node.click_goal(*goal)
        node.path_to(*goal[:2])
        toggle_obstacle(place, is_there=True)
        node.path_to(*goal[:2])
        node.empty_path()
        assert node.reports(outcome="ARRIVED")
        assert math.dist(driven[-1][:2], goal[:2]) < 0.05
        assert abs(wrapped(driven[-1][2] - goal[2])) < 0.1
        assert not ShapeOracle(obstacles.grid(), config).touches(np.array(driven[since:]))
        toggle_obstacle(place, is_there=False)
    assert "collision" not in process.output
    assert {"body", "stops"} <= {marker.ns for shown in bodies.drain() for marker in shown.markers}
    client.publish("clicked_point", PointStamped(point=Point(x=goal[0], y=goal[1])))
    process.says("collision at")
