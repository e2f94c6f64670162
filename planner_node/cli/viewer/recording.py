"""The events of one real plan, stage by stage, and thinned if they are too many for a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.poses import Pose
from planner_node.maps import OccupancyMap
from planner_node.search.core.events import Events, Phase, Purpose

MAX_EVENTS = 400_000
FOR_A_MOVE = 4  # events that it counts as, since a curve is slower to draw than a pixel
FLOODS = Phase.FLOOD, Phase.SLIM_FLOOD, Phase.WIDE_FLOOD
TREES = Phase.TREES, Phase.TREES_BY_FLOOD, Phase.BETTER_TREES

# What stages.js reads. Places and `side` are in cells, and `step` counts within the stage.
_COMMON = [("step", "<u4"), *((name, "<f4") for name in ("u", "v", "g", "h", "f", "sense"))]
SQUARE = np.dtype([*_COMMON, ("side", "<f4")])
_OF_A_MOVE = "yaw", "turning", "parentU", "parentV", "turn", "gear"
MOVE = np.dtype([*_COMMON, *((name, "<f4") for name in _OF_A_MOVE)])


@dataclass(eq=False)
class Stage:
    """One search, or as much of it as is in one phase. A step is an expansion or a flood's point.

    Of its events, one in `every` moves is kept, or one in `every` rows and columns.
    """

    phase: Phase
    purpose: Purpose
    steps: int = 0
    every: int = 1
    batches: list[Events] = field(default_factory=list)
    size: int = 0  # of the batches, against MAX_EVENTS
    found: NDArray[np.float64] | None = None  # rows of x and y
    to_beat: NDArray[np.float64] | None = None  # the same


class Recording:
    """A watcher for `Planner.plan`."""

    def __init__(self, grid: OccupancyMap, ends: Sequence[Pose] = ()) -> None:
        self.expanded = 0
        self.stages: list[Stage] = []
        self._flooded: set[tuple] = set()  # the points and senses of the last stage
        self._in_hand: NDArray[np.float64] | None = None
        self._grid, self._ends = grid, [grid.to_grid(*end[:2]) for end in ends]

    def __call__(self, batch: Events) -> None:
        if len(batch) == 0:
            return
        first, last = batch[0], self.stages[-1] if self.stages else None
        phase, purpose = Phase(first["phase"]), Purpose(first["purpose"])
        if last and phase is Phase.FOUND:
            last.found = np.column_stack([batch["x"], batch["y"]])
            return
        if phase is Phase.IN_HAND:
            self._in_hand = np.column_stack([batch["x"], batch["y"]])
            return
        is_root = first["g"] == 0 and not first["expanded"] and phase not in FLOODS
        if last is None or is_root or (phase, purpose) != (last.phase, last.purpose):
            to_beat = self._in_hand if phase is Phase.BETTER_TREES else None
            self.stages.append(last := Stage(phase, purpose, to_beat=to_beat))
            self._flooded.clear()
        if phase in FLOODS and len(batch := self._first_arrivals(batch)) == 0:
            return
        self.expanded += int(batch["expanded"].sum())
        steps = last.steps + (batch["expanded"] | (phase in FLOODS)).cumsum()
        last.steps = int(steps[-1])
        self._add(last, self._on_grid(batch, steps, phase in TREES))
        while sum(stage.size for stage in self.stages) > MAX_EVENTS:
            largest = max(self.stages, key=lambda stage: stage.size)
            events = np.concatenate(largest.batches)
            largest.every, largest.batches, largest.size = 2 * largest.every, [], 0
            self._add(largest, events)

    def _first_arrivals(self, batch: Events) -> Events:
        """A flood comes to a point again for each few headings."""
        points = batch[["x", "y", "sense"]].tolist()
        first_at = dict(zip(reversed(points), reversed(range(len(points))), strict=True))
        new = first_at.keys() - self._flooded
        self._flooded |= new
        return batch[sorted(first_at[point] for point in new)]

    def _on_grid(self, batch: Events, steps: NDArray, has_moves: bool) -> Events:
        events, grid = np.empty(len(batch), MOVE if has_moves else SQUARE), self._grid
        events["step"] = steps
        events["u"], events["v"] = grid.to_grid(batch["x"], batch["y"])
        for name in "g", "h", "f", "sense", *(("turning", "turn", "gear") if has_moves else ()):
            events[name] = batch[name]
        if not has_moves:
            events["side"] = np.rint(batch["side"] / grid.resolution)
            return events
        events["parentU"], events["parentV"] = grid.to_grid(batch["parent_x"], batch["parent_y"])
        events["yaw"] = batch["yaw"] - grid.origin[2]
        return events[~batch["expanded"]]  # an expansion shows in the moves that it opens

    def _add(self, stage: Stage, events: Events) -> None:
        """Any choice for one `every` holds the choice for the next. The ends are always kept."""
        us, vs, has_moves = events["u"], events["v"], stage.phase in TREES
        if has_moves:
            is_kept = (events["step"] % stage.every) == 0
        else:
            is_kept = (us // events["side"] % stage.every == 0) & (
                vs // events["side"] % stage.every == 0
            )
            for u, v in self._ends if stage.phase not in FLOODS else ():
                is_kept |= (np.abs(us - u) <= 1) & (np.abs(vs - v) <= 1)
        stage.batches.append(events[is_kept])
        stage.size += len(stage.batches[-1]) * (FOR_A_MOVE if has_moves else 1)
