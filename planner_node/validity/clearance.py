"""What is worked out ahead for a shaped robot on one costmap. A change costs only its own size."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.threads import for_each
from planner_node.config.robot import Robot
from planner_node.costs.change import Change
from planner_node.costs.costmap import TILE, Costmap
from planner_node.costs.kinds import CLOSED, OUTSIDE, UNKNOWN
from planner_node.costs.terrain import Terrain
from planner_node.maps.differences import differences
from planner_node.maps.revision import Revision
from planner_node.maps.windows import Window, by_tile
from planner_node.validity.distances import measure_distances

BLOCKED = 255  # as a block's level
# All are cells. A check strides by the clearance, which takes time to measure in proportion to
# its reach. So that is the stride that is wanted, beyond what the body and its soft cost take up.
STRIDE, MAX_REACH, BASE_REACH = 16, 96, 24
BLOCKS_ACROSS_BODY = 3  # so that a door which the body passes holds a whole block

Clearances = tuple[NDArray[np.uint8], float]  # each cell's, and their unit in cells


class ClearanceField:
    """How far each cell is from what the body must not touch, and from the cells that are closed
    to the base point. The map's edge is left out, since it has no soft cost.

    `blocks` are the map at a coarser resolution, with a border: each has its cells' least level.
    With a `previous` field only what differs is measured, and the result is the same.
    """

    def __init__(
        self, costmap: Costmap, robot: Robot, previous: "ClearanceField | None" = None
    ) -> None:
        self.costmap, self.robot = costmap, robot
        whole, body = Window.whole(costmap.flags.shape), robot.body
        wanted = min(body.reach + costmap.inflation.margin + STRIDE, MAX_REACH)
        reach = math.ceil(max(wanted, body.padding + STRIDE))
        self.block_side: int = max(round(2 * body.half_width / BLOCKS_ACROSS_BODY), 1)

        old = previous if previous and previous.robot == robot else None
        change = costmap.change_since(old.costmap) if old else None
        body_basis = base_basis = None
        if old and change:
            body_basis, base_basis = (old._body, change), (old._base, change)
        self._body: _Plane = _Plane(costmap, costmap.inflation.solid & ~OUTSIDE, reach, body_basis)
        self._base: _Plane = _Plane(costmap, CLOSED, BASE_REACH, base_basis)
        self.of_body: Clearances = self._body.revision.array, reach / 255
        self.of_base: Clearances = self._base.revision.array, BASE_REACH / 255

        self._blocks: Revision
        if old and change and change.old == whole:
            stale = [each.coarsened(self.block_side) for each in costmap.changes_since(old.costmap)]
            self._blocks = old._blocks.successor([each.moved(1, 1) for each in stale])
        else:  # also if the map has rolled, since blocks are counted from its corner
            blocks = whole.coarsened(self.block_side)
            stale = list(blocks.tiles(TILE))
            self._blocks = Revision(np.full(blocks.grown(1).shape, BLOCKED, np.uint8))
        self.blocks: NDArray[np.uint8] = self._blocks.array
        for window in stale:
            self.blocks[window.moved(1, 1)] = _least_levels(costmap, window, self.block_side)


class _Plane:
    """Each cell's distance from the `solid` kinds of cell, in 255ths of `reach`."""

    def __init__(
        self, costmap: Costmap, solid: int, reach: int, basis: "tuple[_Plane, Change] | None"
    ) -> None:
        self._terrain: Terrain = costmap.terrain
        self._solid, self._reach, self._speck_side = solid, reach, costmap.inflation.speck_side
        self._whole = whole = Window.whole(costmap.flags.shape)
        tiles = by_tile(self._stale(*basis) if basis else [whole], whole, max(TILE, 2 * reach))
        self.revision: Revision
        if basis and basis[1].old == whole:
            self.revision = basis[0].revision.successor([part for parts in tiles for part in parts])
        else:
            self.revision = Revision(np.empty(whole.shape, np.uint8))
            if basis:
                basis[1].carry_over(basis[0].revision.array, self.revision.array)
        for_each(tiles, self._measure)

    def _stale(self, old: "_Plane", change: Change) -> list[Window]:
        """The new cells, and those within reach of one that has become solid or ceased to be."""
        stale, rim = self._whole.outside(change.old & self._whole), self._reach + 1
        # A cell beside a change may have become a speck. Beyond an edge that has moved, the cells
        # that were cropped away are gone, and more or less of the keepout mask is seen.
        beside = self._speck_side + (0 if change.old == self._whole else rim)
        for window in change.windows:
            around = window.grown(beside)
            found = differences(self._solids(around), old._solids(around.within(change.old)))
            stale += [part.out_of(around).grown(rim) for part in found]
        return stale

    def _solids(self, window: Window) -> NDArray[np.uint8]:
        return self._terrain.read(window)[0] & self._solid

    def _measure(self, parts: list[Window]) -> None:
        for part in parts:
            kinds, _ = self._terrain.read(part.grown(self._reach + 1))
            measure_distances(kinds, self._solid, self.revision.array[part], self._reach)


def _least_levels(costmap: Costmap, blocks: Window, side: int) -> NDArray[np.uint8]:
    cells = blocks.refined(side)
    inside = cells & Window.whole(costmap.flags.shape)
    # The middle of the body may pass over a speck.
    is_closed = costmap.flags[inside] | UNKNOWN != UNKNOWN
    levels = np.full(cells.shape, BLOCKED, np.uint8)
    levels[inside.within(cells)] = costmap.levels[inside] | is_closed * np.uint8(BLOCKED)
    for _ in range(2):
        levels = levels.reshape(-1, side, levels.shape[1]).min(axis=1).T.copy()
    return levels
