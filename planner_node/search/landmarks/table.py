"""Each cell's cost from each landmark, side by side so that one cache line gives its bound.

The fields are declared in table.pxd.
"""

import cython
import numpy as np
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.planner_node.costs.cost_grid import CostGrid
from cython.cimports.planner_node.raster import raster_of
from cython.cimports.planner_node.search.core.workspace import Workspace, is_reached
from cython.cimports.planner_node.search.landmarks.table import nearness_at


class LandmarkTable:
    def __init__(
        self, rows: slice, columns: slice, landmarks: int, dearest: int, is_directed: bool
    ) -> None:
        """For the cells of a window of the map, and costs of up to `dearest`; more is cut to it."""
        self.width, self.count = columns.stop - columns.start, landmarks
        self.array = np.zeros((rows.stop - rows.start, self.width * self.count), np.int32)
        self.nearness = cython.cast(cython.p_int, raster_of(self.array.view(np.uint8)).cells)
        self.bottom, self.left = rows.start + 1, columns.start + 1
        self.shift = max(dearest.bit_length() - 31, 0)
        self.first_inward = self.count // 2 * is_directed
        for landmark in range(self.count):
            self.sign[landmark] = -1 if self.is_inward(landmark) else 1

    def is_inward(self, landmark: int) -> bool:
        return 0 < self.first_inward <= landmark

    def fill(self, landmark: cython.int, grid: CostGrid, workspace: Workspace) -> None:
        """Take one landmark's costs from a workspace that has just searched the whole region."""
        top: cython.int = self.bottom + len(self.array)
        row: cython.int
        column: cython.int
        with cython.nogil:
            for row in range(self.bottom, top):
                for column in range(self.left, self.left + self.width):
                    cell: cython.int = row * grid.stride + column
                    if is_reached(workspace, cell):
                        cost: cython.longlong = workspace.cells[cell].g >> self.shift
                        nearness_at(self, row, column)[landmark] = max(INT_MAX - cost, 1)
