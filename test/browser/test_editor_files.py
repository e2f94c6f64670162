"""The editor reads, judges and writes files as the planner does."""

import csv
import json
import math
import random
import re
import subprocess
from itertools import chain
from pathlib import Path

import pytest
from zone_sets import blocked, entry, one_way, penalty, priority, slow, two_way, zone_text

from planner_node import MapError, load_zones, parse_zones
from planner_node.cli.arguments import UsageError
from planner_node.cli.main import main
from planner_node.cli.stops.reading import read_stops

BOX = 0, 0, 2, 1
RING = [(math.cos(n / 41), math.sin(n / 41)) for n in range(257)]
ODD_VALUES = None, True, "1", "", [], {}, -1, 0, 1, 1.5, 7, 1001, 1e9, math.nan, math.inf, "STRICT"
NAMES = [
    'say "hi", twice',
    "1;\n2;\n3;\n4",
    "<img src=x onerror=alert(1)></script><!--$data &amp;",
    "倉庫 🚚",
    "=1+1",
    "+A1",
    "-x",
    "@SUM(A1)",
    "'=quoted",
    "'t Hoekje",
    "Total",
    "#",
    "# 3",
    "sep=;",
    "a\tb\u2028c",
    "__proto__",
]


def refusal(*zones):
    """Less the zone's name, which the page shows beside it, and the value, in Python's spelling."""
    try:
        parse_zones(zone_text(zones))
    except MapError as error:
        return re.sub(r"^zone '.*?'(\.\.\.)?: |, not .*", "", str(error))
    return ""


def refusals(editor, zones):
    assert not editor.open("zones.json", zone_text(zones))
    return [re.sub(r", not .*", "", text, flags=re.S) for text in editor.texts("#zones .refusal")]


def test_each_fault_of_a_zone_gets_the_planners_own_reason(editor):
    whole = one_way(BOX, 0), two_way(BOX, 0), slow(BOX, 1), penalty(BOX, 1), priority(BOX, 0)
    zones = [z | {key: odd} for z in whole for key in z.keys() - {"zoneId"} for odd in ODD_VALUES]
    zones += [{key: z[key] for key in z.keys() - {gone}} for z in whole for gone in z]
    zones += [blocked(BOX) | {"vertices": [{"x": 0, "y": odd}, {"x": 5}]} for odd in ODD_VALUES]
    zones += [blocked(RING), blocked(RING[:256]), entry("ACTION", BOX), entry("blocked", BOX)]
    chance = random.Random(1)
    for _ in range(400):  # on so small a grid, corners often coincide or lie on sides
        points = [(chance.randrange(4), chance.randrange(4)) for _ in range(chance.randint(1, 6))]
        zones.append(blocked([(x * 0.1, y * 0.7) for x, y in points]))
    zones = [zone | {"zoneId": str(number)} for number, zone in enumerate(zones)]
    editor.start()
    shown = ["" if "overlap" in text else text for text in refusals(editor, zones)]
    assert shown == [refusal(zone) for zone in zones]
    assert 100 < shown.count("") < len(zones) - 400
    for button in editor.page.locator("#zones button").all()[:330:33]:
        button.click()


def test_directed_zones_overlap_where_the_planner_says_that_they_do(editor):
    def shape(left):
        """On a small grid, so that edges are often shared, or nearly."""
        while True:
            slip = chance.choice([0, 0, 0.001, 0.003, 0.01])
            count = chance.randint(3, 5)
            points = [
                (left + chance.randrange(4) + slip, chance.randrange(4)) for _ in range(count)
            ]
            if not refusal(blocked(points)):
                return points

    chance = random.Random(2)
    pairs = [
        (one_way(shape(9 * n), 0, name=f"a{n}"), two_way(shape(9 * n + n % 3), 0, name=f"b{n}"))
        for n in range(400)
    ]
    editor.start()
    shown = refusals(editor, list(chain(*pairs)))
    assert shown[::2] == shown[1::2] == [refusal(*pair) for pair in pairs]
    assert 100 < shown[::2].count("") < 300


def test_each_fault_of_a_set_gets_the_planners_own_reason(editor):
    editor.start()
    good = blocked(BOX, "a")
    for zones in (
        *([good, good | {"zoneId": odd}] for odd in (*ODD_VALUES, "a", "n" * 257, "🚚" * 256)),
        [good | {"zoneId": 7}, good | {"zoneId": "7"}],
        [good, 5],
        [blocked(BOX, str(n + 1)) for n in range(1001)],
        [blocked(RING[::8], str(n + 1)) for n in range(607)],
    ):
        assert refusals(editor, zones)[-1] == refusal(*zones)


RICH = """{"headerId": 9007199254740993, "timestamp": "2020-01-01T00:00:00Z", "version": "3.0.0",
"manufacturer": "m", "serialNumber": "s", "__proto__": {"a": [1.0, -0.0, 1e400, 1E-7, null]},
"zoneSet": {"mapId": "m", "zoneSetId": "z", "2": "</script>\\ud83d", "zones": [
  {"zoneId": "slow", "zoneType": "SPEED_LIMIT", "maximumSpeed": 0.12345678901234567890,
   "owner": {"id": 123456789012345678901234567890, "toString": true},
   "vertices": [{"x": 2.000, "y": 2, "z": 1.50}, {"x": 2, "y": 6}, {"x": 8.123456789, "y": 2}]},
  {"zoneId": "horn", "zoneType": "ACTION", "duringActions": [], "exitActions": [],
   "entryActions": [{"actionType": "beep", "blockingType": "NONE"}],
   "vertices": [{"x": 12, "y": 2}, {"x": 16, "y": 2}, {"x": 16, "y": 6}]},
  {"zoneId": "new", "zoneType": "OF_THE_FUTURE", "vertices": "soon"}]}}"""


def exactly(text):
    return json.loads(text, parse_float=lambda n: ("float", n), parse_int=lambda n: ("int", n))


@pytest.mark.parametrize("by_flag", [True, False])
def test_opening_and_saving_loses_nothing(editor, by_flag):
    table = (
        "Site 4;;;;\nSKU;Station;X (mm);Y (mm);Heading (deg)\n007;dock;2000,50;9000;90\n"
        '# checked in May\n"a;""b""";bay;20000;3000,123456789;\nTotal;;2;;\n'
    )
    Path("in.json").write_text(RICH)
    Path("in.csv").write_text(table)
    editor.start("builtin", *["--zones", "in.json", "--stops", "in.csv"] * by_flag)
    if not by_flag:
        assert not editor.open("in.json", RICH) + editor.open("in.csv", table)
    assert exactly(editor.save("zones").read_text()) == exactly(RICH)
    assert "OF_THE_FUTURE" in editor.questions.pop()
    assert editor.save("stops").read_text().replace('"', "") == table.replace('"', "")

    editor.click((3, 3))
    editor.page.keyboard.press("Shift+ArrowUp")
    zone = exactly(editor.save("zones").read_text())["zoneSet"]["zones"][0]
    assert zone["owner"] == exactly(RICH)["zoneSet"]["zones"][0]["owner"]
    assert zone["vertices"][0] == exactly('{"x": 2, "y": 2.5, "z": 1.50}')
    editor.click((20, 3))
    editor.page.uncheck("#any-heading")
    editor.draw("station", (5, 15), (5, 13), "new")
    rows = list(csv.reader((file := editor.save("stops")).read_text().split("\n"), delimiter=";"))
    assert rows[4] == ['a;"b"', "bay", "20000", "3000,123456789", "0"]
    assert read_stops(file)[2] == ("new", pytest.approx((5, 15, -math.pi / 2), abs=0.04))


TABLES = [
    "2,2\n5,3,1.5\n",
    "dock,2,2,0,a note\n3.5,4,bay\n",
    "# x_m y_m yaw_rad\n2.0e+00 2.0e+00 1.0e+00\n5 6 0\n",
    "2 2 \n 5 6\n",
    "\ufeffsep=;\r\nid;frame_id;y;x;rz\r\n7;map;2,5;\u22121;0,5\r\n;map;3;4;\r\n",
    "label\tpose_x\tpose_y\trot_x\trot_y\trot_z\trot_w\na, b\t2\t3\t0\t0\t0.6\t0.8\n",
    "x in cm, y in cm, Orientation (deg),,\n200, 300, 45,,\n",
    'name,x,y\n12" rack,2,3\n14" rack,4,5\n#3,6,7',
    "x,y\n1,2,3\n",
    "x,y\n1,two\n",
    "x,y\n1,0x10\n",
    "x,y,yaw\n1,2,90\n",
    "x (ft),y (ft)\n1,2\n",
    "x,y,yaw,theta\n1,2,0,0\n",
    "x,y,qz\n1,2,0\n",
    "0,5,5\n1,6,6\n",
    "dock 1 2\nbay 3 4\n",
    "hello\n",
]


def test_a_csv_is_read_as_check_reads_it_and_can_be_added_to(editor):
    editor.start()
    for table in TABLES:
        notice = editor.open("in.csv", table)
        try:
            stops = read_stops(Path("in.csv"))
        except UsageError as error:
            assert notice and notice.rpartition(": ")[2] in str(error), table
            continue
        assert not notice and editor.texts("#stops .name") == [stop.name for stop in stops], table
        editor.page.click("#stops button")
        x, y, *yaw = stops[0].pose
        facing = "".join(f", facing {round(math.degrees(angle), 1):g}°" for angle in yaw)
        assert editor.text("#pose") == f"({x:.2f}, {y:.2f}) m{facing}"
        editor.page.click("#fit")
        editor.draw("station", (20, 10), (17, 13))
        *kept, added = read_stops(editor.save("stops"))
        assert kept == stops and added.pose == pytest.approx((20, 10, 2.356), abs=0.04), table


def test_a_file_that_cannot_be_opened_is_named_and_changes_nothing(editor):
    editor.start()
    editor.open("good.json", zone_text([blocked(BOX, "kept")]))
    for name, text, why in (
        ("a.json", '{"zones": [\n{},]}', "not valid JSON on line 2"),
        ("a.json", '{"zones": []} 1', "not valid JSON"),
        ("a.json", "", "not valid JSON"),
        ("a.json", "[1]", "expected a zone set"),
        ("a.json", " " * 5_000_001, "over 5,000,000 bytes"),
        ("a.csv", b"name,x,y\nK\xfcche,1,2\n", "not UTF-8"),
        ("a.yaml", "waypoints: []", "--stops"),
    ):
        assert re.match(f"{name} was not opened: .*{why}", editor.open(name, text))
    assert editor.texts(".name") == ["kept"]
    assert '"zones" is given twice' in editor.open("a.json", '{"zones": [], "zones": []}')


def test_names_stay_text_in_the_page_the_files_and_the_command(editor, capsys):
    source = "<b>it's $(touch no) & `x`.map"
    Path(source).write_text("height 9\nwidth 20\nmap\n" + ("." * 20 + "\n") * 9)
    Path(stops := "-my; 'stops'.csv").write_text(
        "x,y\n" + "".join(f"{n + 1.5},4.5\n" for n in range(16))
    )
    Path("z.json").write_text(zone_text(slow(BOX, 1, name) for name in NAMES))
    editor.start(source, "--zones", "z.json", f"--stops={stops}")
    for button, name in zip(editor.page.locator("#stops button").all(), NAMES, strict=True):
        button.click()
        editor.page.fill("#name", name)
    assert editor.texts(".name") == NAMES * 2 and editor.text("h1") == source
    assert editor.page.locator("img").count() == 0
    assert [zone.id for zone in load_zones(editor.save("zones"))] == NAMES
    with (file := editor.save("stops")).open(encoding="utf-8-sig", newline="") as stream:
        assert not any(row["name"][0] in "=+-@" for row in csv.DictReader(stream))

    script = 'python() { printf "%s\\0" "$@"; }; ' + editor.text("#command")
    words = subprocess.check_output(["sh", "-c", script], text=True).split("\0")[2:-1]
    capsys.readouterr()
    assert main([*words, "--json"]) == 0 and not Path("no").exists()
    assert [stop["name"] for stop in json.loads(capsys.readouterr().out)["stops"]] == NAMES

    editor.open("first.csv", "name,x,y\n'Total,1,1\n=A1,2,2\n")
    assert editor.texts("#stops .name") == ["Total", "=A1"]
    assert editor.save("stops").read_text() == "name,x,y\n'Total,1,1\n'=A1,2,2\n"
    editor.open("again.csv", file.read_bytes())
    assert editor.texts("#stops .name") == NAMES


def test_a_yaml_of_stops_is_saved_as_a_csv(editor):
    Path("in.yaml").write_text("waypoints:\n  '=a, b': {x: 2, y: 3, yaw: 1}\n  c: {x: 4, y: 5}\n")
    editor.start("builtin", "--stops", "in.yaml")
    assert (file := editor.save("stops")).name == "in-2.csv"
    assert read_stops(file) == read_stops(Path("in.yaml"))
