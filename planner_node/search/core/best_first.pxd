from planner_node.costs.cost_grid cimport CostGrid
from planner_node.growth cimport assert_reserved
from planner_node.search.core.workspace cimport Workspace, close_cell

cdef enum:
    BATCH = 8192  # expansions between two looks at the clock

cdef struct Event:  # RAW_EVENT in events.py
    long long g
    long long h
    long long f
    int cell
    signed char expanded
    signed char sense
    short phase  # for whoever runs the search to fill in


cdef class Search:
    cdef CostGrid grid
    cdef Workspace workspace
    cdef int start, goal, goal_row, goal_column
    cdef readonly long long expanded
    cdef int in_batch
    cdef int batch  # BATCH, or fewer where an expansion is slow
    cdef int fan_out  # the most pushes for each cell that is settled
    cdef Event* next_event  # null unless the search is watched
    cdef Event* end_of_events
    cdef long long start_h, start_f  # for a watcher

    cdef void note_roots(self) noexcept
    cdef int before_batch(self) except -1
    cdef int reserve(self, int pushes) except -1
    cdef bint expand_batch(self) noexcept nogil
    cdef void expand(self, int cell) noexcept nogil
    cpdef list path_to(self, int cell)


cdef class BestFirst(Search):
    pass


cdef inline void note(Search search, Event event) noexcept nogil:
    assert_reserved(search.next_event < search.end_of_events)
    search.next_event[0] = event
    search.next_event += 1


cdef inline void note_opened(Search search, int cell, long long g, long long h, long long f) noexcept nogil:
    if search.next_event:
        note(search, Event(g, h, f, cell, False, 1, 0))


cdef inline void settle_in(Search search, Workspace workspace, int cell) noexcept nogil:
    """Close a cell, and count it as expanded."""
    close_cell(workspace, cell)
    search.in_batch += 1
    if search.next_event:
        note(search, Event(workspace.cells[cell].g, 0, 0, cell, True, 1 if workspace is search.workspace else -1, 0))


cdef inline void settle(Search search, int cell) noexcept nogil:
    settle_in(search, search.workspace, cell)
