"""Searches, their map and the viewer's script, as one page that needs no server or network."""

import base64
import html
import io
import json
import zlib
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from planner_node import Plan
from planner_node.cli.palette import COLOURS, kinds_of, shrunk
from planner_node.cli.viewer.recording import Recording
from planner_node.costs.costmap import Costmap

MAX_PIXELS_ACROSS = 4096
REACHABLE = "#9fdcae"


class Run(NamedTuple):
    label: str
    costmap: Costmap
    recording: Recording
    plan: Plan | None = None
    unsmoothed: Plan | None = None
    failure: str = ""
    reachable: NDArray[np.bool_] | None = None


def render(title: str, ends: Sequence[Sequence[float]], runs: Sequence[Run]) -> str:
    grid = runs[0].costmap.grid
    left, right, bottom, top = grid.known_bounds()
    u, v = grid.to_grid(*np.meshgrid([left, right], [bottom, top]))
    data = {
        "resolution": grid.resolution,
        "origin": grid.origin,
        "home": [u.min(), v.min(), u.max(), v.max()],
        "ends": [grid.to_grid(*end[:2]) for end in ends],
        "runs": [_described(run) for run in runs],
    }
    folder = files(__package__)
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        data=json.dumps(data).replace("<", "\\u003c"),  # so that no name can end the script
        script=(folder / "viewer.js").read_text("utf-8"),
    )


def _described(run: Run) -> dict[str, Any]:
    kinds = kinds_of(run.costmap)
    if run.reachable is not None:
        kinds[run.reachable] = len(COLOURS)
    pixels, cells_per_pixel = shrunk(kinds, MAX_PIXELS_ACROSS)
    image, png = Image.fromarray(pixels), io.BytesIO()
    image.putpalette(
        [part for c in (*COLOURS.values(), REACHABLE) for part in ImageColor.getrgb(c)]
    )
    image.save(png, "PNG")

    def path(plan: Plan | None) -> dict[str, Any] | None:
        if plan is None:
            return None
        corners = np.column_stack(run.costmap.grid.to_grid(*plan.waypoints.T)).round(3).tolist()
        return {"corners": corners, "length": plan.length, "cost": plan.cost}

    return {
        "label": run.label,
        "map": "data:image/png;base64," + base64.b64encode(png.getvalue()).decode(),
        "cellsPerPixel": cells_per_pixel,
        "steps": run.recording.steps,
        "every": run.recording.every,
        "events": base64.b64encode(zlib.compress(run.recording.events.tobytes())).decode(),
        "unsmoothed": path(run.unsmoothed),
        "path": path(run.plan),
        "failure": run.failure,
        "showsReach": run.reachable is not None,
    }
