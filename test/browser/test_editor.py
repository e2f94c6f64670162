"""Drawing a site on the page that `edit` writes."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from zone_sets import blocked, one_way, zone_text

from planner_node import load_zones
from planner_node.cli.main import main
from planner_node.cli.stops.reading import read_stops

CONFIG = Path(__file__).parents[2] / "config"
COLOUR_AT = """([x, y]) => {
    const canvas = document.querySelector("canvas");
    const { left, top } = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
}"""


def near(expected, metres=0.06):
    return pytest.approx(np.array(expected, float), abs=metres)


def corners(editor, index=0):
    zone = json.loads(editor.save("zones").read_text())["zoneSet"]["zones"][index]
    return np.array([(vertex["x"], vertex["y"]) for vertex in zone["vertices"]])


def test_a_site_is_drawn_saved_and_checked_without_typing_a_number(editor, capsys):
    editor.start("builtin", "--params-file", str(CONFIG / "long.yaml"))
    page = editor.page
    editor.draw("rectangle", (22.3, 8.1), (18.1, 6.3), "aisle", "One way")
    assert editor.text("#direction") == "180°", "the arrow runs the way of the drag"
    page.click("#reverse")
    page.select_option("#limitation", "STRICT")
    page.keyboard.press("p")
    for corner in (1, 10), (1, 11.5), (7, 11.5):
        editor.click(corner)
    editor.click((6, 10), click_count=2)
    page.select_option("#type", label="Slow down")
    page.press("#slider", "ArrowRight")
    editor.draw("rectangle", (24, 1), (28, 5), "paint shop", "Keep out")
    editor.draw("station", (26, 3), (26, 4), "booth")
    editor.draw("station", (20, 7.2), (22, 7.25), "pick")
    editor.draw("station", (3, 2), (3, 2), "dock")
    page.click("#first")

    aisle, slow, closed = load_zones(editor.save("zones"))
    assert (aisle.type, aisle.direction, aisle.limitation) == ("DIRECTED", 0, "STRICT")
    assert sorted(aisle.vertices) == near([(18.1, 6.3), (18.1, 8.1), (22.3, 6.3), (22.3, 8.1)])
    assert (slow.maximum_speed, len(slow.vertices), closed.type) == (0.35, 4, "BLOCKED")
    dock, booth, pick = read_stops(editor.save("stops"))
    assert dock.pose == near((3, 2)) and booth.pose == near((26, 3, math.pi / 2))
    assert pick.pose[2] == 0, "a heading sticks to the map's axes"

    capsys.readouterr()
    assert main([*editor.command(), "--json"]) == 1
    verdicts = json.loads(capsys.readouterr().out)["stops"]
    assert [(v["name"], v["can_return"], v["zones"]) for v in verdicts] == [
        ("dock", True, []),
        ("booth", False, ["paint shop"]),
        ("pick", True, []),
    ]
    editor.click((27.5, 1.5))
    page.keyboard.press("Delete")
    assert editor.save("zones").name == "zones-2.json", "a browser would rename a second zones.json"
    assert main(editor.command()) == 0 and not editor.questions
    assert editor.command()[-2:] == ["--params-file", str(CONFIG / "long.yaml")]


def test_every_kind_is_saved_as_the_standards_schema_asks(editor, data):
    jsonschema = pytest.importorskip("jsonschema", reason="pip install jsonschema")
    schema = json.loads((data / "zones/zoneSet.schema").read_text())
    editor.start()
    kinds = editor.texts("#type option")
    for number, kind in enumerate(kinds):
        editor.draw("rectangle", (1 + 2 * number, 5), (2 + 2 * number, 1), kind=kind)
    jsonschema.validate(saved := json.loads((file := editor.save("zones")).read_text()), schema)
    types = schema["definitions"]["zone"]["properties"]["zoneType"]["enum"]
    assert sorted(zone.type for zone in load_zones(file)) == sorted(types)
    for entry, zone in zip(saved["zoneSet"]["zones"], load_zones(file), strict=True):
        assert [(v["x"], v["y"]) for v in entry["vertices"]] == list(zone.vertices), "anticlockwise"
    bare = [blocked((0, 0, 1, 1)) | {"zoneId": 7, "zoneType": "RELEASE"}]
    editor.open("bare.json", json.dumps({"zones": bare}))
    jsonschema.validate(json.loads(editor.save("zones").read_text()), schema)


def test_a_zone_is_moved_and_reshaped_and_each_step_is_undone_and_redone(editor):
    editor.start()
    page, shapes = editor.page, []
    editor.draw("rectangle", (2, 2), (6, 4))
    shapes.append(corners(editor))
    editor.drag((3, 3), (4, 5))
    shapes.append(corners(editor))
    assert shapes[-1] == near(shapes[0] + (1, 2))
    editor.drag((7, 6), (9, 8))
    shapes.append(corners(editor))
    assert shapes[-1] == near([(3, 4), (9, 4), (9, 8), (3, 8)], 0.11), "it stays a rectangle"
    editor.drag((6, 4), (6, 2))
    shapes.append(corners(editor))
    assert shapes[-1] == near([(3, 4), (6, 2), (9, 4), (9, 8), (3, 8)], 0.11)
    editor.click((3, 8), click_count=2)
    shapes.append(corners(editor))
    assert shapes[-1] == near(shapes[-2][:4], 0)
    for _ in range(3):
        page.keyboard.press("Shift+ArrowRight")
    assert corners(editor) == near(shapes[-1] + (1.5, 0), 1e-9)
    for number, shape in enumerate(shapes[::-1]):
        page.click("#undo") if number % 2 else page.keyboard.press("Control+z")
        assert corners(editor) == near(shape, 0)
    page.click("#undo")
    assert not editor.texts("#zones .name") and page.is_disabled("#undo")
    page.click("#redo")
    page.keyboard.press("Control+Shift+z")
    page.keyboard.press("Control+y")
    assert corners(editor) == near(shapes[2], 0)


def test_arrows_are_dragged_and_sides_are_measured(editor):
    editor.page.add_init_script("""{
        const { fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
            (window.written ??= new Set()).add(text);
            fillText.call(this, text, ...rest);
        };
    }""")
    Path("z.json").write_text(zone_text([one_way((2, 2, 14, 8.5), 0)]))
    Path("s.csv").write_text("name,x,y\ndock,20,3\n")
    editor.start("builtin", "--zones", "z.json", "--stops", "s.csv")
    editor.click((3, 3))
    editor.drag((8, 5.25), (5, 10.45), aside=(77, 0))
    assert load_zones(editor.save("zones")).zones[0].direction == near(math.radians(120), 0.02)
    assert {"12.00 m", "6.50 m"} <= set(editor.page.evaluate("[...written]"))
    editor.drag((20, 3), (22, 4))
    editor.drag((22, 4), (22, 1), aside=(39, 0))
    assert read_stops(editor.save("stops"))[0].pose == near((22, 4, -math.pi / 2))
    editor.page.check("#any-heading")
    assert read_stops(editor.save("stops"))[0].pose == near((22, 4))


def test_a_refused_zone_is_marked_until_it_is_mended_and_saving_it_asks(editor):
    editor.start()
    editor.draw("rectangle", (2, 2), (6, 4), "west", "One way")
    editor.draw("rectangle", (5, 2), (9, 4), "east")
    assert "'west' and 'east' overlap" in editor.text("#refusal")
    assert all(editor.texts("#zones .refusal"))
    editor.agrees = False
    editor.page.click("#save-zones")
    assert "The planner will refuse" in editor.questions.pop()
    editor.click((8, 2.5))
    editor.drag((5, 4), (5.88, 4))
    assert not any(editor.texts(".refusal")), "the corner sticks to its neighbour's"
    assert len(load_zones(editor.save("zones"))) == 2 and not editor.questions


def test_two_stations_of_one_name_are_not_saved(editor):
    Path("s.csv").write_text("name,x,y\ndock,2,2\ndock,5,2\n")
    editor.start("builtin", "--stops", "s.csv")
    editor.page.click("#save-stops")
    assert "not saved: 2 stations have the name 'dock'" in editor.text("#notice")
    editor.page.fill("#name", "dock ")
    assert "2 stations" in editor.text("#refusal")
    editor.page.fill("#name", "bay")
    editor.page.press("#name", "Escape")
    assert editor.page.evaluate("document.activeElement.tagName") == "CANVAS"
    assert [stop.name for stop in read_stops(editor.save("stops"))] == ["bay", "dock"]


def test_only_unsaved_work_asks_before_it_is_left_or_replaced(editor):
    editor.start()
    editor.agrees = False
    editor.draw("station", (2, 2), (3, 2), "dock")
    editor.open("other.csv", "name,x,y\nother,1,1\n")
    assert "not saved" in editor.questions[0] and editor.texts("#stops .name") == ["dock"]
    with editor.page.expect_event("dialog") as dialog:
        editor.page.evaluate("setTimeout(() => location.reload())")
    assert dialog.value.type == "beforeunload"
    editor.save("stops")
    editor.page.keyboard.press("ArrowUp")
    editor.page.click("#undo")
    editor.questions.clear()
    editor.page.reload()
    assert not editor.questions


@pytest.mark.parametrize(
    "name",
    [
        "nav2_100by100/100by100_10",
        "mit_stata_basement/stata_basement",
        "nav2_map_server_test/testmap",
    ],
)
def test_what_is_drawn_lies_on_the_cells_under_it_on_a_large_or_a_rotated_map(editor, data, name):
    editor.start(data / f"ros/{name}.yaml")
    page, grid = editor.page, editor.grid
    walls = np.argwhere(grid.data.T == 100)
    cell = walls[np.hypot(*(walls - np.divide(grid.data.T.shape, 2)).T).argmin()] + 0.5
    page.mouse.move(*editor.pixel(place := grid.to_world(*cell)))
    for _ in range(12 * (grid.data.size > 1000)):
        page.keyboard.press("+")
    editor.look()
    assert page.evaluate(COLOUR_AT, editor.pixel(place)) == [35, 39, 46, 255], "a wall's colour"
    ends = [grid.to_world(*(cell + by)) for by in ((-2.5, -1.5), (2.5, 1.5))]
    editor.draw("rectangle", *ends, kind="One way")
    editor.draw("station", place, grid.to_world(*(np.add(cell, (0, 3)))))
    (zone,), (stop,) = load_zones(editor.save("zones")), read_stops(editor.save("stops"))
    placed = np.transpose(grid.to_grid(*np.transpose(zone.vertices))) - cell
    assert np.abs(placed) == near([(2.5, 1.5)] * 4, 0.51)
    assert math.cos(zone.direction - grid.origin[2]) == pytest.approx(1, abs=1e-4)
    assert grid.to_grid(*stop.pose[:2]) == near(cell, 0.5)
    assert math.sin(stop.pose[2] - grid.origin[2]) == pytest.approx(1, abs=1e-4)


def test_fingers_draw_and_pinch_in_a_narrow_window(editor):
    def touch(*moves):
        for kind, places in zip(["touchStart", "touchMove", "touchMove"], moves, strict=False):
            points = [dict(zip("xy", editor.pixel(place), strict=True)) for place in places]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    editor.start(size=(400, 800))
    page = editor.page
    session = page.context.new_cdp_session(page)
    page.tap("#rectangle")
    touch([(5, 5)], [(15, 10)], [(20, 15)])
    assert (drawn := corners(editor)) == near([(5, 5), (20, 5), (20, 15), (5, 15)], 0.11)
    before = editor.pixel((1, 1))
    touch([(10, 10), (14, 10)], [(8, 10), (16, 10)], [(6, 10), (18, 10)])
    editor.look()
    assert editor.pixel((1, 1))[0] < before[0] - 100 and corners(editor) == near(drawn, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert page.evaluate("(({scrollHeight: a, clientHeight: b}) => a <= b)(hint.parentNode)")
