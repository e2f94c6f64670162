"""Landmarks save work, never mislead, and last through a map's changes."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from worlds import cluttered, floor

from planner_node import OccupancyMap, Planner, PlannerConfig
from planner_node.bench.scenarios import reachable_pairs
from planner_node.search.landmarks import upkeep as landmarks
from planner_node.search.landmarks.upkeep import Landmarks

UNSMOOTHED = PlannerConfig(smoothing="none")
UNGUIDED = replace(UNSMOOTHED, landmark_memory=0)
WALL, DOOR = (9.9, 0, 10.1, 18), (9, 4, 11, 6, 0)
ENDS = (8.025, 1.025), (12.025, 1.025)


def prepared(*boxes, config=UNSMOOTHED):
    planner = Planner(floor(20, 20, *boxes), config)
    planner.prepare()
    return planner


def finish_background_work(planner):
    before = set(threading.enumerate())
    planner.begin()
    for thread in set(threading.enumerate()) - before:
        thread.join()


def is_guided(planner):
    """It also checks that the cost is the optimum."""
    plan, unguided = planner.plan(*ENDS), Planner(planner.grid, UNGUIDED).plan(*ENDS)
    assert plan.cost == pytest.approx(unguided.cost, rel=1e-5)
    return plan.expanded < unguided.expanded * 0.6


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(landmarks, "REST", 0)


def test_they_arrive_in_the_background_though_people_never_stop_moving(monkeypatch):
    monkeypatch.setattr(landmarks, "SETTLING", 0.3)
    maps = [floor(20, 20, WALL, (x, 3, x + 0.5, 3.5)) for x in (2, 2.7, 3.4)]
    planner, give_up = Planner(maps[0], UNSMOOTHED), time.monotonic() + 60
    while not is_guided(planner):
        assert time.monotonic() < give_up
        planner.update_map(maps[(maps.index(planner.grid) + 1) % 3])


def test_no_plan_waits_for_them(monkeypatch):
    monkeypatch.setattr(landmarks, "SETTLING", 1000)
    assert not is_guided(Planner(floor(20, 20, WALL), UNSMOOTHED))


def test_they_outlive_a_passer_by_with_no_more_work(monkeypatch):
    planner = prepared(WALL)
    monkeypatch.delattr(landmarks, "started")
    for x in (3, 3.3, 7, 13):
        planner.update_map(floor(20, 20, WALL, (x, 3, x + 0.5, 3.5)))
        assert is_guided(planner)


@pytest.mark.parametrize("gone", [(7, 8, 9.9, 8.5), (9, 18, 11, 19.2, 60), (9, 4, 11, 6, 100)])
def test_they_are_mended_when_something_that_was_there_from_the_first_has_gone(gone, monkeypatch):
    planner = prepared(WALL, (9.9, 14, 10.1, 18), gone)
    monkeypatch.delattr(Landmarks, "measure")
    planner.update_map(floor(20, 20, WALL))
    finish_background_work(planner)
    assert is_guided(planner)


def test_a_door_that_opens_is_taken_at_once_even_by_way_of_a_map_that_nobody_planned_on():
    planner = prepared(WALL)
    for boxes in ([DOOR], [DOOR, (3, 3, 4, 4)]):
        planner.update_map(floor(20, 20, WALL, *boxes))
        planner.costmap()
    is_guided(planner)
    assert planner.plan(*ENDS).length < 12


def test_specks_that_go_from_far_corners_are_mended_apart(monkeypatch):
    planner = prepared(WALL, (1, 1, 1.2, 1.2), (19, 19, 19.2, 19.2))
    monkeypatch.delattr(Landmarks, "measure")
    for boxes in ([(3, 3, 4, 4)], []):
        planner.update_map(floor(20, 20, WALL, *boxes))
        planner.costmap()
    finish_background_work(planner)
    assert is_guided(planner)


def test_a_search_under_way_is_done_again_without_a_table_that_a_later_map_has_changed():
    planner = prepared(WALL)
    unguided = Planner(planner.grid, UNGUIDED).plan(*ENDS)

    def open_the_door():
        planner.update_map(floor(20, 20, WALL, DOOR))
        finish_background_work(planner)

    plan = planner.plan(*ENDS, cancelled=open_the_door)
    assert (plan.cost, plan.expanded) == (unguided.cost, unguided.expanded)
    assert planner.plan(*ENDS).cost < unguided.cost / 2


def test_floor_beyond_the_table_is_not_read_from_it():
    planner = prepared(WALL, (0, 0, 20, 2, -1))
    planner.update_map(floor(20, 20, WALL))
    is_guided(planner)


def test_they_are_measured_again_once_a_wall_has_come_to_stay(monkeypatch):
    monkeypatch.setattr(landmarks, "SHELF_LIFE", -1000)
    planner = prepared()
    for step in range(200):
        planner.update_map(floor(20, 20, WALL, (1, 19, 1.2, 19.2, step % 2)))
        finish_background_work(planner)
        if is_guided(planner):
            break
    assert 3 < step < 199


@pytest.mark.parametrize("algorithm", ["astar", "jps"])
@pytest.mark.parametrize("seed", range(4))
def test_costs_stay_optimal_through_any_changes(algorithm, seed):
    random = np.random.default_rng(seed)
    config = replace(UNSMOOTHED, algorithm=algorithm, robot_radius=0.05 * (seed % 2))
    cells = np.maximum(cluttered(random, 270, 270), 0)
    planner = Planner(OccupancyMap(cells, 0.05), config)
    planner.prepare()
    for _ in range(8):
        for row, column, rows, columns in random.integers([250, 250, 60, 60], size=(3, 4)):
            cells[row : row + rows, column : column + columns] = random.choice([0, 0, 30, 100])
        planner.update_map(grid := OccupancyMap(cells, 0.05))
        finish_background_work(planner)
        unguided = Planner(grid, replace(config, landmark_memory=0))
        measure = "cost" if algorithm == "astar" else "length"
        for ends in reachable_pairs(planner.costmap(), 10, seed):
            found, best = (getattr(each.plan(*ends), measure) for each in (planner, unguided))
            assert found == pytest.approx(best, rel=1e-4)
