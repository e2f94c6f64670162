"""Rectangles of cells, so that whole-map work can be done in parts and on several cores."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.poses import Point


class Window(NamedTuple):
    """Indexes a 2-D array directly. Its slices have explicit bounds."""

    rows: slice
    columns: slice

    @classmethod
    def whole(cls, shape: Sequence[int]) -> "Window":
        return cls(slice(0, shape[0]), slice(0, shape[1]))

    @classmethod
    def holding(cls, point: Point) -> "Window":
        """The one cell in which a point (u, v) lies."""
        return cls.whole((1, 1)).moved(int(point[1]), int(point[0]))

    @classmethod
    def spanning(cls, points: Iterable[Point]) -> "Window":
        """The least that holds all of these."""
        us, vs = zip(*points, strict=True)
        return cls(*(slice(math.floor(min(axis)), math.floor(max(axis)) + 1) for axis in (vs, us)))

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self
        return rows.stop - rows.start, columns.stop - columns.start

    def area(self, spread: int = 0) -> int:
        """In cells, as it would be if it were grown by `spread`."""
        height, width = self.shape
        return (height + 2 * spread) * (width + 2 * spread)

    @property
    def is_empty(self) -> bool:
        return min(self.shape) <= 0

    def grown(self, cells: int) -> "Window":
        rows, columns = self
        return Window(
            slice(rows.start - cells, rows.stop + cells),
            slice(columns.start - cells, columns.stop + cells),
        )

    def moved(self, rows: int, columns: int) -> "Window":
        return Window(
            slice(self.rows.start + rows, self.rows.stop + rows),
            slice(self.columns.start + columns, self.columns.stop + columns),
        )

    def within(self, outer: "Window") -> "Window":
        """The same cells, counted from the corner of `outer`."""
        return self.moved(-outer.rows.start, -outer.columns.start)

    def out_of(self, outer: "Window") -> "Window":
        """The inverse of `within`."""
        return self.moved(outer.rows.start, outer.columns.start)

    def coarsened(self, side: int) -> "Window":
        """The squares of `side` cells that it touches, counted in such squares."""
        return Window(*(slice(axis.start // side, -(-axis.stop // side)) for axis in self))

    def refined(self, side: int) -> "Window":
        """The cells of such a window of squares."""
        return Window(*(slice(axis.start * side, axis.stop * side) for axis in self))

    def __and__(self, other: "Window") -> "Window":
        (rows, columns), (other_rows, other_columns) = self, other
        return Window(
            slice(max(rows.start, other_rows.start), min(rows.stop, other_rows.stop)),
            slice(max(columns.start, other_columns.start), min(columns.stop, other_columns.stop)),
        )

    def outside(self, inner: "Window") -> list["Window"]:
        """Up to four strips that make up the rest of this window."""
        rows, columns = self
        strips = (
            Window(slice(rows.start, inner.rows.start), columns),
            Window(slice(inner.rows.stop, rows.stop), columns),
            Window(inner.rows, slice(columns.start, inner.columns.start)),
            Window(inner.rows, slice(inner.columns.stop, columns.stop)),
        )
        return [strip for strip in strips if not strip.is_empty]

    def around(self, marked: NDArray[np.bool_]) -> "Window | None":
        """The least window that holds every marked cell of this one."""
        part = marked[self]
        if not part.any():
            return None
        rows, columns = np.flatnonzero(part.any(axis=1)), np.flatnonzero(part.any(axis=0))
        tight = Window(slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))
        return tight.out_of(self)

    def tiles(self, side: int) -> Iterator["Window"]:
        for row in range(self.rows.start, self.rows.stop, side):
            for column in range(self.columns.start, self.columns.stop, side):
                yield self & Window(slice(row, row + side), slice(column, column + side))


def by_tile(windows: Iterable[Window], whole: Window, side: int) -> list[list[Window]]:
    """For each tile of `whole` that the windows touch, parts of it that hold their cells there.

    However the windows overlap, a tile's parts add up to no more than the tile.
    """
    tiles = defaultdict(list)
    for window in windows:
        if not (window := window & whole).is_empty:
            for tile in window.coarsened(side).refined(side).tiles(side):
                tiles[tile.rows.start, tile.columns.start].append(tile & window)
    return [_joined_if_smaller(parts) for parts in tiles.values()]


def _joined_if_smaller(parts: list[Window]) -> list[Window]:
    axes = zip(*parts, strict=True)
    box = Window(*(slice(min(a.start for a in axis), max(a.stop for a in axis)) for axis in axes))
    return parts if sum(map(Window.area, parts)) < box.area() else [box]
