"""The page that `explain` writes, in a real browser."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from planner_node import Planner, PlannerConfig, load_map
from planner_node.cli.main import main

sync_api = pytest.importorskip("playwright.sync_api", reason="pip install playwright")

START, GOAL = (1.025, 16.525), (26.525, 7.225)
TRIP = ["--start", *map(str, START), "--goal", *map(str, GOAL)]
COUNT_COLOUR = """([panel, colour]) => {
    const canvas = document.querySelectorAll("section canvas")[panel];
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let found = 0;
    for (let at = 0; at < data.length; at += 4) {
        found += colour.every((part, n) => data[at + n] === part);
    }
    return found;
}"""
OPEN, GRID_PATH, SMOOTHED, REACHABLE = (32, 184, 166), (179, 36, 107), (5, 80, 200), (159, 220, 174)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def explain(browser, tmp_path, monkeypatch):
    """Opens the page for a command. It must cause no error, and ask for nothing but itself."""
    monkeypatch.chdir(tmp_path)
    page, trouble = browser.new_page(viewport={"width": 1400, "height": 1000}), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    own = re.compile(r"data:|blob:|file:.*/search\.html$")
    page.on("request", lambda request: own.match(request.url) or trouble.append(request.url))

    def opened(*words):
        assert main(["explain", *words, "-o", "search.html"]) == 0
        page.goto((tmp_path / "search.html").as_uri())
        page.wait_for_selector("section")
        return page

    yield opened
    page.close()
    assert not trouble


def pixels(page, colour, panel=0):
    return page.evaluate(COUNT_COLOUR, [panel, list(colour)])


def test_each_panel_has_as_many_steps_as_its_plan_expanded(explain):
    names = PlannerConfig.parameters()["algorithm"].choices
    changes = [{"algorithm": name} for name in names] + [{"heuristic": "zero", "weight": 2}]
    words = [",".join(f"{name}={value}" for name, value in change.items()) for change in changes]
    page = explain("builtin", *TRIP, "--compare", *words)
    plans = [Planner(load_map("builtin"), PlannerConfig(**c)).plan(START, GOAL) for c in changes]
    for figures, plan in zip(page.locator(".figures").all_inner_texts(), plans, strict=True):
        assert figures.startswith(f"{plan.expanded:,} expanded")
        assert f"smoothed: cost {plan.cost:.2f}" in figures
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
    assert page.inner_text(".pointer").endswith("closed at step 6, g 5.000, h 10.000, f 15.000")
    page.fill("#scrub", "5")
    assert "open, g 5.000" in page.inner_text(".pointer")


def test_no_path_shows_the_reachable_region_and_a_name_stays_text(explain):
    name = "<img src=x onerror=alert(1)>$data &amp;.map"
    Path(name).write_text("height 2\nwidth 4\nmap\n.@..\n.@..\n")
    page = explain(name, "--start", "0.5", "0.5", "--goal", "3.5", "0.5")
    assert page.inner_text("h1") == page.title() == name
    assert "NO_PATH" in page.inner_text(".note")
    assert pixels(page, REACHABLE) == pytest.approx(pixels(page, (255, 255, 255)), rel=0.1)


def test_a_long_trace_on_a_large_map_is_thinned_and_says_so(explain):
    Image.fromarray(np.full((2000, 2000), 254, np.uint8)).save("big.png")
    Path("big.yaml").write_text("image: big.png\nresolution: 0.05\norigin: [0, 0, 0]\n")
    ends = "--start", "1", "1", "--goal", "99", "99"
    page = explain("big.yaml", *ends, "--heuristic", "zero", "--max-planning-time", "600")
    assert "Thinned" in page.inner_text(".note")
    assert int(page.get_attribute("section", "data-steps")) > 3_900_000
    assert Path("search.html").stat().st_size < 8_000_000
    page.fill("#scrub", "2000000")
    assert page.inner_text("#position").startswith("step 2,000,000")
