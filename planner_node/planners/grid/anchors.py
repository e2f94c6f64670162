"""The cell centres from which a search can serve an exact end."""

import cython
from cython.cimports.libc.math import floor, hypot
from cython.cimports.planner_node.costs.cost_grid import CostGrid, cell_at

from planner_node.geometry.poses import Point
from planner_node.validity.model import RobotModel


def anchors(model: RobotModel, point: Point) -> list:
    """Of the four cells around a point on the map, the free ones that a safe segment joins to it.

    Each is (row, column), the nearest first. The robot must be round.
    """
    cells: CostGrid = model.costmap.cells
    u: cython.double = point[0] - 0.5
    v: cython.double = point[1] - 0.5
    left: cython.int = cython.cast(cython.int, floor(u))
    bottom: cython.int = cython.cast(cython.int, floor(v))
    row: cython.int
    column: cython.int
    free = []
    for row in range(bottom, bottom + 2):
        for column in range(left, left + 2):
            if not cells.flags[cell_at(cells, row, column)]:
                free.append((hypot(column - u, row - v), row, column))
    free.sort()
    # The square between four free centres is safe everywhere.
    return [
        (row, column)
        for _, row, column in free
        if len(free) == 4 or model.validator.is_line_clear(point, (column + 0.5, row + 0.5))
    ]
