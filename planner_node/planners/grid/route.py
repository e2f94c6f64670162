"""The stages between two chosen ends: search, smooth, join. Points are (u, v)."""

import math
from typing import NamedTuple

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point
from planner_node.planners.grid.smoothing import smoothed
from planner_node.planners.grid.snapping import join_ends
from planner_node.planners.request import Request, Watch
from planner_node.search.algorithms import Algorithm, may_accelerate
from planner_node.search.core.events import in_metres

Cell = tuple[int, int]  # row, column


class Ends(NamedTuple):
    """A path runs start, `first` cell, ..., `last` cell, goal; the two cells are in one region."""

    start: Point
    first: Cell
    last: Cell
    goal: Point


class Polyline(NamedTuple):
    corners: list[Point]
    cost: float  # with length in cells


def centre(cell: Cell) -> Point:
    return cell[1] + 0.5, cell[0] + 0.5


def find_route(
    request: Request, algorithm: Algorithm, ends: Ends, watch: Watch
) -> tuple[Polyline, int]:
    """A round robot's route, and the number of cells that the search expanded."""
    costmap, config, poll = request.costmap, algorithm.config, request.budget.poll
    is_smoothed, may_hurry = config.smoothing == "theta", may_accelerate(config)
    if is_smoothed and may_hurry and (straight := _unbeatable_line(request, ends)):
        poll()
        return straight, 0
    with request.workspaces.borrow(costmap.cells.size) as workspace:
        first, last = costmap.cells.cell(*ends.first), costmap.cells.cell(*ends.last)
        watch_raw = watch and (lambda raw: watch(in_metres(costmap, raw)))
        chain, expanded = algorithm.find(workspace, first, last, poll, watch_raw)
        if not chain:
            raise PlanningError(Reason.NO_PATH, "no allowed steps lead from the start to the goal")
        route = joined(request, ends, chain, algorithm.any_angle)
        if is_smoothed and first != last:
            is_weighted = config.weight > 1 and config.algorithm == "astar"
            chain = smoothed(costmap.cells, workspace, chain, is_weighted and may_hurry, poll)
            smooth = joined(request, ends, chain, True)
            # Between the cell centres it is never dearer, but joining the ends could make it so.
            if smooth.cost <= route.cost * (1 + 1e-12):
                route = smooth
    return route, expanded


def joined(request: Request, ends: Ends, chain: list[int], any_angle: bool) -> Polyline:
    """A search's chain of cells, with the exact ends."""
    model = request.model
    corners = join_ends(model, ends.start, chain, ends.goal, any_angle, request.budget.poll)
    return Polyline(corners, model.cost.of_polyline(corners))


def _unbeatable_line(request: Request, ends: Ends) -> Polyline | None:
    """The straight line, if it is safe and meets no soft cost."""
    line, model = [ends.start, ends.goal], request.model
    if ends.start == ends.goal:
        return None
    cost = model.cost.of_polyline(line)
    if cost <= math.dist(*line) * (1 + 1e-12) and model.validator.is_line_clear(*line):
        return Polyline(line, cost)
    return None
