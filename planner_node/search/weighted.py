"""A path within `weight` times the optimum: a greedy dive for one, and then a proof of its bound.

The proof is an optimal search for a path that is `weight` times cheaper. With landmarks it is
seldom needed, since the start's own h is proof enough.
"""

import math
from collections.abc import Callable

from planner_node.concurrency.budget import Poll
from planner_node.costs.cost_grid import CostGrid
from planner_node.search.core.workspace import Workspace
from planner_node.search.landmarks.table import LandmarkTable
from planner_node.search.pruned_astar import Dive, PrunedAStar

LEAST_WEIGHT = 1.1  # below this, the optimal search is faster
MAX_GREED = 2.0  # more saves little time, and gives much dearer paths
# Below this weight, and without landmarks, the proof after a long dive would take longer than the
# optimal search alone. So the dive is cut short.
AMPLE_WEIGHT = 2.0
SHORT_DIVE = 2500  # expansions


class WeightedSearch:
    """It is run like a `Search`."""

    def __init__(
        self,
        weight: float,
        grid: CostGrid,
        workspace: Workspace,
        start: int,
        goal: int,
        heuristic: str,
        table: LandmarkTable | None,
    ) -> None:
        self.expanded = 0
        self._weight, self._workspace, self._goal = weight, workspace, goal
        self._arguments = grid, workspace, start, goal, heuristic, table
        is_hard = table is None and weight < AMPLE_WEIGHT
        self._max_expansions = SHORT_DIVE if is_hard else math.inf

    def run(self, poll: Poll, watch: Callable | None = None) -> list[int]:
        weight = self._weight
        dive = Dive(min(weight, 1 + weight / 3, MAX_GREED), self._max_expansions, *self._arguments)
        chain, cost = dive.run(poll, watch), self._workspace.cost(self._goal)
        self.expanded = dive.expanded
        if chain and cost <= weight * dive.least_cost:
            return chain
        optimal = PrunedAStar(*self._arguments)
        if chain:
            optimal.limit = math.ceil(cost / weight)
        other = optimal.run(poll, watch)
        self.expanded += optimal.expanded
        return other if not chain or (other and self._workspace.cost(self._goal) < cost) else chain
