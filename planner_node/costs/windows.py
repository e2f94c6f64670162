"""Rectangles of cells, so that whole-map work can be done in parts and on several cores."""

from collections.abc import Iterator, Sequence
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

    @property
    def is_empty(self) -> bool:
        return any(axis.start >= axis.stop for axis in self)

    def grown(self, cells: int) -> "Window":
        return Window(*(slice(axis.start - cells, axis.stop + cells) for axis in self))

    def moved(self, rows: int, columns: int) -> "Window":
        return Window(
            slice(self.rows.start + rows, self.rows.stop + rows),
            slice(self.columns.start + columns, self.columns.stop + columns),
        )

    def within(self, outer: "Window") -> "Window":
        """The same cells, counted from the corner of `outer`."""
        return self.moved(-outer.rows.start, -outer.columns.start)

    def __and__(self, other: "Window") -> "Window":
        pairs = zip(self, other, strict=True)
        return Window(*(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs))

    def around(self, marked: NDArray[np.bool_]) -> "Window | None":
        """The least window that holds every marked cell of this one."""
        part = marked[self]
        if not part.any():
            return None
        rows, columns = np.flatnonzero(part.any(axis=1)), np.flatnonzero(part.any(axis=0))
        tight = Window(slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1))
        return tight.moved(self.rows.start, self.columns.start)

    def tiles(self, side: int) -> Iterator["Window"]:
        for row in range(self.rows.start, self.rows.stop, side):
            for column in range(self.columns.start, self.columns.stop, side):
                yield self & Window(slice(row, row + side), slice(column, column + side))
