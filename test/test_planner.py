"""`Planner` over time: its searches, and what it keeps between them."""

import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from oracle import Oracle
from promises import check_plan
from published import POINT_ROBOT
from worlds import ALGORITHMS, floor, serpentine, two_rooms

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError, Reason, load_map
from planner_node.bench.scenarios import reachable_pairs
from planner_node.search.core.pool import WorkspacePool
from planner_node.search.core.workspace import Workspace
from planner_node.search.hierarchical.clusters import Clusters
from planner_node.search.pruned_astar import PrunedAStar

TEXTBOOK = PlannerConfig(accelerate=False, smoothing="none")
ACROSS_BUILDING = (1.0, 16.5), (26.5, 7.2)


def reason(planner, *ends, **options):
    with pytest.raises(PlanningError) as caught:
        planner.plan(*ends, **options)
    return caught.value.reason


def test_a_better_heuristic_or_a_weight_expands_less():
    grid = load_map("builtin")
    changes = [{"heuristic": name} for name in ("zero", "chebyshev", "euclidean", "octile")]
    changes += [{"weight": 3}]
    counts = [Planner(grid, replace(TEXTBOOK, **c)).plan((2, 2), (14, 8)).expanded for c in changes]
    assert counts == sorted(set(counts), reverse=True)


@pytest.mark.parametrize("accelerate", [False, True])
def test_ties_go_to_the_larger_g_so_open_floor_is_not_flooded(accelerate):
    planner = Planner(floor(20, 20), replace(TEXTBOOK, accelerate=accelerate))
    assert planner.plan((1.025, 1.025), (16.025, 8.025)).expanded < 1.1 * 300


def test_a_turned_map_is_warned_of_once(caplog):
    caplog.set_level("WARNING")
    planner = Planner(two_rooms())
    assert not caplog.messages
    for yaw in (0.5, 0.6):
        planner.update_map(OccupancyMap(two_rooms().data, 0.05, (0, 0, yaw)))
    assert ["AMCL and Nav2's costmaps ignore it" in text for text in caplog.messages] == [True]


def test_a_finished_plan_cannot_be_edited():
    plan = Planner(two_rooms()).plan((1, 1), (5, 1))
    for array in (plan.poses, plan.waypoints, plan.directions):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_manhattan_is_warned_of_once(caplog):
    caplog.set_level("WARNING")
    planner = Planner(two_rooms(), PlannerConfig(heuristic="manhattan"))
    planner.config = replace(planner.config, weight=2)
    planner.plan((1, 1), (5, 1))
    assert ["overestimates" in message for message in caplog.messages] == [True]


def test_a_very_long_path_is_still_exact():
    plan = Planner(serpentine(1001, 1), POINT_ROBOT).plan((0.5, 0.5), (1000.5, 1000.5))
    assert plan.cost == plan.length == 501 * 1000 + 1000


@pytest.mark.parametrize("pose", [(math.nan, 1), (1, 1, math.inf), (1,), (1, 2, 3, 4), None, "12"])
def test_a_malformed_pose_is_an_invalid_request(pose):
    assert reason(Planner(two_rooms()), (1, 1), pose) is Reason.INVALID_REQUEST


def test_jps_with_four_neighbours_is_refused_by_both_names():
    with pytest.raises(PlanningError, match=r"algorithm jps .* connectivity"):
        Planner(two_rooms(), PlannerConfig(algorithm="jps", connectivity=4)).plan((1, 1), (5, 1))


def test_no_map_and_no_path_need_no_search():
    searched = []
    assert reason(Planner(), (1, 1), (5, 1)) is Reason.NO_MAP
    sealed = Planner(two_rooms(door=0))
    assert reason(sealed, (1, 1), (5, 1), watch=searched.append) is Reason.NO_PATH
    assert not searched


@pytest.mark.parametrize(
    "change", [{"accelerate": False}, *({"algorithm": name} for name in ALGORITHMS)]
)
def test_a_cancel_or_a_deadline_stops_a_search_midway(change):
    maze = OccupancyMap(serpentine(41, 1).data[np.arange(20_001) % 4], 1)
    planner, batches = Planner(maze, replace(POINT_ROBOT, **change)), []
    ends = (0.5, 0.5), (40.5, 20_000.5)
    options = {"watch": batches.append, "cancelled": lambda: len(batches) == 1}
    assert reason(planner, *ends, **options) is Reason.CANCELLED
    assert len(batches) == 1
    assert planner.plan((0.5, 0.5), (0.5, 2.5)).length == 82
    planner.config = replace(planner.config, max_planning_time=1e-9)
    assert reason(planner, *ends) is Reason.TIMEOUT


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_watcher_sees_each_expansion_and_changes_nothing(algorithm):
    planner, batches = Planner(load_map("builtin"), PlannerConfig(algorithm=algorithm)), []
    planner.prepare()
    plan = planner.plan(*ACROSS_BUILDING, watch=batches.append)
    events = np.concatenate(batches)
    assert events["expanded"].sum() == plan.expanded == planner.plan(*ACROSS_BUILDING).expanded
    assert math.dist(events[0].tolist()[:2], ACROSS_BUILDING[0]) < 0.05
    assert 0.3 * plan.cost < events["g"].max() < 3 * plan.cost


@pytest.mark.parametrize("seed", range(4))
def test_hierarchical_stays_near_the_optimum_in_unknown_speckle(seed):
    random = np.random.default_rng(seed)
    grid = OccupancyMap(np.where(random.random((96, 448)) < 0.03, -1, 0), 0.05)
    config = PlannerConfig(smoothing="none", robot_radius=0.1, inflation_margin=0)
    exact, coarse = Planner(grid, config), Planner(grid, replace(config, algorithm="hierarchical"))
    trips = random.uniform([(0, 0), (17, 0)], [(3, 4.8), (22, 4.8)], (15, 2, 2))
    ratios = [coarse.plan(*ends).cost / exact.plan(*ends).cost for ends in trips]
    assert np.mean(ratios) < 1.02
    assert max(ratios) < 1.1


def test_a_map_change_rebuilds_only_the_clusters_that_it_touches():
    pool, config = WorkspacePool(), PlannerConfig(algorithm="hierarchical")
    before, after = (
        Planner(floor(16, 16, *boxes), config).costmap() for boxes in ([], [(7, 7, 7.4, 7.4)])
    )
    old = Clusters(before, pool, None)
    updated, fresh = Clusters(after, pool, old), Clusters(after, pool, None)
    assert np.array_equal(updated.entrances, fresh.entrances)
    assert np.array_equal(updated.costs, fresh.costs)
    rebuilt = [
        place for place, cluster in updated.by_place.items() if cluster is not old.by_place[place]
    ]
    assert (4, 4) in rebuilt
    assert len(rebuilt) <= 4


def test_a_request_allocates_nothing_of_the_maps_size():
    planner = Planner(floor(150, 150, (5, 4, 6, 6)))
    planner.plan((3, 5), (8, 5))
    tracemalloc.start()
    planner.plan((3, 5.1), (8, 5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


def test_a_repeated_map_or_a_new_weight_is_not_inflated_again():
    planner = Planner(two_rooms())
    first = planner.costmap()
    planner.update_map(two_rooms())
    planner.config = PlannerConfig(weight=2)
    assert planner.costmap() is first


def test_the_search_counter_may_wrap():
    cells = Planner(two_rooms()).costmap().cells
    workspace, ends = Workspace(cells.size), (cells.cell(20, 20), cells.cell(20, 100))
    workspace.next_mark = 2**32 - 8
    paths = [PrunedAStar(cells, workspace, *ends, "octile").run(lambda: None) for _ in range(8)]
    assert workspace.next_mark < 100
    assert len(paths[0]) > 2
    assert all(path == paths[0] for path in paths)


def test_the_built_in_map_is_a_building_that_the_default_robot_can_get_round():
    grid = load_map("builtin")
    planner, oracle = Planner(grid), Oracle(grid, PlannerConfig())
    assert set(np.unique(grid.data)) == {-1, 0, 100}
    for ends in reachable_pairs(planner.costmap(), 20, seed=0):
        check_plan(oracle, planner.plan(*ends), *ends)
