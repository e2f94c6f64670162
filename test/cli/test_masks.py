"""The masks that the `masks` command writes for Nav2's filters, judged with shapely."""

import math
from pathlib import Path

import numpy as np
import pytest
from worlds import floor
from zone_sets import blocked, entry, slow, zone_text

from planner_node import OccupancyMap, load_map
from planner_node.cli.main import main
from planner_node.maps.saving import save_map

shapely = pytest.importorskip("shapely")

SLANTED = [(1.02, 1.3), (3.4, 0.71), (2.3, 1.9), (2.9, 3.03)]
CORNER = [(5, 3), (6, 3), (6, 4), (5, 4)]
WORDS = ["masks", "site.yaml", "--zones", "zones.json", "-o", "out"]


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_map(floor(6, 4), Path("site.yaml"))


def write_zones(*entries):
    Path("zones.json").write_text(zone_text(entries))


def written(name):
    """The mask's values, and its cells as Nav2 places them: with no regard to a yaw."""
    mask = load_map(f"out/{name}_mask.yaml")
    rows, columns = np.indices(mask.data.shape) * mask.resolution
    x, y = mask.origin[0] + columns, mask.origin[1] + rows
    return mask.data, shapely.box(x, y, x + mask.resolution, y + mask.resolution)


@pytest.mark.parametrize("yaw", [0, 0.6, -2.5])
def test_the_keepout_mask_holds_each_cell_of_a_closed_zone_and_is_unknown_elsewhere(yaw):
    grid = OccupancyMap(floor(6, 4).data, 0.05, (-0.33, 0.21, yaw))
    save_map(grid, Path("site.yaml"))
    outlines = [[grid.to_world(x * 20, y * 20) for x, y in each] for each in (SLANTED, CORNER)]
    write_zones(blocked(outlines[0]), entry("RELEASE", outlines[1]), slow((0, 0, 6, 4), 0.5))
    assert main(WORDS) == 0
    values, cells = written("keepout")
    closed = shapely.MultiPolygon(map(shapely.Polygon, outlines))
    assert set(np.unique(values)) == {-1, 100}
    assert shapely.union_all(cells[values == 100]).buffer(1e-3).contains(closed)
    assert shapely.distance(cells[values == 100], closed).max() < 1e-6
    upright = shapely.box(-0.33, 0.21, 5.67, 4.21)  # where Nav2 puts the map
    assert shapely.box(*shapely.total_bounds(cells)).buffer(1e-6).contains(upright)


@pytest.mark.parametrize(
    ("flags", "growth"),
    [
        (["--robot-radius", "0.3"], 0.3),
        (["--robot-radius", "0.3", "--margin", "0.25"], 0.55),
        (["--footprint", "[[0.8, 0.3], [-0.2, 0.3], [-0.2, -0.3]]"], math.hypot(0.8, 0.3)),
    ],
)
def test_a_limit_holds_wherever_the_body_could_be_in_the_zone_and_the_lowest_wins(flags, growth):
    write_zones(slow(SLANTED, 0.2), slow((2, -5, 4.5, 2), 1.0))
    assert main([*WORDS, "--max-speed", "2", *flags]) == 0
    values, cells = written("speed")
    assert values.shape == (80, 120) and set(np.unique(values)) == {0, 50, 90}
    crawl = shapely.distance(cells, shapely.Polygon(SLANTED))
    walk = shapely.distance(cells, shapely.box(2, -5, 4.5, 2))
    assert (values[crawl <= growth] == 90).all() and (values[walk <= growth] >= 50).all()
    assert crawl[values == 90].max() < growth + 0.05 and walk[values == 50].max() < growth + 0.05


@pytest.mark.parametrize(
    ("speed", "value"), [(0.29, 71), (0.299, 71), (0.01, 99), (0.999, 1), (1, 0), (1.5, 0)]
)
def test_a_limit_is_rounded_down_and_never_to_none(capsys, speed, value):
    write_zones(slow(SLANTED, speed, "slow"))
    assert main(WORDS) == 0
    assert load_map("out/speed_mask.yaml").data.max() == value
    printed = capsys.readouterr().out
    assert "type: 1, base: 100.0, multiplier: -1.0" in printed
    assert ("'slow'" in printed) == (value == 0)


def test_a_limit_that_no_mask_can_hold_is_refused(capsys):
    write_zones(slow(SLANTED, 0.009, "creep"))
    assert main(WORDS) == 1
    assert "'creep'" in capsys.readouterr().err and not Path("out").exists()


@pytest.mark.parametrize("name", ["speed_mask.yaml", "keepout_mask.pgm"])
def test_its_own_masks_are_replaced_and_a_painted_one_is_not(capsys, name):
    write_zones(blocked(SLANTED))
    assert main(WORDS) == 0 == main(WORDS)
    Path(name).write_text("painted")
    assert main([*WORDS, "-o", "."]) == 1
    assert name in capsys.readouterr().err
    assert [file.read_text() for file in Path().glob("*_mask.*")] == ["painted"]


@pytest.mark.parametrize("words", [WORDS[:2], [*WORDS, "--margin", "nan"]])
def test_it_needs_zones_and_a_sensible_margin(words):
    assert main(words) == 2
