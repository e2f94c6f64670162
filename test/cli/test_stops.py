"""Lists of stops, as other tools save them."""

import math

import pytest

from planner_node.cli.arguments import UsageError
from planner_node.cli.stops.reading import read_stops

RIGHT = math.pi / 2


@pytest.fixture
def read(tmp_path):
    def saved_and_read(text, suffix="csv", **options):
        (file := tmp_path / f"stops.{suffix}").write_text(text, "utf-8")
        return read_stops(file, **options)

    return saved_and_read


@pytest.mark.parametrize(
    ("suffix", "text", "yaws", "names"),
    [
        (
            "csv",
            "id,pose_x,pose_y,pose_z,rot_x,rot_y,rot_z,rot_w,command,,\n"
            "0,1,2,0,0,0,0,1,wait:2,,\n7,3,4,0,0,0,0.7071,0.7071,,,\n",
            [0, RIGHT],
            "07",
        ),
        ("csv", "x,y,rz,rw\n1,2,0,1\n3,4,0.7071,0.7071\n", [0, RIGHT], "01"),
        ("csv", "x,y,oz,ow\n1,2,0,1\n3,4,0.7071,0.7071\n", [0, RIGHT], "01"),
        (
            "yaml",
            "docking_server:\n  ros__parameters:\n    docks: [a, b]\n    dock_plugins: [p]\n"
            "    p: {staging_x_offset: -1}\n    a: {pose: [2, 2, 0]}\n    b: {pose: [4, 4, 0]}\n",
            [0, 0],
            "ab",
        ),
        ("csv", "frame_id,x,y\nmap,1,2\nmap,3,4\n", [], "01"),
        ("csv", "x,y,orientation,yaw\n1,2,north,1\n3,4,south,2\n", [1, 2], "01"),
        ("csv", "# x_m, y_m, w_left_m\n1.0, 2.0, 1.1\n3.0, 4.0, 1.2\n", [], "01"),
        ("txt", "# x y yaw\n1.0e+00 2.0e+00 0.5\n3.0e+00 4.0e+00 -1\n", [0.5, -1], "01"),
        ("csv", "# Night round\nA 17,1,2\n3,4,B2\n", [], ["A 17", "B2"]),
        (
            "yaml",
            "waypoints:\n  a:\n    pose:\n      - 1\n      - 2\n      - 0\n"
            "    orientation: [1, 0, 0, 0]\n"
            "  b: {pose: [3, 4, 0], orientation: [0.7071, 0, 0, -0.7071]}\n",
            [0, -RIGHT],
            "ab",
        ),
        ("yaml", "waypoints:\n- [1, 2, 0.5]\n- [3, 4, -1]\n", [0.5, -1], "01"),
        ("yaml", "- [1, 2]\n- [b, 3, 4]\n", [], "0b"),
        ("yaml", "waypoints: {a: [1, 2, 1], 007: {pose: [3, 4, 2]}}", [1, 2], ["a", "007"]),
        ("yml", "waypoints: [{x: 1, y: 2, name: no}, {y: 4, x: 3, theta: 1}]", [1], ["no", "1"]),
        ("yaml", "waypoints: [{x: 1, y: 2, yaw_deg: 90}, {position: [3, 4, 9]}]", [RIGHT], "01"),
        (
            "yaml",
            "waypoints:\n- header: {frame_id: map}\n  pose:\n    position: {x: 1, y: 2, z: 0}\n"
            "    orientation: {x: 0, y: 0, z: 0.7071, w: 0.7071}\n- {x: 3, y: 4}\n",
            [RIGHT],
            "01",
        ),
    ],
)
def test_lists_are_read_as_other_tools_save_them(read, suffix, text, yaws, names):
    stops = read(text, suffix)
    assert [(stop.name, *stop.pose[:2]) for stop in stops] == [(names[0], 1, 2), (names[1], 3, 4)]
    assert [yaw for stop in stops for yaw in stop.pose[2:]] == pytest.approx(yaws)


@pytest.mark.parametrize(
    "heading",
    [
        "orientation",
        "Rotation",
        "rz",
        "Rz",
        "rot_z",
        "rotation angle",
        "pose.theta",
        "θ",
        "goalYaw",
    ],
)
@pytest.mark.parametrize(
    ("unit", "value"), [("", RIGHT), (" (deg)", 90), (" [°]", 90), ("_Degree", 90)]
)
def test_a_yaw_is_read_under_its_usual_headings(read, heading, unit, value):
    (stop,) = read(f"name,x,y,{heading}{unit}\nbay,1,2,{value}\n")
    assert stop.pose == pytest.approx((1, 2, RIGHT))


def test_the_log_names_each_column_of_numbers_that_is_not_used(read, caplog):
    caplog.set_level("WARNING")
    read("name,x,y,yaw,note\nbay,1,2,0,wet\n")
    assert not caplog.messages
    read("name,x,y,bearing,note,\nbay,1,2,90,wet,5\nTotal,1,2\n")
    read("waypoints: [{x: 1, y: 2, a: 1}, {x: 3, y: 4, a: 2}]", "yaml")
    assert [text.partition("not using ")[2] for text in caplog.messages] == [
        "bearing, column 6, line 3 (for a stop, write 'Total)",
        "a",
    ]


def test_a_dock_is_staged_before_its_pose_by_its_own_plugins_offsets(read, caplog):
    caplog.set_level("WARNING")
    text = f"docks:\n  a: {{type: side, frame: map, pose: [1, 2, {RIGHT}], id: '3'}}\n"
    text += "  b: {type: plain, pose: [3, 4, 0]}\n"
    server = {"dock_plugins": ["side", "plain"], "side.staging_x_offset": -1.5}
    a, b = read(text, "yaml", docking_server=server | {"side.staging_yaw_offset": 1})
    assert (a.name, a.pose) == ("a", pytest.approx((1, 0.5, RIGHT + 1)))
    assert b.pose == pytest.approx((2.3, 4, 0)) and not caplog.messages
    assert read(text, "yaml")[0].pose == pytest.approx((1, 1.3, RIGHT))
    assert "'plain', 'side' are staged 0.7 m" in caplog.text


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        ("csv", "name,x,y\nA,1,2\nB,1,3\n\nA,1,4\n", "lines 2 and 5: two stops have the name 'A'"),
        ("yaml", "waypoints:\n  A: [1, 2]\n  A: [3, 4]\n", "lines 2 and 3: two stops"),
        ("yaml", "- {name: A, x: 1, y: 2}\n\n- [A, 3, 4]\n", "lines 1 and 3: two stops"),
        ("yaml", "docks:\n  A: {pose: [1, 2, 0]}\n  A: {pose: [3, 4, 0]}\n", "lines 2 and 3"),
        ("yaml", "docks:\n  A: {pose: [1, 2, 0], frame: odom}\n", "line 2: A is in the frame odom"),
        ("yaml", "docks:\n  A: {pose: [1, 2]}\n", "line 2: a dock needs `pose"),
        ("yaml", "waypoints:\n- [1, 2]\n- [1, 2, 0, 1]\n", "line 3: expected x, y"),
        ("yaml", "waypoints:\n- {latitude: 1, longitude: 2}\n", "line 2: expected `"),
        ("yaml", "waypoints:\n- 1\n- 2\n", "line 2: expected `"),
        ("yaml", "- {position: [1, 2], orientation: [0, 0, 0, 1]}\n", "x, y, z and w by name"),
        ("yaml", "waypoints:\n- [1, 2, 90]\n", "line 2: a yaw is in radians"),
        ("yaml", "waypoints: []", "there are no stops"),
        ("yaml", "image: map.pgm", "under `waypoints:`, or the `docks:`"),
        ("csv", "x,y,orientation\n1,2,north\n", "line 2: yaw must be a number"),
        ("csv", "x,y,rz,w\n1,2,0.7,0.7\n", "head them qz and qw"),
        ("yaml", "- {x: 1, y: 2, frame_id: odom}\n", "line 1: it is in the frame odom"),
        ("csv", "x,y,orientation.z\n1,2,0.7\n", "a quaternion needs"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_line(read, suffix, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(text, suffix)
