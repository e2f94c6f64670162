"""The newest map and keepout mask, and what is worked out from them once they are asked for."""

import threading
from typing import NamedTuple

from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.maps.keepout import Keepout
from planner_node.maps.occupancy import OccupancyMap
from planner_node.search.choice import Guidance, wants_landmarks
from planner_node.search.clusters import Clusters
from planner_node.search.landmarks import Landmarks
from planner_node.search.pool import WorkspacePool

SMALL_MAP = 2**16  # cells; searching all of them takes about a millisecond, so it gets no landmarks


class Snapshot(NamedTuple):
    """All that one plan reads."""

    config: PlannerConfig
    costmap: Costmap
    bare: Costmap  # without the keepout mask; the same object when there is none
    landmarks: Landmarks | None
    clusters: Clusters | None

    @property
    def guidance(self) -> Guidance:
        return self.landmarks.table if self.landmarks else self.clusters


class Layers:
    """Assigning `grid`, `keepout` or `config` never waits, whatever other threads are doing."""

    _snapshot: Snapshot | None = None

    def __init__(self, grid: OccupancyMap | None) -> None:
        self.grid = grid
        self.keepout: Keepout | None = None
        self.config = PlannerConfig()
        self.workspaces = WorkspacePool()
        self._updating = threading.Lock()
        self._sources: tuple[object, ...] = ()

    def __del__(self) -> None:
        self._abandon_landmarks()

    def snapshot(self, own_landmarks: bool = False) -> Snapshot:
        """An earlier map's landmarks serve while they hold, unless `own_landmarks` is asked for."""
        with self._updating:
            sources = grid, keepout, config = self.grid, self.keepout, self.config
            if grid is None:
                raise PlanningError(Reason.NO_MAP, "there is no map yet")
            old = self._snapshot
            # Tuples compare by identity first, so this costs nothing while all stays the same.
            if old is not None and sources == self._sources:
                if not own_landmarks:
                    return old
                masked, bare = old.costmap, old.bare
            else:
                masked = bare = _refreshed(old and old.bare, grid, config)
                if keepout is not None:
                    merged = keepout.over(grid, config.occupied_threshold, config.robot_radius)
                    masked = _refreshed(old.costmap if old else bare, merged, config)
            landmarks = self._landmarks_for(masked, config, own_landmarks)
            clusters = self._clusters_for(masked) if config.algorithm == "hierarchical" else None
            self._snapshot = Snapshot(config, masked, bare, landmarks, clusters)
            self._sources = sources
            return self._snapshot

    def _landmarks_for(
        self, costmap: Costmap, config: PlannerConfig, own: bool
    ) -> Landmarks | None:
        wanted = wants_landmarks(config) and costmap.flags.size > SMALL_MAP
        weighted = config.algorithm != "jps"
        old = self._snapshot.landmarks if self._snapshot else None
        usable = wanted and old is not None and old.weighted == weighted
        if old and usable and (old.costmap is costmap or (not own and old.hold_for(costmap))):
            return old
        self._abandon_landmarks()
        return Landmarks(costmap, weighted, self.workspaces) if wanted else None

    def _clusters_for(self, costmap: Costmap) -> Clusters:
        old = self._snapshot.clusters if self._snapshot else None
        return old if old and old.costmap is costmap else Clusters(costmap, self.workspaces, old)

    def _abandon_landmarks(self) -> None:
        if self._snapshot is not None and self._snapshot.landmarks is not None:
            self._snapshot.landmarks.abandon()


def _refreshed(old: Costmap | None, grid: OccupancyMap, config: PlannerConfig) -> Costmap:
    if old is not None and old.grid is grid and old.suits(config):
        return old
    return Costmap(grid, config, old)
