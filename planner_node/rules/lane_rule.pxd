from planner_node.geometry.segment cimport Spot

cdef struct Lane:
    Spot origin
    Spot span  # from there to its end
    double length
    bint is_open

ctypedef Lane* Lanes
