"""One version of a map, inflated. It never changes, so a plan reads one whole map."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Poll
from planner_node.concurrency.prepared import Prepared
from planner_node.concurrency.threads import for_each
from planner_node.config import PlannerConfig
from planner_node.costs.cost_grid import CostGrid
from planner_node.costs.inflation import (
    COST_OF_LEVEL,
    FORBIDDEN_UNKNOWN,
    OBSTACLE,
    OUTSIDE,
    TOO_NEAR,
    Inflation,
)
from planner_node.costs.keepout import Zones, with_zones
from planner_node.costs.obstacles import Obstacles
from planner_node.costs.regions import Regions
from planner_node.costs.uniformity import MAX_UNIFORM_RADIUS, uniform_radii
from planner_node.costs.windows import Window
from planner_node.maps.occupancy import MAX_CELLS, OccupancyMap

TILE = 256  # cells; the heap of each thread keeps as much memory as scipy needs for one tile
WHOLE_CELL = 1e-3  # an origin's shift counts as whole cells within this


class Costmap:
    """`flags` (0 where free) and `levels` of soft cost, indexed like the map's data.

    Keepout `zones` count as obstacles. With `previous`, only what differs from it is inflated; the
    result is the same.
    """

    def __init__(
        self,
        grid: OccupancyMap,
        config: PlannerConfig,
        zones: Zones | None = None,
        previous: "Costmap | None" = None,
    ) -> None:
        self.grid: OccupancyMap = grid
        self.zones: Zones | None = zones
        self.inflation: Inflation = Inflation.of(config, grid.resolution)
        self.cost_penalty = config.cost_penalty
        self._whole: Window = Window.whole(grid.data.shape)
        self.obstacles = Obstacles(grid, zones and zones.filled(self._whole), self.inflation)

        # A border of impassable cells spares the kernels every bounds check.
        height, width = grid.data.shape
        self.bordered = bordered = np.zeros((3, height + 2, width + 2), np.uint8)
        bordered[0, [0, -1]] = bordered[0, :, [0, -1]] = OUTSIDE
        self._planes: NDArray[np.uint8] = bordered[:, 1:-1, 1:-1]
        self.flags, self.levels, self.uniform_radius = self._planes

        stale = tiles = list(self._whole.tiles(max(TILE, 2 * self.inflation.reach)))
        old_regions = None
        if previous is not None and (shift := self._shift_from(previous)):
            stale = self._reuse(previous, shift, tiles)
            if shift == (0, 0) and previous._whole == self._whole:
                old_regions = previous.regions
        for_each(stale, self._inflate)
        for_each(stale, self._measure_uniformity)  # it reads across tiles, so it comes second

        barriers = OBSTACLE | TOO_NEAR | FORBIDDEN_UNKNOWN
        self.regions: Regions = Regions(self.flags, barriers, old_regions, stale)
        self.weights = 1 + config.cost_penalty * COST_OF_LEVEL
        self.cells = CostGrid(bordered, self.weights)
        self._regions_through_unknown: Prepared[Regions] = Prepared()

    def is_of(self, grid: OccupancyMap, config: PlannerConfig, zones: Zones | None) -> bool:
        """Whether these would give the same costmap."""
        return (
            grid is self.grid
            and zones is self.zones
            and config.cost_penalty == self.cost_penalty
            and Inflation.of(config, self.grid.resolution) == self.inflation
        )

    def soft_cost(self) -> NDArray[np.float64]:
        return COST_OF_LEVEL[self.levels]

    def is_like(self, other: "Costmap") -> bool:
        """Whether equal cells in the two have the same number and the same cost."""
        return (self.flags.shape, self.cost_penalty) == (other.flags.shape, other.cost_penalty)

    def regions_through_unknown(self, poll: Poll) -> Regions:
        """The regions as they would be with `allow_unknown`. Only a failure's message asks."""

        def label(_: object) -> Regions:
            if not (self.flags == FORBIDDEN_UNKNOWN).any():
                return self.regions
            return Regions(self.flags, OBSTACLE | TOO_NEAR)

        return self._regions_through_unknown.get(self.grid, label, poll)

    def _inflate(self, window: Window) -> None:
        context = window.grown(self.inflation.reach) & self._whole
        flags, levels = self.inflation.apply(with_zones(self.grid, self.zones, context))
        self.flags[window] = flags[window.within(context)]
        self.levels[window] = levels[window.within(context)]

    def _measure_uniformity(self, window: Window) -> None:
        context = window.grown(MAX_UNIFORM_RADIUS) & self._whole
        radii = uniform_radii(
            self.flags[context], self.levels[context] if self.cost_penalty else None
        )
        self.uniform_radius[window] = radii[window.within(context)]

    def _shift_from(self, previous: "Costmap") -> tuple[int, int] | None:
        """The row and column of the old origin, or None if no old cell can be reused."""
        old, new = previous.grid, self.grid
        if (previous.inflation, previous.cost_penalty) != (self.inflation, self.cost_penalty):
            return None
        if (old.resolution, old.origin[2]) != (new.resolution, new.origin[2]):
            return None
        u, v = new.to_grid(*old.origin[:2])
        if not (abs(u) < MAX_CELLS and abs(v) < MAX_CELLS):
            return None
        shift = round(v), round(u)
        whole_cells = math.dist((v, u), shift) < WHOLE_CELL
        overlapping = not (previous._whole.moved(*shift) & self._whole).is_empty
        return shift if whole_cells and overlapping else None

    def _reuse(
        self, previous: "Costmap", shift: tuple[int, int], tiles: list[Window]
    ) -> list[Window]:
        """Copy what the maps share, and return the parts of the tiles that are then still wrong."""
        old = previous._whole.moved(*shift)
        shared = old & self._whole
        source = shared.within(old)
        self._planes[(..., *shared)] = previous._planes[(..., *source)]

        changed = np.ones(self.grid.data.shape, bool)
        np.not_equal(self.grid.data[shared], previous.grid.data[source], out=changed[shared])
        if self.zones is not previous.zones:
            before = previous.zones.filled(source)[source] if previous.zones else 0
            changed[shared] |= before != (self.zones.filled(shared)[shared] if self.zones else 0)
        # Obstacles that were cropped away have left their inflation along that edge.
        height, width = previous.grid.data.shape
        changed[0] |= source.rows.start > 0
        changed[-1] |= source.rows.stop < height
        changed[:, 0] |= source.columns.start > 0
        changed[:, -1] |= source.columns.stop < width

        reach = self.inflation.reach + MAX_UNIFORM_RADIUS
        causes = ((tile, (tile.grown(reach) & self._whole).around(changed)) for tile in tiles)
        return [cause.grown(reach) & tile for tile, cause in causes if cause]
