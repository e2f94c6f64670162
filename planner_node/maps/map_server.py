"""The map_server format: a YAML file that names an image and says how to read it."""

import math
import os
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image

from planner_node.config.schema import TRUTH_OF_WORD, suggestion
from planner_node.errors import MapError
from planner_node.maps.image import read_image
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap

MAX_YAML_BYTES = 65_536
MAX_YAML_DEPTH = 20
KEYS = ("image", "resolution", "origin", "mode", "negate", "free_thresh", "occupied_thresh")
MODES = ("trinary", "scale", "raw")
USUAL_FREE, USUAL_OCCUPIED = 0.196, 0.65
SAVED_UNKNOWN = 205  # the grey that map savers write for unknown


def read_map_server(file: Path) -> OccupancyMap:
    keys = _read_keys(file)
    resolution = _number("resolution", _required(keys, "resolution", "0.05"))
    origin = _origin(_required(keys, "origin", "[0.0, 0.0, 0.0]"))
    mode = _mode(keys.get("mode", "trinary"))
    values = _value_of_each_grey(mode, _negate(keys.get("negate", "0")), *_thresholds(keys))
    grey, transparent = read_image(_find_image(file, _required(keys, "image", "map.pgm")))
    cells = values[grey]
    if transparent is not None and mode != "raw":
        cells[transparent] = UNKNOWN
    return OccupancyMap(cells[::-1], resolution, origin)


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
    if len(source) > MAX_YAML_BYTES:
        raise MapError(f"over {MAX_YAML_BYTES:,} bytes, too large for a map's YAML file")
    try:
        source = source.replace(b"\t", b" ")  # map_server takes tabs, and PyYAML does not
        _check_depth(source)
        keys = yaml.load(source, _TextLoader)
    except yaml.YAMLError as error:
        raise MapError("not valid YAML: " + " ".join(str(error).split())) from error
    if not isinstance(keys, dict):
        raise MapError("expected lines of `key: value` for image, resolution and origin")
    # Other keys are welcome, but a misspelt one would leave a default in its place unnoticed.
    for key in keys.keys() - set(KEYS):
        if hint := suggestion(key, set(KEYS) - keys.keys(), likeness=0.8):
            raise MapError(f"{key} is not a key of this format{hint}")
    return keys


class _TextLoader(yaml.BaseLoader):
    """Refuses a key given twice, where YAML readers disagree on the winner."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        names = [key.value for key, _ in node.value]
        for name in KEYS:
            if names.count(name) > 1:
                raise MapError(f"{name} is given twice; keep one")
        return mapping


def _check_depth(source: bytes) -> None:
    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_YAML_DEPTH:
            raise MapError(f"nested over {MAX_YAML_DEPTH} levels, too deep for a map's YAML file")


def _required(keys: dict[str, Any], key: str, example: str) -> Any:
    if not keys.get(key):
        raise MapError(f"{key} is missing; add a line such as `{key}: {example}`")
    return keys[key]


def _shown(value: Any) -> str:
    """A value for a message. Collections are only named, since aliases can make them vast."""
    return repr(value[:60]) if isinstance(value, str) else f"a {type(value).__name__}"


def _number(key: str, text: Any) -> float:
    try:
        return math.nan if text in (".nan", ".NaN") else float(text)
    except (TypeError, ValueError):
        raise MapError(f"{key} must be a number such as 0.05, not {_shown(text)}") from None


def _origin(items: Any) -> tuple[float, float, float]:
    if not isinstance(items, list) or len(items) != 3:
        raise MapError("origin must be three numbers in brackets: [x, y, yaw]")
    x, y, yaw = (_number("origin", item) for item in items)
    return x, y, 0.0 if math.isnan(yaw) else yaw  # old savers wrote -nan for no rotation


def _mode(text: Any) -> str:
    if isinstance(text, str) and text.strip().lower() in MODES:
        return text.strip().lower()
    hint = suggestion(text, MODES) if isinstance(text, str) else ""
    raise MapError(f"mode must be one of {', '.join(MODES)}, not {_shown(text)}{hint}")


def _negate(text: Any) -> bool:
    if isinstance(text, str) and text.lower() in TRUTH_OF_WORD:
        return TRUTH_OF_WORD[text.lower()]
    raise MapError(f"negate must be 0 or 1, not {_shown(text)}")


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
        raise MapError(f"image must be a file name, not {_shown(name)}")
    stated = Path(name.replace("\\", "/"))
    for candidate in (yaml_file.parent / stated, yaml_file.parent / stated.name):
        if os.path.isfile(candidate):  # Path.is_file raises at a name that cannot exist
            return candidate
    raise MapError(f"image {name[-200:]} was not found; put it beside the YAML or correct its path")
