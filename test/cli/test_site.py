"""The commands with which a site is commissioned."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from worlds import RING, floor, geojson, two_rooms

from planner_node import Planner, PlannerConfig, load_map
from planner_node.cli.main import main
from planner_node.costs.places import long_trip

STATIONS = "name,x,y\ndock,1,1\nA17,2,3\nB2,2.85,1\n$vault$,5,1\n"
SQUARE = [[0.4, 0.4], [-0.4, 0.4], [-0.4, -0.4], [0.4, -0.4]]
CAR = Path(__file__).parents[2] / "config/car.yaml"


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stops.csv").write_text(STATIONS)
    save("site", two_rooms(door=0.3))


def save(name, grid):
    Image.fromarray(np.where(grid.data[::-1] > 0, 0, 254).astype(np.uint8)).save(f"{name}.png")
    Path(f"{name}.yaml").write_text(f"image: {name}.png\nresolution: 0.05\norigin: [0, 0, 0]\n")


def test_check_reports_each_stop_by_name(capsys):
    assert main(["check", "site.yaml", "stops.csv", "--json", "--tolerance", "0.5"]) == 1
    dock, near, blocked, vault = json.loads(capsys.readouterr().out)["stops"]
    assert dock["can_return"] and near["can_return"] and not near["moved"]
    assert near["clearance"] == pytest.approx(0.9 - 0.22, abs=0.1)
    assert blocked["moved"] == pytest.approx(0.18, abs=0.03) and 0 < blocked["clearance"] < 0.05
    assert not vault["reachable"] and vault["why"].startswith("NO_PATH")
    assert main(["check", "site.yaml", "stops.csv"]) == 1
    assert "$vault$: NO_PATH" in capsys.readouterr().out and Path("check.png").exists()
    assert main(["check", "site.yaml", "stops.csv", "--robot-radius", "0.04"]) == 0


@pytest.mark.parametrize("body", ["robot_radius: 0.4", f"footprint: {SQUARE}"])
def test_check_fails_a_stop_that_must_move_unless_the_flag_allows_it(capsys, body):
    save("wall", floor(6, 4, (5, 0, 6, 4)))
    Path("stops.csv").write_text("home,1,2,0\nshelf,4.93,2,0\n")
    Path("node.yaml").write_text(f"planner_node: {{ros__parameters: {{{body}, tolerance: 1}}}}")
    words = ["check", "wall.yaml", "stops.csv", "--params-file", "node.yaml", "--json"]
    words.append("--allow-reversing")
    assert main(words) == 1
    home, shelf = json.loads(capsys.readouterr().out)["stops"]
    assert home["can_return"] and not shelf["reachable"] and 0.33 <= shelf["moved"] < 0.5
    assert f"would have to move {shelf['moved']:.2f} m" in shelf["why"]
    assert (main([*words, "--tolerance", "0.2"]), main([*words, "--tolerance", "0.5"])) == (1, 0)
    Path("stops.csv").write_text("home,1,2,0\n")
    assert main([*words, "--start", "4.62", "2", "3.14"]) == 0, "an unsafe start fails no return"


def test_check_finds_a_stop_that_a_car_cannot_come_back_from(capsys):
    save("bay", floor(12, 8, (8, 3, 12, 3.5), (8, 4.5, 12, 5), (11.8, 3, 12, 5)))
    Path("stops.csv").write_text("home,3,4,0\nbay,10,4,0\n")
    words = ["check", "bay.yaml", "stops.csv", "--params-file", str(CAR)]
    assert main(words) == 0 and main([*words, "--no-allow-reversing"]) == 1
    assert "bay: no way back: NO_PATH" in capsys.readouterr().out


@pytest.mark.parametrize("stops", ["a,9,4.7\nb,15,4.7\n", "a,15,4.7\nb,9,4.7\n"])
def test_check_chooses_open_yaws_so_that_a_forward_only_car_can_return(stops):
    Path("stops.csv").write_text(stops)
    words = "builtin", "stops.csv", "--params-file", str(CAR), "--no-allow-reversing", "--json"
    assert main(["check", *words]) == main(["tour", *words, "--return"]) == 0
    assert main(["check", *words, "--start", "9", "5"]) == 0


def test_check_stages_at_docks_by_the_offsets_in_nav2s_file(capsys):
    save("wall", floor(6, 4, (5, 0, 6, 4)))
    Path("docks.yaml").write_text("docks: {home: {type: charger, pose: [4.9, 2, 0]}}")
    Path("nav2.yaml").write_text(
        "r1:\n  global_costmap: {global_costmap: {ros__parameters: {robot_radius: 0.3}}}\n"
        "  docking_server:\n    ros__parameters:\n      dock_plugins: [charger]\n"
        "      charger: {staging_x_offset: -1.5, staging_yaw_offset: 3.0}\n"
    )
    assert not main(["check", "wall.yaml", "docks.yaml", "--params-file", "nav2.yaml", "--json"])
    (stop,) = json.loads(capsys.readouterr().out)["stops"]
    assert (stop["name"], stop["pose"]) == ("home", pytest.approx([3.4, 2, 3]))


def test_check_keeps_to_the_lanes_that_the_nodes_file_names(capsys):
    save("open", floor(6, 4))
    Path("lanes.geojson").write_text(geojson(RING))
    Path("stops.csv").write_text("home,1,1\nfar,5,1\n")
    node = "planner_node: {ros__parameters: {graph_file: lanes.geojson, closed_lanes: [0]}}"
    Path("node.yaml").write_text(node)
    assert not main(["check", "open.yaml", "stops.csv", "--params-file", "node.yaml", "--json"])
    assert json.loads(capsys.readouterr().out)["stops"][1]["length"] == pytest.approx(8)


def test_a_tour_keeps_its_names_and_draws_its_failure(capsys):
    assert main(["tour", "site.yaml", "stops.csv", "--image", "failed.svg"]) == 1
    assert "stop $vault$, at (5, 1), cannot be reached" in capsys.readouterr().err
    assert all(word in Path("failed.svg").read_text() for word in ("A17", "stopped here"))
    assert not main(["tour", "site.yaml", "stops.csv", "--skip-unreachable", "--return", "--json"])
    legs = json.loads(capsys.readouterr().out)["legs"]
    moved = {leg["to"]: leg["goal_moved"] for leg in legs}
    assert moved.keys() == {"dock", "A17", "B2", None} and moved["B2"] > 0.1 > moved["A17"]


def test_a_failed_plan_or_route_is_drawn_with_its_zones():
    save("open", floor(6, 4))
    save("mask", floor(6, 4, (3, 0, 3.5, 4)))
    Path("lanes.geojson").write_text(geojson(RING))
    ends = "--start", "1", "1", "--goal", "5", "1", "--keepout", "mask.yaml", "--image", "no.svg"
    for command in ["plan", "open.yaml"], ["route", "lanes.geojson", "--map", "open.yaml"]:
        assert main([*command, *ends]) == 1
        picture = Path("no.svg").read_text()
        assert all(word in picture for word in ("keepout zone", "reachable", "stopped here"))
        Path("no.svg").unlink()


def test_the_suggested_trip_in_a_tight_maze_goes_somewhere():
    grid = floor(
        0.6, 0.6, (0, 0, 0.6, 0.01), (0, 0.2, 0.45, 0.21), (0.15, 0.4, 0.6, 0.41), resolution=0.01
    )
    assert math.dist(*long_trip(Planner(grid, PlannerConfig(robot_radius=0.035)).costmap())) > 0.1


def test_odd_file_names_stay_text():
    name = os.fsdecode(b"entrep\xf4t.yaml")
    Path(name).write_text(Path("site.yaml").read_text())
    environment = os.environ | {
        "PYTHONIOENCODING": "utf-8:strict",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-m", "planner_node", "info", name]
    run = subprocess.run(command, capture_output=True, env=environment)
    assert run.returncode == 0 and b"entrep\xf4t.yaml" in run.stdout, run.stderr
    Path("=1+1.yaml").write_text(Path("site.yaml").read_text())
    assert not main(["bench", "=1+1.yaml", "--pairs", "1", "--no-peers", "--csv", "times.csv"])
    assert Path("times.csv").read_text().splitlines()[1].startswith("'=1+1,")


@pytest.mark.parametrize("algorithm", PlannerConfig.parameters()["algorithm"].choices)
def test_a_watcher_is_told_the_f_of_every_cell_that_is_expanded(algorithm):
    batches, planner = [], Planner(load_map("builtin"), PlannerConfig(algorithm=algorithm))
    planner.plan((2, 2), (23.2, 13.2), watch=batches.append)
    events = np.concatenate(batches)
    opened, closed = (events[events["expanded"] == is_closed] for is_closed in (False, True))
    assert set(closed[["x", "y"]].tolist()) <= set(opened[["x", "y"]].tolist())
