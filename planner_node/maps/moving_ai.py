"""The `.map` format of the Moving AI benchmarks."""

import re
from pathlib import Path

import numpy as np

from planner_node.errors import MapError
from planner_node.maps.occupancy import OCCUPIED, OccupancyMap, check_size

FREE_TILES = b".GS"
BLOCKED_TILES = b"@OTW"
HEADER = re.compile(rb"height\s+(\d{1,10})\s+width\s+(\d{1,10})\s+map\s", re.IGNORECASE)
HEADER_BYTES = 256


def read_moving_ai(file: Path) -> OccupancyMap:
    """One metre a cell, the origin at 0, and the first line as row 0."""
    with file.open("rb") as stream:
        header = HEADER.search(stream.read(HEADER_BYTES))
        if not header:
            raise MapError("a Moving AI map starts with the lines type, height N, width N and map")
        height, width = map(int, header.groups())
        check_size(width, height)
        stream.seek(header.end())
        rows = stream.read().split()
    if len(rows) != height:
        raise MapError(f"the header says height {height}, but {len(rows)} rows follow")
    for number, row in enumerate(rows):
        if strange := row.translate(None, FREE_TILES + BLOCKED_TILES):
            raise MapError(f"row {number} has the tile {chr(strange[0])!r}, not one of .GS@OTW")
        if len(row) != width:
            raise MapError(f"the header says width {width}, but row {number} has {len(row)} tiles")
    values = np.full(256, OCCUPIED, np.int8)
    values[list(FREE_TILES)] = 0
    tiles = np.frombuffer(b"".join(rows), np.uint8).reshape(height, width)
    return OccupancyMap(values[tiles], resolution=1.0)
