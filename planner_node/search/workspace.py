"""The memory of a search, reused from one request to the next. One thread uses it at a time."""

import cython
import numpy as np
from cython.cimports.planner_node.search.open_list import OpenList
from cython.cimports.planner_node.search.workspace import CellState

LAST_MARK = 2**32 - 4


class Workspace:
    def __init__(self, capacity: int) -> None:
        """Room for any cost grid of up to `capacity` cells."""
        self.capacity = capacity
        self.open_list = OpenList()
        self.renew()

    def begin_search(self) -> cython.int:
        if self.open_mark >= LAST_MARK:
            self.renew()
        self.open_mark += 2
        self.open_list.clear()
        return 0

    def renew(self) -> cython.int:
        # The system hands out zeroed pages as they are touched, so only searched areas cost memory.
        memory: cython.longlong[:, ::1] = np.zeros((self.capacity, 2), np.int64)
        self.memory = memory
        self.cells = cython.cast(cython.pointer(CellState), cython.address(memory[0, 0]))
        self.open_mark = 0
        return 0
