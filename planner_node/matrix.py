"""The optimal grid cost between every two of a set of points, by one sweep from each."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from planner_node.costs.windows import for_each
from planner_node.errors import PlanningError, Reason
from planner_node.layers import Snapshot
from planner_node.maps.occupancy import Point
from planner_node.paths.ends import Cell, Ends, choose_ends, locate
from planner_node.paths.joins import join_ends, polyline_cost
from planner_node.paths.lead_out import way_out
from planner_node.paths.route import Request
from planner_node.requests import Cancelled, Pose, poller
from planner_node.search.astar import AStar
from planner_node.search.bucket_search import NO_GOAL
from planner_node.search.pool import WorkspacePool
from planner_node.search.pruned_astar import PrunedAStar

MAX_POINTS = 1001


def cost_matrix(
    snapshot: Snapshot,
    pool: WorkspacePool,
    poses: Sequence[Pose],
    cancelled: Cancelled,
    progress: Callable[[], object],
) -> NDArray[np.float64]:
    config = replace(snapshot.config, algorithm="astar", heuristic="zero", smoothing="none")
    grid = snapshot.costmap.grid
    points = [locate(grid, pose[0], pose[1]) for pose in poses]
    costs = np.full((len(points), len(points)), math.inf)

    def fill(row: int) -> None:
        workspace = pool.take(snapshot.costmap.cells.size)
        request = Request(config, workspace, poller(config.max_planning_time, cancelled), None)
        try:
            if (start := points[row]) is not None:
                _sweep(snapshot, start, points, request, costs[row])
        except PlanningError as error:
            if error.reason is not Reason.START_OCCUPIED:
                raise
        finally:
            pool.give_back(workspace)
        progress()

    for_each(range(len(points)), fill)
    np.fill_diagonal(costs, 0)
    return costs * grid.resolution


def _sweep(
    snapshot: Snapshot,
    start: Point,
    goals: list[Point | None],
    request: Request,
    costs: NDArray[np.float64],
) -> None:
    """The ends are chosen and joined just as a plan's are."""
    costmap, cells = snapshot.costmap, snapshot.costmap.cells
    out = way_out(snapshot.bare, costmap, start, request)
    # A start between two regions sets out from a different cell for each.
    by_first: dict[Cell, dict[int, Ends]] = defaultdict(dict)
    for column, goal in enumerate(goals):
        with suppress(PlanningError):
            if goal is not None:
                ends = choose_ends(costmap, out.corners[-1], goal, request.config)
                by_first[ends.first][column] = ends
    for first, wanted in by_first.items():
        lasts = np.array([cells.cell(*ends.last) for ends in wanted.values()], np.int32)
        common = cells, request.workspace, cells.cell(*first), NO_GOAL
        search: AStar | PrunedAStar
        if request.config.connectivity == 8:
            search = PrunedAStar(*common, "zero")
            search.stop_after(lasts)
        else:
            search = AStar(*common, request.config)
        search.run(request.poll)
        for (column, ends), last in zip(wanted.items(), lasts.tolist(), strict=True):
            corners = join_ends(cells, ends, search.path_to(last), any_angle=False)
            costs[column] = out.cost + polyline_cost(cells, corners)
