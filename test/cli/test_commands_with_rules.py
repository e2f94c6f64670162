"""The site's rules, given to each command."""

import json
import math
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from worlds import RING, floor, geojson
from zone_sets import EAST, WEST, blocked, entry, one_way, slow, two_way, zone_set, zone_text

from planner_node import OccupancyMap, Planner, load_map, load_zones
from planner_node.cli.drawing.palette import COLOURS, kinds_of
from planner_node.cli.main import main
from planner_node.config.robot_file import RobotFile, read_file
from planner_node.maps.saving import save_map
from planner_node.rules.signs import signs_of

CONFIG = Path(__file__).parents[2] / "config"
ENDS = "--start", "1", "1", "--goal", "5", "1"
COMMANDS = {
    "plan": ["plan", "site.yaml", *ENDS],
    "tour": ["tour", "site.yaml", "stops.csv"],
    "check": ["check", "site.yaml", "stops.csv"],
    "route": ["route", "lanes.geojson", "--map", "site.yaml", *ENDS],
}
SOUTH_SIDE = 2, 0, 4, 2


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """A ring round a block. The trip is 4 m by its south side."""
    monkeypatch.chdir(tmp_path)
    save_map(floor(6, 4, (2, 1.8, 4, 2.2)), Path("site.yaml"))
    Path("stops.csv").write_text("home,1,1\nfar,5,1\n")
    Path("lanes.geojson").write_text(geojson(RING))
    mask = floor(6, 4, SOUTH_SIDE)
    save_map(OccupancyMap(mask.data // 100 * 90, mask.resolution), Path("slow.yaml"))
    write_zones(one_way(SOUTH_SIDE, WEST, name="$south_$"))


def write_zones(*entries):
    Path("zones.json").write_text(zone_text(entries))


def length(capsys, *words):
    assert main([*words, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    return (printed["stops"][1] if "stops" in printed else printed.get("plan", printed))["length"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("name", "file"), [("zones", "zones.json"), ("speed_mask", "slow.yaml")])
def test_a_rule_is_obeyed_from_a_flag_or_from_the_nodes_file(capsys, command, name, file):
    Path("node.yaml").write_text(f"planner_node: {{ros__parameters: {{{name}: {file}}}}}")
    words = COMMANDS[command]
    assert length(capsys, *words) == pytest.approx(4)
    by_flag = length(capsys, *words, "--" + name.replace("_", "-"), file)
    assert by_flag == pytest.approx(length(capsys, *words, "--params-file", "node.yaml"), abs=0.1)
    assert by_flag > 5


def test_a_topic_is_ignored_with_a_warning_unless_a_flag_stands_in(capsys, caplog):
    caplog.set_level("WARNING")
    Path("node.yaml").write_text("planner_node: {ros__parameters: {zones: /site/zones}}")
    words = *COMMANDS["plan"], "--params-file", "node.yaml"
    assert length(capsys, *words, "--zones", "zones.json") > 5 and not caplog.messages
    assert length(capsys, *words) == pytest.approx(4)
    assert "the topic /site/zones; give its file as --zones" in caplog.text


def test_only_a_zone_that_is_wholly_off_the_map_is_warned_of(caplog):
    caplog.set_level("WARNING")
    around, beyond = slow((-9, -9, 90, 90), 0.5, "around"), blocked((6, 0, 900, 400), "in cm")
    write_zones(around, blocked((5.9, 3.9, 7, 7), "partly"), beyond)
    assert main([*COMMANDS["plan"], "--zones", "zones.json"]) == 0
    (message,) = caplog.messages
    assert "off the map" in message and re.findall("'(.*?)'", message) == ["in cm"]


@pytest.mark.parametrize("command", [*COMMANDS.values(), ["info", "site.yaml"]])
def test_a_picture_shows_each_rule(command):
    main([*command, "--zones", "zones.json", "--speed-mask", "slow.yaml", "--image", "it.svg"])
    picture = Path("it.svg").read_text()
    assert all(words in picture for words in ("$south_$", "one-way zone"))
    assert "slow in the speed mask" in picture or "reachable" in picture


def test_info_passes_the_rules_on(capsys):
    rules = ["--zones", "zones.json", "--speed-mask", "slow.yaml"]
    assert main(["info", "site.yaml", *rules]) == 0
    words = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert words[-4:] == rules and main(words[3:]) == 0


def test_the_usual_comparison_has_only_searches_that_obey_the_zones(capsys):
    assert main(["explain", "site.yaml", *ENDS, "--zones", "zones.json", "--compare"]) == 0
    assert len(re.findall(r": [1-9]\d* cells expanded.\n", capsys.readouterr().out)) == 4


def test_a_closed_zone_is_not_drawn_as_a_wall():
    planner = Planner(load_map("site.yaml"))
    planner.update_zones(zone_set([blocked(SOUTH_SIDE)]))
    kinds = kinds_of(planner.costmap(), None, None)[[20, 38], 60]
    assert [list(COLOURS)[kind] for kind in kinds] == ["closed zone", "occupied"]


def test_a_failure_is_drawn_with_the_zone_that_causes_it(capsys):
    write_zones(one_way((2, 0, 4, 4), WEST, name="gate"))
    assert main([*COMMANDS["plan"], "--zones", "zones.json", "--image", "no.svg"]) == 1
    assert "'gate'" in capsys.readouterr().err
    assert all(words in Path("no.svg").read_text() for words in ("one-way zone", "stopped here"))


@pytest.mark.parametrize("lanes", [[], ["--graph", "lanes.geojson"]])
@pytest.mark.parametrize(
    ("gate", "is_reachable"),
    [
        (blocked((2, 0, 4, 4), "gate"), False),
        (one_way((2, 0, 4, 4), WEST, name="gate"), False),
        (one_way((2, 0, 4, 4), EAST, name="gate"), True),
    ],
)
def test_check_names_the_zone_that_leaves_no_way_there_or_back(capsys, gate, is_reachable, lanes):
    write_zones(blocked((0, 3.6, 0.4, 4), "bin"), gate)
    words = [*COMMANDS["check"], "--zones", "zones.json", *lanes]
    assert main([*words, "--json"]) == 1
    home, far = json.loads(capsys.readouterr().out)["stops"]
    assert home["can_return"] and not home["zones"]
    assert (far["reachable"], far["can_return"], far["zones"]) == (is_reachable, False, ["gate"])
    assert main(words) == 1
    *_, row, text, _ = filter(None, capsys.readouterr().out.splitlines())
    assert row.startswith("| far") and "gate" in row
    assert "'gate'" in text and ("no way back" in text) == is_reachable


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("zones.json", zone_text([blocked(SOUTH_SIDE)] * 999)),
        ("shapes.yaml", "vector_object_server:\n  ros__parameters:\n    shapes: [Poly]\n"),
    ],
    ids=["zone set", "vector objects"],
)
def test_a_keepout_mask_of_polygons_is_pointed_to_zones(capsys, file, text):
    Path(file).write_text(text)
    assert main([*COMMANDS["plan"], "--keepout", file]) == 1
    assert "--zones" in capsys.readouterr().err


def test_a_name_and_an_arrow_lie_within_their_zone():
    shapely = pytest.importorskip("shapely")
    bent = [(0, 0), (6, 0), (6, 1), (1, 1), (1, 4), (0, 4)]
    zones = one_way(bent, 2.0), two_way((2, 2, 60, 3), math.pi), entry("ACTION", (9, 9, 10, 10))
    one, two, action = signs = signs_of(zone_set(zones), floor(6, 4))
    for sign in signs:
        drawn = shapely.MultiPoint([sign.middle, *sign.arrow])
        assert shapely.Polygon(sign.outline).contains(drawn)
    assert math.atan2(*(one.arrow[1] - one.arrow[0])[::-1]) == pytest.approx(2.0)
    assert two.middle[0] < 6 and two.slant == pytest.approx(0) and not len(action.arrow)


@pytest.mark.parametrize("robot", ["planner", "long", "car"])
def test_the_demos_zones_leave_a_way_to_each_aisle_and_back(robot):
    config = read_file(RobotFile(str(CONFIG / f"{robot}.yaml")), {}, 0.05)[0]
    planner = Planner(load_map("builtin"), config)
    planner.update_zones(zones := load_zones(CONFIG / "builtin_zones.json"))
    start = 3, 3, 0
    for zone in set(zones) - set(zones.closed):
        goal = *np.mean(zone.vertices, axis=0), zone.direction
        assert planner.plan(start, goal, tolerance=0).length > 5
        assert planner.plan(goal, start, tolerance=0).length > 5
