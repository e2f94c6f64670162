"""Lower bounds from landmarks (Goldberg and Harrelson, 2005), which know about walls."""

import threading
from contextlib import suppress

import numpy as np

from planner_node.concurrency.threads import PerProcess
from planner_node.costs.cost_grid import CostGrid
from planner_node.costs.costmap import Costmap
from planner_node.costs.places import largest_region
from planner_node.costs.windows import Window
from planner_node.search.bucket_search import NO_GOAL
from planner_node.search.landmark_table import LandmarkTable
from planner_node.search.pool import WorkspacePool
from planner_node.search.pruned_astar import PrunedAStar
from planner_node.search.workspace import Workspace

MEMORY = 256 * 2**20  # bytes, for the table and the search that fills it
SEARCH_BYTES, LANDMARK_BYTES = 16, 4  # a cell
COUNTS = (16, 12, 8, 4)  # whole vectors of four
SETTLING = 2.0  # seconds that a map must hold before its landmarks are worth measuring


class _AbandonedError(Exception):
    pass


class Landmarks:
    """Those of one costmap. `table` is None until they are measured, or if they do not fit."""

    def __init__(self, costmap: Costmap, weighted: bool, pool: WorkspacePool) -> None:
        self.costmap, self.weighted = costmap, weighted
        self.table: LandmarkTable | None = None
        self._pool = pool
        self._measuring = PerProcess(threading.Lock)
        self._measured = False
        self._abandoned = PerProcess(threading.Event)
        threading.Thread(target=self._measure_later, name="landmarks", daemon=True).start()

    def hold_for(self, new: Costmap) -> bool:
        """A lower bound stays one as long as no cell has become cheaper."""
        old = self.costmap
        if new is old:
            return True
        if not new.is_like(old):
            return False
        cheaper = (old.flags != 0) | (new.levels < old.levels)
        return not (cheaper & (new.flags == 0)).any()

    def abandon(self) -> None:
        self._abandoned.get().set()

    def measure(self) -> None:
        """Returns when the table is there, whichever thread fills it."""
        with self._measuring.get(), suppress(_AbandonedError, MemoryError):  # plans need none
            if not self._measured:
                self.table, self._measured = self._filled_table(), True

    def _measure_later(self) -> None:
        if not self._abandoned.get().wait(SETTLING):
            self.measure()

    def _poll(self) -> None:
        if self._abandoned.get().is_set():
            raise _AbandonedError

    def _filled_table(self) -> LandmarkTable | None:
        costmap = self.costmap
        box = Window.whole(costmap.flags.shape).around(costmap.flags == 0)
        area = costmap.flags[box].size if box else 0
        count = next((n for n in COUNTS if area * (SEARCH_BYTES + n * LANDMARK_BYTES) <= MEMORY), 0)
        if box is None or not count:
            return None
        with self._pool.borrow(costmap.cells.size) as workspace:
            return self._spread(box, count, workspace)

    def _spread(self, box: Window, count: int, workspace: Workspace) -> LandmarkTable:
        """Each landmark is the cell of the largest region that lies farthest from the others."""
        costmap = self.costmap
        workspace.expect_wide_searches()
        weights = costmap.weights if self.weighted else np.ones_like(costmap.weights)
        grid = CostGrid(costmap.bordered, weights)
        candidates = grid.cell(*largest_region(costmap)).astype(np.int32)

        def spread_from(index: int) -> None:
            PrunedAStar(grid, workspace, int(candidates[index]), NO_GOAL, "zero").run(self._poll)

        # No two cells are farther apart than twice the farthest from any one.
        spread_from(0)
        table = LandmarkTable(*box, count, dearest=2 * workspace.dearest())
        remoteness = workspace.costs(candidates)
        for landmark in range(count):
            spread_from(int(remoteness.argmax()))
            table.fill(landmark, grid, workspace)
            costs = workspace.costs(candidates)
            remoteness = np.minimum(remoteness, costs) if landmark else costs
        return table
