from planner_node.search.theta cimport ThetaStar


cdef class Guided(ThetaStar):
    cdef int* guide
    cdef int last  # the guide's last index
