"""Map files as people save and type them."""

import json

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from planner_node import MapError, OccupancyMap, RouteGraph, load_map

GREYS = np.array([[0, 205, 254], [254, 254, 128]], np.uint8)
CELLS = [[0, 0, -1], [100, -1, 0]]  # the image's top row is the last
CLEAN = """image: map.png
resolution: 0.05
origin: [-1.0, 2.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
EXPECTED = OccupancyMap(CELLS, 0.05, (-1, 2, 0))


@pytest.fixture
def saved(tmp_path):
    folder = tmp_path / "mes cartes é"
    folder.mkdir()

    def save(text=CLEAN, image=None, name="map.png", file="map.yaml", encoding="utf-8", **options):
        (image or Image.fromarray(GREYS)).save(folder / name, **options)
        (folder / file).write_bytes(text.replace("map.png", name).encode(encoding))
        return folder / file

    return save


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("image", "\ufeff# saved by hand\n---\nimage"),
        (": ", ":\t"),
        ("0.05", "5e-2"),
        ("0.05", "'0.05'  # metres"),
        ("negate: 0", "negate: False\nmode: Trinary\nfloor: {name: 3}"),
        ("negate: 0\n", ""),
        ("0.0]", "-nan]"),
        ("[-1.0, 2.0, 0.0]", "\n- -1\n- 2\n- 0"),
        ("0.196", "0.25"),
        ("free_thresh: 0.196\n", ""),
        ("occupied_thresh: 0.65\n", ""),
        ("map.png", "/home/someone/maps/map.png"),
        ("map.png", r"C:\Users\someone\map.png"),
        ("map.png", "./map.png"),
    ],
)
def test_a_retyped_yaml_gives_the_same_map(saved, old, new):
    assert load_map(saved(CLEAN.replace(old, new))) == EXPECTED


def test_other_encodings_and_suffixes_give_the_same_map(saved):
    assert load_map(saved(file="map.yml", name="plan é.png", encoding="utf-16")) == EXPECTED


@pytest.mark.parametrize("name", ["map.png", "map.pgm", "map.bmp", "map.tiff"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_each_image_format_gives_the_same_map(saved, name, mode):
    assert load_map(saved(image=Image.fromarray(GREYS).convert(mode), name=name)) == EXPECTED


@pytest.mark.parametrize(
    "contents",
    [
        b"P2\n# a comment\n3 2\n255\n0 205 254\n254 254 128\n",
        b"P5\n# CREATOR: map_saver\n3 2\n255\n" + GREYS.tobytes(),
        b"P5 3 2 65535\n" + (GREYS.astype(int) * 257).astype(">u2").tobytes(),
    ],
)
def test_each_kind_of_pgm_gives_the_same_map(saved, contents):
    file = saved(name="map.pgm")
    file.with_suffix(".pgm").write_bytes(contents)
    assert load_map(file) == EXPECTED


def test_deep_and_palette_images_give_the_same_map(saved):
    assert load_map(saved(image=Image.fromarray(GREYS.astype(np.uint16) * 257))) == EXPECTED
    assert load_map(saved(image=Image.fromarray(GREYS).quantize(4), bits=4)) == EXPECTED


def test_a_jpeg_keeps_its_walls_floor_and_unknown(saved):
    blocks = Image.fromarray(np.kron(GREYS, np.ones((16, 16), np.uint8)))
    grid = load_map(saved(image=blocks, name="map.jpg", quality=95))
    assert grid.data[8::16, 8::16].tolist() == CELLS


YELLOW, BLUE, WHITE = (255, 255, 0), (0, 0, 255), (255, 255, 255)


@pytest.mark.parametrize("kind", ["RGB", "RGBA", "P"])
@pytest.mark.parametrize(
    ("keys", "cells", "count"),
    [
        ("occupied_thresh: 0.2", [100, 100, 0], 1),  # yellow is dark only by its mean
        ("occupied_thresh: 0.8", [0, 100, 0], 1),  # and blue only by its luminance
        ("occupied_thresh: 0.3\nnegate: 1", [100, 100, 100], 1),
        ("mode: scale", [30, 100, 0], 1),
        ("mode: raw", [-1, 85, -1], 1),
        ("", [0, 100, 0], 0),
    ],
)
def test_the_reading_of_a_colour_that_sees_a_wall_wins(saved, caplog, kind, keys, cells, count):
    caplog.set_level("WARNING")
    image = Image.fromarray(np.array([[YELLOW, BLUE, WHITE]], np.uint8)).convert(kind)
    assert load_map(saved(CLEAN.split("negate")[0] + keys, image)).data.tolist() == [cells]
    assert ["1 coloured pixels" in line for line in caplog.messages] == [True] * count


def test_a_large_image_is_read_whole_and_its_transparent_walls_stay_unknown(saved, caplog):
    caplog.set_level("WARNING")
    pixels = np.full((1500, 1500, 4), 255, np.uint8)
    pixels[:, 7, 2] = pixels[-1, :, 3] = 0
    cells = load_map(saved(CLEAN.replace("0.65", "0.2"), Image.fromarray(pixels))).data
    assert cells.shape == (1500, 1500) and (cells[0] == -1).all() and (cells[1:, 7] == 100).all()
    assert "1,499 coloured pixels" in caplog.text


def test_transparent_pixels_are_unknown(saved):
    image = Image.fromarray(GREYS).convert("RGBA")
    image.putpixel((2, 0), (254, 254, 254, 254))
    assert load_map(saved(image=image)).data[1].tolist() == [100, -1, -1]
    palette = Image.fromarray(GREYS).quantize(4)
    grid = load_map(saved(image=palette, transparency=palette.getpixel((0, 0))))
    assert grid.data[1].tolist() == [-1, -1, 0]


@pytest.mark.parametrize(
    ("old", "new", "cells"),
    [
        ("negate: 0", "negate: 1", [[100, 100, -1], [0, 100, 100]]),
        ("negate: 0", "mode: scale", [[0, 0, 67], [100, 0, 0]]),
        ("negate: 0", "mode: raw\nnegate: 1", [[-1, -1, -1], [0, -1, -1]]),
        ("occupied_thresh: 0.65\nfree_thresh: 0.196", "free_thresh: 0.7", [[0] * 3, [100, -1, 0]]),
        ("0.65\nfree_thresh: 0.196", "0.1", [[0, 0, 100], [100, 100, 0]]),
    ],
)
def test_modes_and_thresholds(saved, old, new, cells):
    assert load_map(saved(CLEAN.replace(old, new))).data.tolist() == cells


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("negate: 0", "mode: [trinary]", "mode must be one of"),
        ("negate: 0", "mode: trinery", "did you mean trinary"),
        ("negate: 0", "negate: maybe", "negate must be true or false"),
        ("negate: 0", "resolution: 0.1", "resolution is given twice"),
        ("negate: 0", "negat: 1", "did you mean negate"),
        ("0.196", "0.9", "free_thresh 0.9 is above occupied_thresh"),
        ("0.65", "65", "occupied_thresh must be a fraction"),
        ("0.05", "0,05", "resolution must be a number"),
        ("0.05", "0", "resolution must be"),
        ("resolution: 0.05\n", "", "resolution is missing"),
        (", 0.0]", "]", "origin must be three numbers"),
        ("-1.0", ".nan", "origin must be three finite"),
        ("image: map.png", "image: other.png", "other.png was not found"),
        ("image: map.png", "image: " + "long" * 2000, "was not found"),
        ("image: map.png", "image: map.yaml", "cannot be used"),
        ("]", "", "not valid YAML"),
        (CLEAN, "", "expected lines of"),
        (CLEAN, "#" * 100_000, "too large"),
        (CLEAN, "[" * 30_000, "too deep"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_yaml_is_refused_with_its_file_and_cause(saved, old, new, cause):
    with pytest.raises(MapError, match=rf"map\.yaml: .*{cause}"):
        load_map(saved(CLEAN.replace(old, new)))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"P5 300 200 255\n" + bytes(1000), "cannot be used"),
        (b"", "cannot be used"),
        (b"P5 100000 100000 255\n", "the limit is"),
    ],
    ids=["cut off", "empty", "vast"],
)
def test_a_broken_image_is_refused(saved, contents, cause):
    file = saved(name="map.pgm")
    file.with_suffix(".pgm").write_bytes(contents)
    with pytest.raises(MapError, match=cause):
        load_map(file)


def test_the_wrong_file_is_named_as_such(saved):
    file = saved()
    with pytest.raises(MapError, match="this is an image; give the YAML"):
        load_map(file.with_suffix(".png"))
    for wrong in (file.parent, file.with_name("absent.yaml")):
        with pytest.raises(MapError, match="cannot be read"):
            load_map(wrong)


MOVING_AI = b"type octile\nheight 2\nwidth 4\nmap\n.GS@\nTWO.\n"


@pytest.mark.parametrize("text", [MOVING_AI, b"\xef\xbb\xbf" + MOVING_AI.replace(b"\n", b"\r\n")])
def test_a_moving_ai_map_has_its_first_line_as_row_zero(tmp_path, text):
    (file := tmp_path / "game.map").write_bytes(text)
    assert load_map(file) == OccupancyMap([[0, 0, 0, 100], [100, 100, 100, 0]], 1.0)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [(b"TWO.\n", b"", "but 1 rows"), (b"O.", b"O", "has 3 tiles"), (b"G", b"x", "tile 'x'")],
)
def test_a_broken_moving_ai_map_is_refused(tmp_path, old, new, cause):
    (file := tmp_path / "game.map").write_bytes(MOVING_AI.replace(old, new))
    with pytest.raises(MapError, match=cause):
        load_map(file)


PIECES = st.sampled_from(
    [b"[", b"{", b"&a ", b"*a", b": ", b"\n", b"- ", b"!!set ", b'"\\0"', b"9" * 12]
)
EDITS = st.lists(st.tuples(st.integers(0, 120), st.integers(0, 8), PIECES | st.binary(max_size=3)))


@given(st.sampled_from(["map.yaml", "game.map", "map.png"]), EDITS)
def test_a_damaged_file_gives_a_map_or_a_map_error(tmp_path_factory, name, edits):
    folder = tmp_path_factory.mktemp("fuzz")
    Image.fromarray(GREYS).save(folder / "map.png")
    (folder / "map.yaml").write_text(CLEAN)
    (folder / "game.map").write_bytes(MOVING_AI)
    contents = (folder / name).read_bytes()
    for start, length, piece in edits:
        contents = contents[:start] + piece + contents[start + length :]
    (folder / name).write_bytes(contents)
    try:
        assert load_map(folder / name.replace("png", "yaml")).data.size
    except MapError as error:
        assert str(folder) in str(error)


def test_every_public_map_loads_to_the_cells_that_its_pixels_mean(data):
    files = sorted(data.glob("ros/**/*.yaml"))
    assert len(files) > 20
    for file in files:
        keys = yaml.safe_load(file.read_bytes())
        image = file.parent / keys["image"]
        with Image.open(image if image.exists() else file.with_suffix(image.suffix)) as opened:
            grey, alpha = np.asarray(opened.convert("RGBA").convert("LA"))[::-1].transpose(2, 0, 1)
        mode, free, occupied = (
            keys.get("mode", "trinary"),
            keys["free_thresh"],
            keys["occupied_thresh"],
        )
        share = grey / 255 if keys["negate"] else 1 - grey / 255
        between = np.rint(100 * (share - free) / (occupied - free)) if mode == "scale" else -1
        hidden = (alpha < 255) | ((grey == 205) & (mode == "trinary") & (not keys["negate"]))
        expected = np.select([hidden, share <= free, share >= occupied], [-1, 0, 100], between)
        if mode == "raw":
            expected = np.where(grey <= 100, grey.astype(int), -1)
        assert np.array_equal(load_map(file).data, expected), file


def test_the_map_servers_own_test_maps_match_their_published_cells(data):
    files = sorted(data.glob("ros/*/expected.json"))
    assert len(files) == 2
    for file in files:
        expected = json.loads(file.read_text())
        assert load_map(file.with_name(expected["yaml"])).data.ravel().tolist() == expected["data"]


@pytest.mark.parametrize("load", [load_map, RouteGraph.load])
def test_a_path_under_a_user_who_does_not_exist_cannot_be_read(load):
    with pytest.raises(MapError, match=r"~maps/a\.yaml: cannot be read"):
        load("~maps/a.yaml")
