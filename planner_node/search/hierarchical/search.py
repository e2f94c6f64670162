"""Hierarchical A* (after Botea, Müller and Schaeffer, 2004).

A search from entrance to entrance picks the clusters to cross. The path is then the cheapest one
through those clusters and, on rough floor, their neighbours too. That is mostly the optimum, but is
not bound to be.
"""

from collections.abc import Callable
from itertools import product

import cython
import numpy as np
from cython.cimports.planner_node.costs.cost_grid import STRAIGHT_DIRECTIONS, can_step, step_cost
from cython.cimports.planner_node.search.core.bucket_search import BucketSearch, relax

from planner_node.search.core.bucket_search import NO_GOAL
from planner_node.search.core.events import Phase, labelled
from planner_node.search.core.workspace import Workspace
from planner_node.search.hierarchical.clusters import SIDE, Clusters
from planner_node.search.pruned_astar import PrunedAStar

NEAR = 8  # clusters; between nearer ends, the detour to an entrance would mislead
ROUGH = 1.07  # a path this much dearer than it is long has met cost that entrances sample badly


class Hierarchical:
    """Runs like a `Search`, of which it is up to five."""

    def __init__(
        self, clusters: Clusters, workspace: Workspace, start: int, goal: int, heuristic: str
    ) -> None:
        self.expanded = 0
        self._clusters, self._workspace, self._heuristic = clusters, workspace, heuristic
        self._ends = start, goal

    def run(self, poll: Callable, watch: Callable | None = None) -> list:
        clusters, workspace = self._clusters, self._workspace
        ends, heuristic = self._ends, self._heuristic

        def finish(phase: Phase, search: BucketSearch) -> list:
            corners = search.run(poll, labelled(watch, phase))
            self.expanded += search.expanded
            return corners

        places = [clusters.place_of(end) for end in ends]
        if max([abs(a - b) for a, b in zip(*places, strict=True)]) <= NEAR:
            return finish(
                Phase.GRID, PrunedAStar(clusters.costmap.cells, workspace, *ends, heuristic)
            )
        to_entrances = []
        for end, place in zip(ends, places, strict=True):
            finish(
                Phase.END_CLUSTERS, clusters.search_within([place], workspace, end, NO_GOAL, "zero")
            )
            to_entrances.append(workspace.costs(clusters.by_place[place].entrances))
        coarse = EntranceSearch(clusters, workspace, *ends, heuristic, *to_entrances)
        finish(Phase.ENTRANCES, coarse)
        corridor = {clusters.place_of(cell) for cell in coarse.entrances_passed()}
        corners = finish(
            Phase.CORRIDOR, clusters.search_within(corridor, workspace, *ends, heuristic)
        )
        if self._cost_per_length(corners) < ROUGH:
            return corners
        around = list(product((-1, 0, 1), repeat=2))
        wider = {(row + up, column + right) for row, column in corridor for up, right in around}
        wider &= clusters.by_place.keys()
        return finish(Phase.CORRIDOR, clusters.search_within(wider, workspace, *ends, heuristic))

    def _cost_per_length(self, corners: list) -> float:
        grid = self._clusters.grid
        length = np.hypot(*np.diff(grid.row_and_column(np.array(corners)))).sum()
        cost = self._workspace.costs(np.array([self._ends[1]], np.int32))[0]
        return cost / grid.cost_of_one_cell / length


@cython.final
@cython.cclass
class EntranceSearch(BucketSearch):
    side: cython.int
    across: cython.int  # clusters in a row
    first_entrance: cython.longlong[::1]
    first_cost: cython.longlong[::1]
    entrances: cython.int[::1]
    costs: cython.longlong[::1]
    from_start: cython.longlong[::1]
    to_goal: cython.longlong[::1]

    def __init__(
        self,
        clusters: Clusters,
        workspace: Workspace,
        start: int,
        goal: int,
        heuristic: str,
        from_start: cython.longlong[::1],
        to_goal: cython.longlong[::1],
    ) -> None:
        """The last two are each end's costs to the entrances of its own cluster."""
        BucketSearch.__init__(self, clusters.grid, workspace, start, goal, heuristic)
        self.side, self.across, self.fan_out = SIDE, clusters.shape[1], 8 * SIDE
        self.first_entrance, self.first_cost = clusters.first_entrance, clusters.first_cost
        self.entrances, self.costs = clusters.entrances, clusters.costs
        self.from_start, self.to_goal = from_start, to_goal

    def entrances_passed(self) -> list:
        cells = [self.goal]
        cell: cython.int = self.goal
        while cell != self.start:
            cell = self.workspace.cells[cell].parent
            cells.append(cell)
        return cells

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self, cell: cython.int) -> cython.void:
        cluster: cython.int = self.cluster_of(cell)
        first: cython.longlong = self.first_entrance[cluster]
        count: cython.longlong = self.first_entrance[cluster + 1] - first
        own: cython.longlong = self.index_of(cell)
        row: cython.longlong = self.first_cost[cluster] + own * count
        other: cython.longlong
        for other in range(count):
            cost: cython.longlong = self.from_start[other] if own < 0 else self.costs[row + other]
            self.go(cell, self.entrances[first + other], cost)
        if own < 0:  # the start
            return
        if cluster == self.cluster_of(self.goal):
            self.go(cell, self.goal, self.to_goal[own])
        direction: cython.int
        for direction in range(STRAIGHT_DIRECTIONS):
            facing: cython.int = cell + self.grid.offset[direction]
            if can_step(self.grid, cell, direction) and self.index_of(facing) >= 0:
                self.go(cell, facing, step_cost(self.grid, cell, direction))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def go(self, cell: cython.int, target: cython.int, cost: cython.longlong) -> cython.void:
        if cost > 0:
            g: cython.longlong = self.workspace.cells[cell].g + cost
            relax(self, cell, target // self.grid.stride, target % self.grid.stride, g)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cluster_of(self, cell: cython.int) -> cython.int:
        row: cython.int = cell // self.grid.stride - 1
        return row // self.side * self.across + (cell % self.grid.stride - 1) // self.side

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def index_of(self, cell: cython.int) -> cython.longlong:
        """Among the entrances of its cluster; -1 if it is none."""
        cluster: cython.int = self.cluster_of(cell)
        index: cython.longlong
        for index in range(self.first_entrance[cluster], self.first_entrance[cluster + 1]):
            if self.entrances[index] == cell:
                return index - self.first_entrance[cluster]
        return -1
