"""The optimal grid cost between every two of a set of points, by one search from each."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import polled
from planner_node.concurrency.threads import for_each
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Point, Pose
from planner_node.planners.grid.ends import choose_ends, depart
from planner_node.planners.grid.route import Cell, Ends
from planner_node.planners.grid.snapping import join_ends, polyline_cost
from planner_node.planners.request import Request
from planner_node.search.core.pool import WorkspacePool
from planner_node.search.core.workspace import Workspace
from planner_node.search.dijkstra import cost_to_all

MAX_POINTS = 1001


def cost_matrix(
    request: Request,
    pool: WorkspacePool,
    poses: Sequence[Pose],
    progress: Callable[[], object] | None,
) -> NDArray[np.float64]:
    grid, tolerance = request.view.grid, request.view.config.tolerance
    points = [grid.locate(pose[0], pose[1]) for pose in poses]
    costs = np.full((len(points), len(points)), math.inf)

    def fill(row: int) -> None:
        try:
            if (start := points[row]) is not None:
                with pool.borrow(request.costmap.cells.size) as workspace:
                    _fill_row(request, workspace, start, points, costs[row], tolerance)
        except PlanningError as error:
            if error.reason is not Reason.START_OCCUPIED:
                raise
        if progress is not None:
            progress()

    for_each(range(len(points)), fill)
    np.fill_diagonal(costs, 0)
    return costs * grid.resolution


def costs_from(request: Request, start: Pose, goals: Sequence[Point]) -> NDArray[np.float64]:
    """One row of such a matrix. A blocked goal is not moved."""
    grid, costs = request.view.grid, np.full(len(goals), math.inf)
    if (origin := grid.locate(start[0], start[1])) is not None:
        points = [grid.locate(*goal) for goal in goals]
        _fill_row(request, Workspace(request.costmap.cells.size), origin, points, costs, 0)
    return costs * grid.resolution


def _fill_row(
    request: Request,
    workspace: Workspace,
    start: Point,
    goals: list[Point | None],
    costs: NDArray[np.float64],
    tolerance: float,
) -> None:
    """The ends are chosen and joined just as a plan's are."""
    config, costmap, poll = request.view.config, request.costmap, request.budget.poll
    cells, departure = costmap.cells, depart(request, start)
    # A start between two regions sets out from a different cell for each.
    by_first: dict[Cell, dict[int, Ends]] = defaultdict(dict)
    for column, goal in polled(enumerate(goals), poll):
        try:
            if goal is not None:
                ends = choose_ends(request, departure, goal, tolerance)
                by_first[ends.first][column] = ends
        except PlanningError as error:
            if error.reason not in (Reason.NO_PATH, Reason.GOAL_OCCUPIED):
                raise
    for first, wanted in by_first.items():
        lasts = np.array([cells.cell(*ends.last) for ends in wanted.values()], np.int32)
        search = cost_to_all(cells, workspace, cells.cell(*first), lasts, config.connectivity, poll)
        for (column, ends), last in polled(zip(wanted.items(), lasts.tolist(), strict=True), poll):
            corners = join_ends(costmap, ends.start, search.path_to(last), ends.goal, False, poll)
            costs[column] = polyline_cost(cells, departure.way_out + corners[1:], poll)
