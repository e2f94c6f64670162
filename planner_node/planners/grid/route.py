"""The stages between two chosen ends: search, smooth, join. Points are (u, v)."""

import math
from typing import NamedTuple

from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point
from planner_node.planners.grid.band import BandedTheta
from planner_node.planners.grid.snapping import join_ends
from planner_node.planners.grid.taut import Taut
from planner_node.planners.request import Request, Watch
from planner_node.search.algorithms import Algorithm, may_accelerate
from planner_node.search.core.events import in_metres
from planner_node.search.core.workspace import Workspace

PULLS = 4  # from alternate ends, so an even number; more gain under 0.02%
BAND = 2  # cells to each side of a corner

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
    is_smoothed = config.smoothing == "theta"
    if is_smoothed and may_accelerate(config) and (straight := _unbeatable_line(request, ends)):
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
            smooth = joined(request, ends, _smoothed(request, chain, workspace), True)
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


def _smoothed(request: Request, chain: list[int], workspace: Workspace) -> list[int]:
    """A weight asks for speed, and the later half of the work gains under 1% of the cost."""
    cells, config, poll = request.costmap.cells, request.view.config, request.budget.poll
    is_hurried = config.weight > 1 and config.algorithm == "astar" and may_accelerate(config)
    for pull in range(PULLS // 2 if is_hurried else PULLS):
        chain = Taut(cells, workspace, chain[::-1], pull % 2 == 0).run(poll)
    return chain if is_hurried else BandedTheta(cells, workspace, chain, BAND).run(poll)
