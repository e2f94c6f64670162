"""A path within `weight` times the optimum, for less work than the optimum.

A greedy dive can save most of the search. But it takes longer over each cell, and its bound needs
a proof, so it is used only where it pays. Any other trip gets the optimal search, stopped early.
"""

import math

from planner_node.concurrency.budget import Poll
from planner_node.costs.costmap import Costmap
from planner_node.search.core.events import Phase, Watch, labelled
from planner_node.search.core.workspace import Workspace
from planner_node.search.landmarks.table import LandmarkTable
from planner_node.search.pruned_astar import Dive, PrunedAStar

# Below these weights, a dive and its proof take longer than the optimal search alone.
LEAST_WEIGHT, LEAST_WITHOUT_LANDMARKS = 1.2, 2.0
SHORT_TRIP = 400  # cells; over fewer, the dive and its path's extra corners cost what it saves
# As a multiple of the straight line. Where the landmarks show that the way is longer, as in a maze,
# there is little choice of way, and greed only drives the search along the walls.
WINDING = 2.0
MAX_GREED = 2.0  # more saves little time, and gives much dearer paths


def weighted_search(
    weight: float,
    costmap: Costmap,
    workspace: Workspace,
    start: int,
    goal: int,
    heuristic: str,
    table: LandmarkTable | None,
) -> "PrunedAStar | ProvenDive":
    grid = costmap.cells
    arguments = grid, workspace, start, goal, heuristic, table
    search = PrunedAStar(*arguments)
    if weight >= (LEAST_WITHOUT_LANDMARKS if table is None else LEAST_WEIGHT):
        way = search.least_cost / grid.cost_of_one_cell
        straight = math.dist(divmod(start, grid.stride), divmod(goal, grid.stride))
        # A site's rules make each cell slow to expand, so there every trip gains.
        if costmap.rules or SHORT_TRIP <= way <= WINDING * straight:
            return ProvenDive(weight, workspace, goal, arguments)
    search.allow(weight)
    return search


class ProvenDive:
    """It is run like a `Search`.

    The proof is an optimal search for a path that is `weight` times cheaper than the dive's. With
    landmarks it is seldom needed, since the start's own h is proof enough.
    """

    def __init__(self, weight: float, workspace: Workspace, goal: int, arguments: tuple) -> None:
        """The `arguments` are those of `PrunedAStar`."""
        self.expanded = 0
        self._weight, self._arguments = weight, arguments
        self._workspace, self._goal = workspace, goal

    def run(self, poll: Poll, watch: Watch = None) -> list[int]:
        weight = self._weight
        dive = Dive(min(weight, 1 + weight / 3, MAX_GREED), *self._arguments)
        chain, cost = dive.run(poll, labelled(watch, Phase.DIVE)), self._workspace.cost(self._goal)
        self.expanded = dive.expanded
        if chain and cost <= weight * dive.least_cost:
            return chain
        optimal = PrunedAStar(*self._arguments)
        if chain:
            optimal.limit = math.ceil(cost / weight)
        other = optimal.run(poll, labelled(watch, Phase.PROOF if chain else Phase.GRID))
        self.expanded += optimal.expanded
        return other if not chain or (other and self._workspace.cost(self._goal) < cost) else chain
