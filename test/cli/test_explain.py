"""What `explain` says of a run, and what it is told by `watch`."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest

from planner_node import Planner, PlannerConfig, PlanningError, load_map
from planner_node.cli.drawing.failure import dead_end
from planner_node.cli.main import main
from planner_node.cli.viewer import recording
from planner_node.maps import OccupancyMap
from planner_node.search.core.events import Phase

CAR_FILE = ["--params-file", str(Path(__file__).parents[2] / "config/car.yaml")]
BODY = {"footprint": "[[0.8, 0.3], [-0.2, 0.3], [-0.2, -0.3], [0.8, -0.3]]"}
CAR = BODY | {"motion_model": "ackermann", "minimum_turning_radius": 1.0}
START, BAY = (9, 5, 0), (14.25, 8.9, -1.57)
SHORT = "--start 2 2 --goal 9 5"


@pytest.fixture
def explained(tmp_path):
    def data_of(words, *more):
        page = tmp_path / "search.html"
        assert main(["explain", "builtin", *words.split(), *more, "-o", str(page)]) == 0
        return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text())[1])

    return data_of


def told(data, key):
    return [run[key] for run in data["runs"]]


def test_with_four_neighbours_the_usual_comparison_has_only_searches_that_can_run(explained):
    data = explained(f"{SHORT} --connectivity 4 --algorithm theta --compare")
    names = ["Dijkstra", "Textbook A*", "Textbook A* with a weight of 2", "Bidirectional A*"]
    assert told(data, "label") == names and all(told(data, "path"))


def test_a_panel_that_is_refused_does_not_cost_the_others(explained, tmp_path):
    data = explained(f"{SHORT} --connectivity 4 --compare algorithm=jps robot_radius=3 weight=1")
    assert [notes.partition(":")[0] for notes in told(data, "notes")[:2]] == [
        "INVALID_REQUEST",
        "START_OCCUPIED",
    ]
    assert told(data, "isBest") == [False, False, True]
    assert main(f"explain builtin {SHORT} --connectivity 4 --algorithm jps".split()) == 1


def test_a_change_that_does_nothing_is_not_named_as_if_it_did(explained):
    changes = "algorithm=theta,heuristic=manhattan heuristic=zero,weight=2 robot_radius=0.4"
    assert told(explained(f"{SHORT} --compare {changes}"), "label") == [
        "Theta* (heuristic=manhattan changes nothing here)",
        "Dijkstra (weight=2 changes nothing here)",
        "A* (robot_radius=0.4)",
    ]
    data = explained("--start 9 5 0 --goal 14.25 8.9 -1.57 --compare robot_radius=0.9", *CAR_FILE)
    assert told(data, "label")[0].endswith("hybrid A* (robot_radius=0.9 changes nothing here)")


def test_the_notes_are_only_those_that_hold(explained):
    changes = "algorithm=jps algorithm=jps,cost_penalty=0 weight=2"
    soft, bare, weighted = told(explained(f"{SHORT} --compare {changes}"), "notes")
    assert "ignores soft cost" in soft and not bare and "would not pay" in weighted


def test_a_timeout_is_shown_with_the_users_own_limit_and_blames_no_place(explained):
    (run,) = explained(f"{SHORT} --max-planning-time 1e-9")["runs"]
    assert "TIMEOUT: no answer within max_planning_time (1e-09 s)" in run["notes"]
    assert run["stop"] is None and "green" not in run["notes"]


def test_none_is_best_among_equals(explained):
    assert not any(told(explained(f"{SHORT} --compare weight=1 connectivity=8"), "isBest"))


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (
            "--start 1 16.5 --goal 26.5 7.2 --algorithm hierarchical",
            "End clusters,Entrances,Corridor",
        ),
        ("--start 1 16.5 --goal 26.5 7.2 --weight 2", "Dive"),
        ("--start 9 5 0 --goal 14.25 8.9 -1.57", r"2D route,Hybrid A\*,Flood,Slim flood"),
        ("--start 14.25 8.4 1.57 --goal 9 5 3 --back-out-distance 3", r"2D route.*,Backing out"),
    ],
)
def test_the_phases_are_named_in_order(explained, words, names):
    car = [*CAR_FILE, "--no-allow-reversing"] if "2D" in names else []
    chapters = ",".join(chapter["name"] for chapter in explained(words, *car)["chapters"])
    assert re.fullmatch(names, chapters)


def test_every_kind_of_stage_is_thinned_to_fit(explained, monkeypatch):
    monkeypatch.setattr(recording, "MAX_EVENTS", 2000)
    words = "--start 9 5 0 --goal 14.25 8.9 -1.57 --no-allow-reversing"
    (run,) = explained(words, *CAR_FILE)["runs"]
    thinned = {stage["kind"] for stage in run["stages"] if stage["every"] > 1}
    assert thinned == {"cells", "moves", "flood"} and "Thinned" in run["notes"]


@pytest.mark.parametrize(
    "robot", [CAR | {"allow_reversing": True}, BODY, BODY | {"motion_model": "omni"}]
)
def test_each_move_that_is_watched_leads_from_a_pose_of_its_tree_in_its_gear(robot):
    builtin = load_map("builtin")
    grid = OccupancyMap(builtin.data, builtin.resolution, (0, 0, math.pi / 2))
    planner, batches = Planner(grid, PlannerConfig(**robot, accelerate=False)), []
    ends = [(-y, x, yaw + math.pi / 2) for x, y, yaw in (START, BAY)]
    plan = planner.plan(*ends, watch=batches.append)
    assert np.array_equal(plan.poses, planner.plan(*ends).poses)
    events = np.concatenate(batches)
    moves = events[
        np.isin(events["phase"], [Phase.TREES, Phase.BETTER_TREES]) & ~events["expanded"]
    ]
    assert moves[:2][["x", "y", "yaw"]].tolist() == [pytest.approx(end, abs=1e-5) for end in ends]
    places = set(moves[["x", "y", "sense"]].tolist())
    assert len(moves) > 100 and set(moves[["parent_x", "parent_y", "sense"]].tolist()) <= places
    for move in moves[2:200]:
        parent = move["parent_x"], move["parent_y"], move["yaw"] - move["turn"]
        first, last = [parent, (move["x"], move["y"], move["yaw"])][:: move["sense"]]
        way = complex(*last[:2]) - complex(*first[:2])
        ahead = (way * np.exp(-0.5j * (first[2] + last[2]))).real
        assert move["gear"] == (0 if abs(way) < 1e-6 else -1 if ahead < -1e-4 else 1)


@pytest.mark.parametrize(
    ("robot", "goal", "is_green", "near"),
    [
        (CAR, BAY, False, BAY),
        (CAR, (14.25, 8.9, 0), False, BAY),
        ({"robot_radius": 0.7}, (6.5, 14, 0), True, (6, 11.5)),
    ],
)
def test_a_dead_end_is_marked_and_its_region_never_holds_the_goal(robot, goal, is_green, near):
    planner = Planner(load_map("builtin"), PlannerConfig(**robot, tolerance=0))
    with pytest.raises(PlanningError) as failure:
        planner.plan(START, goal)
    reachable, place = dead_end(planner, failure.value, START, goal)
    assert (reachable is not None) == is_green and math.dist(place[:2], near[:2]) < 2
