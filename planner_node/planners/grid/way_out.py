"""Leading a robot from a start that is not safe to a free cell. Points are (u, v).

The goal has no say, or robots would be sent through doors narrower than they are. Only the cells
around the start are read, so the check can ask for the same way out without an inflated map.
"""

import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Poll, polled
from planner_node.concurrency.threads import while_polling
from planner_node.costs.costmap import Costmap
from planner_node.costs.obstacles import Obstacles
from planner_node.costs.safety import Allowance, is_way_out
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point
from planner_node.maps.occupancy import OccupancyMap
from planner_node.maps.windows import Window
from planner_node.planners.grid.anchors import anchors
from planner_node.planners.grid.nearest import Coordinates, nearest_centre
from planner_node.planners.grid.route import Ends, centre, finished_route
from planner_node.rules.keepout import with_zones
from planner_node.search.core.workspace import Workspace
from planner_node.search.dijkstra import cost_to_all
from planner_node.world.view import View

WAY_OUT_RANGE = 1.0  # metres beyond the radius, for a straight way out


class WayOut(NamedTuple):
    corners: list[Point]  # from the start to the centre of a free cell
    allowance: Allowance


def find_way_out(view: View, start: Point, poll: Poll, costmap: Costmap | None = None) -> WayOut:
    """Straight if it can be. A robot that reaches into a keepout zone may also cross zones.

    The view's `costmap`, where there is one, saves time and changes nothing.
    """
    metres = view.config.body.reach + WAY_OUT_RANGE
    reach = math.ceil(metres / view.grid.resolution) + 1
    obstacles = costmap.obstacles if costmap else view.obstacles_along([start], reach)
    if obstacles.is_in_obstacle(start):
        raise _refusal("is inside an obstacle; check the robot's localisation and the map")
    if not obstacles.is_in_zone(start):
        free = _straight_to_free(view.grid, obstacles, costmap, start, metres, poll)
        if free is not None:
            return WayOut([start, free], Allowance(math.dist(start, free)))
    if not obstacles.is_near_zone(start):
        raise _boxed_in(obstacles, start, metres, view.zones is not None)
    while not (found := _through_zones(view, start, reach, metres, poll)):
        reach *= 2
    return found


def _straight_to_free(
    grid: OccupancyMap,
    obstacles: Obstacles,
    costmap: Costmap | None,
    start: Point,
    metres: float,
    poll: Poll,
) -> Point | None:
    """The nearest free centre that a line reaches without losing any of the start's clearance."""
    clearances = obstacles.clearances(start)

    def candidates(tile: Window) -> NDArray[np.bool_]:
        return costmap.flags[tile] == 0 if costmap else np.ones(grid.data[tile].shape, bool)

    def first_good(u: Coordinates, v: Coordinates) -> int | None:
        for index, point in polled(enumerate(zip(u.tolist(), v.tolist(), strict=True)), poll):
            if obstacles.is_free(point) and is_way_out(obstacles, start, clearances, point):
                return index
        return None

    return nearest_centre(grid, start, metres, candidates, first_good, poll)


def _through_zones(
    view: View, start: Point, reach: int, metres: float, poll: Poll
) -> WayOut | None:
    """The cheapest way, on the map without its mask, to a cell that is free with the mask.

    None if a cheaper one may lie more than `reach` cells from the start.
    """
    whole = Window.whole(view.grid.data.shape)
    inner = Window.holding(start).grown(reach) & whole
    outer = inner.grown(view.inflation.reach + 1) & whole
    unmasked, targets = while_polling(partial(_surroundings, view, inner, outer), poll)
    left, bottom, cells = outer.columns.start, outer.rows.start, unmasked.cells

    corners = [origin := (start[0] - left, start[1] - bottom)]
    if not anchors(unmasked, origin):
        obstacles = unmasked.obstacles
        free = _straight_to_free(unmasked.grid, obstacles, unmasked, origin, metres, poll)
        if free is None:
            raise _boxed_in(obstacles, origin, metres, has_zones=False)
        corners.append(free)
    straight, first = math.dist(origin, corners[-1]), anchors(unmasked, corners[-1])[0]

    workspace, costs = Workspace(cells.size), np.empty(0, np.int64)
    if targets.size:
        search = cost_to_all(
            cells, workspace, cells.cell(*first), targets, view.config.connectivity, poll
        )
        costs = workspace.costs(targets)
    if not (costs >= 0).any():
        raise _refusal(
            "is in a keepout zone that covers all the floor that the robot can reach; "
            "check the mask"
        )
    cheapest = targets.item(np.where(costs >= 0, costs, costs.max() + 1).argmin())
    last = cells.row_and_column(cheapest)
    if (Window.holding(centre(last)) & inner.within(outer)).is_empty:
        return None

    ends = Ends(corners[-1], first, last, centre(last))
    route = finished_route(unmasked, ends, search.path_to(cheapest), view.config, workspace, poll)
    through = sum(math.dist(a, b) for a, b in pairwise(route.corners))
    corners = [start, *((u + left, v + bottom) for u, v in corners[1:] + route.corners[1:])]
    # Any length above zero lets the straight leg cross zones too.
    return WayOut(corners, Allowance(straight, max(through, view.grid.rounding)))


def _surroundings(view: View, inner: Window, outer: Window) -> tuple[Costmap, NDArray[np.int32]]:
    """The `outer` window without the mask, and the cells that end a search from within `inner`.

    Those are the cells that are free with the mask, and the ones outside `inner`.
    """
    grid = view.grid
    origin = *grid.to_world(outer.columns.start, outer.rows.start), grid.origin[2]
    unmasked = Costmap(OccupancyMap(grid.data[outer], grid.resolution, origin), view.inflation)
    masked_flags = view.inflation.flags(with_zones(grid, view.zones, outer))
    is_target = unmasked.flags == 0
    is_target[inner.within(outer)] = masked_flags[inner.within(outer)] == 0
    return unmasked, unmasked.cells.cell(*np.nonzero(is_target)).astype(np.int32)


def _boxed_in(obstacles: Obstacles, start: Point, metres: float, has_zones: bool) -> PlanningError:
    if obstacles.is_in_unknown(start):
        trouble, cure = "in unknown space", "set allow_unknown"
    else:
        trouble, cure = "within robot_radius of an obstacle", "lower robot_radius"
    outside = " outside the keepout mask's zones" if has_zones else ""
    return _refusal(
        f"is {trouble}, with no straight way to a free cell{outside} within {metres:g} m; "
        f"move the robot or {cure}"
    )


def _refusal(trouble: str) -> PlanningError:
    return PlanningError(Reason.START_OCCUPIED, f"the start {trouble}")
