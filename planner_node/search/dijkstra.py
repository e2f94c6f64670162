"""Dijkstra's search from one cell, for the costs to many."""

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Poll
from planner_node.config import PlannerConfig
from planner_node.costs.cost_grid import CostGrid
from planner_node.search.astar import AStar
from planner_node.search.core.best_first import Search
from planner_node.search.core.bucket_search import NO_GOAL
from planner_node.search.core.workspace import Workspace
from planner_node.search.pruned_astar import PrunedAStar

FOUR_NEIGHBOURS = PlannerConfig(heuristic="zero", connectivity=4)


def cost_to_all(
    cells: CostGrid,
    workspace: Workspace,
    start: int,
    targets: NDArray[np.int32] | None,
    connectivity: int,
    poll: Poll,
) -> Search:
    """A finished search, with the optimal path to each of the targets that can be reached.

    Without targets, that is every cell.
    """
    search: AStar | PrunedAStar
    if connectivity == 8:
        search = PrunedAStar(cells, workspace, start, NO_GOAL, "zero")
        search.stop_after(targets)
    else:
        search = AStar(cells, workspace, start, NO_GOAL, FOUR_NEIGHBOURS)
    search.run(poll)
    return search
