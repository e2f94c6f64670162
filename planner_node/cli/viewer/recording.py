"""The events of one real search, thinned if they are too many for a page."""

from collections.abc import Sequence

import numpy as np

from planner_node.geometry.poses import Pose
from planner_node.maps import OccupancyMap
from planner_node.search.core.events import Events

MAX_EVENTS = 400_000
# `step` counts the expansions so far. `f` is NaN for an expansion. viewer.js reads this layout.
KEPT = np.dtype([("step", "<u4"), ("column", "<u4"), ("row", "<u4"), ("g", "<f4"), ("f", "<f4")])


class Recording:
    """A watcher for `Planner.plan`. It keeps every `every`th row and column, and the ends."""

    def __init__(self, grid: OccupancyMap, ends: Sequence[Pose] = ()) -> None:
        self.steps = 0
        self.every = 1
        self.events = np.empty(0, KEPT)
        self._grid, self._ends = grid, [grid.to_grid(*end[:2]) for end in ends]

    def __call__(self, batch: Events) -> None:
        kept = np.empty(len(batch), KEPT)
        kept["column"], kept["row"] = self._grid.to_grid(batch["x"], batch["y"])
        kept["step"] = self.steps + batch["expanded"].cumsum()
        kept["g"], kept["f"] = batch["g"], batch["f"]
        self.steps += int(batch["expanded"].sum())
        self.events = np.concatenate([self.events, self._thinned(kept)])
        while len(self.events) > MAX_EVENTS:
            self.every *= 2
            self.events = self._thinned(self.events)

    def _thinned(self, events: Events) -> Events:
        rows, columns = events["row"], events["column"]
        is_kept = (rows % self.every == 0) & (columns % self.every == 0)
        for u, v in self._ends:
            is_kept |= (np.abs(columns + 0.5 - u) <= 1) & (np.abs(rows + 0.5 - v) <= 1)
        return events[is_kept]
