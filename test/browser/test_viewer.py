"""The page that `explain` writes, in a real browser."""

import math
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from zone_sets import one_way, slow, zone_text

from planner_node import Planner, PlannerConfig, load_map
from planner_node.cli.main import main

sync_api = pytest.importorskip("playwright.sync_api", reason="pip install playwright")

START, GOAL = (1.025, 16.525), (26.525, 7.225)
TRIP = ["--start", *map(str, START), "--goal", *map(str, GOAL)]
COUNT_COLOUR = """([panel, colour, within = 0]) => {
    const canvas = document.querySelectorAll("section canvas")[panel];
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let found = 0;
    for (let at = 0; at < data.length; at += 4) {
        found += colour.every((part, n) => Math.abs(data[at + n] - part) <= within);
    }
    return found;
}"""
OPEN, GRID_PATH, SMOOTHED, REACHABLE = (32, 184, 166), (179, 36, 107), (5, 80, 200), (159, 220, 174)
ONE_WAY, STOP, REVERSING, KEEPOUT = (11, 124, 140), (209, 36, 47), (191, 57, 137), (201, 163, 230)
SWEEP = """() => {
    const canvas = document.querySelector("section canvas");
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return Array.from({ length: 60 }, (_, n) => {
        const [clientX, clientY] = [left + width * (0.2 + n / 130), top + height * (0.8 - n / 160)];
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
        return document.querySelector(".pointer").textContent;
    });
}"""
ROOT = Path(__file__).parents[2]
TO_THE_BAY = ["builtin", "--start", "2", "2", "0", "--goal", "14.25", "8.9", "-1.57"]
CAR = ["--params-file", str(ROOT / "config/car.yaml")]
ACROSS = ["builtin", "--start", "2", "2", "--goal", "23.2", "13.2"]


@pytest.fixture
def explain(tab, tmp_path):
    """Opens the page for a command."""

    def opened(*words, size=(1400, 1000)):
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        assert main(["explain", *words, "-o", "search.html"]) == 0
        tab.goto((tmp_path / "search.html").as_uri())
        tab.wait_for_selector("section")
        return tab

    return opened


def pixels(page, colour, panel=0):
    return page.evaluate(COUNT_COLOUR, [panel, list(colour)])


def readout(page):
    return page.inner_text(".pointer").replace("\u00a0", " ")


def phase(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sweep(page):
    """The readouts along a line across the map."""
    return page.evaluate(SWEEP)


def sum_in(text):
    """The f of a readout, what its sum comes to, and its h."""
    found = re.search(r"f (\S+) = (.*)", text.replace("\u00a0", " "))
    terms = re.sub("[a-z]+", "", found[2]).replace("\u00d7", "*").replace("\u2212", "-")
    return float(found[1]), eval(terms.strip()), float(re.search(r"h (-?[\d.]+)", found[2])[1])


def test_each_panel_has_as_many_steps_as_its_plan_expanded(explain):
    names = PlannerConfig.parameters()["algorithm"].choices
    changes = [{"algorithm": name} for name in names] + [{"heuristic": "zero", "weight": 2}]
    words = [",".join(f"{name}={value}" for name, value in change.items()) for change in changes]
    page = explain("builtin", *TRIP, "--compare", *words)
    plans = [Planner(load_map("builtin"), PlannerConfig(**c)).plan(START, GOAL) for c in changes]
    for figures, plan in zip(page.locator(".figures").all_inner_texts(), plans, strict=True):
        assert figures.startswith(f"{plan.expanded:,} expanded")
        assert f"smoothed: cost {plan.cost:.2f}" in figures
    page.click("#back")
    assert page.inner_text("#position").endswith(f"of {max(plan.expanded for plan in plans):,}")


def test_the_controls_move_through_the_search_and_then_the_two_paths(explain):
    page = explain("builtin", *TRIP, "--no-accelerate")
    assert pixels(page, SMOOTHED) > 500
    page.click("#back")
    assert pixels(page, SMOOTHED) == 0 < pixels(page, GRID_PATH)
    page.click("#back")
    assert pixels(page, GRID_PATH) == 0 < pixels(page, OPEN)
    page.fill("#scrub", "0")
    assert pixels(page, OPEN) == 0
    page.click("#forward")
    assert page.inner_text("#position").startswith("step 1 of")
    page.click("#play")
    sync_api.expect(page.locator("#position")).not_to_contain_text("step 1 of")
    page.click("#play")
    assert page.inner_text("#play") == "Play"
    assert pixels(page, OPEN) > 0


def test_the_pointer_shows_a_cells_g_h_and_f(explain):
    Path("row.map").write_text("height 1\nwidth 11\nmap\n...........\n")
    page = explain(
        "row.map",
        "--start",
        "0.5",
        "0.5",
        "--goal",
        "10.5",
        "0.5",
        "--weight",
        "2",
        "--accelerate",
        "false",
        "--smoothing",
        "none",
    )
    page.hover("section canvas")
    assert readout(page).endswith("closed at step 6, f 15.000 = g 5.000 + 2 \u00d7 h 5.000")
    page.fill("#scrub", "5")
    assert "open, f 15.000 = g 5.000" in readout(page)


def test_no_path_shows_the_reachable_region_and_a_name_stays_text(explain):
    name = "<img src=x onerror=alert(1)>$data &amp;.map"
    Path(name).write_text("height 2\nwidth 4\nmap\n.@..\n.@..\n")
    page = explain(name, "--start", "0.5", "0.5", "--goal", "3.5", "0.5")
    assert page.inner_text("h1") == page.title() == name
    assert "NO_PATH" in page.inner_text(".note")
    assert "The robot can reach the green region" in page.inner_text(".note")
    assert "stopped here" in page.inner_text("#legend") and pixels(page, STOP) > 150
    assert pixels(page, REACHABLE) == pytest.approx(pixels(page, (255, 255, 255)), rel=0.1)


def test_a_long_trace_on_a_large_map_is_thinned_and_says_so(explain):
    Image.fromarray(np.full((2000, 2000), 254, np.uint8)).save("big.png")
    Path("big.yaml").write_text("image: big.png\nresolution: 0.05\norigin: [0, 0, 0]\n")
    ends = "--start", "1", "1", "--goal", "99", "99"
    page = explain("big.yaml", *ends, "--heuristic", "zero", "--max-planning-time", "600")
    assert "Thinned" in page.inner_text(".note")
    assert int(page.get_attribute("section", "data-steps")) > 3_900_000
    page.press("section canvas", "ArrowLeft")
    assert "closed at step" in page.inner_text(".pointer")
    page.press("section canvas", "Shift+ArrowUp")
    assert "left out by thinning; the cell shown here is closed" in page.inner_text(".pointer")
    assert Path("search.html").stat().st_size < 8_000_000
    page.fill("#scrub", "2000000")
    assert page.inner_text("#position").startswith("step 2,000,000")


START_MARK, WALL = (26, 158, 75), (35, 39, 46)


@pytest.mark.parametrize(("size", "words"), [((1366, 650), []), ((1280, 800), ["--compare"])])
def test_all_is_in_view_on_a_small_screen(explain, size, words):
    page = explain("builtin", *TRIP, *words, size=size)
    for panel, section in enumerate(page.locator("section").all()):
        box = section.bounding_box()
        assert box["y"] + box["height"] <= size[1] and pixels(page, START_MARK, panel) > 50


def test_a_comparison_has_plain_names_and_equal_costs_for_optimal_searches(explain):
    page = explain(*ACROSS, "--compare")
    names = ["Dijkstra", "Textbook A*", "A* with a weight of 2", "Jump point search"]
    assert page.locator("h2").all_inner_texts() == names
    figures = page.locator(".figures").all_inner_texts()
    costs = [re.search(r"grid path: cost ([\d.]+)", text)[1] for text in figures]
    assert costs[0] == costs[1] != costs[3]
    assert "ignores soft cost" in page.locator(".note").all_inner_texts()[3]
    assert page.locator(".best h2").all_inner_texts() == ["Textbook A*"]


def test_playing_shows_the_grid_path_before_the_smoothed_one(explain):
    page = explain("builtin", *TRIP)
    page.select_option("#speed", "4")
    page.evaluate("""() => {
        window.seen = [];
        const [scrub, play] = ["scrub", "play"].map((id) => document.getElementById(id));
        play.click();
        (function look() {
            seen.push(scrub.max - scrub.value);
            if (seen.length < 3 || play.textContent !== "Play") requestAnimationFrame(look);
        })();
    }""")
    sync_api.expect(page.locator("#play")).to_have_text("Pause")
    sync_api.expect(page.locator("#play")).to_have_text("Play", timeout=60_000)
    assert page.evaluate("seen").count(1) >= 3


def test_the_keyboard_and_touch_zoom_and_read_a_cell_in_a_narrow_window(explain):
    page = explain("builtin", *TRIP, size=(400, 800))
    canvas, readout, fitted = page.locator("canvas"), page.locator(".pointer"), pixels(page, WALL)
    for _ in range(2):
        canvas.press("Shift+ArrowLeft")
    assert readout.inner_text().endswith("occupied")
    canvas.press("+")
    assert pixels(page, WALL) != fitted
    canvas.press("0")
    assert pixels(page, WALL) == fitted and not readout.inner_text()
    canvas.tap()
    assert " m: " in readout.inner_text()
    assert readout.evaluate("(p) => p.scrollHeight <= p.clientHeight && p.scrollWidth <= 400")
    box, touch = canvas.bounding_box(), page.context.new_cdp_session(page)
    for kind, apart in ("touchStart", 20), ("touchMove", 50), ("touchMove", 90):
        fingers = [{"x": 200 + way * apart, "y": box["y"] + box["height"] / 2} for way in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert pixels(page, START_MARK) == 0, "it is zoomed in on the middle"


def test_a_resize_keeps_the_zoom_and_a_swipe_does_not_shrink_the_map(explain):
    page = explain("builtin", *TRIP)
    fitted = pixels(page, WALL)
    page.hover("canvas")
    for swipe in [(40, 0), (-40, 0), (0, 100)] * 15:
        page.mouse.wheel(*swipe)
    assert pixels(page, WALL) > fitted / 4
    for _ in range(12):
        page.press("canvas", "+")
    page.set_viewport_size({"width": 1300, "height": 900})
    sync_api.expect(page.locator(".pointer")).to_be_empty()
    assert pixels(page, START_MARK) == 0


def test_a_cars_path_shows_its_reversing_and_cusps_and_its_phases_share_the_slider(explain):
    page = explain(*TO_THE_BAY, *CAR)
    assert pixels(page, SMOOTHED) > 200 and pixels(page, REVERSING) > 60
    assert all(word in page.inner_text("#legend") for word in ("reversing", "cusp", "its front"))
    names = page.locator("#phases button").all_inner_texts()
    assert names[0] == "2D route" and len(names) > 2
    share = (int(page.get_attribute("#scrub", "max")) - 1) // (len(names) - 1)
    for index, name in enumerate(names[:-1]):
        page.fill("#scrub", str(index * share + share // 2))
        assert page.inner_text("#phases [aria-current=true]") == name
        step, steps = map(int, re.findall(r"\d+", page.inner_text("#position").replace(",", "")))
        assert step == pytest.approx(steps / 2, abs=1)


def test_a_cars_moves_are_drawn_by_tree_and_gear_and_read_apart_from_its_2d_route(explain):
    page = explain(*TO_THE_BAY, *CAR)
    phase(page, "2D route")
    assert {text.split(": ")[1] for text in sweep(page) if " = " in text} == {"2D route"}
    assert pixels(page, (0, 138, 124)) == 0
    page.keyboard.press("]")
    told = [text for text in sweep(page) if " = " in text]
    assert len(told) > 10 and all("tree" in text and "yaw" in text for text in told)
    for f, total, _ in map(sum_in, told):
        assert total == pytest.approx(f, abs=0.01)
    for tree in (0, 138, 124), (111, 66, 214), (224, 112, 0), (143, 29, 33):
        assert page.evaluate(COUNT_COLOUR, [0, list(tree), 25]) > 5


def test_a_car_that_cannot_turn_is_marked_and_is_not_said_to_reach_the_goal(explain):
    page = explain(*TO_THE_BAY, *CAR, "--no-allow-reversing")
    note = page.inner_text(".note")
    assert "NO_PATH" in note and "back from the goal" in note and "green" not in note
    assert pixels(page, REACHABLE) == 0 and pixels(page, STOP) > 150
    phase(page, "Flood")
    assert any("Flood: reached from the start" in text for text in sweep(page))


@pytest.mark.parametrize(
    ("flags", "words"),
    [("--algorithm bidirectional", "h back"), ("--weight 2", "1.67"), ("--algorithm theta", "+ h")],
)
def test_the_readout_has_the_heuristic_itself_and_the_sum_that_gives_f(explain, flags, words):
    told = [text for text in sweep(explain(*ACROSS, *flags.split())) if " = " in text]
    assert len(told) > 3 and all(words in text.replace("\u00a0", " ") for text in told)
    for text in told:
        (f, total, h), place = sum_in(text), map(float, re.findall(r"[\d.]+", text)[:2])
        distance = math.dist(tuple(place), (2, 2) if "from the goal" in text else (23.2, 13.2))
        assert total == pytest.approx(f, rel=0.005) and distance - 0.1 < h < 1.09 * distance + 0.1


def test_a_comparison_keeps_still_and_of_one_size_whatever_is_read_out(explain):
    changes = "robot_radius=0.9", "allow_reversing=false", "algorithm=bidirectional"
    page = explain(*TO_THE_BAY, *CAR, "--compare", *changes, size=(900, 800))
    boxes = [canvas.bounding_box() for canvas in page.locator("canvas").all()]
    assert np.ptp([box["height"] for box in boxes]) < 1
    phase(page, "Hybrid A*")
    for _ in range(12):
        page.keyboard.press("Shift+ArrowRight")
    for _ in range(8):
        page.keyboard.press("Shift+ArrowUp")
    assert max(map(len, page.locator(".pointer").all_inner_texts())) > 100
    assert boxes == [canvas.bounding_box() for canvas in page.locator("canvas").all()]


def test_the_keys_work_at_once_and_the_controls_stay_in_sight_in_a_narrow_window(explain):
    page = explain(*ACROSS, "--compare", size=(400, 700))
    page.keyboard.press("ArrowUp")
    assert readout(page).startswith("(2.0")
    page.keyboard.press(",")
    last = page.inner_text("#position")
    page.keyboard.press("[")
    page.keyboard.press(".")
    assert page.inner_text("#position") == "step 1 of" + last.partition("of")[2]
    page.keyboard.press("Space")
    assert page.inner_text("#play") == "Pause"
    page.locator("#legend").scroll_into_view_if_needed()
    for name in "#play", "#scrub", "#fit":
        sync_api.expect(page.locator(name)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_the_legend_explains_the_masks_and_no_searched_cell_looks_like_one(explain):
    for name, columns, grey in ("keepout", slice(160, 200), 0), ("speed", slice(420, 460), 128):
        image = np.full((360, 600), 255, np.uint8)
        image[260:300, columns] = grey
        Image.fromarray(image).save(f"{name}.png")
        layout = f"image: {name}.png\nresolution: 0.05\norigin: [0, 0, 0]\nmode: scale\n"
        Path(f"{name}.yaml").write_text(layout)
    flood = *ACROSS, "--heuristic", "zero"
    assert explain(*flood).evaluate(COUNT_COLOUR, [0, list(KEEPOUT), 25]) < 50
    page = explain(*flood, "--keepout", "keepout.yaml", "--speed-mask", "speed.yaml")
    swatches = page.locator("#legend span").evaluate_all(
        "(all) => all.map((entry) => [entry.textContent, entry.firstChild.style.color])"
    )
    assert dict(swatches)["keepout zone"] == f"rgb{KEEPOUT}" and pixels(page, KEEPOUT) > 1000
    assert {"slow in the speed mask", "unknown", "occupied", "start"} < dict(swatches).keys()


def test_zones_are_drawn_by_their_kind_and_their_names_stay_text(explain):
    name = "</script><img src=x>"
    zones = one_way((18, 6, 28, 8), 0.2, name=name), slow((1, 1, 6, 4), 0.5)
    Path("zones.json").write_text(zone_text(zones))
    assert pixels(explain("builtin", *TRIP), ONE_WAY) == 0
    page = explain("builtin", *TRIP, "--zones", "zones.json")
    assert pixels(page, ONE_WAY) > 100 and page.locator("img").count() == 0
    legend = page.inner_text("#legend")
    assert "one-way zone" in legend and "slow zone" in legend and "blocked zone" not in legend
