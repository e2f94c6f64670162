"""One version of a map, inflated. It never changes, so a plan reads one whole map."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from planner_node.config import PlannerConfig
from planner_node.costs.bit_planes import bit_planes
from planner_node.costs.cost_grid import CostGrid
from planner_node.costs.inflation import (
    COST_OF_LEVEL,
    FORBIDDEN_UNKNOWN,
    OBSTACLE,
    OUTSIDE,
    TOO_NEAR,
    Inflation,
)
from planner_node.costs.regions import Regions
from planner_node.costs.uniformity import MAX_ROOM, uniform_room
from planner_node.costs.windows import Window, for_each
from planner_node.maps.occupancy import MAX_CELLS, OccupancyMap

TILE = 512
WHOLE_CELL = 1e-3  # an origin's shift counts as whole cells within this


class Costmap:
    """`flags` (0 where free) and `levels` of soft cost, indexed like the map's data.

    With `previous`, only what differs from it is inflated; the result is the same.
    """

    def __init__(
        self, grid: OccupancyMap, config: PlannerConfig, previous: "Costmap | None" = None
    ) -> None:
        self.grid: OccupancyMap = grid
        self.inflation: Inflation = Inflation.of(config, grid.resolution)
        self.cost_penalty = config.cost_penalty
        self._whole: Window = Window.whole(grid.data.shape)

        # A border of impassable cells spares the kernels every bounds check.
        height, width = grid.data.shape
        self.bordered = bordered = np.zeros((3, height + 2, width + 2), np.uint8)
        bordered[0, [0, -1]] = bordered[0, :, [0, -1]] = OUTSIDE
        self._layers: NDArray[np.uint8] = bordered[:, 1:-1, 1:-1]
        self.flags, self.levels, self.room = self._layers

        stale = tiles = list(self._whole.tiles(max(TILE, 2 * self.inflation.reach)))
        old_regions = None
        if previous is not None and (shift := self._shift_from(previous)):
            stale = self._reuse(previous, shift, tiles)
            if shift == (0, 0) and previous._whole == self._whole:
                old_regions = previous.regions
        for_each(stale, self._inflate)
        for_each(stale, self._measure_room)  # it reads across tiles, so it waits for all of them

        barriers = OBSTACLE | TOO_NEAR | FORBIDDEN_UNKNOWN
        self.regions: Regions = Regions(self.flags, barriers, old_regions, stale)
        self.weights = 1 + config.cost_penalty * COST_OF_LEVEL
        self.cells = CostGrid(bordered, self.weights, self.inflation.radius)

    def suits(self, config: PlannerConfig) -> bool:
        return (
            config.cost_penalty == self.cost_penalty
            and Inflation.of(config, self.grid.resolution) == self.inflation
        )

    def soft_cost(self) -> NDArray[np.float64]:
        return COST_OF_LEVEL[self.levels]

    def is_like(self, other: "Costmap") -> bool:
        """Whether equal cells in the two have the same number and the same cost."""
        return (self.flags.shape, self.cost_penalty) == (other.flags.shape, other.cost_penalty)

    @cached_property
    def unweighted_cells(self) -> CostGrid:
        return CostGrid(self.bordered, np.ones_like(COST_OF_LEVEL), self.inflation.radius)

    @cached_property
    def bit_planes(self) -> list[NDArray[np.uint8]]:
        return bit_planes(self.bordered[0])

    @cached_property
    def regions_through_unknown(self) -> Regions:
        """The regions as they would be with `allow_unknown`. Only a failure's message asks."""
        if not (self.flags == FORBIDDEN_UNKNOWN).any():
            return self.regions
        return Regions(self.flags, OBSTACLE | TOO_NEAR)

    def _inflate(self, window: Window) -> None:
        context = window.grown(self.inflation.reach) & self._whole
        flags, levels = self.inflation.apply(self.grid.data[context])
        self.flags[window] = flags[window.within(context)]
        self.levels[window] = levels[window.within(context)]

    def _measure_room(self, window: Window) -> None:
        context = window.grown(MAX_ROOM) & self._whole
        room = uniform_room(
            self.flags[context], self.levels[context] if self.cost_penalty else None
        )
        self.room[window] = room[window.within(context)]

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
        self._layers[(..., *shared)] = previous._layers[(..., *source)]

        changed = np.ones(self.grid.data.shape, bool)
        np.not_equal(self.grid.data[shared], previous.grid.data[source], out=changed[shared])
        # Obstacles that were cropped away have left their inflation along that edge.
        height, width = previous.grid.data.shape
        changed[0] |= source.rows.start > 0
        changed[-1] |= source.rows.stop < height
        changed[:, 0] |= source.columns.start > 0
        changed[:, -1] |= source.columns.stop < width

        reach = self.inflation.reach + MAX_ROOM
        causes = ((tile, (tile.grown(reach) & self._whole).around(changed)) for tile in tiles)
        return [cause.grown(reach) & tile for tile, cause in causes if cause]
