"""Zones, lanes and the costmap's speed filter, in Nav2's own planner server."""

from stack import require

require("nav2_msgs", "tf2_ros", packages=["nav2_planner"], plugin=True)

import pytest
from harness import LATCHED, VOLATILE, grid_message, until
from nav2_msgs.msg import CostmapFilterInfo
from planner_server import COSTMAP, OURS, PlannerServer
from std_msgs.msg import String
from std_srvs.srv import SetBool
from two_aisles import (
    BAD,
    CAUSE,
    EASTWARD,
    GOAL,
    GRID,
    LANES,
    SOUTH_LANES,
    WESTWARD,
    aisle_of,
    speed_mask,
)

PERCENT, ABSOLUTE = 1, 2


@pytest.fixture
def make(client, tmp_path):
    def make(costmap=None, **block):
        return PlannerServer(client, tmp_path, {"GridBased": {"plugin": OURS} | block}, costmap)

    return make


def aisle(server):
    return aisle_of(server.path(*GOAL))


def comes_to_take(server, way):
    until(lambda: aisle(server) == way, f"a path by the {way} aisle")


def refusal(server, **values):
    return server.set(**{f"GridBased.{name}": value for name, value in values.items()})[0].reason


@pytest.mark.parametrize("qos", [LATCHED, VOLATILE], ids=["latched", "volatile"])
def test_a_topic_is_awaited_and_each_good_set_replaces_the_last(make, client, qos):
    server = make(zones="site").start(GRID)
    awaited = f"NO_MAP: no zone set has come on {client.namespace}/site"
    until(lambda: not aisle(server) and awaited in server.process.output)
    for text, way in (WESTWARD, "north"), (EASTWARD, "south"), (WESTWARD, "north"):
        client.publish("site", String(data=text), qos)
        comes_to_take(server, way)
    client.publish("site", String(data=BAD), qos)
    server.process.says(f"GridBased: refused a zone set on {client.namespace}/site: {CAUSE}")
    assert aisle(server) == "north" and server.process.output.count(CAUSE) == 1


def test_a_latched_set_outlives_a_cleanup_and_no_subscription_does(make, client):
    client.publish("site", String(data=WESTWARD), LATCHED, listeners=0)
    server = make(zones="site").start(GRID)
    for _ in range(3):
        comes_to_take(server, "north")
        assert server.transition("deactivate") and server.transition("cleanup")
        until(lambda: not client.node.count_subscribers("site"))
        server.start()
    assert server.process.interrupt() == 0


def test_zones_change_between_a_file_and_a_topic_at_run_time(make, client, tmp_path):
    (file := tmp_path / "zones.json").write_text(WESTWARD)
    server = make(zones=str(file)).start(GRID)
    comes_to_take(server, "north")
    for name in "two words", "{robot}/zones", "~site", "zones.txt":
        assert "zones must be a file" in refusal(server, zones=name)
    file.write_text(BAD)
    assert CAUSE in refusal(server, zones=str(file)) and aisle(server) == "north"
    assert not refusal(server, zones="site") and aisle(server) is None
    file.write_text(EASTWARD)
    assert not refusal(server, zones=str(file)) and aisle(server) == "south"
    until(lambda: not client.node.count_subscribers("site"))


def test_a_bad_file_fails_the_configuration_with_the_zone_and_the_cause(make, tmp_path):
    (file := tmp_path / "zones.json").write_text(BAD)
    server = make(zones=str(file))
    assert not server.transition("configure")
    server.process.says(CAUSE)


def test_lanes_are_closed_by_a_list_of_ids(make, tmp_path):
    (file := tmp_path / "lanes.geojson").write_text(LANES)
    server = make(graph_file=str(file), closed_lanes=SOUTH_LANES).start(GRID)
    comes_to_take(server, "north")
    assert "no lane '99'" in refusal(server, closed_lanes=[99])
    assert not refusal(server, closed_lanes="") and aisle(server) == "south"
    assert not refusal(server, closed_lanes=["0", "1"]) and aisle(server) == "north"


@pytest.mark.parametrize("among", ["filters", "plugins"])
def test_a_speed_filter_is_weighed_by_its_own_info_while_it_is_enabled(make, client, among):
    def publish_info(kind, base, multiplier):
        info = CostmapFilterInfo(type=kind, filter_mask_topic="slow", base=base)
        info.multiplier = multiplier
        for topic in in_either_namespace("info"):
            client.publish(topic, info, LATCHED, listeners=0)

    def publish_mask(frame):
        client.publish(mask_topic, grid_message(speed_mask(90), frame), LATCHED)

    def in_either_namespace(topic):
        """The costmap's until Jazzy, and then the robot's."""
        return f"{client.namespace}/global_costmap/{topic}", f"{client.namespace}/{topic}"

    speed = {"plugin": "nav2_costmap_2d::SpeedFilter", "filter_info_topic": "info"}
    server = make({among: [*COSTMAP.get(among, ()), "speed"], "speed": speed}).start(GRID)
    comes_to_take(server, "south")
    publish_info(PERCENT, 100.0, -1.0)
    server.process.says('" topic for filter mask')
    until(lambda: sum(map(client.node.count_subscribers, in_either_namespace("slow"))) == 2)
    (mask_topic,) = filter(client.node.count_subscribers, in_either_namespace("slow"))
    publish_mask("map")
    comes_to_take(server, "north")
    for info, way in ((PERCENT, 0.0, 1.0), "south"), ((ABSOLUTE, 1.0, -0.01), "north"):
        publish_info(*info)
        comes_to_take(server, way)
    for is_on, way in (False, "south"), (True, "north"):
        client.call(SetBool, "global_costmap/speed/toggle_filter", data=is_on)
        assert aisle(server) == way
    assert not refusal(server, algorithm="jps") and aisle(server) == "south"
    server.process.says("not weighing the speed limits, since algorithm jps cannot")
    assert not refusal(server, algorithm="astar") and aisle(server) == "north"
    assert not refusal(server, max_speed=0.1) and aisle(server) == "south"
    publish_mask("site")
    server.process.says("it is in the frame 'site', and the costmap in 'map'")
    assert not refusal(server, max_speed=1) and aisle(server) == "south"
