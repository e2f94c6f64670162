"""Saying what leaves a round robot no way to its goal. Cells are (row, column)."""

import math
from itertools import pairwise

import numpy as np

from planner_node.costs.cost_grid import CostGrid
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.track import Track
from planner_node.maps.windows import Window
from planner_node.planners.request import Request
from planner_node.rules.zones import PlacedZone, named
from planner_node.search.astar import AStar
from planner_node.search.core.workspace import Workspace
from planner_node.search.dijkstra import cost_to_all
from planner_node.search.pruned_astar import PrunedAStar

Cell = tuple[int, int]


class WrongWayError(PlanningError):
    """The floor leads to the goal, but only against a zone or along a lane: the `culprit`."""

    def __init__(self, request: Request, track: Track, extent: float, culprit: object) -> None:
        x, y = place = request.view.grid.to_world(*track.pose_at(extent)[:2])
        message = (
            f"the {culprit} forbids the way at ({x:.2f}, {y:.2f}), and no other leads to the "
            "goal; check its direction, and what blocks the ways that it allows"
        )
        super().__init__(Reason.NO_PATH, message, place)
        self.culprit = culprit

    def __reduce__(self) -> tuple:
        return PlanningError, self.args


def wrong_way(request: Request, workspace: Workspace, first: int, last: int) -> WrongWayError:
    """For two cells of one region, by their numbers. It blames the zone at which a path that
    ignores the rules last leaves the cells that the robot can reach.
    """
    costmap, view, poll = request.costmap, request.view, request.budget.poll_cancel
    unruled = CostGrid(costmap.bordered, costmap.inflation.cost_penalty)
    ends = unruled, workspace, first, last
    is_fast = view.config.connectivity == 8
    corners = (PrunedAStar(*ends, "octile") if is_fast else AStar(*ends, view.config)).run(poll)
    path = [first]
    for a, b in pairwise(corners):
        steps = int(np.abs(np.subtract(*map(unruled.row_and_column, (a, b)))).max())
        path += range(a + (b - a) // steps, b + (b - a) // steps, (b - a) // steps)
    cells = np.array(path, np.int32)
    cost_to_all(costmap.cells, workspace, first, cells, view.config.connectivity, poll)
    rows, columns = unruled.row_and_column(cells[np.flatnonzero(workspace.costs(cells) >= 0)[-1] :])
    rest = Track.facing_along(np.column_stack([columns + 0.5, rows + 0.5]).tolist())
    extent, zone = view.one_way.first_breach(rest) if view.one_way else (0, None)
    return WrongWayError(request, rest, extent if zone else 0, zone or "direction of a zone")


def cut_off(request: Request, firsts: list[Cell], lasts: list[Cell]) -> PlanningError:
    """For cells of different regions."""
    view, config = request.view, request.view.config
    wider = request.costmap.regions_through_unknown(request.budget.poll_cancel)
    if {wider.of(*cell) for cell in firsts} & {wider.of(*cell) for cell in lasts}:
        message = (
            "only unknown space, or the map's edge, leaves the robot no way to the goal; set "
            "allow_unknown to cross it"
        )
        return PlanningError(Reason.NO_PATH, message)
    barriers = "obstacles" if view.mask is None else "obstacles or the keepout mask's zones"
    if zones := _closed_zones_between(request, firsts, lasts):
        barriers = f"{named(each.zone for each in zones)}, and {barriers},"
    robot = f"a robot_radius of {config.robot_radius:g} m"
    if config.footprint:
        robot = f"a body {2 * config.robot.body.half_width:.3g} m wide"
    message = (
        f"{barriers} close every way to the goal for {robot}; look at the inflated map for a door "
        "that is shut or too narrow"
    )
    return PlanningError(Reason.NO_PATH, message)


def _closed_zones_between(
    request: Request, firsts: list[Cell], lasts: list[Cell]
) -> list[PlacedZone]:
    """Those that border the regions of both ends. Failing that, those that part one of the two
    from some other region, since several may lie one behind another.
    """
    view, regions = request.view, request.costmap.regions
    ends = {regions.of(*cell) for cell in firsts}, {regions.of(*cell) for cell in lasts}
    reach, whole = math.ceil(view.inflation.radius) + 3, Window.whole(view.grid.data.shape)
    by_ends: dict[int, list[PlacedZone]] = {0: [], 1: [], 2: []}
    for each in view.keepout.placed if view.keepout else ():
        request.budget.poll_cancel()
        if not (window := each.window.grown(reach) & whole).is_empty:
            around = regions.within(window)[each.polygon.covered(window, reach)]
            if len(bordered := set(np.unique(around).tolist()) - {0}) > 1:
                by_ends[sum(bool(bordered & end) for end in ends)].append(each)
    return by_ends[2] or by_ends[1]
