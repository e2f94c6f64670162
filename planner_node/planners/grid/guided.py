"""Theta* that improves a guide: the corners of a safe path. Its result is never dearer."""

import cython
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.planner_node.costs.cost_grid import CostGrid
from cython.cimports.planner_node.search.core.workspace import Workspace
from cython.cimports.planner_node.search.theta import ThetaStar


class Guided(ThetaStar):
    def __init__(
        self, grid: CostGrid, workspace: Workspace, guide: list, is_backwards: bool = False
    ) -> None:
        self.last = len(guide) - 1
        ThetaStar.__init__(self, grid, workspace, guide[0], guide[self.last], tags=len(guide))
        self.is_backwards = is_backwards
        self.guide = cython.cast(cython.p_int, malloc(len(guide) * cython.sizeof(cython.int)))
        if not self.guide:
            raise MemoryError
        index: cython.int
        for index in range(self.last + 1):
            self.guide[index] = guide[index]

    def __dealloc__(self) -> None:
        free(self.guide)
