from planner_node.search.core.best_first cimport Search, note_opened
from planner_node.search.core.bucket_queue cimport BucketQueue, push, push_falling
from planner_node.search.core.heuristics cimport Heuristic, estimate
from planner_node.search.landmarks.table cimport LandmarkTable, bound
from planner_node.search.core.workspace cimport improves, reach

cdef enum:
    # Near the goal, a cell's key falls by this many times what it gains in h. That cancels the
    # soft cost beside a wall, at the default cost_penalty.
    PULL = 2


cdef class BucketSearch(Search):
    cdef Heuristic heuristic
    cdef BucketQueue queue
    cdef LandmarkTable landmarks
    cdef int* goal_nearness  # to each landmark; null without them
    cdef object targets
    cdef bint may_leap  # over uniform floor: the search has a goal, and no fence
    cdef readonly long long least_cost  # the start's h
    cdef public long long limit  # only a cell with a lower f can improve the goal
    cdef long long near  # the h below which the goal pulls; 0 for an optimal search

    cdef void reach_goal(self) noexcept nogil


cdef inline long long cost_to_go(BucketSearch search, int row, int column) noexcept nogil:
    cdef long long h = estimate(search.heuristic, column - search.goal_column, row - search.goal_row)
    if search.goal_nearness:
        return max(h, bound(search.landmarks, row, column, search.goal_nearness))
    return h


cdef inline void relax(BucketSearch search, int parent, int row, int column, long long g) noexcept nogil:
    cdef int cell = row * search.grid.stride + column
    cdef long long h
    if improves(search.workspace, cell, g):
        reach(search.workspace, cell, g, parent)
        h = cost_to_go(search, row, column)
        if h < search.near:
            push_falling(search.queue, g + h - PULL * (search.near - h), cell)
        else:
            push(search.queue, g + h, cell)
        note_opened(search, cell, g, h, g + h)


cdef inline void note_passed(BucketSearch search, int cell, double greed) noexcept nogil:
    """A cell that is expanded without being queued needs no h, but a watcher is told it."""
    cdef long long g = search.workspace.cells[cell].g, h
    if search.next_event:
        h = cost_to_go(search, cell // search.grid.stride, cell % search.grid.stride)
        note_opened(search, cell, g, h, g + <long long>(greed * h))
