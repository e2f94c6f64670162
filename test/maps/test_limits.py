"""Past a limit comes a clear refusal, in a process that could not afford anything large."""

import subprocess
import sys

import pytest

PRELUDE = """
import re, resource, numpy as np, PIL.Image
from planner_node import *
from planner_node.tracking import Itinerary
PIL.Image.init()
floor = OccupancyMap(np.zeros((40, 40), np.int8), 0.05)
def write(name, contents):
    open(name, "wb").write(contents)
    return name
used = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
resource.setrlimit(resource.RLIMIT_AS, (used + 300_000_000,) * 2)
"""
YAML = b"image: m.pgm\nresolution: 0.05\norigin: [0, 0, 0]\n"
LAUGHS = b"a0: &a0 [x, x]\n" + b"".join(
    b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(60)
)
CASES = {
    "cells": ("OccupancyMap(np.broadcast_to(np.int8(0), (30_000, 30_000)), 0.05)", "limit is"),
    "image": (
        f"write('m.pgm', b'P5 30000 30000 255 '); load_map(write('m.yaml', {YAML}))",
        "limit is",
    ),
    "moving ai": ("load_map(write('m.map', b'height 90000 width 90000 map ..'))", "limit is"),
    "yaml size": ("open('m.yaml', 'w').truncate(10**10); load_map('m.yaml')", "too large"),
    "yaml depth": ("load_map(write('m.yaml', b'[' * 60_000))", "too deep"),
    "yaml aliases": (f"load_map(write('m.yaml', {LAUGHS + YAML} + b'mode: *a60'))", "too deep"),
    "radius": ("Planner(floor, PlannerConfig(robot_radius=220)).prepare()", "limit is 1000"),
    "margin": ("Planner(floor, PlannerConfig(inflation_margin=330)).prepare()", "limit is 1000"),
    "poses": ("Planner(floor, PlannerConfig(pose_spacing=1e-12)).plan((0, 0), (1, 1))", "limit of"),
    "goals": ("Itinerary().plan(Planner(floor), (0, 0), [(1, 1)] * 10**6)", "1 to 10,000 goals"),
}


def run(script, folder):
    command = [sys.executable, "-c", PRELUDE + script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(("script", "cause"), CASES.values(), ids=CASES)
def test_a_limit_is_refused_before_any_large_allocation(tmp_path, script, cause):
    last_line = run(script, tmp_path).stderr.splitlines()[-1]
    assert last_line.startswith(
        ("planner_node.errors.MapError", "planner_node.errors.PlanningError")
    )
    assert cause in last_line


def test_running_out_of_memory_fails_that_map_and_not_the_planner(tmp_path):
    script = """
planner = Planner(OccupancyMap(np.broadcast_to(np.int8(0), (10_000, 10_000)), 0.05))
try:
    planner.plan((0, 0), (1, 0))
except MemoryError:
    planner.update_map(floor)
    print(planner.plan((0.5, 0.5), (1.5, 0.5)).length)
"""
    assert run(script, tmp_path).stdout == "1.0\n"
