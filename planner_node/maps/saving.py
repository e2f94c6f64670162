"""Writing a map in map_server's format, such that every value is read back exactly."""

from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from planner_node.errors import MapError
from planner_node.maps.map_server import USUAL_FREE, USUAL_OCCUPIED
from planner_node.maps.occupancy import OccupancyMap

HEADING = b"# Written by planner_node, which may replace this file and its image.\n"


def check_replaceable(file: Path) -> None:
    """A mask that somebody has painted must not be lost."""
    image = file.with_suffix(".pgm")
    if not file.read_bytes().startswith(HEADING) if file.exists() else image.exists():
        raise MapError(
            f"{file if file.exists() else image} was not written by planner_node, and is left as "
            "it is; move it, or write to another folder"
        )


def save_map(grid: OccupancyMap, file: Path) -> None:
    """The YAML, and a PGM beside it. In raw mode a grey is the value, and 255 is unknown."""
    image = file.with_suffix(".pgm")
    keys = {
        "image": image.name,
        "mode": "raw",
        "resolution": grid.resolution,
        "origin": list(grid.origin),
        # Raw mode uses none of these, but map_server requires them.
        "negate": 0,
        "free_thresh": USUAL_FREE,
        "occupied_thresh": USUAL_OCCUPIED,
    }
    text = yaml.safe_dump(keys, sort_keys=False, default_flow_style=None)
    file.write_bytes(HEADING + text.encode())
    Image.fromarray(grid.data[::-1].view(np.uint8)).save(image)
