from planner_node.search.core.best_first cimport BestFirst


cdef class ThetaStar(BestFirst):
    cdef int directions

    cdef void offer(self, int cell, int target, long long step) noexcept nogil
    cdef bint relax(self, int cell, int target, long long step) noexcept nogil
    cdef void connect(self, int origin, int target, long long limit) noexcept nogil
