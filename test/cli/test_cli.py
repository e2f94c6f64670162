import csv
import json
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from PIL import Image
from worlds import RING, geojson

import planner_node
from planner_node import Plan, Planner, PlannerConfig, load_map
from planner_node.cli.main import main

TRIP = ["plan", "builtin", "--start", "2", "2", "--goal", "23", "16.5", "-1e-1"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json_holds_the_plan_that_the_flags_ask_for(capsys):
    flags = ["--robot-radius", "0.3", "--heuristic", "Euclidean", "--weight=2", "--allow_unknown"]
    assert main([*TRIP, "--json", *flags]) == 0
    printed = json.loads(capsys.readouterr().out)
    config = PlannerConfig(robot_radius=0.3, heuristic="euclidean", weight=2, allow_unknown=True)
    plan = Planner(load_map("builtin"), config).plan((2, 2), (23, 16.5, -0.1))
    for_replanning = {"track", "leeway", "driven"}
    assert printed.keys() == {field.name for field in fields(Plan)} - for_replanning
    assert printed["poses"] == plan.poses.tolist()


def test_the_picture_shows_the_path():
    assert main([*TRIP, "--image", "plan.png"]) == 0
    with Image.open("plan.png") as image:
        counts = {colour: count for count, colour in image.convert("RGB").getcolors(1 << 20)}
    assert counts[0x09, 0x69, 0xDA] > 1000


def test_info_prints_a_command_that_works(capsys):
    name = "it's $a_$ map.map"
    Path(name).write_text("height 3\nwidth 4\nmap\n....\n.@@.\n....\n")
    assert main(["info", name, "--robot-radius", "0.4"]) == 0
    printed = capsys.readouterr().out
    assert "x 0.00 to 4.00 m, y 0.00 to 3.00 m" in printed
    assert "83.3% free, 16.7% occupied, 0.0% unknown" in printed
    assert Path("it's $a_$ map-info.png").exists()
    assert main(shlex.split(printed.splitlines()[-1])[3:]) == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*TRIP, "--weight", "0"], "weight must be a number from 1 to 100"),
        ([*TRIP, "--robot-raduis", "1"], "did you mean --robot-radius?"),
        ([*TRIP, "--goal", "99", "1"], "GOAL_OUTSIDE_MAP"),
        ([*TRIP, "--start", "nan", "1"], "INVALID_REQUEST"),
        ([*TRIP, "--image", "absent/plan.png"], "absent/plan.png"),
        ([*TRIP, "--image", "plan.doc"], "plan.doc"),
        (["info", "absent.yaml"], "absent.yaml: cannot be read"),
        (["bench", "--pairs", "0"], "--pairs must be"),
        ([], "required"),
    ],
)
def test_a_failure_is_one_line_that_names_the_cause(capsys, words, cause):
    assert main(words) != 0
    printed = capsys.readouterr()
    assert not printed.out
    (line,) = printed.err.splitlines()
    assert cause in line


def test_the_benchmark_gives_a_table_csv_and_a_plot(capsys):
    assert main(["bench", "builtin", "--pairs", "5", "--csv", "b.csv", "--plot", "b.png"]) == 0
    assert "| builtin | planner_node |" in capsys.readouterr().out
    with open("b.csv") as stream:
        ours = [row for row in csv.DictReader(stream) if row["planner"] == "planner_node"]
    assert len(ours) == 5
    assert all(float(row["clearance"]) >= 0.22 and float(row["seconds"]) > 0 for row in ours)
    assert Path("b.png").stat().st_size


def test_planning_imports_neither_ros_nor_matplotlib():
    command = [sys.executable, "-X", "importtime", "-m", "planner_node", *TRIP]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "scipy" in imported
    assert "rclpy" not in imported
    assert "matplotlib" not in imported


def test_unbuilt_kernels_are_an_error_that_says_how_to_build():
    source = Path(planner_node.__file__).parent
    Path("planner_node").mkdir()
    for name in ("__init__.py", "require_build.py"):
        Path("planner_node", name).write_bytes((source / name).read_bytes())
    script = "import sys; sys.path.insert(0, '.'); import planner_node"
    run = subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, text=True)
    assert "are not compiled" in run.stderr
    assert "colcon build" in run.stderr


def test_tour_orders_and_draws_the_stops_of_a_file(capsys):
    Path("stops.csv").write_text("x;y\n2;2\n26;4\n14;4\n20,2;5,7\n")
    assert main(["tour", "builtin", "stops.csv"]) == 1
    assert "stop 3, at (20.2, 5.7), cannot be reached" in capsys.readouterr().err
    assert main(["tour", "builtin", "stops.csv", "--skip-unreachable"]) == 0
    assert "Order: 0, 2, 1\n" in capsys.readouterr().out
    assert Path("tour.png").exists()


def test_route_goes_between_the_nearest_nodes_and_round_a_blocked_lane(capsys):
    Path("lanes.geojson").write_text(geojson(RING))
    words = ["route", "lanes.geojson", "--start", "0.5", "0.6", "--goal", "5.5", "0.7", "--json"]
    assert main([*words, "--algorithm", "IDA", "--image", "bare.png"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["nodes"], printed["cost"], printed["expanded"]) == ([0, 1], 4, 2)
    Path("floor.map").write_text("height 4\nwidth 6\nmap\n...@..\n...@..\n......\n......\n")
    assert main([*words, "--map", "floor.map", "--image", "mapped.png"]) == 0
    assert json.loads(capsys.readouterr().out)["nodes"] == [0, 3, 2, 1]
    assert Path("bare.png").exists() and Path("mapped.png").exists()
