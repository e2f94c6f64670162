"""Lower bounds from landmarks (Goldberg and Harrelson, 2005), which know about walls.

They are true of the cheapest that each cell has been since they were measured, so they outlive a
passer-by. Where a cell gets cheaper still, the table is mended in the background.
"""

import threading
import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.threads import PerProcess, started
from planner_node.costs.cost_grid import CostGrid
from planner_node.costs.costmap import Costmap
from planner_node.costs.places import largest_region
from planner_node.maps.windows import Window
from planner_node.search.core.bucket_search import NO_GOAL
from planner_node.search.core.pool import WorkspacePool
from planner_node.search.core.workspace import Workspace
from planner_node.search.landmarks.cheapest_grid import CheapestGrid
from planner_node.search.landmarks.table import LandmarkTable
from planner_node.search.pruned_astar import PrunedAStar

LANDMARK_BYTES = 4  # a cell, in each column
COUNTS = (32, 24, 16, 12, 8, 4)  # of columns: whole vectors of four
MOST_LANDMARKS = 16
SETTLING = 2.0  # seconds for which a map must keep its place before landmarks are worth measuring
SHELF_LIFE = 60.0  # seconds, at least, before they are measured again for what has got dearer
REST = 4  # after mending, this many times as long passes before the next, up to SETTLING
MOST_TO_MEND = 0.25  # of the table's cells; if more get cheaper, measuring anew is quicker


class _AbandonedError(Exception):
    pass


class LandmarkKind(NamedTuple):
    cost_penalty: float
    megabytes: float
    has_rules: bool
    is_directed: bool
    keep_side: str


class Landmarks:
    """Those of one costmap, and of the later ones that they `follow`.

    `table` is None until they are measured, while they are mended, and if they do not fit. A search
    that reads it must be thrown away if `edition` changes meanwhile.
    """

    def __init__(
        self, costmap: Costmap, kind: LandmarkKind, pool: WorkspacePool, due: float | None = None
    ) -> None:
        """They are measured in the background once the monotonic clock reaches `due`."""
        self.kind, self._pool = kind, pool
        self.table: LandmarkTable | None = None
        self.edition = 0
        self.cells_searched = 0  # by the searches that they serve
        self.has_seen_change = self._has_new_rules = False
        self._due = time.monotonic() + SETTLING if due is None else due
        self._unmeasured: Costmap | None = costmap
        self._filled: LandmarkTable | None = None
        self._cheapest: CheapestGrid | None = None  # from when the measuring begins, if they fit
        self._box = Window.whole((0, 0))  # of the cells that the table can hold
        self._lowered: list[Window] = []  # where the table is still to be mended
        self._rested = 0.0
        self._working, self._noting = PerProcess(threading.Lock), PerProcess(threading.Lock)
        self._abandoned = PerProcess(threading.Event)
        started(self._measure_later, "landmarks")

    def follow(self, old: Costmap, new: Costmap) -> "Landmarks":
        """These, which have served `old`, or else others for the `new` costmap."""
        if self._abandoned.get().is_set():
            return Landmarks(new, self.kind, self._pool)
        if new is old:
            return self
        if not (new.is_update and new.is_like(old)):
            return Landmarks(new, self.kind, self._pool)
        with self._noting.get():
            if self._cheapest is None:
                self.abandon()
                due = self._due if self._unmeasured else None
                return Landmarks(new, self.kind, self._pool, due)
        if self._is_worth_renewing():
            return Landmarks(new, self.kind, self._pool, time.monotonic())
        self.has_seen_change, rule_changes = True, new.rule_changes_since(old)
        self._has_new_rules |= bool(rule_changes)
        lowered = self._cheapest.lower(new.cells, [*new.changes_since(old), *rule_changes])
        if lowered is None or sum(map(Window.area, lowered)) > self._box.area() * MOST_TO_MEND:
            return Landmarks(new, self.kind, self._pool)
        if lowered:
            with self._noting.get():
                is_mending = bool(self._lowered)
                self._lowered += lowered
                self.table = None
                self.edition += 1
            if not is_mending:
                started(self._mend_later, "landmarks")
        return self

    def abandon(self) -> None:
        self._abandoned.get().set()

    def measure(self) -> None:
        """Returns when the table is filled, whichever thread fills it."""
        with self._working.get(), suppress(_AbandonedError, MemoryError):  # plans need none
            if self._unmeasured is not None:
                self._filled = self._filled_table(self._unmeasured)
                self._unmeasured = None
                self._offer_table()

    def _measure_later(self) -> None:
        if not self._abandoned.get().wait(self._due - time.monotonic()):
            self.measure()

    def _mend_later(self) -> None:
        try:
            with self._working.get():
                while self._lowered and self._filled and self._cheapest:
                    self._abandoned.get().wait(self._rested - time.monotonic())
                    began, lowered = time.monotonic(), list(self._lowered)
                    self._cheapest.mend(self._filled, lowered, self._poll)
                    ended = time.monotonic()
                    self._rested = ended + min(REST * (ended - began), SETTLING)
                    self._offer_table(mended=len(lowered))
        except (_AbandonedError, MemoryError):
            self.abandon()  # so that the next map gets others

    def _offer_table(self, mended: int = 0) -> None:
        with self._noting.get():
            del self._lowered[:mended]
            if not self._lowered:
                self.table = self._filled

    def _is_worth_renewing(self) -> bool:
        """Bounds grow weak as obstacles come to stay. So they are measured again, but never at
        more expense than the searches themselves have had.
        """
        has_paid = self.cells_searched > self._count(self._box) * self._box.area()
        shelf_life = SETTLING if self._has_new_rules else SHELF_LIFE
        return has_paid and time.monotonic() > self._due + shelf_life

    def _poll(self) -> None:
        if self._abandoned.get().is_set():
            raise _AbandonedError

    def _count(self, box: Window) -> int:
        most = self.kind.megabytes * 1e6 / (box.area() * LANDMARK_BYTES)
        most = min(most, MOST_LANDMARKS * (2 if self.kind.is_directed else 1))
        return next((count for count in COUNTS if count <= most), 0)

    def _filled_table(self, costmap: Costmap) -> LandmarkTable | None:
        with self._noting.get():  # so that a stream of changes cannot keep it from beginning
            self._poll()
            box = Window.whole(costmap.flags.shape).around(costmap.flags == 0)
            if box is None or not self._count(box):
                return None
            self._box = box
            self._cheapest = CheapestGrid(costmap, box, self.kind.cost_penalty)
        with self._pool.borrow(costmap.cells.size) as workspace:
            return self._spread(costmap, workspace)

    def _spread(self, costmap: Costmap, workspace: Workspace) -> LandmarkTable:
        """Each landmark is the cell of the largest region that lies farthest from the others.

        Under directed rules it takes two columns: the costs from it, and the costs to it.
        """
        workspace.expect_wide_searches()
        plane, count = costmap.rule_plane, self._count(self._box)
        grid = CostGrid(costmap.bordered, self.kind.cost_penalty, plane and plane.bordered)
        grids = [grid, grid.backwards()] if self.kind.is_directed else [grid]
        cells = largest_region(costmap)
        if plane:  # or else all would lie in one zone that is a last resort
            penalties = plane.cells[cells]["penalty"]
            cells = cells[0][usual := penalties <= np.median(penalties)], cells[1][usual]
        candidates = grid.cell(*cells).astype(np.int32)

        def spread(grid: CostGrid, index: int) -> NDArray[np.int64]:
            PrunedAStar(grid, workspace, int(candidates[index]), NO_GOAL, "zero").run(self._poll)
            return workspace.costs(candidates)

        # No two cells are farther apart than the farthest to any one plus the farthest from it.
        middle, farthest = len(candidates) // 2 if plane else 0, 0
        for each in grids:
            remoteness, farthest = spread(each, middle), max(farthest, workspace.dearest())
        table = LandmarkTable(*self._box, count, 2 * farthest, self.kind.is_directed)
        for landmark in range(landmarks := count // len(grids)):
            index = int(remoteness.argmax())
            for turn, each in enumerate(grids):
                costs = spread(each, index)
                table.fill(landmark + turn * landmarks, each, workspace)
                nearer = np.where(costs < 0, remoteness, np.minimum(remoteness, costs))
                remoteness = nearer if landmark or turn else costs
        return table
