"""A shaped robot on a map that changes: all equals a fresh planner's, for the price of a change."""

from threading import Event

import numpy as np
import pytest
from shapes import PARKING_CAR, box
from worlds import any_mask, any_point, cluttered
from zone_sets import blocked, one_way, penalty, priority, slow, strip, zone_set

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError
from planner_node.maps.windows import Window, by_tile
from planner_node.validity import clearance

RESOLUTION = 0.1
YARD = Window.whole((1200, 1200)).moved(20, 20)


def cut(cells, frame):
    origin = frame.columns.start * RESOLUTION, frame.rows.start * RESOLUTION, 0
    return OccupancyMap(cells[frame], RESOLUTION, origin)


def field_of(planner):
    return planner.begin().request.model.field


def arrays_of(field):
    rules = field.costmap.rule_plane
    cells = field.of_body[0], field.of_base[0], field.blocks, field.costmap.bordered
    return [*cells, *([rules.bordered] if rules else [])]


def any_zones(random, grid):
    def area():
        return strip(any_point(random, grid), any_point(random, grid), 1)

    on_cell_edges = one_way((3, 2, 8, 6), 0)
    zones = [blocked(area()), slow(area(), 0.4), penalty(area(), 0.5), priority(area(), 0.5)]
    return zone_set(random.choice([on_cell_edges, *zones], 3, replace=False))


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_changes_gives_what_a_fresh_planner_has(seed):
    random = np.random.default_rng(seed)
    config = PlannerConfig(
        footprint=box(-0.2, random.choice([0.3, 3]), random.choice([0.1, 0.3, 0.8])),
        allow_unknown=seed % 4 == 3,
        inscribed_threshold=random.choice([30, 100]),
        keep_side=random.choice(["none", "right"]),
        landmark_memory=0,
    )
    cells, frame = cluttered(random, 380, 240), Window.whole((300, 160)).moved(40, 40)
    planner, held = Planner(cut(cells, frame), config), []
    for _ in range(8):
        if random.random() < 0.5:
            frame = Window(
                *(slice(*np.add([a.start, a.stop], random.integers(-5, 6, 2))) for a in frame)
            )
        for row, column in random.integers(cells.shape, size=(random.choice([0, 1, 6, 100]), 2)):
            side = random.integers(1, 5)
            cells[row : row + side, column : column + side] = random.choice([0, 100, -1, 40])
        planner.update_map(grid := cut(cells, frame))
        if random.random() < 0.2:
            planner.update_keepout(any_mask(random, grid))
        if random.random() < 0.2:
            planner.update_zones(any_zones(random, grid))
        if random.random() < 0.1:
            planner.update_speed_mask(any_mask(random, grid))
        if random.random() < 0.2:
            planner.costmap()  # of which no field is made
            continue
        fresh = Planner(grid, config)
        fresh.update_keepout(planner.keepout)
        fresh.update_zones(planner.zones)
        fresh.update_speed_mask(planner.speed_mask)
        pairs = list(zip(arrays_of(field_of(planner)), arrays_of(field_of(fresh)), strict=True))
        assert all(np.array_equal(*pair) for pair in pairs)
        held += pairs if random.random() < 0.2 else []
    assert all(np.array_equal(*pair) for pair in held)


@pytest.fixture
def yard(monkeypatch):
    """The cells, a car's planner, and a function that counts the cells measured for a new map."""
    cells = np.zeros(YARD.grown(20).shape, np.int8)
    planner = Planner(cut(cells, YARD), PlannerConfig(**PARKING_CAR, landmark_memory=0))
    planner.prepare()
    measure, sizes = clearance.measure_distances, []

    def counting(kinds, solid, result, reach):
        sizes.append(result.size)
        measure(kinds, solid, result, reach)

    def measured(frame=YARD):
        sizes.clear()
        planner.update_map(cut(cells, frame))
        field_of(planner)
        return sum(sizes)

    monkeypatch.setattr(clearance, "measure_distances", counting)
    return cells, planner, measured


AROUND_A_PERSON = 135**2  # cells: the person, and the field's reach for this car on each side


@pytest.mark.parametrize("people", [1, 3, 6, 25])
def test_each_person_costs_the_same(yard, people):
    cells, planner, measured = yard
    for row, column in np.ndindex(5, 5):
        if 5 * row + column < people:
            cells[100 + 256 * row :, 100 + 256 * column :][:5, :5] = 100
    planner.update_map(cut(cells, YARD.moved(1, 1)))
    planner.costmap()  # a version that the field never sees
    assert 0 < measured() <= people * AROUND_A_PERSON


def test_a_crowd_costs_no_more_than_the_map_and_soft_cost_nothing(yard):
    cells, _, measured = yard
    cells[::40, ::40] = 40
    assert measured() == 0
    cells[::40, ::40] = 100
    assert 0 < measured() <= YARD.area()


@pytest.mark.parametrize("frame", [YARD.moved(2, -3), YARD.grown(4), YARD.grown(-4)])
def test_a_map_that_rolls_or_grows_costs_its_new_cells(yard, frame):
    cells, _, measured = yard
    cells[600:605, 600:605] = 100
    in_both_planes = 2 * (frame.area() - (frame & YARD).area())
    assert in_both_planes < measured(frame) <= in_both_planes + AROUND_A_PERSON


def test_a_request_is_cancelled_while_a_change_is_measured_and_the_work_is_kept(yard, monkeypatch):
    cells, planner, measured = yard
    measure, has_begun, may_go_on = clearance.measure_distances, Event(), Event()

    def held_up(*arguments):
        has_begun.set()
        assert may_go_on.wait(60)
        measure(*arguments)

    monkeypatch.setattr(clearance, "measure_distances", held_up)
    cells[600:605, 600:605] = 100
    planner.update_map(cut(cells, YARD))
    with pytest.raises(PlanningError, match="cancelled"):
        planner.plan((5, 5, 0), (9, 5, 0), cancelled=has_begun.is_set)
    may_go_on.set()
    assert measured() <= AROUND_A_PERSON


@pytest.mark.parametrize("count", [1, 5, 200])
def test_the_parts_of_a_tile_hold_the_windows_and_are_no_larger_than_it(count):
    random, whole = np.random.default_rng(count), Window.whole((90, 70))
    boxes = random.integers([1, 1, -5, -5], [30, 30, 65, 65], (count, 4))
    windows = [Window.whole(each[:2]).moved(*each[2:]) for each in boxes]
    covered = np.zeros(whole.shape, bool)
    for parts in by_tile(windows, whole, 32):
        assert len({(part.rows.start // 32, part.columns.start // 32) for part in parts}) == 1
        assert sum(map(Window.area, parts)) <= 32**2
        for part in parts:
            covered[part] = True
    assert all(covered[each & whole].all() for each in windows if not (each & whole).is_empty)
