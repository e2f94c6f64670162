cimport cython

from planner_node.geometry.motion cimport Place
from planner_node.planners.shaped.hybrid.guide cimport Estimate, Guide
from planner_node.planners.shaped.hybrid.lattice cimport Headings, Lattice
from planner_node.search.core.bucket_queue cimport BucketQueue

cdef enum:
    PERIOD = 64  # points after which the steps of a line repeat

cdef struct Arrival:  # of some headings at a point
    Headings headings
    float cost
    int row
    int column
    int step  # 1 more than its direction, and negated in reverse; 0 for a seed
    int earlier  # the arrival that was closed there before it; 0 for none

cdef struct Mark:  # what is known of a node
    Headings closed
    int last  # the arrival that was last closed
    int waiting  # the newest in the queue

ctypedef Arrival* Arrivals
ctypedef Mark* Marks


@cython.final
cdef class Flood:
    cdef Lattice lattice
    cdef Guide guide
    cdef BucketQueue queue
    cdef Arrivals arrivals
    cdef Marks marks
    cdef Py_ssize_t count, reserved, capacity, marked, mark_capacity
    cdef int sense, origin_row, origin_column
    cdef bint turns_freely, can_reverse
    cdef double reverse_penalty, turn_rate
    cdef readonly double frontier  # no way that is yet to be found costs less
    cdef Headings by_column[PERIOD][8]  # the directions of travel that take each step from there
    cdef Headings by_row[PERIOD][8]

    cdef int reserve(self, int expansions) except -1
    cdef int seed(self, Place place, double cost) except -1
    cpdef bint spread(self) except -1
    cdef Estimate estimate_at(self, Place place) noexcept nogil
    cdef int arrival_at(self, int row, int column, Headings headings) noexcept nogil
    cdef void expand(self, int index) noexcept nogil
    cdef void offer(self, int row, int column, Headings headings, double cost, int step) noexcept nogil
    cdef Headings turned(self, int row, int column, Headings headings, Headings free) noexcept nogil
