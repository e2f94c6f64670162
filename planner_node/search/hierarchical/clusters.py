"""A map cut into square clusters, with the costs between the entrances of each."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import never_stop
from planner_node.concurrency.threads import for_each
from planner_node.costs.cost_grid import CostGrid
from planner_node.costs.costmap import Costmap
from planner_node.maps.windows import Window
from planner_node.search.core.bucket_search import NO_GOAL
from planner_node.search.core.pool import WorkspacePool
from planner_node.search.core.workspace import Workspace
from planner_node.search.hierarchical.entrances import entrances
from planner_node.search.pruned_astar import PrunedAStar

SIDE = 32  # cells
CLUSTERS_IN_JOB = 8  # to a side

Place = tuple[int, int]  # a cluster's row and column


class Cluster(NamedTuple):
    entrances: NDArray[np.int32]
    costs: NDArray[np.int64]  # between each two, within the cluster; -1 where there is no way


class Clusters:
    """With `previous`, only the clusters that a change touches are built again."""

    def __init__(self, costmap: Costmap, pool: WorkspacePool, previous: "Clusters | None") -> None:
        self.costmap: Costmap = costmap
        self.shape: tuple[int, ...] = tuple(-(-side // SIDE) for side in costmap.flags.shape)
        self.grid = self._grid_for_fences()
        stale = np.ones(self.shape, bool)
        self.by_place: dict[Place, Cluster] = {}
        if previous is not None and previous.costmap.is_like(costmap):
            stale, self.by_place = self._touched(previous.costmap), dict(previous.by_place)

        def build(job: Window) -> None:
            places = (np.argwhere(stale[job]) + [axis.start for axis in job]).tolist()
            with pool.borrow(self.grid.size) as workspace:
                for row, column in places:
                    self.by_place[row, column] = self._build((row, column), workspace)

        jobs = Window.whole(self.shape).tiles(CLUSTERS_IN_JOB)
        for_each([job for job in jobs if stale[job].any()], build)

        # The same, flat and in row order, for the kernel.
        ordered = [self.by_place[row, column] for row, column in np.ndindex(self.shape)]
        counts = np.array([0, *(len(cluster.entrances) for cluster in ordered)], np.int64)
        self.first_entrance, self.first_cost = counts.cumsum(), (counts**2).cumsum()
        self.entrances = np.concatenate([cluster.entrances for cluster in ordered])
        self.costs = np.concatenate([cluster.costs.ravel() for cluster in ordered])

    def place_of(self, cell: int) -> Place:
        row, column = self.grid.row_and_column(cell)
        return row // SIDE, column // SIDE

    def search_within(
        self, places: Collection[Place], workspace: Workspace, start: int, goal: int, heuristic: str
    ) -> PrunedAStar:
        """A search that is fenced into these clusters."""
        search = PrunedAStar(self.grid, workspace, start, goal, heuristic)
        search.fence(places, SIDE)
        return search

    def _build(self, place: Place, workspace: Workspace) -> Cluster:
        window = Window.whole((SIDE, SIDE)).moved(place[0] * SIDE, place[1] * SIDE)
        cells = entrances(self.grid, *(window & Window.whole(self.costmap.flags.shape)))
        numbers, costs = np.array(cells, np.int32), np.zeros((len(cells),) * 2, np.int64)
        for index, cell in enumerate(cells[:-1]):
            self.search_within([place], workspace, cell, NO_GOAL, "zero").run(never_stop)
            costs[index] = costs[:, index] = workspace.costs(numbers)
        return Cluster(numbers, costs)

    def _touched(self, old: Costmap) -> NDArray[np.bool_]:
        """Entrances depend on the cells just outside a cluster, too."""
        new, touched = self.costmap, np.zeros(self.shape, bool)
        rows, columns = np.nonzero((old.flags != new.flags) | (old.levels != new.levels))
        for up, right in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            places = (rows + up) // SIDE, (columns + right) // SIDE
            touched.flat[np.ravel_multi_index(places, self.shape, mode="clip")] = True
        return touched

    def _grid_for_fences(self) -> CostGrid:
        """A path may have to turn at a fence's corner, so no floor counts as uniform there."""
        flags, levels, radii = self.costmap.bordered
        near_seam = [np.flatnonzero((np.arange(side) + 1) % SIDE < 4) for side in radii.shape]
        radii = radii.copy()
        radii[np.ix_(*near_seam)] = 0
        return CostGrid((flags, levels, radii), self.costmap.inflation.cost_penalty)
