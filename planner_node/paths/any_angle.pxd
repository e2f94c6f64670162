from planner_node.search.best_first cimport BestFirst


cdef class AnyAngle(BestFirst):
    cdef int* guide
    cdef int last  # the guide's last index

    cdef bint relax(self, int cell, int target, long long step) noexcept nogil
    cdef bint connect(self, int origin, int target, long long limit) noexcept nogil
