from planner_node.geometry.segment cimport Spot

cdef struct Arrow:  # of one zone
    void* polygon
    Spot way
    bint is_axis
    double least_cosine[4]  # of the angle from it that each `Stage` allows

ctypedef Arrow* Arrows
