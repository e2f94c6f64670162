from planner_node.costs.cost_grid cimport CostGrid
from planner_node.search.workspace cimport Workspace

cdef enum:
    BATCH = 8192  # expansions between two looks at the clock


cdef class BestFirst:
    cdef CostGrid grid
    cdef Workspace workspace
    cdef int start, goal, goal_row, goal_column
    cdef readonly long long expanded
    cdef int batch[BATCH]

    cdef void expand(self, int cell) noexcept nogil
    cdef int expand_batch(self) noexcept nogil
    cdef list path_to(self, int cell)
