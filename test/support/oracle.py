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
TIP = 1e-3  # cells at each end of a path, which may lie on the boundary of a closed cell


def without_specks(unknown, resolution):
    """The unknown cells that the whole body keeps off."""
    longest = max(0.15 / resolution + 1e-6, 2)  # ROS rounds a resolution to 32 bits
    patches = ndimage.label(unknown, np.ones((3, 3)))[0]
    sides = [max(s.stop - s.start for s in box) for box in ndimage.find_objects(patches)]
    return (np.array([0, *sides]) > longest)[patches]


class Oracle:
    def __init__(self, grid, config):
        self.grid, self.config = grid, config
        self.occupied = grid.data >= config.occupied_threshold
        self.unknown = (grid.data == -1) & (not config.allow_unknown)
        self.forbidden = self.unknown | ((grid.data >= config.inscribed_threshold) & ~self.occupied)
        self.unknown_space = without_specks(self.unknown, grid.resolution)
        self.clearance = Clearance(grid, self.occupied)
        self._to_unknown = Clearance(grid, self.unknown_space)
        self._to_closed = Clearance(grid, self.forbidden)

    def from_edge(self, points):
        """The least distance in metres along a polyline, which is negative off the map."""
        u, v = self.grid.to_grid(*np.asarray(points, float)[:, :2].T)
        height, width = self.occupied.shape
        return np.min([u, v, width - u, height - v]) * self.grid.resolution

    def from_unknown(self, points):
        """The same from unknown space and the edge, where these bind the whole body."""
        if self.config.allow_unknown:
            return math.inf
        return min(self._to_unknown.of(points), self.from_edge(points))

    def from_closed(self, points):
        """The same from all that the robot's centre may not touch."""
        return min(self._to_closed.of(points), self.from_edge(points))

    @cached_property
    def blocked(self):
        radius = self.config.robot_radius / self.grid.resolution
        reach = min(math.ceil(radius) + 1, max(self.occupied.shape))
        solid = self.occupied | self.unknown_space
        padded = np.pad(solid, reach, constant_values=not self.config.allow_unknown)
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
        """The nearest, for a point that is off the map."""
        u, v = self.grid.to_grid(point[0], point[1])
        return self._cell_at(u, v)

    def _cell_at(self, u, v):
        sides = zip((v, u), self.occupied.shape, strict=True)
        return tuple(min(max(math.floor(at + 1e-7), 0), side - 1) for at, side in sides)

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
                    row, column = self._cell_at(*a + (begin + end) / 2 * (b - a))
                    yield row, column, length * self.grid.resolution

    def cost(self, points):
        return sum(self.weights[row, column] * size for row, column, size in self.stretches(points))

    def is_safe(self, points, slack=1e-6):
        """Promise 1. `slack` is in cells; a negative one asks for room to spare."""
        points, slack = np.asarray(points, float)[:, :2], slack * self.grid.resolution
        clear = self.clearance.of(points)
        if clear <= 0 or min(clear, self.from_unknown(points)) < self.config.robot_radius - slack:
            return False
        if slack < 0:
            return self.from_closed(points) > -slack
        return any(self.from_closed(inner) > 0 for inner in self._without_tips(points))

    def _without_tips(self, points):
        """The polyline, a little shorter. For one of no length, the points just around it."""
        tip = TIP * self.grid.resolution
        along = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
        if along[-1] <= 2 * tip:
            return points[0] + tip * np.array([[(1, 0.3)], [(-0.3, 1)], [(-1, -0.3)], [(0.3, -1)]])
        kept = np.unique(along.clip(tip, along[-1] - tip))
        return [np.column_stack([np.interp(kept, along, axis) for axis in points.T])]


def _whole(low, high):
    return range(math.ceil(low), math.floor(high) + 1)
