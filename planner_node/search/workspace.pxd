cimport cython

from planner_node.search.open_list cimport OpenList

cdef struct CellState:
    long long g
    int parent
    # `open_mark` when this search has reached the cell, one more once it is closed. Anything less
    # is left over from an earlier search, which is why nothing needs clearing.
    unsigned int mark


@cython.final
cdef class Workspace:
    cdef CellState* cells
    cdef object memory
    cdef readonly int capacity
    cdef public unsigned int open_mark
    cdef OpenList open_list

    cdef int begin_search(self) except -1
    cdef int renew(self) except -1


cdef inline bint is_reached(Workspace workspace, int cell) noexcept nogil:
    return workspace.cells[cell].mark >= workspace.open_mark


cdef inline bint is_closed(Workspace workspace, int cell) noexcept nogil:
    return workspace.cells[cell].mark > workspace.open_mark


cdef inline void reach(Workspace workspace, int cell, long long g, int parent) noexcept nogil:
    workspace.cells[cell] = CellState(g, parent, workspace.open_mark)


cdef inline void close_cell(Workspace workspace, int cell) noexcept nogil:
    workspace.cells[cell].mark = workspace.open_mark + 1
