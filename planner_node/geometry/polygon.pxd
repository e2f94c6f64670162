cimport cython

from planner_node.geometry.segment cimport Spot

cdef struct Stretch:  # of a segment, in shares of its length
    double begin  # of the first part
    double total  # of all parts

ctypedef Spot* Spots


@cython.final
cdef class Polygon:
    cdef Spots corners  # the first comes again after the last
    cdef int count
    cdef Spot low, high

    cdef Stretch inside(self, Spot a, Spot b) noexcept nogil
    cdef double signed_distance(self, Spot point) noexcept nogil
    cdef bint meets_square(self, Spot centre) noexcept nogil
    cdef object raster(self, window, double margin, bint by_squares)


cdef inline bint boxes_meet(Polygon polygon, Spot a, Spot b, double margin) noexcept nogil:
    """Whether its box is within the margin of the segment's."""
    return (
        min(a.u, b.u) - margin <= polygon.high.u
        and max(a.u, b.u) + margin >= polygon.low.u
        and min(a.v, b.v) - margin <= polygon.high.v
        and max(a.v, b.v) + margin >= polygon.low.v
    )
