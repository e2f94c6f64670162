"""The memory of a search, reused from one request to the next. One thread uses it at a time."""

import mmap
from contextlib import suppress

import cython
import numpy as np
from cython.cimports.libc.limits import UINT_MAX
from cython.cimports.planner_node.search.core.bucket_queue import BucketQueue
from cython.cimports.planner_node.search.core.open_list import OpenList
from cython.cimports.planner_node.search.core.workspace import CellState, is_reached


class Workspace:
    def __init__(self, capacity: int) -> None:
        """For any cost grid of up to `capacity` cells."""
        self.capacity = capacity
        self.open_list, self.buckets = OpenList(), BucketQueue()
        self.renew()

    def costs(self, cells: cython.int[::1]) -> np.ndarray:
        """Their g in the last search; -1 for those that it did not reach."""
        array = np.empty(cells.shape[0], np.int64)
        costs: cython.longlong[::1] = array
        for index in range(cells.shape[0]):
            costs[index] = self.cells[cells[index]].g if is_reached(self, cells[index]) else -1
        return array

    def cost(self, cell: cython.int) -> int:
        """The same for one cell."""
        return self.cells[cell].g if is_reached(self, cell) else -1

    def partner(self) -> object:
        """Another, for a search that runs from both ends."""
        if self.second is None:
            self.second = Workspace(self.capacity)
        return self.second

    def dearest(self) -> int:
        """The largest g of the last search."""
        largest: cython.longlong = 0
        cell: cython.int
        with cython.nogil:
            for cell in range(self.capacity):
                if is_reached(self, cell):
                    largest = max(largest, self.cells[cell].g)
        return largest

    def expect_wide_searches(self) -> None:
        """Huge pages speed those up. A narrow search would wait for far more than it uses."""
        with suppress(AttributeError, OSError):  # not every system has them
            self.pages.madvise(mmap.MADV_HUGEPAGE)

    def touch(self) -> None:
        """Claim all of the memory now, so that no search waits for the system to find it."""
        self.expect_wide_searches()
        np.frombuffer(self.pages, np.uint8)[:: mmap.PAGESIZE] = 0

    def begin_search(self, tags: cython.uint) -> cython.int:
        if self.next_mark > UINT_MAX - 2 * tags:
            self.renew()
        self.first_mark = self.next_mark
        self.next_mark += 2 * tags
        return 0

    def renew(self) -> cython.int:
        # The system hands out zeroed pages as they are touched, so only searched areas cost memory.
        try:
            size = cython.sizeof(CellState) * cython.cast(cython.size_t, self.capacity)
            self.pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        except OSError:
            raise MemoryError from None
        memory: cython.uchar[::1] = self.pages
        self.cells = cython.cast(cython.pointer(CellState), cython.address(memory[0]))
        self.next_mark = 2
        return 0
