from planner_node.costs.cost_grid cimport CostGrid
from planner_node.search.workspace cimport Workspace, close_cell

cdef class Search:
    cdef CostGrid grid
    cdef Workspace workspace
    cdef int start, goal, goal_row, goal_column
    cdef readonly long long expanded
    cdef int in_batch

    cdef int reserve(self, int pushes) except -1
    cdef bint expand_batch(self) noexcept nogil
    cdef void expand(self, int cell) noexcept nogil
    cdef list corners(self)


cdef class BestFirst(Search):
    pass


cdef inline void settle(Search search, int cell) noexcept nogil:
    """Close a cell, and count it as expanded."""
    close_cell(search.workspace, cell)
    search.workspace.batch[search.in_batch] = cell
    search.in_batch += 1
