"""The optimal grid cost between every two of a set of points, by one search from each."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from planner_node.concurrency.budget import polled
from planner_node.concurrency.threads import for_each
from planner_node.costs.kinds import CLOSED, OBSTACLE, ZONE
from planner_node.errors import UNREACHABLE, PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.maps.windows import Window
from planner_node.planners.grid.ends import choose_ends, depart
from planner_node.planners.grid.failures import Cell
from planner_node.planners.grid.route import Ends, joined
from planner_node.planners.request import Request, on_map
from planner_node.search.dijkstra import cost_to_all

MAX_POINTS = 1001


def cost_matrix(
    request: Request, poses: Sequence[Pose], progress: Callable[[], object] | None
) -> NDArray[np.float64]:
    costs = np.full((len(poses), len(poses)), math.inf)

    def fill(row: int) -> None:
        try:
            costs[row] = costs_from(request, poses[row], poses, request.view.config.tolerance)
        except PlanningError as error:
            if error.reason not in (Reason.START_OCCUPIED, Reason.START_OUTSIDE_MAP):
                raise
        if progress is not None:
            progress()

    for_each(range(len(poses)), fill)
    np.fill_diagonal(costs, 0)
    return costs


def costs_from(
    request: Request, start: Pose, goals: Sequence[Pose], tolerance: float
) -> NDArray[np.float64]:
    """One row of such a matrix. The ends are chosen and joined just as a plan's are."""
    circle, cells, poll = request.for_circle, request.costmap.cells, request.budget.poll
    cost_out, _, ends_to = departure(request, start)
    # A start between two regions sets out from a different cell for each.
    by_first: dict[Cell, dict[int, Ends]] = defaultdict(dict)
    for column, goal in polled(enumerate(goals), poll):
        try:
            ends = ends_to(goal, tolerance)
            by_first[ends.first][column] = ends
        except PlanningError as error:
            if error.reason not in UNREACHABLE:
                raise
    costs, directions = np.full(len(goals), math.inf), request.view.config.connectivity
    for first, wanted in by_first.items():
        lasts = np.array([cells.cell(*ends.last) for ends in wanted.values()], np.int32)
        with request.workspaces.borrow(cells.size) as workspace:
            search = cost_to_all(cells, workspace, cells.cell(*first), lasts, directions, poll)
            for (column, ends), last in polled(zip(wanted.items(), lasts, strict=True), poll):
                if chain := search.path_to(last):
                    costs[column] = joined(circle, ends, chain, False).cost
    return (costs + cost_out) * request.view.grid.resolution


def reachable_from(request: Request, start: Pose) -> NDArray[np.bool_]:
    """The cells that the base point can be in, with the robot's widest circle in reach."""
    costmap = request.costmap
    firsts = departure(request, start)[1]
    regions = {costmap.regions.of(*first) for first in firsts}
    reachable = costmap.regions.is_among(regions, Window.whole(costmap.flags.shape))
    if request.view.one_way and firsts:
        grid, directions = costmap.cells, request.view.config.connectivity
        cells = grid.cell(*np.nonzero(reachable)).astype(np.int32)
        with request.workspaces.borrow(grid.size) as workspace:
            cost_to_all(
                grid, workspace, grid.cell(*firsts[0]), None, directions, request.budget.poll
            )
            reachable[np.nonzero(reachable)] = workspace.costs(cells) >= 0
    if offset := math.hypot(*request.model.robot.body.centre):
        reachable = ndimage.distance_transform_edt(~reachable) <= offset + 0.5
        reachable &= costmap.flags & (CLOSED | ZONE | OBSTACLE) == 0
    return reachable


def departure(request: Request, start: Pose) -> tuple[float, list[Cell], Callable[..., Ends]]:
    """For the widest circle: the cost of its way out, its first cells, and its ends for a goal."""
    circle, grid = request.for_circle, request.view.grid
    place, cost = request.circle_start(start)
    way_out, firsts = depart(circle, on_map(grid, "start", place, Reason.START_OUTSIDE_MAP))

    def ends_to(goal: Pose, tolerance: float) -> Ends:
        target = on_map(grid, "goal", request.circle_at(goal), Reason.GOAL_OUTSIDE_MAP)
        tolerance = request.circle_tolerance(goal, tolerance)
        return choose_ends(circle, way_out[-1][:2], firsts, target, tolerance)

    return cost + circle.model.cost.of_track(way_out), firsts, ends_to
