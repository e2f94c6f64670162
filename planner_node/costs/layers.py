"""The newest map and keepout mask, inflated when someone asks and only if they have changed."""

import threading

from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.maps.keepout import Keepout
from planner_node.maps.occupancy import OccupancyMap


class Layers:
    """Assigning `grid` or `keepout` never waits, whatever other threads are doing."""

    def __init__(self, grid: OccupancyMap | None) -> None:
        self.grid = grid
        self.keepout: Keepout | None = None
        self._inflating = threading.Lock()
        self._sources: tuple[object, ...] = ()
        self._costmaps: tuple[Costmap, Costmap] | None = None

    def costmaps(self, config: PlannerConfig) -> tuple[Costmap, Costmap]:
        """The costmap with the mask, and the one without. With no mask they are one object."""
        with self._inflating:
            grid, keepout = self.grid, self.keepout
            if grid is None:
                raise PlanningError(Reason.NO_MAP, "there is no map yet")
            # Tuples compare by identity first, so this costs nothing while all stays the same.
            if self._costmaps is None or self._sources != (grid, keepout, config):
                old_masked, old_bare = self._costmaps or (None, None)
                masked = bare = _refreshed(old_bare, grid, config)
                if keepout is not None:
                    merged = keepout.over(grid, config.occupied_threshold)
                    masked = _refreshed(old_masked or bare, merged, config)
                self._costmaps = masked, bare
            self._sources = grid, keepout, config
            return self._costmaps


def _refreshed(old: Costmap | None, grid: OccupancyMap, config: PlannerConfig) -> Costmap:
    if old is not None and old.grid is grid and old.suits(config):
        return old
    return Costmap(grid, config, old)
