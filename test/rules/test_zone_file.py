"""Reading a zone set, and refusing a bad one by the zone's id and the cause."""

import json
import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from zone_sets import (
    EAST,
    WEST,
    blocked,
    entry,
    one_way,
    penalty,
    priority,
    slow,
    two_way,
    zone_set,
    zone_text,
)

from planner_node import MapError, load_zones, parse_zones
from planner_node.rules import zone_file

BOX = 0, 0, 2, 1
CORNERS = (0, 0), (2, 0), (2, 1), (0, 1)


def circle(count):
    turns = np.linspace(0, math.tau, count, endpoint=False)
    return np.column_stack([np.cos(turns), np.sin(turns)])


def placed(vertices, yaw, origin):
    """Turned, moved, and rounded to the millimetre as an editor saves them."""
    turn = [[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]]
    return np.round(np.dot(vertices, turn) + origin, 3)


def test_each_type_is_read_with_its_fields():
    closed = "BLOCKED", "RELEASE", "LINE_GUIDED", "COORDINATED_REPLANNING"
    directed = one_way(BOX, 0.4, "STRICT"), two_way((5, 0, 6, 1), -2, "SOFT")
    weighed = slow(BOX, 0.3), penalty(BOX, 1), priority(BOX, 0.25)
    zones = zone_set([*directed, *weighed, *(entry(kind, BOX) for kind in (*closed, "ACTION"))])
    aisle, axis, limit, dear, cheap, *_ = zones
    assert [(z.direction, z.limitation) for z in (aisle, axis)] == [(0.4, "STRICT"), (-2, "SOFT")]
    assert (limit.maximum_speed, dear.factor, cheap.factor) == (0.3, 1, 0.25)
    assert tuple(zone.type for zone in zones.closed) == closed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_header_is_optional_and_any_unicode_will_do(tmp_path, encoding):
    bare = {"mapId": "map", "zoneSetId": "a", "zones": [blocked(BOX, "Süd")]}
    for document in bare, {"headerId": 1, "version": "3.0.0", "zoneSet": bare}:
        (file := tmp_path / "zones.json").write_text(
            json.dumps(document, ensure_ascii=False), encoding
        )
        assert [(zone.id, zone.vertices) for zone in load_zones(file)] == [("Süd", CORNERS)]


def test_the_manuals_example_is_read():
    page = (Path(__file__).parents[2] / "docs/zones.md").read_text("utf-8")
    (zone,) = parse_zones(page.split("```json")[1].split("```")[0])
    assert (zone.id, zone.direction) == ("aisle 1", WEST)


def test_a_set_may_be_empty():
    assert len(zone_set([])) == 0


@pytest.mark.parametrize("vertices", [CORNERS[::-1], [*CORNERS, CORNERS[0]]])
def test_vertices_may_run_either_way_round_and_close_their_ring(vertices):
    (zone,) = zone_set([blocked(vertices)])
    assert set(pairwise([*zone.vertices, zone.vertices[0]])) == set(pairwise([*CORNERS, (0, 0)]))


@pytest.mark.parametrize(
    ("typed", "read"), [(3.14, math.pi), (-1.57, -math.pi / 2), (0.79, math.pi / 4), (3.1, 3.1)]
)
def test_a_direction_typed_to_two_decimals_is_the_one_that_was_meant(typed, read):
    (zone,) = zone_set([one_way(BOX, typed)])
    assert zone.direction == pytest.approx(read, abs=1e-12)


def test_an_id_is_always_text_that_can_be_sent():
    zones = zone_set([blocked(BOX, 7), blocked(BOX, "a\ud800")])
    assert [zone.id.encode() for zone in zones] == [b"7", b"a?"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (blocked([(0, 0), (2, 1), (2, 0), (0, 1)]), "crosses or touches itself"),
        (blocked([(0, 0), (4, 0), (4, 2), (2, 0), (0, 2)]), "crosses or touches itself"),
        (blocked([(0, 0), (1, 1), (2, 2)]), "crosses or touches itself"),
        (blocked([(0, 0), (1, 1), (1, 1)]), "2 different vertices"),
        (blocked(BOX) | {"vertices": []}, "0 different vertices"),
        (blocked(BOX) | {"vertices": CORNERS}, "vertices must be a list such as"),
        (blocked(BOX) | {"vertices": [{"x": 1}] * 3}, "y is missing"),
        (blocked(BOX) | {"vertices": [{"x": "1", "y": 1}] * 3}, "x must be a finite number"),
        (blocked((0, 0, math.nan, 1)), "x must be a finite number .* not nan"),
        (blocked((0, 0, 1, math.inf)), "y must be a finite number .* not inf"),
        (blocked((0, 0, 1, 1e9)), "to 100,000,000 metres"),
        (blocked(circle(257)), "257 vertices, and the limit is 256"),
        (entry("ONE_WAY", BOX), "zoneType must be one of BLOCKED, .* not 'ONE_WAY'"),
        (blocked(BOX) | {"zoneType": ["BLOCKED"]}, "zoneType must be one of"),
        (one_way(BOX, math.nan), "direction must be a finite number"),
        (one_way(BOX, 90), "from -6.3 to 6.3 radians, not 90"),
        (one_way(BOX, True), "direction must be a finite number"),
        (entry("DIRECTED", BOX, direction=0), "directedLimitation is missing"),
        (two_way(BOX, 0, "STRICT"), "bidirectedLimitation must be one of SOFT, RESTRICTED,"),
        (slow(BOX, 0), "make it BLOCKED"),
        (slow(BOX, -1), "maximumSpeed must be a finite number"),
        (slow(BOX, 10**400), "maximumSpeed must be a finite number"),
        (entry("SPEED_LIMIT", BOX), "maximumSpeed is missing"),
        (penalty(BOX, 1.5), "penaltyFactor must be a finite number from 0 to 1,"),
        (priority(BOX, None), "priorityFactor must be"),
    ],
)
def test_a_bad_zone_is_refused_by_its_id(bad, cause):
    with pytest.raises(MapError, match=f"^zone 'bad': .*{cause}"):
        zone_set([blocked(BOX, "good"), bad | {"zoneId": "bad"}])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "expected a zone set"),
        ('{"zoneSet": {"zones": null}}', "expected a zone set"),
        ('{"zones": [], "zones": []}', "'zones' is given twice"),
        ('{"zones": [3]}', "zone number 1 has no zoneId"),
        (zone_text([blocked(BOX, "a"), slow(BOX, 1, "a")]), "2 zones have the zoneId 'a'"),
        (zone_text([blocked(BOX, "a" * 257)]), "a zoneId may have 256 characters"),
        (zone_text([{}] * 1001), "1,001 zones, and the limit is 1,000"),
        (zone_text(blocked(circle(250), f"z{n}") for n in range(81)), "may have 20,000 vertices"),
        (zone_text([]).ljust(5_000_001), "up to 5,000,000 bytes"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_set_is_refused_by_its_file(tmp_path, text, cause):
    (file := tmp_path / "zones.json").write_text(text)
    with pytest.raises(MapError, match=rf"zones\.json: .*{cause}"):
        load_zones(file)


def test_a_file_that_cannot_be_read_is_refused(tmp_path):
    for file in tmp_path, tmp_path / "absent.json":
        with pytest.raises(MapError, match="cannot be read"):
            load_zones(file)


def test_the_largest_set_is_read():
    """Slanted strips side by side, so that no pair is ruled out by its bounding boxes."""
    along = np.linspace(0, 1000, zone_file.MAX_VERTICES_IN_ALL // zone_file.MAX_ZONES // 2)
    side = np.column_stack([along, along])
    strip = np.vstack([side, side[::-1] + np.array([0.5, 0])])
    entries = [one_way(strip + np.array([n / 2, 0]), EAST) for n in range(zone_file.MAX_ZONES)]
    assert len(parse_zones(zone_text(entries).ljust(zone_file.MAX_BYTES))) == zone_file.MAX_ZONES


SLANTS = pytest.mark.parametrize("yaw", [0, 0.384, math.pi / 4, 2.0])
ORIGINS = pytest.mark.parametrize("origin", [(0, 0), (500_000.123, 5_400_000.456)])


@SLANTS
@ORIGINS
@pytest.mark.parametrize(
    "neighbour",
    [
        [(2, 0), (4, 0), (4, 1), (2, 1)],
        [(0.7, 1), (1.3, 1), (1.3, 5), (0.7, 5)],
        [(2, 1), (3, 1), (3, 2)],
        [(0, 0), (0, -1), (3, -1), (3, 2), (0, 2), (0, 1), (2, 1), (2, 0)],
    ],
    ids=["edge", "T", "corner", "round three sides"],
)
def test_directed_zones_may_touch(neighbour, yaw, origin):
    first, second = (placed(vertices, yaw, origin) for vertices in (CORNERS, neighbour))
    assert len(zone_set([one_way(first, EAST, name="a"), two_way(second, WEST, name="b")])) == 2


@SLANTS
@ORIGINS
@pytest.mark.parametrize(
    "other",
    [
        CORNERS,
        [(1.98, 0), (4, 0), (4, 1), (1.98, 1)],
        [(0.5, 0.3), (1, 0.3), (1, 0.6)],
        [(0.9, -3), (1.1, -3), (1.1, 9), (0.9, 9)],
    ],
    ids=["same", "by 2 cm", "within", "across"],
)
def test_directed_zones_may_not_overlap_though_others_may(other, yaw, origin):
    first, second = (placed(vertices, yaw, origin) for vertices in (CORNERS, other))
    assert len(zone_set([one_way(first, EAST), slow(second, 0.5), blocked(second)])) == 3
    with pytest.raises(MapError, match="'a' and 'b' overlap"):
        zone_set([one_way(first, EAST, name="a"), two_way(second, WEST, "SOFT", "b")])


def test_the_overlaps_that_are_refused_are_those_that_shapely_finds():
    shapely, random = pytest.importorskip("shapely"), np.random.default_rng(0)

    def star():
        return shapely.Polygon(circle(7) * random.uniform(1, 9, (7, 1)) + random.uniform(-6, 6, 2))

    verdicts = set()
    for _ in range(150):
        first, second = star(), star()
        for other in [second, *shapely.get_parts(second - first)]:
            depth = shapely.buffer(first & other, [-1e-4, -0.01])
            if other.is_empty or other.interiors or depth[0].is_empty != depth[1].is_empty:
                continue
            outlines = first.exterior.coords, other.exterior.coords
            entries = [one_way(each, EAST, name=f"z{n}") for n, each in enumerate(outlines)]
            verdicts.add(depth[0].is_empty)
            if depth[0].is_empty:
                zone_set(entries)
            else:
                with pytest.raises(MapError, match="overlap"):
                    zone_set(entries)
    assert verdicts == {True, False}
