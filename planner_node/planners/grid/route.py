"""The stages between two chosen ends: search, smooth, join. Points are (u, v)."""

import math
from typing import NamedTuple

from planner_node.concurrency.budget import Poll
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.geometry.poses import Point
from planner_node.planners.grid.band import BandedTheta
from planner_node.planners.grid.snapping import join_ends, polyline_cost
from planner_node.planners.grid.taut import Taut
from planner_node.planners.request import Watch
from planner_node.search.algorithms import Algorithm, may_accelerate
from planner_node.search.core.workspace import Workspace

PULLS = 4  # from alternate ends, so an even number; more gain under 0.02%
BAND = 2  # cells to each side of a corner

Cell = tuple[int, int]  # row, column


class Ends(NamedTuple):
    """A path runs start, `first` cell, ..., `last` cell, goal; the two cells are connected."""

    start: Point
    first: Cell
    last: Cell
    goal: Point


class Route(NamedTuple):
    corners: list[Point]
    cost: float  # with length in cells


def centre(cell: Cell) -> Point:
    return cell[1] + 0.5, cell[0] + 0.5


def find_route(algorithm: Algorithm, ends: Ends, poll: Poll, watch: Watch) -> tuple[Route, int]:
    """The route, and the number of cells that the search expanded. `watch` takes raw events."""
    costmap, config, cells = algorithm.costmap, algorithm.config, algorithm.costmap.cells
    may_skip_search = config.smoothing == "theta" and may_accelerate(config)
    if may_skip_search and (straight := _unbeatable_line(costmap, ends)):
        poll()
        return straight, 0
    with algorithm.pool.borrow(cells.size) as workspace:
        first, last = cells.cell(*ends.first), cells.cell(*ends.last)
        chain, expanded = algorithm.find(workspace, first, last, poll, watch)
        route = finished_route(costmap, ends, chain, config, workspace, poll, algorithm.any_angle)
    return route, expanded


def finished_route(
    costmap: Costmap,
    ends: Ends,
    chain: list[int],
    config: PlannerConfig,
    workspace: Workspace,
    poll: Poll,
    any_angle: bool = False,
) -> Route:
    """A search's chain of cells, joined to the exact ends and, if that is asked for, smoothed."""
    route = _joined(costmap, ends, chain, any_angle, poll)
    if config.smoothing == "theta" and ends.first != ends.last:
        chain_of_lines = _smoothed(costmap, chain, config, workspace, poll)
        smooth = _joined(costmap, ends, chain_of_lines, True, poll)
        # Between the cell centres it is never dearer, but joining the ends could make it so.
        if smooth.cost <= route.cost * (1 + 1e-12):
            return smooth
    return route


def _joined(costmap: Costmap, ends: Ends, chain: list[int], any_angle: bool, poll: Poll) -> Route:
    corners = join_ends(costmap, ends.start, chain, ends.goal, any_angle, poll)
    return Route(corners, polyline_cost(costmap.cells, corners, poll))


def _unbeatable_line(costmap: Costmap, ends: Ends) -> Route | None:
    """The straight line, if it is safe and meets no soft cost."""
    line = [ends.start, ends.goal]
    if ends.start == ends.goal:
        return None
    cost = polyline_cost(costmap.cells, line)
    if cost <= math.dist(*line) * (1 + 1e-12) and costmap.obstacles.is_safe(*line):
        return Route(line, cost)
    return None


def _smoothed(
    costmap: Costmap, chain: list[int], config: PlannerConfig, workspace: Workspace, poll: Poll
) -> list[int]:
    """A weight asks for speed, and the later half of the work gains under 1% of the cost."""
    is_hurried = config.weight > 1 and config.algorithm == "astar" and may_accelerate(config)
    for _ in range(PULLS // 2 if is_hurried else PULLS):
        chain = Taut(costmap.cells, workspace, chain[::-1]).run(poll)
    return chain if is_hurried else BandedTheta(costmap.cells, workspace, chain, BAND).run(poll)
