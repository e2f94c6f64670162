"""The map_server format: a YAML file that names an image and says how to read it."""

import logging
import math
import os
import re
import reprlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from planner_node.config.bounded_yaml import Entries, load_yaml
from planner_node.config.schema import Parameter, suggestion
from planner_node.errors import MapError
from planner_node.maps.image import read_strips
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap

log = logging.getLogger("planner_node")

MAX_YAML_BYTES = 65_536  # a saver writes about 150
KEYS = ("image", "resolution", "origin", "mode", "negate", "free_thresh", "occupied_thresh")
MODE = Parameter("trinary", "What a grey means.", choices=("trinary", "scale", "raw"))
NEGATE = Parameter(False, "Whether light pixels are the occupied ones.")
USUAL_FREE, USUAL_OCCUPIED = 0.196, 0.65
SAVED_UNKNOWN = 205  # the grey that map savers write for unknown
# A key of a zone set, of GeoJSON or of Nav2's vector object server. Such a file may be too large to
# parse as a map's YAML.
POLYGONS = re.compile(rb"\b(zones|zoneSet|features|shapes|polygons|vertices|points)\"?\s*:")


def read_map_server(file: Path) -> OccupancyMap:
    keys = _read_keys(file)
    resolution = _number("resolution", _required(keys, "resolution", "0.05"))
    origin = _origin(_required(keys, "origin", "[0.0, 0.0, 0.0]"))
    mode = MODE.checked("mode", keys.get("mode", MODE.default))
    negate = NEGATE.checked("negate", keys.get("negate", NEGATE.default))
    values = _value_of_each_grey(mode, negate, *_thresholds(keys))
    cells = _cells_of(_find_image(file, _required(keys, "image", "map.pgm")), values, mode)
    return OccupancyMap(cells[::-1], resolution, origin)


def _cells_of(image: Path, values: NDArray[np.int8], mode: str) -> NDArray[np.int8]:
    """Humble reads a colour by the mean of its channels, and later versions by its luminance."""
    strips, disputed = [], 0
    for greys, transparent in read_strips(image):
        cells, *others = readings = [values[grey] for grey in greys]
        if transparent is not None and mode != "raw":
            for reading in readings:
                reading[transparent] = UNKNOWN
        for other in others:
            low, high = np.minimum(cells, other), np.maximum(cells, other)
            differ = (low < high) & ((low != UNKNOWN) | (high == OCCUPIED))  # a wall beats unknown
            cells[differ] = high[differ]
            disputed += int(differ.sum())
        strips.append(cells)
    if disputed:
        log.warning(
            f"{image}: {disputed:,} coloured pixels read differently by their luminance and by the "
            "mean of their channels; each takes the more occupied reading"
        )
    return np.concatenate(strips)


def _value_of_each_grey(mode: str, negate: bool, free: float, occupied: float) -> NDArray[np.int8]:
    grey = np.arange(256)
    if mode == "raw":
        return np.where(grey <= OCCUPIED, grey, UNKNOWN).astype(np.int8)
    occupancy = (grey if negate else 255 - grey) / 255
    values = np.full(256, UNKNOWN, np.int8)
    if mode == "scale":
        between = (free < occupancy) & (occupancy < occupied)
        values[between] = np.floor(OCCUPIED * (occupancy[between] - free) / (occupied - free) + 0.5)
    values[occupancy >= occupied] = OCCUPIED
    values[occupancy <= free] = 0
    # Older savers wrote free_thresh 0.25, which would turn all their unknown space into floor.
    if mode == "trinary" and not negate and values[SAVED_UNKNOWN] == 0:
        values[SAVED_UNKNOWN] = UNKNOWN
    return values


def _read_keys(file: Path) -> dict[str, Any]:
    """The top-level keys, with every scalar as text: YAML 1.1 misreads `5e-2` and `-nan`."""
    with file.open("rb") as stream:
        source = stream.read(MAX_YAML_BYTES + 1)
    if file.suffix.lower() in Image.registered_extensions():
        raise MapError("this is an image; give the YAML file that names it and its resolution")
    if POLYGONS.search(source) and not re.search(rb"\bimage\W*:", source):
        raise MapError(
            "this holds polygons, but a map or a mask is an image with a YAML file. Give polygons "
            "as `zones` (--zones), in a VDA 5050 zone set"
        )
    source = source.replace(b"\t", b" ")  # map_server takes tabs, and PyYAML does not
    entries = load_yaml(source, Entries, as_text=True, max_bytes=MAX_YAML_BYTES)
    if not isinstance(entries, Entries):
        raise MapError("expected lines of `key: value` for image, resolution and origin")
    keys, names = dict(entries), [name for name, _ in entries]
    for name in KEYS:
        if names.count(name) > 1:  # YAML readers disagree on the winner
            raise MapError(f"{name} is given twice; keep one")
    # Other keys are welcome, but a misspelt one would leave a default in its place unnoticed.
    for key in keys.keys() - set(KEYS):
        if hint := suggestion(key, set(KEYS) - keys.keys(), likeness=0.8):
            raise MapError(f"{key} is not a key of this format{hint}")
    return keys


def _required(keys: dict[str, Any], key: str, example: str) -> Any:
    if not keys.get(key):
        raise MapError(f"{key} is missing; add a line such as `{key}: {example}`")
    return keys[key]


def _number(key: str, text: Any) -> float:
    try:
        return math.nan if text in (".nan", ".NaN") else float(text)
    except (TypeError, ValueError):
        raise MapError(f"{key} must be a number such as 0.05, not {reprlib.repr(text)}") from None


def _origin(items: Any) -> tuple[float, float, float]:
    if type(items) is not list or len(items) != 3:
        raise MapError("origin must be three numbers in brackets: [x, y, yaw]")
    x, y, yaw = (_number("origin", item) for item in items)
    return x, y, 0.0 if math.isnan(yaw) else yaw  # old savers wrote -nan for no rotation


def _thresholds(keys: dict[str, Any]) -> tuple[float, float]:
    given = {
        key: _number(key, keys[key]) for key in ("free_thresh", "occupied_thresh") if key in keys
    }
    for key, threshold in given.items():
        if not 0 <= threshold <= 1:
            raise MapError(f"{key} must be a fraction from 0 to 1, not {threshold:g}")
    free = given.get("free_thresh", min(USUAL_FREE, given.get("occupied_thresh", 1)))
    occupied = given.get("occupied_thresh", max(USUAL_OCCUPIED, free))
    if free > occupied:
        raise MapError(f"free_thresh {free:g} is above occupied_thresh {occupied:g}; swap them")
    if free == 1:
        raise MapError(f"free_thresh 1 makes every pixel free; the usual value is {USUAL_FREE}")
    return free, occupied


def _find_image(yaml_file: Path, name: Any) -> Path:
    """The image where the YAML says, or beside the YAML if that path is another machine's."""
    if not isinstance(name, str):
        raise MapError(f"image must be a file name, not {reprlib.repr(name)}")
    stated = Path(name.replace("\\", "/"))
    for candidate in (yaml_file.parent / stated, yaml_file.parent / stated.name):
        if os.path.isfile(candidate):  # Path.is_file raises at a name that cannot exist
            return candidate
    raise MapError(f"image {name[-200:]} was not found; put it beside the YAML or correct its path")
