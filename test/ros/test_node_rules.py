"""The node's zones and speed mask, from files and from topics."""

import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed: source ROS 2")

from harness import LATCHED, VOLATILE, Client, RemotePlanner, grid_message, points, until
from std_msgs.msg import String
from std_srvs.srv import Trigger
from two_aisles import BAD, CAUSE, EASTWARD, GOAL, GRID, START, WESTWARD, aisle_of, speed_mask
from visualization_msgs.msg import Marker, MarkerArray
from zone_sets import NORTH, blocked, one_way, slow, zone_text


@pytest.fixture(scope="module")
def running(ros):
    with Client() as client:
        planner = RemotePlanner.started(client)
        planner.show(GRID)
        planner.click_start(*START)
        yield planner
        assert "Traceback" not in planner.process.output


@pytest.fixture
def node(running):
    """With no rules and no goal."""
    running.set(zones="", speed_mask="")
    running.click_goal(1.5, 0.9)
    running.path_to(1.5, 0.9)
    running.client.call(Trigger, "cancel_goal")
    running.empty_path()
    return running


def awaited(noun, topic, parameter):
    return f"NO_MAP: no {noun} has come on {topic}; publish it, or empty `{parameter}`"


def aisle(node):
    return aisle_of(points(node.make_plan(START, GOAL)))


@pytest.mark.parametrize(("topic", "qos"), [("latched", LATCHED), ("volatile", VOLATILE)])
def test_a_topic_is_awaited_and_each_good_set_replaces_the_last(node, topic, qos):
    def publish(text):
        node.client.publish(topic, String(data=text), qos)

    node.set(zones=topic)
    assert aisle(node) is None
    node.reports(message=awaited("zone set", f"{node.client.namespace}/{topic}", "zones"))
    node.click_goal(*GOAL)
    publish(EASTWARD)
    assert aisle_of(points(node.paths.next())) == "south"
    publish(WESTWARD)
    node.paths.next(lambda path: aisle_of(points(path)) == "north")
    publish(BAD)
    node.process.says(f"{topic}: {CAUSE}")
    assert node.set(zones=topic)[0].successful and aisle(node) == "north"


def test_a_path_is_withdrawn_for_a_zone_that_closes_every_way_or_for_an_awaited_set(node):
    node.click_goal(*GOAL)
    node.path_to(*GOAL)
    node.set(zones="site")
    assert not node.paths.next().poses
    node.client.publish("site", String(data=EASTWARD), LATCHED)
    node.path_to(*GOAL)
    node.client.publish("site", String(data=zone_text([blocked((3, 0, 4, 6), "spill")])), LATCHED)
    assert not node.paths.next().poses
    assert "'spill'" in node.reports(reason="NO_PATH")["message"]


def test_a_file_is_read_each_time_that_it_is_set_and_a_bad_one_changes_nothing(node, tmp_path):
    file = tmp_path / "zones.json"
    for text, refusal, way in (
        (EASTWARD, "", "south"),
        (WESTWARD, "", "north"),
        (BAD, CAUSE, "north"),
    ):
        file.write_text(text)
        (result,) = node.set(zones=str(file))
        assert result.successful != bool(refusal) and refusal in result.reason
        assert aisle(node) == way
    assert "zones must be a file" in node.set(zones="two words")[0].reason
    assert aisle(node) == "north"


def test_a_speed_mask_is_awaited_in_the_maps_frame_and_then_weighed(node):
    node.set(speed_mask="slow")
    assert aisle(node) is None
    node.reports(message=awaited("speed mask", f"{node.client.namespace}/slow", "speed_mask"))
    node.client.publish("slow", grid_message(speed_mask(90), "site"), LATCHED)
    until(lambda: not aisle(node) and "speed mask is in the frame site" in node.process.output)
    for value, way in (90, "north"), (10, "south"):
        node.client.publish("slow", grid_message(speed_mask(value)), LATCHED)
        until(lambda way=way: aisle(node) == way)


def test_rviz_is_shown_each_zone_by_its_kind_with_its_name_and_arrow(node, tmp_path):
    zones = [one_way((0, 2, 2, 4), NORTH, name="ramp"), slow((6, 2, 8, 4), 0.3, "dock")]
    (file := tmp_path / "zones.json").write_text(zone_text(zones))
    node.set(zones=str(file))
    shown = node.client.listen(MarkerArray, "zone_markers")
    cleared, ramp, ramps_name, dock, docks_name = shown.next().markers
    assert cleared.action == Marker.DELETEALL and ramp.header.frame_id == "map"
    assert (ramps_name.text, docks_name.text) == ("ramp", "dock, 0.3 m/s")
    assert ramp.color != dock.color and ramp.ns != dock.ns
    assert {(p.x, p.y) for p in dock.points} == {(6, 2), (8, 2), (8, 4), (6, 4)}
    tail, head = ramp.points[len(dock.points) :][:2]
    assert tail.x == pytest.approx(head.x) and 2 < tail.y < head.y < 4
    node.set(zones="")
    assert len(shown.next().markers) == 1
