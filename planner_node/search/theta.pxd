from planner_node.search.core.best_first cimport BestFirst


cdef class ThetaStar(BestFirst):
    cdef int directions
    cdef bint is_backwards  # it runs from the goal, so the robot drives each line to its parent

    cdef void offer(self, int cell, int target, long long step) noexcept nogil
    cdef bint relax(self, int cell, int target, long long step) noexcept nogil
    cdef void connect(self, int origin, int target, long long limit) noexcept nogil
