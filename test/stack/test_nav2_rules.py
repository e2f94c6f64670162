"""The rules of a site under the whole of Nav2, judged by the track that the robot drives."""

from loopback import Robot, light_parameters  # isort: skip  (it may skip all)

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from harness import LATCHED, VOLATILE, Remote, grid_message, points, pose, until
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import Path
from planner_server import OURS
from shape_oracle import shapely
from std_msgs.msg import String
from two_robots import swaps
from worlds import floor
from zone_sets import EAST, WEST, one_way, zone_text

from planner_node import Planner, RouteGraph, load_map

OFF_PATH = 0.4  # metres by which pure pursuit cuts a corner, or runs on while it brakes


def launched(client, folder, grid, start, tree=None, **block):
    tree = tree or light_parameters(client.namespace)
    tree["planner_server"]["ros__parameters"]["GridBased"] = {"plugin": OURS} | block
    return Robot(client, grid, (*start, 0)).launch(folder, tree)


def driven(robot, goal, meanwhile=lambda: None):
    with ThreadPoolExecutor() as threads:
        driving = threads.submit(robot.drive, robot.to_pose, pose=pose(*goal))
        meanwhile()
        trip = driving.result()
    assert trip.arrived and not trip.recoveries and math.dist(trip.track[-1, :2], goal) < 0.3
    return trip.track[:, :2]


def test_a_robot_backs_out_of_a_one_way_aisle_that_is_reversed_and_takes_the_other(
    client, tmp_path
):
    def point(arrow):
        text = zone_text([one_way((3, 0, 11, 2), arrow)])
        client.publish("site", String(data=text), LATCHED, listeners=0)

    def reverse():
        until(lambda: robot.pose[0] > 4.5)
        point(WEST)
        told.append(robot.pose[0])
        told.append(points(plans.next(lambda plan: points(plan)[:, 1].max() > 4))[0, 0])

    point(EAST)
    robot = launched(client, tmp_path, floor(14, 6, (3, 2, 11, 4)), (1, 1), zones="site")
    plans, told = client.listen(Path, "plan", VOLATILE), []
    x, y = driven(robot, (13, 1), reverse).T
    in_aisle = x[(x > 3) & (x < 11) & (y < 2)]
    turn = in_aisle.argmax()
    print(
        "reversed at x {:.2f}, replanned at {:.2f}, turned at {:.2f}".format(*told, in_aisle[turn])
    )
    assert in_aisle[turn] < told[1] + OFF_PATH and y.max() > 4
    assert np.diff(in_aisle[turn:]).clip(0).sum() < 0.02


def test_on_depots_lanes_a_robot_goes_round_one_that_closes(client, tmp_path, data):
    def close():
        until(lambda: robot.pose[0] > 4.5)
        assert points(plans.next())[:, 1].min() > goal[1] - 0.1, "it was to go by node 5"
        server = Remote(client, "planner_server")
        assert server.set(**{"GridBased.closed_lanes": [10010, 10011]})[0].successful

    file, goal = data / "graphs/depot_graph.geojson", (13.73, 4.0)
    grid, places = load_map(data / "ros/nav2_depot/depot.yaml"), RouteGraph.load(file).nodes
    robot = launched(client, tmp_path, grid, (3.5, 7.9), graph_file=str(file))
    plans = client.listen(Path, "plan", VOLATILE)
    track = shapely.points(driven(robot, goal, close))
    way_round = shapely.LineString([*(places[node] for node in (1, 3, 4, 6)), goal])
    print(f"at most {shapely.distance(track, way_round).max():.2f} m from the open lanes")
    assert shapely.distance(track, way_round).max() < OFF_PATH


def test_with_depots_speed_mask_a_robot_takes_the_quicker_route(client, tmp_path, data):
    def seconds(track):
        """At 1 m/s where there is no limit."""
        columns, rows = (track[:-1, :2] / mask.resolution).astype(int).T
        return (
            np.hypot(*np.diff(track[:, :2], axis=0).T) / (1 - mask.data[rows, columns] / 100)
        ).sum()

    grid, mask = (load_map(data / f"ros/nav2_depot/depot{end}.yaml") for end in ("", "_speed"))
    start, goal, space = (13, 4.3), (29, 4.3), client.namespace
    info = CostmapFilterInfo(type=1, filter_mask_topic=f"{space}/slow", base=100.0, multiplier=-1.0)
    client.publish("info", info, LATCHED, listeners=0)
    client.publish("slow", grid_message(mask), LATCHED, listeners=0)
    tree = light_parameters(space)
    speed = {"plugin": "nav2_costmap_2d::SpeedFilter", "filter_info_topic": f"{space}/info"}
    tree["global_costmap"]["global_costmap"]["ros__parameters"] |= {
        "filters": ["speed"],
        "speed": speed | {"speed_limit_topic": f"{space}/speed_limit"},
    }
    robot = launched(client, tmp_path, grid, start, tree)
    robot.process.says("weighing the speed limits")
    taken, blind = seconds(driven(robot, goal)), seconds(Planner(grid).plan(start, goal).poses)
    print(f"{taken:.1f} s, and {blind:.1f} s by the route that ignores the mask")
    assert taken < 0.85 * blind


def test_two_robots_that_keep_right_swap_the_ends_of_an_aisle_ten_times(ros, tmp_path):
    results = list(swaps(tmp_path, {"plugin": OURS, "keep_side": "right"}, 10))
    print(*results, sep="\n")
    assert [(swap.arrivals, swap.recoveries) for swap in results] == [(2, 0)] * 10
    assert min(swap.gap for swap in results) > 0
