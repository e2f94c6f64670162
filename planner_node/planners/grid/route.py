"""The stages between two chosen ends: search, smooth, join. Points are (u, v)."""

import math
from typing import NamedTuple

from planner_node.geometry.poses import Point
from planner_node.planners.grid.failures import Cell, wrong_way
from planner_node.planners.grid.smoothing import smoothed
from planner_node.planners.grid.snapping import join_ends
from planner_node.planners.request import Request, Watch
from planner_node.rules.zones import Zone
from planner_node.search.algorithms import Algorithm, may_accelerate
from planner_node.search.core.events import in_metres
from planner_node.search.core.workspace import Workspace
from planner_node.search.knight_moves import KnightSearch

TINY_TRIP = 6  # cells; an end's own cell is under half of this from it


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
    is_smoothed, may_hurry = config.smoothing != "none", may_accelerate(config)
    # In a one-way zone, the cell after a start may lie beyond the one before so near a goal.
    is_tiny = request.view.one_way is not None and math.dist(ends.start, ends.goal) < TINY_TRIP
    is_on_grid = (ends.start, ends.goal) == (centre(ends.first), centre(ends.last))
    is_wanted = is_smoothed or (is_tiny and not is_on_grid)
    straight = _straight_line(request, ends) if is_wanted else None
    if straight and (is_tiny or (may_hurry and straight.cost <= _open_cost(ends))):
        poll()
        return straight, 0
    with request.workspaces.borrow(costmap.cells.size) as workspace:
        first, last = costmap.cells.cell(*ends.first), costmap.cells.cell(*ends.last)
        watch_raw = watch and (lambda raw: watch(in_metres(costmap, raw)))
        chain, expanded = algorithm.find(workspace, first, last, poll, watch_raw)
        if straight and not chain:
            return straight, expanded
        any_angle = algorithm.any_angle or not chain
        chain = chain or _by_knight_moves(request, workspace, first, last)
        route = joined(request, ends, chain, any_angle)
        if is_smoothed and first != last:
            is_weighted = config.weight > 1 and config.algorithm == "astar"
            chain = smoothed(costmap.cells, workspace, chain, is_weighted and may_hurry, poll)
            smooth = joined(request, ends, chain, True)
            # Between the cell centres it is never dearer, but joining the ends could make it so.
            if smooth.cost <= route.cost * (1 + 1e-12):
                route = smooth
    if straight and request.view.one_way and straight.cost < route.cost:
        route = straight
    return route, expanded


def joined(request: Request, ends: Ends, chain: list[int], any_angle: bool) -> Polyline:
    """A search's chain of cells, with the exact ends."""
    model = request.model
    corners = join_ends(model, ends.start, chain, ends.goal, any_angle, request.budget.poll)
    return Polyline(corners, model.cost.of_polyline(corners))


def _by_knight_moves(request: Request, workspace: Workspace, first: int, last: int) -> list[int]:
    """After the grid's own steps have failed. It raises if these fail too, or could not help."""
    failure = wrong_way(request, workspace, first, last)
    is_narrow = isinstance(zone := failure.culprit, Zone) and zone.max_deviation < math.pi / 2
    if is_narrow and request.view.config.connectivity == 8:
        search = KnightSearch(request.costmap.cells, workspace, first, last)
        if chain := search.run(request.budget.poll):
            return chain
    raise failure


def _open_cost(ends: Ends) -> float:
    """No path costs less."""
    return math.dist(ends.start, ends.goal) * (1 + 1e-12)


def _straight_line(request: Request, ends: Ends) -> Polyline | None:
    """If it is clear, and of use: it meets no soft cost, or the site has one-way zones.

    Those allow directions that lie outside the grid's steps, and then no search finds the line.
    """
    line, model = [ends.start, ends.goal], request.model
    if ends.start == ends.goal:
        return Polyline([ends.start], 0.0) if request.view.one_way else None
    cost = model.cost.of_polyline(line)
    is_of_use = cost <= _open_cost(ends) or request.view.one_way
    return Polyline(line, cost) if is_of_use and model.validator.is_line_clear(*line) else None
