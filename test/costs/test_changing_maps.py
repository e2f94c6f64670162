"""A map that changes: the costs equal a fresh planner's, for the price of the change."""

import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from oracle import Oracle
from scipy.ndimage import label
from worlds import cluttered, floor, worlds

from planner_node import MapError, OccupancyMap, Planner, PlannerConfig
from planner_node.costs.inflation import Inflation
from planner_node.costs.regions import Regions
from planner_node.costs.uniformity import MAX_UNIFORM_RADIUS
from planner_node.maps.differences import are_equal, differences
from planner_node.maps.windows import Window
from planner_node.search.bit_planes import bit_planes, repacked


def same_partition(a, b):
    return len(set(zip(a.flat, b.flat, strict=True))) == len(np.unique(a)) == len(np.unique(b))


def any_window(random, shape, largest):
    corner = random.integers(shape)
    return Window.whole(random.integers(1, largest, size=2)).moved(*corner) & Window.whole(shape)


def check_equals_fresh(planner):
    updated, fresh = planner.costmap(), Planner(planner.grid, planner.config).costmap()
    assert np.array_equal(updated.bordered, fresh.bordered)
    whole = Window.whole(planner.grid.data.shape)
    assert np.array_equal(updated.regions.within(whole), fresh.regions.within(whole))
    return updated


@given(worlds())
def test_a_changed_shifted_or_resized_map_equals_a_fresh_one(world):
    grid, config, random = world
    whole = cluttered(random, 180, 180)
    planner, frame = Planner(config=config), Window.whole((140, 140)).moved(20, 20)
    for _ in range(5):
        if random.random() < 0.5:
            frame = Window(
                *(slice(*np.add([a.start, a.stop], random.integers(-4, 5, 2))) for a in frame)
            )
        for _ in range(random.integers(3)):
            whole[any_window(random, whole.shape, 20)] = random.choice([0, 100, -1, 40])
        origin = *grid.to_world(frame.columns.start, frame.rows.start), grid.origin[2]
        planner.update_map(new := OccupancyMap(whole[frame], grid.resolution, origin))
        updated = check_equals_fresh(planner)
    oracle = Oracle(new, config)
    assert np.array_equal(updated.flags == 0, oracle.free)
    assert same_partition(updated.regions.within(Window.whole(new.data.shape)), oracle.regions)


@given(worlds())
def test_a_patched_map_equals_a_fresh_one_and_no_version_that_is_held_changes(world):
    grid, config, random = world
    expected = cluttered(random, 150, 200)
    grid = OccupancyMap(expected, grid.resolution, grid.origin)
    planner, held = Planner(grid, config), []
    for _ in range(8):
        windows = [any_window(random, expected.shape, 15) for _ in range(random.integers(1, 4))]
        patches = [(window, cluttered(random, *window.shape)) for window in windows]
        for window, values in patches:
            expected[window] = values
        grid = grid.patched(patches)
        assert np.array_equal(grid.data, expected) and not grid.data.flags.writeable
        planner.update_map(grid)
        if random.random() < 0.8:
            part = [check_equals_fresh(planner).levels, grid.data][random.integers(2)][1:]
            if random.random() < 0.3:
                held.append((part, part.copy()))
            del part
    assert all(np.array_equal(*pair) for pair in held)


def test_two_maps_that_are_patched_from_one_share_no_memory():
    spot = Window.whole((1, 1))
    parent = OccupancyMap(np.zeros((4, 4)), 1).patched([(spot, [[1]])])
    one, other = parent.patched([(spot, [[2]])]), parent.patched([(spot, [[3]])])
    del parent
    one, other = one.patched([(spot, [[4]])]), other.patched([(spot, [[5]])])
    assert (one.data[0, 0], other.data[0, 0]) == (4, 5)
    with pytest.raises(MapError, match="run from"):
        one.patched([(spot, [[101]])])


@pytest.mark.parametrize("window", [np.s_[-3:-1, 0:2], np.s_[0:2, 3:5], np.s_[0:3, 0:3]])
def test_a_patch_must_lie_on_the_map_and_fill_its_window(window):
    with pytest.raises(MapError, match=r"do not lie within|cannot fill"):
        OccupancyMap(np.zeros((4, 4)), 1).patched([(window, np.ones((2, 2)))])


def test_a_large_patch_costs_only_what_it_changes():
    planner = Planner(floor(20, 20))
    old = planner.costmap()
    cells = floor(20, 20, (7, 7, 7.2, 7.2)).data
    planner.update_map(planner.grid.patched([(np.s_[10:400, 5:400], cells[10:, 5:])]))
    assert [window.shape for window in check_equals_fresh(planner).changes_since(old)] == [(34, 34)]


def test_a_reach_that_is_too_wide_for_stamps_gives_the_same():
    planner = Planner(floor(30, 30), PlannerConfig(robot_radius=1, inflation_margin=2.5))
    for boxes in ([], [(7, 7, 7.4, 7.4)], [(7.2, 7, 7.6, 7.4, -1)]):
        planner.update_map(floor(30, 30, *boxes))
        assert check_equals_fresh(planner).is_update == bool(boxes)


@given(worlds())
def test_the_uniform_radius_is_what_it_says(world):
    grid, config, random = world
    costmap = Planner(grid, config).costmap()
    kinds = np.where(costmap.flags, -1, costmap.levels.astype(int) * bool(config.cost_penalty))
    kinds = np.pad(kinds, MAX_UNIFORM_RADIUS, constant_values=-1)
    for row, column in random.integers(grid.data.shape, size=(30, 2)):
        cell = Window.whole((1, 1)).moved(row + MAX_UNIFORM_RADIUS, column + MAX_UNIFORM_RADIUS)
        squares = (kinds[cell.grown(k)] for k in range(1, MAX_UNIFORM_RADIUS + 1))
        expected = sum(square.min() == square.max() >= 0 for square in squares)
        assert costmap.uniform_radius[row, column] == expected


@pytest.mark.parametrize("seed", range(12))
def test_regions_of_speckle_and_of_any_window_match_scipys(seed):

    random = np.random.default_rng(seed)
    shape = random.choice([1, 63, 64, 65, 200], 2)
    flags = (random.random(shape) < random.choice([0.02, 0.4, 0.5])).astype(np.uint8)
    regions = Regions(flags, 1)
    for _ in range(3):
        flags, changed = flags.copy(), any_window(random, shape, 70)
        flags[changed] = np.indices(changed.shape).sum(axis=0) % 2 * random.integers(2)
        regions = Regions(flags, 1, regions, [changed])
        found = regions.within(Window.whole(shape))
        assert np.array_equal(found == 0, flags == 1)
        assert same_partition(found, label(flags == 0)[0])
        assert np.array_equal(regions.within(part := any_window(random, shape, 99)), found[part])
        assert all(
            regions.of(*cell) == found[tuple(cell)] for cell in random.integers(shape, size=(99, 2))
        )


@pytest.mark.parametrize("seed", range(8))
def test_the_differences_are_all_found_and_tightly(seed):
    random = np.random.default_rng(seed)
    old = random.integers(100, size=random.choice([1, 128, 129, 300], 2), dtype=np.int8)
    new, covered = old.copy(), np.zeros(old.shape, bool)
    assert are_equal(new, old) and not differences(new, old)
    new.flat[[0, -1, *random.integers(new.size, size=5)][seed % 3 :]] = -1
    for window in differences(new, old):
        assert window.around(new != old) == window
        covered[window] = True
    assert covered[new != old].all() and not are_equal(new, old)


def test_the_bits_of_jump_point_search_follow_a_change():
    planner = Planner(floor(9, 7))
    old = planner.costmap()
    planner.update_map(floor(9, 7, (0, 0, 0.2, 0.3), (8, 6.5, 8.4, 7)))
    new = planner.costmap()
    updated = repacked(bit_planes(old.bordered[0]), new.bordered[0], new.changes_since(old))
    assert all(map(np.array_equal, updated, bit_planes(new.bordered[0])))


def test_a_small_change_takes_no_scipy_no_thread_and_no_memory_of_the_maps_size(monkeypatch):
    grid = floor(100, 100, (5, 4, 6, 6))
    planner = Planner(grid, PlannerConfig(landmark_memory=0))

    def walk(steps):
        for step in steps:
            person = np.pad(np.full((10, 10), 100), 3)
            planner.update_map(
                planner.grid.patched([(Window.whole((16, 16)).moved(40, 90 + step), person)])
            )
            planner.plan((3, 5), (8, 5), cancelled=bool)

    walk(range(3))
    monkeypatch.delattr(Inflation, "apply")
    monkeypatch.delattr(threading.Thread, "start")
    tracemalloc.start()
    walk(range(3, 9))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < grid.data.size / 20
