"""The documented rules, worked out the slow and obvious way, with none of the planner's code."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from planner_node.bench.clearance import Clearance

EDGE = 1e-9  # cells: distances that are equal on paper


class Oracle:
    def __init__(self, grid, config):
        self.grid, self.config = grid, config
        self.occupied = grid.data >= config.occupied_threshold
        self.unknown = (grid.data == -1) & (not config.allow_unknown)
        self.forbidden = self.unknown | ((grid.data >= config.inscribed_threshold) & ~self.occupied)
        self.clearance = Clearance(grid, self.occupied)

    @cached_property
    def blocked(self):
        radius = self.config.robot_radius / self.grid.resolution
        reach = min(math.ceil(radius) + 1, max(self.occupied.shape))
        padded = np.pad(self.occupied, reach)
        height, width = self.occupied.shape
        blocked = self.occupied.copy()
        for row, column in np.ndindex(2 * reach + 1, 2 * reach + 1):
            gaps = (max(abs(offset - reach) - 0.5, 0) for offset in (row, column))
            if math.hypot(*gaps) < radius - EDGE:
                blocked |= padded[row : row + height, column : column + width]
        return blocked

    @cached_property
    def free(self):
        return ~self.blocked & ~self.forbidden

    @cached_property
    def regions(self):
        return ndimage.label(self.free)[0]

    @cached_property
    def soft_cost(self):
        config, data, resolution = self.config, self.grid.data, self.grid.resolution
        cost = np.where(data == -1, 50, data) * 2.5
        repelling = np.argwhere(self.occupied | self.unknown)
        if len(repelling):
            radius = config.robot_radius
            reach = (radius + config.inflation_margin) / resolution + 2
            cells = np.argwhere(np.ones(data.shape))
            distance = cKDTree(repelling).query(cells, distance_upper_bound=reach)[0]
            distance = np.minimum(distance, reach).reshape(data.shape)
            beyond = (distance - 0.5 + EDGE) * resolution - radius
            falling = 250 * np.exp(-config.cost_scaling_factor * np.maximum(beyond, 0))
            near = np.select([beyond < 0, beyond < config.inflation_margin], [2500, falling])
            cost = np.maximum(cost, near)
        return np.rint(cost) / 250

    @cached_property
    def weights(self):
        return 1 + self.config.cost_penalty * self.soft_cost

    @cached_property
    def graph(self):
        free, weights = np.pad(self.free, 1), np.pad(self.weights, 1)
        rows, columns = np.nonzero(free)
        edges = []
        for up, right in [(0, 1), (1, 0), (1, 1), (1, -1)][: self.config.connectivity // 2]:
            open_ = free[rows + up, columns + right] & free[rows + up, columns]
            open_ &= free[rows, columns + right]
            a, b = (rows[open_], columns[open_]), (rows[open_] + up, columns[open_] + right)
            cost = math.hypot(up, right) * self.grid.resolution * (weights[a] + weights[b]) / 2
            edges.append((cost, *(np.ravel_multi_index(end, free.shape) for end in (a, b))))
        cost, a, b = map(np.concatenate, zip(*edges, strict=True))
        return sparse.csr_matrix((cost, (a, b)), shape=(free.size, free.size))

    def optima(self, start):
        """The optimal grid cost from a cell (row, column) to every cell."""
        shape = np.add(self.free.shape, 2)
        source = np.ravel_multi_index(np.add(start, 1), shape)
        return dijkstra(self.graph, directed=False, indices=source).reshape(shape)[1:-1, 1:-1]

    def centre(self, row, column):
        return self.grid.to_world(column + 0.5, row + 0.5)

    def cell(self, point):
        u, v = self.grid.to_grid(point[0], point[1])
        return math.floor(v + 1e-7), math.floor(u + 1e-7)

    def stretches(self, points):
        """Row, column and length in metres of each stretch of a polyline within one cell."""
        in_cells = np.column_stack(self.grid.to_grid(*np.asarray(points, float)[:, :2].T))
        for a, b in pairwise(in_cells):
            cuts = [0.0, 1.0]
            for axis in (0, 1):
                low, high = sorted((a[axis], b[axis]))
                if high - low > 1e-7:
                    cuts += [(line - a[axis]) / (b[axis] - a[axis]) for line in _whole(low, high)]
            for begin, end in pairwise(sorted(cuts)):
                if (length := (end - begin) * math.dist(a, b)) > 1e-6:
                    column, row = np.floor(a + (begin + end) / 2 * (b - a) + 1e-7).astype(int)
                    yield row, column, length * self.grid.resolution

    def cost(self, points):
        return sum(self.weights[row, column] * size for row, column, size in self.stretches(points))

    def is_safe(self, points, slack=1e-6):
        """Promise 1. `slack` is in cells; a negative one asks for room to spare."""
        height, width = self.free.shape
        cells = [self.cell(point) for point in points] + [s[:2] for s in self.stretches(points)]
        if not all(0 <= row < height and 0 <= column < width for row, column in cells):
            return False
        least = self.config.robot_radius - slack * self.grid.resolution
        clear = self.clearance.of(points)
        return clear > 0 and clear >= least and not any(self.forbidden[cell] for cell in cells)


def _whole(low, high):
    return range(math.ceil(low), math.floor(high) + 1)
