"""Rectangles of cells, so that whole-map work can be done in parts and on several cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

MAX_THREADS = 4


class Window(NamedTuple):
    """Indexes a 2-D array directly. Its slices have explicit bounds."""

    rows: slice
    columns: slice

    @classmethod
    def whole(cls, shape: Sequence[int]) -> "Window":
        return cls(slice(0, shape[0]), slice(0, shape[1]))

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


def for_each(parts: Sequence[T], work: Callable[[T], None]) -> None:
    """Threads suffice, since scipy, numpy and the kernels release the GIL."""
    if len(parts) == 1:
        work(parts[0])
    elif parts:
        with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
            list(pool.map(work, parts))
