"""Markup, styles, scripts and data, as one page that needs no server or network."""

import base64
import html
import io
import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from planner_node.cli.drawing.palette import COLOURS, shrunk
from planner_node.maps import OccupancyMap

MAX_PIXELS_ACROSS = 4096


def page(package: str, scripts: Sequence[str], title: str, data: Mapping[str, Any]) -> str:
    """The package's `page.html` and `page.css`. Its scripts run in order, as one module."""
    own, shared = files(package), files(__package__)
    styles = shared / "frame.css", own / "page.css"
    code = shared / "map_view.js", *(own / name for name in scripts)
    return Template((shared / "frame.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        style="\n".join(file.read_text("utf-8") for file in styles),
        body=Template((own / "page.html").read_text("utf-8")).substitute(title=html.escape(title)),
        data=json.dumps(data).replace("<", "\\u003c"),  # so that no name can end the script
        script="\n".join(file.read_text("utf-8") for file in code),
    )


def map_frame(grid: OccupancyMap, places: Sequence[Sequence[float]] = ()) -> dict[str, Any]:
    """What a `MapView` needs. It fits the map's known cells, and these places in metres."""
    left, right, bottom, top = grid.known_bounds()
    points = [(x, y) for x in (left, right) for y in (bottom, top)] + [p[:2] for p in places]
    u, v = grid.to_grid(*np.transpose(points))
    home = [u.min(), v.min(), u.max(), v.max()]
    return {"resolution": grid.resolution, "origin": grid.origin, "home": home}


def map_picture(kinds: NDArray[np.uint8]) -> dict[str, Any]:
    """`kinds` has an index into COLOURS for each cell."""
    pixels, cells_per_pixel = shrunk(kinds, MAX_PIXELS_ACROSS)
    image, png = Image.fromarray(pixels), io.BytesIO()
    image.putpalette([part for c in COLOURS.values() for part in ImageColor.getrgb(c)])
    image.save(png, "PNG")
    address = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return {"map": address, "cellsPerPixel": cells_per_pixel}
