"""Telling a watcher what the full search does. It is given cells, and tells metres."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.sampling import poses_along
from planner_node.geometry.track import Track
from planner_node.planners.request import Request
from planner_node.search.core.events import EVENT, Events, Phase

Rows = NDArray[np.float64]


class Reporter:
    def __init__(self, request: Request, watch: Callable[[Events], None]) -> None:
        self._grid, self._poll, self._watch = request.view.grid, request.budget.poll_cancel, watch

    def poses(self, phase: Phase, rows: Rows) -> None:
        """As `TreePair.events` gives them."""
        events, grid = self._events(phase, rows), self._grid
        is_expanded, heading, turning, parent_u, parent_v, turn, gear = rows[:, 6:].T
        events["expanded"], events["turn"], events["gear"] = is_expanded, turn, gear
        events["yaw"], events["turning"] = heading + grid.origin[2], turning * grid.resolution
        events["parent_x"], events["parent_y"] = grid.to_world(parent_u, parent_v)
        self._watch(events)

    def points(self, phase: Phase, rows: Rows) -> None:
        """As `Flood.events` gives them."""
        events = self._events(phase, rows)
        events["side"] = rows[:, 6] * self._grid.resolution
        self._watch(events)

    def path(self, phase: Phase, track: Track) -> None:
        self._poll()
        points = poses_along(track, max(track.length() / 1000, 1), False)[0][:, :2]
        self._watch(self._events(phase, np.pad(points, [(0, 0), (0, 4)])))

    def _events(self, phase: Phase, rows: Rows) -> Events:
        """The rows begin with u, v, g, h, f and the sense."""
        events = np.zeros(len(rows), EVENT)
        events["x"], events["y"] = self._grid.to_world(rows[:, 0], rows[:, 1])
        events["g"], events["h"], events["f"] = rows[:, 2:5].T * self._grid.resolution
        events["sense"], events["phase"] = rows[:, 5], phase
        return events
