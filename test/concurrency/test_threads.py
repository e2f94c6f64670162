"""`Planner` among threads and processes."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from oracle import Oracle
from promises import check_plan
from worlds import floor

from planner_node import Planner, PlannerConfig
from planner_node.search.landmarks import upkeep as landmarks
from planner_node.search.landmarks.upkeep import Landmarks

# Large enough for landmarks. Those of the first would mislead a search on the second.
WALL = (7, 0, 7.2, 13)
SHUT, OPEN = floor(14, 14, WALL), floor(14, 14, WALL, (7, 2, 7.2, 4, 0))
ENDS = (6.025, 1.025), (8.025, 1.025)
UNSMOOTHED = PlannerConfig(smoothing="none")


def optimum(grid):
    oracle = Oracle(grid, UNSMOOTHED)
    return oracle.optima(oracle.cell(ENDS[0]))[oracle.cell(ENDS[1])]


def test_threads_each_get_a_right_answer_for_one_whole_map(monkeypatch):
    monkeypatch.setattr(landmarks, "SETTLING", 0)
    measuring_threads, measure = set(), Landmarks.measure

    def noted(self):
        measuring_threads.add(threading.current_thread().name)
        measure(self)

    monkeypatch.setattr(Landmarks, "measure", noted)
    grids = SHUT, OPEN, floor(16, 15, (7, 0, 7.2, 6))
    planner = Planner(SHUT, UNSMOOTHED)

    def work(number):
        planner.update_map(grids[number // 5 % 3])
        if number % 20 == 0:
            planner.prepare()
        return planner.plan(*ENDS)

    with ThreadPoolExecutor(4) as pool:
        plans = list(pool.map(work, range(300)))
    assert "landmarks" in measuring_threads
    optima = {optimum(grid): Oracle(grid, UNSMOOTHED) for grid in grids}
    by_map = {min(optima, key=lambda cost: abs(cost - plan.cost)): plan for plan in plans}
    assert all(min(abs(plan.cost / cost - 1) for cost in optima) < 1e-4 for plan in plans)
    assert len(by_map) == 3
    for cost, plan in by_map.items():
        check_plan(optima[cost], plan, *ENDS)


def test_landmarks_that_are_finished_after_a_new_map_has_come_do_not_mislead_it(monkeypatch):
    monkeypatch.setattr(landmarks, "SETTLING", 0)
    filled, may_end, ended = threading.Event(), threading.Event(), threading.Event()
    fill, measure = Landmarks._filled_table, Landmarks.measure

    def held(self, costmap):
        table = fill(self, costmap)
        filled.set()
        assert may_end.wait(60)
        return table

    monkeypatch.setattr(Landmarks, "_filled_table", held)
    monkeypatch.setattr(Landmarks, "measure", lambda self: measure(self) or ended.set())
    planner = Planner(SHUT, UNSMOOTHED)
    assert planner.plan(*ENDS).cost == pytest.approx(optimum(SHUT), rel=1e-4)
    assert filled.wait(60)
    monkeypatch.setattr(landmarks, "SETTLING", 1000)
    planner.update_map(OPEN)
    assert planner.plan(*ENDS).cost == pytest.approx(optimum(OPEN), rel=1e-4)
    may_end.set()
    assert ended.wait(60)
    assert planner.plan(*ENDS).cost == pytest.approx(optimum(OPEN), rel=1e-4)


PRELUDE = """
import os, signal, threading
import numpy as np
from planner_node import *
from planner_node.costs.inflation import Inflation
from planner_node.search.landmarks import upkeep as landmarks
from planner_node.search.hierarchical.clusters import Clusters
data = np.zeros((1100, 1100), np.int8)
data[500] = 100
data[500, 800:] = 0
grid, ends = OccupancyMap(data, 0.05), ((1, 1), (1, 50))

def hold(owner, name):
    '''From the next call until the process ends. Returns an event that is set by that call.'''
    begun, real, parent = threading.Event(), getattr(owner, name), os.getpid()
    def held(*arguments):
        if os.getpid() == parent:
            begun.set()
            threading.Event().wait()
        return real(*arguments)
    setattr(owner, name, held)
    return begun
"""


def output_of(script, folder):
    command = [sys.executable, "-c", PRELUDE + script]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


def test_a_thread_that_outlives_the_main_one_can_plan(tmp_path):
    script = """
def late():
    threading.main_thread().join()
    planner = Planner(grid)
    print(planner.plan(*ends, cancelled=bool).length > 80, planner.cost_matrix(ends)[0, 1] > 80)
threading.Thread(target=late).start()
"""
    assert output_of(script, tmp_path) == "True True"


@pytest.mark.parametrize("stage", ["landmarks.Landmarks, '_filled_table'", "Inflation, 'apply'"])
def test_a_child_that_is_forked_while_a_map_is_prepared_can_prepare_and_plan(tmp_path, stage):
    script = f"""
landmarks.SETTLING = 0
planner, begun = Planner(grid), hold({stage})
threading.Thread(target=planner.plan, args=ends, daemon=True).start()
begun.wait()
if os.fork() == 0:
    signal.alarm(100)
    planner.prepare()
    print(planner.plan(*ends).length > 80, flush=True)
    os._exit(0)
os.wait()
"""
    assert output_of(script, tmp_path) == "True"


def test_a_process_ends_without_waiting_for_a_map_to_be_prepared(tmp_path):
    script = """
begun = hold(Clusters, "_build")
try:
    Planner(grid, PlannerConfig(algorithm="hierarchical")).plan(*ends, cancelled=begun.is_set)
except PlanningError as error:
    print(error.reason.name)
"""
    assert output_of(script, tmp_path) == "CANCELLED"
