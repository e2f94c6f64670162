cimport cython
from libc.limits cimport LLONG_MAX

from planner_node.search.core.bucket_queue cimport BucketQueue
from planner_node.search.core.open_list cimport OpenList

cdef struct CellState:
    long long g
    int parent
    # This search's `first_mark`, plus twice a tag that it may give the cell, plus 1 once the cell
    # is closed. Anything less is left over from an earlier search, so nothing needs clearing.
    unsigned int mark


@cython.final
cdef class Workspace:
    cdef CellState* cells
    cdef object pages
    cdef readonly int capacity
    cdef unsigned int first_mark
    cdef public unsigned int next_mark
    cdef OpenList open_list
    cdef BucketQueue buckets
    cdef Workspace second

    cdef int begin_search(self, unsigned int tags) except -1
    cdef int renew(self) except -1


cdef inline bint is_reached(Workspace workspace, int cell) noexcept nogil:
    return workspace.cells[cell].mark >= workspace.first_mark


cdef inline bint is_closed(Workspace workspace, int cell) noexcept nogil:
    return is_reached(workspace, cell) & workspace.cells[cell].mark


cdef inline bint improves(Workspace workspace, int cell, long long g) noexcept nogil:
    return (workspace.cells[cell].mark < workspace.first_mark) | (g < workspace.cells[cell].g)


cdef inline void reach(Workspace workspace, int cell, long long g, int parent) noexcept nogil:
    workspace.cells[cell] = CellState(g, parent, workspace.first_mark)


cdef inline void close_cell(Workspace workspace, int cell) noexcept nogil:
    workspace.cells[cell].mark |= 1


cdef inline void admit(Workspace workspace, int cell, unsigned int tag) noexcept nogil:
    """Count a cell as reached, by no way yet."""
    workspace.cells[cell] = CellState(LLONG_MAX, 0, workspace.first_mark + 2 * tag)


cdef inline void shut(Workspace workspace, int cell) noexcept nogil:
    """Keep this search out of a cell, by a g that nothing improves."""
    workspace.cells[cell] = CellState(-1, cell, workspace.first_mark + 1)


cdef inline int tag_of(Workspace workspace, int cell) noexcept nogil:
    return (workspace.cells[cell].mark - workspace.first_mark) // 2
