"""One version of a map, inflated. It never changes, so a plan reads one whole map."""

import weakref
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Poll
from planner_node.concurrency.prepared import Prepared
from planner_node.concurrency.threads import for_each
from planner_node.costs.change import Change, change_between
from planner_node.costs.cost_grid import CostGrid
from planner_node.costs.inflation import COST_OF_LEVEL, Inflation
from planner_node.costs.kinds import INSCRIBED, OBSTACLE, OUTSIDE, TOO_NEAR, ZONE
from planner_node.costs.regions import Regions
from planner_node.costs.rule_plane import RulePlane
from planner_node.costs.stamps import MAX_STAMP_REACH, stamps_for
from planner_node.costs.terrain import Terrain
from planner_node.costs.uniformity import MAX_UNIFORM_RADIUS, measure_uniformity
from planner_node.maps.occupancy import OccupancyMap
from planner_node.maps.revision import Revision
from planner_node.maps.windows import Window
from planner_node.rules.keepout import Keepout
from planner_node.rules.site import SiteRules

TILE = 256  # cells; the heap of each thread keeps as much memory as scipy needs for one tile
ANY_FLAG = 127


def terrain_of(grid: OccupancyMap, inflation: Inflation, keepout: Keepout | None) -> Terrain:
    mask = None if keepout is None else keepout.values
    return Terrain(grid.data, inflation.kind_of_value, inflation.speck_side, mask)


class Costmap:
    """`flags` (0 where free) and `levels` of soft cost, indexed like the map's data.

    Closed zones count as obstacles, and the other `rules` are in `rule_plane`. With a `basis`,
    which is an earlier costmap and its `change_to` this one, only the change is inflated; the
    result is the same.
    """

    def __init__(
        self,
        grid: OccupancyMap,
        inflation: Inflation,
        keepout: Keepout | None = None,
        rules: SiteRules | None = None,
        basis: "tuple[Costmap, Change] | None" = None,
    ) -> None:
        self.grid: OccupancyMap = grid
        self.inflation: Inflation = inflation
        self.keepout: Keepout | None = keepout
        self.rules: SiteRules | None = rules
        self._whole: Window = Window.whole(grid.data.shape)
        self._regions_through_unknown: Prepared[Regions] = Prepared()
        if keepout is not None and (basis is None or keepout is not basis[0].keepout):
            keepout.filled(keepout.extent)
        self.terrain = terrain_of(grid, inflation, keepout)
        # Whether it was made from an earlier one that covered the very same floor.
        self.is_update: bool = basis is not None and basis[1].old == self._whole
        self._basis = basis and (weakref.ref(basis[0]), basis[1])
        self.regions: Regions
        if basis is None:
            self._inflate_whole()
        else:
            self._inflate_change(*basis)

    def change_to(
        self, grid: OccupancyMap, inflation: Inflation, keepout: Keepout | None
    ) -> Change | None:
        """None if their costmap is better made from nothing."""
        if inflation is not self.inflation and inflation != self.inflation:
            return None
        change = change_between(self.grid, self.keepout, grid, keepout)
        if change is None or inflation.reach <= MAX_STAMP_REACH:
            return change
        return change if change.area(inflation.reach) <= grid.data.size else None

    def change_since(self, old: "Costmap") -> Change | None:
        """The `change_to` this one of any earlier costmap."""
        if self._basis and self._basis[0]() is old:
            return self._basis[1]
        return old.change_to(self.grid, self.inflation, self.keepout)

    def changes_since(self, old: "Costmap") -> Sequence[Window]:
        """Windows that hold every flag and level that differs from those of a like costmap."""
        if self._revision.follows(old._revision):
            return self._changed
        change = self.change_since(old)
        return self._touched_by(change) if change and change.old == self._whole else [self._whole]

    def rule_changes_since(self, old: "Costmap") -> Sequence[Window]:
        """The same for what the zones and the speed mask say of each cell."""
        if self.rules is old.rules:
            return []
        return self._repainted if self._revision.follows(old._revision) else [self._whole]

    def is_like(self, other: "Costmap") -> bool:
        """Whether equal cells in the two have the same number and the same cost."""
        same_penalty = self.inflation.cost_penalty == other.inflation.cost_penalty
        return same_penalty and self._whole == other._whole

    def soft_cost(self) -> NDArray[np.float64]:
        return COST_OF_LEVEL[self.levels]

    def regions_through_unknown(self, poll: Poll) -> Regions:
        """The regions as they would be with `allow_unknown`. Only a failure's message asks."""
        if not self.inflation.speck_side:
            return self.regions
        return self._regions_through_unknown.get(
            self.grid, lambda _: Regions(self.flags, OBSTACLE | ZONE | INSCRIBED | TOO_NEAR), poll
        )

    def _inflate_whole(self) -> None:
        self._changed: Sequence[Window] = [self._whole]
        self._repainted: Sequence[Window] = [self._whole]
        self.rule_plane: RulePlane | None = RulePlane(self.rules) if self.rules else None
        self._hold(_blank_planes(self._whole))
        tiles = self._tiles(self._whole)
        for_each(tiles, self._inflate)
        # These read across tiles, so they come after.
        if self.rule_plane:
            self.rule_plane.measure_sides(self.flags)
        for_each(tiles, lambda tile: measure_uniformity(self.cells, self.uniform_radius, tile))
        self.regions = Regions(self.flags, ANY_FLAG)

    def _inflate_change(self, previous: "Costmap", change: Change) -> None:
        whole, self._changed = self._whole, self._touched_by(change)
        old, rules = previous.rule_plane, self.rules
        fits = old and rules and old.fits(rules)
        basis = (old, Change(change.old, self._changed)) if old and fits else None
        plane = self.rule_plane = RulePlane(rules, basis) if rules else None
        self._repainted = plane.repainted if plane else []
        if old and not basis:  # its rules may have been anywhere
            self._repainted = [whole]

        def remeasured(windows: Sequence[Window]) -> list[Window]:
            grown = [window.grown(MAX_UNIFORM_RADIUS) & whole for window in windows]
            return [whole] if whole in grown else grown

        if self.is_update:
            at_most = remeasured(
                [*self._changed, *self._repainted, *(plane.scanned if plane else ())]
            )
            self._hold(previous._revision.successor([window.moved(1, 1) for window in at_most]))
        else:
            self._hold(_blank_planes(whole))
            change.carry_over(previous._planes, self._planes)
        for window in self._changed:
            self._stamp(window)
        sides = plane.measure_sides(self.flags) if plane else []
        for window in remeasured([*self._changed, *self._repainted, *sides]):
            measure_uniformity(self.cells, self.uniform_radius, window)
        old_regions = previous.regions if self.is_update else None
        self.regions = Regions(self.flags, ANY_FLAG, old_regions, self._changed)

    def _touched_by(self, change: Change) -> list[Window]:
        """Windows that hold every flag and level that a change bears on."""
        # A new cell may make or unmake a speck, and so bear on cells that are farther off.
        reach = self.inflation.reach + self.inflation.speck_side
        grown = (window.grown(reach) & self._whole for window in change.windows)
        return [window for window in grown if not window.is_empty]

    def _hold(self, revision: Revision) -> None:
        self._revision: Revision = revision
        self.bordered: NDArray[np.uint8] = revision.array
        planes = self._planes = self.bordered[:, 1:-1, 1:-1]
        self.flags: NDArray[np.uint8] = planes[0]
        self.levels: NDArray[np.uint8] = planes[1]
        self.uniform_radius: NDArray[np.uint8] = planes[2]
        plane, penalty = self.rule_plane, self.inflation.cost_penalty
        rules = (plane.bordered, plane.rules.one_way) if plane else ()
        self.cells: CostGrid = CostGrid(self.bordered, penalty, *rules)

    def _tiles(self, window: Window) -> list[Window]:
        return list(window.tiles(max(TILE, 2 * self.inflation.reach)))

    def _inflate(self, window: Window) -> None:
        context = window.grown(self.inflation.reach)
        flags, levels = self.inflation.apply(*self.terrain.read(context))
        self.flags[window] = flags[window.within(context)]
        self.levels[window] = levels[window.within(context)]

    def _stamp(self, window: Window) -> None:
        stamps = stamps_for(self.inflation)
        if stamps is None:
            for_each(self._tiles(window), self._inflate)
        else:
            kinds, values = self.terrain.read(window.grown(self.inflation.reach))
            stamps.apply(kinds, values, self.flags[window], self.levels[window])


def _blank_planes(whole: Window) -> Revision:
    """A border of impassable cells spares the kernels every bounds check."""
    bordered = np.zeros((3, *whole.grown(1).shape), np.uint8)
    bordered[0, 0] = bordered[0, -1] = bordered[0, :, 0] = bordered[0, :, -1] = OUTSIDE
    return Revision(bordered)
