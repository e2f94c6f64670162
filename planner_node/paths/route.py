"""The stages between two chosen ends: search, smooth, join. Points are (u, v)."""

import math
from collections.abc import Callable
from typing import NamedTuple

from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.maps.occupancy import Point
from planner_node.paths.band import BandedTheta
from planner_node.paths.ends import Ends
from planner_node.paths.joins import join_ends, polyline_cost
from planner_node.paths.segments import Segment
from planner_node.paths.taut import Taut
from planner_node.search.choice import Guidance, make_search, may_accelerate
from planner_node.search.events import Events
from planner_node.search.workspace import Workspace

PULLS = 4  # from alternate ends, so an even number; more gain under 0.02%
BAND = 2  # cells to each side of a corner


class Route(NamedTuple):
    corners: list[Point]
    cost: float  # with length in cells
    expanded: int


class Request(NamedTuple):
    """What the stages of one request share."""

    config: PlannerConfig
    workspace: Workspace
    poll: Callable[[], None]  # raises to stop the request
    watch: Callable[[Events], None] | None  # takes raw events


def find_route(costmap: Costmap, ends: Ends, request: Request, guidance: Guidance = None) -> Route:
    cells, config = costmap.cells, request.config
    smoothing = config.smoothing == "theta"
    if smoothing and may_accelerate(config) and (straight := _unbeatable_line(costmap, ends)):
        request.poll()
        return straight

    first, last = cells.cell(*ends.first), cells.cell(*ends.last)
    search = make_search(config, costmap, guidance, request.workspace, first, last)
    chain = search.run(request.poll, request.watch)
    corners = join_ends(cells, ends, chain, any_angle=config.algorithm == "theta")
    cost = polyline_cost(cells, corners)
    if smoothing and first != last:
        smooth = join_ends(cells, ends, _smoothed(costmap, chain, request), any_angle=True)
        # Between the cell centres it is never dearer, but joining the ends could make it so.
        if (smooth_cost := polyline_cost(cells, smooth)) <= cost * (1 + 1e-12):
            corners, cost = smooth, smooth_cost
    return Route(corners, cost, search.expanded)


def _unbeatable_line(costmap: Costmap, ends: Ends) -> Route | None:
    """The straight line, if it is safe and meets no soft cost."""
    if ends.escaping or ends.start == ends.goal:
        return None
    line = Segment(costmap.cells, ends.start, ends.goal)
    cost = line.cost()
    if cost <= math.dist(ends.start, ends.goal) * (1 + 1e-12) and line.is_safe():
        return Route([ends.start, ends.goal], cost, 0)
    return None


def _smoothed(costmap: Costmap, chain: list[int], request: Request) -> list[int]:
    for _ in range(PULLS):
        chain = Taut(costmap.cells, request.workspace, chain[::-1]).run(request.poll)
    return BandedTheta(costmap.cells, request.workspace, chain, BAND).run(request.poll)
