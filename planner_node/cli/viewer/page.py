"""Searches, their map and the viewer's scripts, as one page that needs no server or network."""

import base64
import math
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.cli.drawing.palette import COLOURS, kinds_of, names_of_kinds
from planner_node.cli.pages.writing import map_frame, map_picture, page
from planner_node.cli.viewer.captions import best_of, figures_of, label_of, notes_on
from planner_node.cli.viewer.phases import chapters_of, in_sight, last_for_the_path, words_for
from planner_node.cli.viewer.recording import FLOODS, TREES, Stage
from planner_node.cli.viewer.run import Run, Trip
from planner_node.geometry.footprint import Body
from planner_node.maps import OccupancyMap
from planner_node.planners.plan import Plan
from planner_node.rules.signs import Sign, signs_of

SCRIPTS = "colours.js", "stages.js", "panel.js", "timeline.js", "viewer.js"


def render(title: str, trip: Trip, runs: Sequence[Run]) -> str:
    grid = runs[0].costmap.grid
    chapters, places = chapters_of([(r.recording.stages, r.config.robot.is_round) for r in runs])
    best, why = best_of(runs)
    data = {
        "frame": map_frame(grid, trip.ends),
        "ends": [_poses(grid, np.array([end]))[0] for end in trip.ends],
        "chapters": [asdict(chapter) for chapter in chapters],
        "runs": [_described(run, trip, places) | {"isBest": run in best} for run in runs],
        "whyBest": why,
        "zones": [_placed(sign, grid) for sign in signs_of(trip.site.zones, grid)],
    }
    return page(__package__, SCRIPTS, title, data)


def _described(run: Run, trip: Trip, places: dict[Stage, tuple[int, int]]) -> dict[str, Any]:
    grid, robot, stages = run.costmap.grid, run.config.robot, run.recording.stages
    reachable, stop = run.dead_end or (None, None)
    kinds = kinds_of(run.costmap, trip.site.speed_mask, reachable)
    names, colours = names_of_kinds(robot), list(COLOURS.values())
    body = None if robot.is_round else robot.body
    return {
        **map_picture(kinds),
        "kinds": {colours[kind]: names[kind] for kind in np.unique(kinds)},
        "label": label_of(run),
        "figures": figures_of(run),
        "notes": " ".join(notes_on(run)),
        "steps": run.recording.expanded,
        "stages": [
            _stage(stage, run) | {"place": places[stage], "inSight": shown}
            for stage, shown in zip(stages, in_sight(stages), strict=True)
        ],
        "underResult": last_for_the_path(stages) if reachable is None else None,
        "body": body and _outline(body.scaled(1 / grid.resolution)),
        "gridPath": run.unsmoothed and _points(grid, run.unsmoothed.waypoints),
        "path": run.plan and _path(grid, run.plan, body),
        "stop": stop and grid.to_grid(*stop[:2]),
    }


def _stage(stage: Stage, run: Run) -> dict[str, Any]:
    """Its events go field by field, which compresses best."""
    events = np.concatenate(stage.batches)
    fields = events.dtype.names or ()
    columns = b"".join(events[name].tobytes() for name in fields)
    return {
        "name": words_for(stage, run.config.robot.is_round)[0],
        "kind": "moves" if stage.phase in TREES else "flood" if stage.phase in FLOODS else "cells",
        "isBalanced": run.config.algorithm == "bidirectional" and stage.phase not in FLOODS,
        "steps": stage.steps,
        "every": stage.every,
        "fields": fields,
        "events": base64.b64encode(zlib.compress(columns)).decode(),
        "found": None if stage.found is None else _points(run.costmap.grid, stage.found),
        "toBeat": None if stage.to_beat is None else _points(run.costmap.grid, stage.to_beat),
    }


def _path(grid: OccupancyMap, plan: Plan, body: Body | None) -> dict[str, Any]:
    return {
        "corners": _points(grid, plan.waypoints),
        "reversing": _points(grid, plan.reversing_steps()),
        "cusps": _poses(grid, plan.poses[plan.cusps]),
        "ends": _poses(grid, plan.poses[[0, -1]]),
        "between": _poses(grid, plan.poses[plan.to_show(body.reach)]) if body else [],
    }


def _outline(body: Body) -> dict[str, Any]:
    return {"outline": body.drawn_at(np.zeros((1, 3)))[0].tolist(), "nose": body.half_width}


def _points(grid: OccupancyMap, points: NDArray[np.float64]) -> list:
    return np.stack(grid.to_grid(points[..., 0], points[..., 1]), axis=-1).round(3).tolist()


def _poses(grid: OccupancyMap, poses: NDArray[np.float64]) -> list:
    """The rows need have no yaw."""
    yaws = (poses[:, 2:] - grid.origin[2]).round(4).tolist()
    return [point + yaw for point, yaw in zip(_points(grid, poses), yaws, strict=True)]


def _placed(sign: Sign, grid: OccupancyMap) -> dict[str, Any]:
    """The page shows a rotated map upright, so its zones turn with it."""
    places = {key: _points(grid, getattr(sign, key)) for key in ("outline", "middle", "arrow")}
    slant = math.remainder(sign.slant - grid.origin[2], math.pi) if len(sign.arrow) else 0
    return sign._asdict() | places | {"slant": slant}
