"""What is worked out ahead for a shaped robot on one costmap. A change costs only its own size."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.threads import for_each
from planner_node.config.robot import Robot
from planner_node.costs.costmap import TILE, Costmap
from planner_node.costs.kinds import CLOSED, OUTSIDE, UNKNOWN
from planner_node.maps.revision import Revision
from planner_node.maps.windows import Window
from planner_node.validity.distances import measure_distances

BLOCKED = 255  # as a block's level
# All are cells. A check strides by the clearance, which takes time to measure in proportion to
# its reach. So that is the stride that is wanted, beyond what the body and its soft cost take up.
STRIDE, MAX_REACH, BASE_REACH = 16, 96, 24
QUICK_TO_MEASURE = 2**18  # a few milliseconds
BLOCKS_ACROSS_BODY = 3  # so that a door which the body passes holds a whole block

Clearances = tuple[NDArray[np.uint8], float]  # each cell's, and their unit in cells


class ClearanceField:
    """How far each cell is from what the body must not touch, and from the cells that are closed
    to the base point. The map's edge is left out, since it has no soft cost.

    `blocks` are the map at a coarser resolution, with a border: each has its cells' least level.
    """

    def __init__(
        self, costmap: Costmap, robot: Robot, previous: "ClearanceField | None" = None
    ) -> None:
        self.costmap, self.robot = costmap, robot
        self._whole = whole = Window.whole(costmap.flags.shape)
        body = robot.body
        wanted = min(body.reach + costmap.inflation.margin + STRIDE, MAX_REACH)
        self._reach: int = math.ceil(max(wanted, body.padding + STRIDE))
        self.block_side: int = max(round(2 * body.half_width / BLOCKS_ACROSS_BODY), 1)

        changes = previous.changes_to(costmap, robot) if previous else None
        self._revision: Revision
        if previous is None or changes is None:
            self._revision = Revision(np.empty((2, *whole.shape), np.uint8))
            shape = [-(-side // self.block_side) + 2 for side in whole.shape]
            self.blocks: np.ndarray = np.full(shape, BLOCKED, np.uint8)
            for_each(list(whole.tiles(max(TILE, 2 * self._reach))), self._measure)
        else:
            grown = [window.grown(max(self._reach, BASE_REACH) + 1) & whole for window in changes]
            self._revision = previous._revision.successor(grown)
            self.blocks = previous.blocks.copy()
            for window in grown:
                self._measure(window)
        self.of_body: Clearances = self._revision.array[0], self._reach / 255
        self.of_base: Clearances = self._revision.array[1], BASE_REACH / 255

    def changes_to(self, costmap: Costmap, robot: Robot) -> Sequence[Window] | None:
        """None if the next field is better made from nothing."""
        is_alike = costmap.is_update and costmap.inflation == self.costmap.inflation
        if robot != self.robot or not (is_alike and costmap.is_like(self.costmap)):
            return None
        changes = costmap.changes_since(self.costmap)
        area = sum(window.area(self._reach) for window in changes)
        return changes if area <= min(self._whole.area(), QUICK_TO_MEASURE) else None

    def _measure(self, window: Window) -> None:
        side, costmap = self.block_side, self.costmap
        context = window.grown(max(self._reach, BASE_REACH) + 1)
        kinds, _ = costmap.terrain.read(context)
        planes = (costmap.inflation.solid & ~OUTSIDE, self._reach), (CLOSED, BASE_REACH)
        for plane, (solid, reach) in zip(self._revision.array, planes, strict=True):
            around = window.grown(reach + 1).within(context)
            measure_distances(kinds[around], solid, plane[window], reach)

        blocks = Window(*(slice(axis.start // side, -(-axis.stop // side)) for axis in window))
        cells = Window(*(slice(axis.start * side, axis.stop * side) for axis in blocks))
        levels = np.full(cells.shape, BLOCKED, np.uint8)
        inside = cells & self._whole
        # The middle of the body may pass over a speck.
        is_open = costmap.flags[inside] | UNKNOWN == UNKNOWN
        np.copyto(levels[inside.within(cells)], costmap.levels[inside], where=is_open)
        for _ in range(2):
            levels = levels.reshape(-1, side, levels.shape[1]).min(axis=1).T.copy()
        self.blocks[blocks.moved(1, 1)] = levels
