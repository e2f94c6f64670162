cimport cython

from planner_node.geometry.curves cimport Curve
from planner_node.geometry.motion cimport Move, Place
from planner_node.geometry.track cimport Track
from planner_node.planners.shaped.steer cimport LocalPlanner

cdef struct Knot:
    Place place
    Curve curve  # from the knot before
    double cost  # of that curve
    double total  # from the first knot
    int before
    int after  # 0 for none
    double run_after

ctypedef Knot* Knots


@cython.final
cdef class Smoother:
    cdef LocalPlanner local
    cdef object poll
    cdef double stride, knot_penalty
    cdef int gear, count
    cdef bint any_heading
    cdef Knots knots

    cdef bint take_short_cuts(self, Track stations, bint is_driveable) except -1
    cdef void keep_move(self, int index, Move move) noexcept nogil
    cdef void reach(self, int index, int last_reached) noexcept nogil
    cdef bint offer(self, int origin, int index) noexcept nogil
    cdef bint join(self, Knots before, Knots knot, bint any_heading, double limit) noexcept nogil
    cdef double joint_cost(self, Knots knot) noexcept nogil
    cdef double run_after(self, int index) noexcept nogil
    cdef bint is_free_end(self, int index) noexcept nogil
    cdef int nudge_all(self, double distance) except -1
    cdef void nudge(self, int index, double distance) noexcept nogil
    cdef bint shift(self, int index, Move move, int sign) noexcept nogil
