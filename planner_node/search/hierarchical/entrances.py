"""The entrances of one cluster: cells on its sides at which a long path may leave it."""

import cython
from cython.cimports.planner_node.costs.cost_grid import CostGrid, cell_at

SPACING = cython.declare(cython.int, 8)  # cells between entrances on open floor
SHUT = cython.declare(cython.double, 1e9)  # dearer than any crossing


def entrances(grid: CostGrid, rows: slice, columns: slice) -> list:
    """Their cell numbers. The cluster next door chooses the cells that face them."""
    height: cython.int = rows.stop - rows.start
    width: cython.int = columns.stop - columns.start
    stride: cython.int = grid.stride
    corner: cython.int = cell_at(grid, rows.start, columns.start)
    found = on_side(grid, corner, 1, width, -stride)
    found += on_side(grid, corner + (height - 1) * stride, 1, width, stride)
    found += on_side(grid, corner, stride, height, -1)
    found += on_side(grid, corner + width - 1, stride, height, 1)
    return sorted(set(found))


@cython.cfunc
def on_side(
    grid: CostGrid, first: cython.int, along: cython.int, length: cython.int, out: cython.int
) -> list:
    """Evenly spaced ones, and one in each dip of the cost that has none, so in every gap."""
    found = []
    before: cython.double = SHUT
    begin: cython.int = 0
    while begin < length:
        # A stretch over which crossing costs the same.
        cost: cython.double = crossing(grid, first + begin * along, out)
        end: cython.int = begin + 1
        while end < length and crossing(grid, first + end * along, out) == cost:
            end += 1
        after: cython.double = crossing(grid, first + end * along, out) if end < length else SHUT
        if cost < SHUT:
            places = [place for place in range(begin, end) if place % SPACING == SPACING // 2]
            if not places and before > cost < after:
                places = [(begin + end) // 2]
            found += [first + place * along for place in places]
        before, begin = cost, end
    return found


@cython.cfunc
@cython.exceptval(check=False)
def crossing(grid: CostGrid, cell: cython.int, out: cython.int) -> cython.double:
    if grid.flags[cell] or grid.flags[cell + out]:
        return SHUT
    return grid.weight[grid.levels[cell]] + grid.weight[grid.levels[cell + out]]
