"""Versions of a large array, each made at the cost of what has changed."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.windows import Window


class Revision:
    """One version. Its maker fills `array`, and after that nobody writes to it.

    Two blocks of memory take turns. The next version goes into that of the one before this, if
    nobody can still read it, and so only this one's `changes` need copying.
    """

    def __init__(self, memory: NDArray[Any]) -> None:
        # Every view of `array` refers to it and not to `memory`, so it lives while any reader does.
        self.array: NDArray[Any] = np.asarray(memory.data)
        self.changes: Sequence[Window] = ()  # in the last two axes
        self._parent: weakref.ref[NDArray[Any]] | None = None
        # Lists, since only one successor may take each, and `pop` is atomic.
        self._memory = [memory]
        self._spare: list[NDArray[Any]] = []

    def successor(self, changes: Sequence[Window]) -> "Revision":
        """A copy, in which the caller is to change only these windows."""
        if self._parent and self._parent() is None and (spare := _taken(self._spare)):
            memory = spare[0]
            for rows, columns in self.changes:
                memory[..., rows, columns] = self.array[..., rows, columns]
        else:
            memory = self.array.copy()
        self._spare.clear()
        new = Revision(memory)
        new.changes, new._parent = changes, weakref.ref(self.array)
        new._spare = _taken(self._memory)
        return new

    def follows(self, other: "Revision") -> bool:
        """Whether `changes` holds all that differs from the other."""
        return self._parent is not None and self._parent() is other.array


def _taken(holder: list[NDArray[Any]]) -> list[NDArray[Any]]:
    try:
        return [holder.pop()]
    except IndexError:
        return []
