"""Searches, their map and the viewer's script, as one page that needs no server or network."""

import base64
import math
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from planner_node import Plan, Planner, PlannerConfig
from planner_node.cli.drawing.palette import COLOURS, kinds_of
from planner_node.cli.pages.writing import map_frame, map_picture, page
from planner_node.cli.viewer.recording import Recording
from planner_node.costs.costmap import Costmap
from planner_node.maps import OccupancyMap
from planner_node.rules.signs import Sign, signs_of


class Run(NamedTuple):
    label: str
    config: PlannerConfig
    costmap: Costmap
    recording: Recording
    plan: Plan | None = None
    unsmoothed: Plan | None = None  # between the centres of the end cells
    failure: str = ""
    reachable: NDArray[np.bool_] | None = None


def render(title: str, ends: Sequence[Sequence[float]], runs: Sequence[Run], site: Planner) -> str:
    """`site` has the zones and the speed mask, which all the runs share."""
    grid = runs[0].costmap.grid
    data = {
        "kinds": {name: ImageColor.getrgb(colour) for name, colour in COLOURS.items()},
        "frame": map_frame(grid, ends),
        "ends": [grid.to_grid(*end[:2]) for end in ends],
        "runs": [_described(run, site.speed_mask) for run in runs],
        "zones": [_placed(sign, grid) for sign in signs_of(site.zones, grid)],
    }
    return page(__package__, ["viewer.js"], title, data)


def _on_grid(grid: OccupancyMap, points: NDArray[np.float64]) -> list:
    return np.stack(grid.to_grid(points[..., 0], points[..., 1]), axis=-1).round(3).tolist()


def _placed(sign: Sign, grid: OccupancyMap) -> dict[str, Any]:
    """The page shows a rotated map upright, so its zones turn with it."""
    places = {key: _on_grid(grid, getattr(sign, key)) for key in ("outline", "middle", "arrow")}
    slant = math.remainder(sign.slant - grid.origin[2], math.pi) if len(sign.arrow) else 0
    return sign._asdict() | places | {"slant": slant}


def _described(run: Run, speed_mask: OccupancyMap | None) -> dict[str, Any]:
    grid, config = run.costmap.grid, run.config

    def path(plan: Plan | None) -> dict[str, Any] | None:
        if plan is None:
            return None
        bodies = []
        if not config.robot.is_round:
            shown = [*plan.to_show(config.robot.body.reach), *plan.cusps, -1]
            bodies = _on_grid(grid, config.robot.body.drawn_at(plan.poses[shown]))
        corners = _on_grid(grid, plan.waypoints)
        return {"corners": corners, "bodies": bodies, "length": plan.length, "cost": plan.cost}

    return {
        "label": run.label,
        **map_picture(kinds_of(run.costmap, speed_mask, run.reachable)),
        "steps": run.recording.steps,
        "every": run.recording.every,
        "events": base64.b64encode(zlib.compress(run.recording.events.tobytes())).decode(),
        "unsmoothed": path(run.unsmoothed),
        "path": path(run.plan),
        "failure": run.failure,
        "isShaped": not config.robot.is_round,
        "ignoresSoftCost": config.algorithm == "jps",
        "showsReach": run.reachable is not None,
    }
