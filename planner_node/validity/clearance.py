"""What is worked out ahead for a shaped robot on one costmap. A change costs only its own size."""

import math
from collections.abc import Sequence

import numpy as np

from planner_node.concurrency.threads import for_each
from planner_node.costs.costmap import TILE, Costmap
from planner_node.costs.solids import Solids
from planner_node.maps.revision import Revision
from planner_node.maps.windows import Window
from planner_node.planners.shaped.robot import Robot, guard
from planner_node.validity.collision import CollisionChecker

BLOCKED = 255  # as a block's level
BASE_REACH = 24  # cells, up to which the base point's clearance is measured
QUICK_TO_MEASURE = 2**18  # cells


class ClearanceField:
    """`blocks` are the map at a coarser resolution, with a border: each has its cells' least level.

    The clearances are those of the body, and of the base point from where it may not go.
    """

    def __init__(
        self, costmap: Costmap, robot: Robot, previous: "ClearanceField | None" = None
    ) -> None:
        self.costmap, self.robot = costmap, robot
        grid, inflation, zones = costmap.grid, costmap.inflation, costmap.zones
        self._whole = whole = Window.whole(grid.data.shape)
        self._to_body = Solids.to_the_body(grid, zones and zones.filled(whole), inflation)
        self._to_base = Solids.to_the_base_point(grid, inflation)
        wanted = min(robot.reach + inflation.margin + 16, 96)
        self._reach: int = math.ceil(max(wanted, robot.padding + 16))
        self.block_side: int = max(round(robot.half_width * 2 / 3), 1)

        changes = previous.changes_to(costmap, robot) if previous else None
        self._revision: Revision
        if previous is None or changes is None:
            self._revision = Revision(np.empty((2, *whole.shape), np.uint8))
            shape = [-(-side // self.block_side) + 2 for side in whole.shape]
            self.blocks: np.ndarray = np.full(shape, BLOCKED, np.uint8)
            for_each(list(whole.tiles(max(TILE, 2 * self._reach))), self._measure)
        else:
            grown = [window.grown(max(self._reach, BASE_REACH) + 1) & whole for window in changes]
            self._revision, self.blocks = (
                previous._revision.successor(grown),
                previous.blocks.copy(),
            )
            for window in grown:
                self._measure(window)

    def changes_to(self, costmap: Costmap, robot: Robot) -> Sequence[Window] | None:
        """None if the next floor is better made from nothing."""
        if robot != self.robot or not (costmap.is_update and costmap.is_like(self.costmap)):
            return None
        changes = costmap.changes_since(self.costmap)
        area = sum(window.area(self._reach) for window in changes)
        return changes if area <= min(self._whole.area(), QUICK_TO_MEASURE) else None

    def sweeps(self) -> tuple[CollisionChecker, CollisionChecker]:
        """For planning: the body's, and the base point's."""
        robot, margin = self.robot, guard(self.costmap.grid.rounding)
        of_body, of_base = self._revision.array
        return (
            CollisionChecker(
                self._to_body, robot.outline, robot.padding + margin, of_body, self._reach / 255
            ),
            CollisionChecker(self._to_base, [(0, 0)], margin, of_base, BASE_REACH / 255),
        )

    def _measure(self, window: Window) -> None:
        of_body, of_base = self._revision.array
        self._to_body.measure(of_body, window, self._reach, self._reach / 255)
        self._to_base.measure(of_base, window, BASE_REACH, BASE_REACH / 255)

        side, costmap = self.block_side, self.costmap
        blocks = Window(*(slice(axis.start // side, -(-axis.stop // side)) for axis in window))
        cells = Window(*(slice(axis.start * side, axis.stop * side) for axis in blocks))
        levels = np.full(cells.shape, BLOCKED, np.uint8)
        inside = cells & self._whole
        np.copyto(
            levels[inside.within(cells)], costmap.levels[inside], where=costmap.flags[inside] == 0
        )
        for _ in range(2):
            levels = levels.reshape(-1, side, levels.shape[1]).min(axis=1).T.copy()
        self.blocks[blocks.moved(1, 1)] = levels
