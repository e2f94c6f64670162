"""The stages between two chosen ends: search, smooth, join. Points are (u, v)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.maps.occupancy import Point
from planner_node.paths.ends import Ends, centre
from planner_node.paths.joins import join_ends, polyline_cost
from planner_node.paths.theta import ThetaStar
from planner_node.search.astar import AStar
from planner_node.search.workspace import Workspace

# The half-width in cells of each Theta* pass's band. The first pass pulls the path against the
# corners that it must round, and the second finds them: far cheaper than one wide band.
BANDS = (0, 2)


class Route(NamedTuple):
    corners: list[Point]
    cost: float  # with length in cells
    expanded: int


@dataclass
class Request:
    """What the stages of one request share."""

    config: PlannerConfig
    workspace: Workspace
    poll: Callable[[], None]  # raises to stop the request
    on_expand: Callable[[NDArray[np.int32]], None] | None = None  # takes cell numbers


def find_route(costmap: Costmap, ends: Ends, request: Request) -> Route:
    cells, config = costmap.cells, request.config
    first, last = cells.cell(*ends.first), cells.cell(*ends.last)
    search = AStar(cells, request.workspace, first, last, config)
    chain = search.run(request.poll, request.on_expand)

    def finished(chain: list[int], any_angle: bool) -> Route:
        centres = [centre(cells.row_and_column(cell)) for cell in chain]
        corners = join_ends(cells, ends, centres, any_angle)
        return Route(corners, polyline_cost(cells, corners), search.expanded)

    routes = [finished(chain, any_angle=False)]
    if config.smoothing == "theta" and first != last:
        for band in BANDS:
            chain = ThetaStar(cells, request.workspace, chain, band).run(request.poll)
            routes.append(finished(chain, any_angle=True))
    return min(reversed(routes), key=lambda route: route.cost)
