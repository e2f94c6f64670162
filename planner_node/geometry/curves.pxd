cimport cython

from planner_node.geometry.motion cimport Move, Place
from planner_node.geometry.segment cimport Spot

cdef enum:
    MAX_CURVES = 256

# A **run** is the length that is driven in one gear up to a place, or on from it. It is negative in
# reverse, and 0 at an end of the path.

cdef struct Curve:
    Move moves[5]
    int count
    double run  # up to its end
    double open_cost  # its cost on open floor, with the penalty for any short stretch

cdef struct Query:  # what a curve is to join, and for how much
    Place start
    Place end
    bint any_heading  # at the end
    double run_before
    double run_after
    double limit  # of the cost on open floor

ctypedef Curve* CurvePointer


@cython.final
cdef class Steering:
    cdef readonly double radius, reverse_penalty, cusp_penalty, spin_penalty
    cdef readonly double least_stretch, short_penalty
    cdef readonly bint may_spin, may_slide, may_reverse
    cdef public double turn_penalty
    cdef Query query
    cdef Spot goal
    cdef double turn, turn_cosine, turn_sine, spread
    cdef Curve middle
    cdef Curve curves[MAX_CURVES]
    cdef int count

    cdef double cost_of(self, Move move) noexcept nogil
    cdef double cost_of_stop(self, double run) noexcept nogil
    cdef double cost_of_joint(self, double before, double after) noexcept nogil
    cdef void find(self, Query query, double spread) noexcept nogil
    cdef CurvePointer take_cheapest(self) noexcept nogil
    cdef Spot between_centres(self, int first, int last) noexcept nogil
    cdef void by_a_line(self, int first, int last) noexcept nogil
    cdef void by_arcs(self, int first, int last) noexcept nogil
    cdef void by_quarter_turns(self, int first, int last) noexcept nogil
    cdef void by_sliding(self) noexcept nogil
    cdef Move arc(self, int side, double turn) noexcept nogil
    cdef Move line(self, double radii) noexcept nogil
    cdef void offer(self, int first, int last, Spot span, Move a, Move b, Move c) noexcept nogil
    cdef void keep(self, Move before, Move after) noexcept nogil
