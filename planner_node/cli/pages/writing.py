"""Markup, styles, scripts and data, as one page that needs no server or network."""

import base64
import html
import io
import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from planner_node.cli.arguments import UsageError
from planner_node.cli.drawing.palette import COLOURS, shrunk
from planner_node.maps.occupancy import UNKNOWN, OccupancyMap

MAX_PIXELS_ACROSS = 4096


def page(package: str, scripts: Sequence[str], title: str, data: Mapping[str, Any]) -> str:
    """The package's `page.html` and `page.css`. Its scripts run in order, as one module."""
    own, shared = files(package), files(__package__)
    styles = shared / "frame.css", own / "page.css"
    code = shared / "map_view.js", *(own / name for name in scripts)
    return Template((shared / "frame.html").read_text("utf-8")).substitute(
        package=package,
        title=html.escape(title),
        style="\n".join(file.read_text("utf-8") for file in styles),
        body=Template((own / "page.html").read_text("utf-8")).substitute(title=html.escape(title)),
        data=json.dumps(data).replace("<", "\\u003c"),  # so that no name can end the script
        script="\n".join(file.read_text("utf-8") for file in code),
    )


def check_replaceable(file: Path, package: str) -> None:
    """A slip after `-o` must not cost a map or a site's zones."""
    if file.is_file():
        with file.open("rb") as stream:
            head = stream.read(200)
        if head and f'<meta name="generator" content="{package}">'.encode() not in head:
            raise UsageError(f"{file} is not a page that this command wrote, and is left as it is")


def map_frame(grid: OccupancyMap, places: Sequence[Sequence[float]] = ()) -> dict[str, Any]:
    """What a `MapView` needs. It fits the map's known cells, and these places in metres."""
    known = grid.data != UNKNOWN
    spans = [np.flatnonzero(known.any(axis) | ~known.any())[[0, -1]] + [0, 1] for axis in (0, 1)]
    points = np.vstack([np.transpose(spans), *(grid.to_grid(*place[:2]) for place in places)])
    home = [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()]
    return {"resolution": grid.resolution, "origin": grid.origin, "home": home}


def map_picture(kinds: NDArray[np.uint8]) -> dict[str, Any]:
    """`kinds` has an index into COLOURS for each cell."""
    pixels, cells_per_pixel = shrunk(kinds, MAX_PIXELS_ACROSS)
    image, png = Image.fromarray(pixels), io.BytesIO()
    image.putpalette([part for c in COLOURS.values() for part in ImageColor.getrgb(c)])
    image.save(png, "PNG")
    address = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return {"map": address, "cellsPerPixel": cells_per_pixel}
