"""Each cell's cost from each landmark, side by side so that one cache line gives its bound."""

import cython
import numpy as np
from cython.cimports.planner_node.costs.cost_grid import CostGrid
from cython.cimports.planner_node.search.workspace import Workspace, is_reached


class LandmarkTable:
    def __init__(self, rows: slice, columns: slice, landmarks: int, dearest: int) -> None:
        """For the cells of a window of the map, and costs of up to `dearest`."""
        shape = rows.stop - rows.start, columns.stop - columns.start, landmarks
        self.distances = np.zeros(shape, np.int32)
        self.bottom, self.left = rows.start + 1, columns.start + 1
        self.shift = max(dearest.bit_length() - 31, 0)

    def fill(self, landmark: cython.int, grid: CostGrid, workspace: Workspace) -> None:
        """Take one landmark's costs from a workspace that has just searched the whole region."""
        row: cython.int
        column: cython.int
        with cython.nogil:
            for row in range(self.distances.shape[0]):
                for column in range(self.distances.shape[1]):
                    cell: cython.int = (row + self.bottom) * grid.stride + column + self.left
                    if is_reached(workspace, cell):
                        self.distances[row, column, landmark] = cython.cast(
                            cython.int, workspace.cells[cell].g >> self.shift
                        )
