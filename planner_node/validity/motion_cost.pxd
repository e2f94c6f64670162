cimport cython

from planner_node.costs.cost_grid cimport CostGrid
from planner_node.geometry.motion cimport Move, Place
from planner_node.geometry.segment cimport Spot
from planner_node.validity.collision cimport CollisionChecker

cdef enum:
    MAX_PROBES = 8  # of each sort; every one is looked up at every pose that is costed

cdef struct Weight:
    double value
    double steady  # how far the body can move and keep it


@cython.final
cdef class MotionCost:
    cdef readonly CostGrid grid
    cdef CollisionChecker body
    cdef bint is_round
    cdef Spot spine[MAX_PROBES]
    cdef Spot corners[MAX_PROBES]
    cdef int spine_count, corner_count
    cdef double corner_weight[256]  # by stored clearance
    cdef double reach, margin, sampling
    cdef double spine_radius, close, contact_weight  # the first is that of the bare body
    cdef double reverse_penalty, cusp_penalty, spin_penalty

    cdef double of_line(self, Spot origin, Spot target) except -1
    cdef double of_move(self, Place place, Move move, double on_open_floor, double limit) noexcept nogil
    cdef double of_cusp(self, Place place, double before, double after) noexcept nogil
    cdef int cell_under(self, Spot spot) noexcept nogil
    cdef double weight_of_gap(self, double gap) noexcept nogil
    cdef bint is_measured(self, Spot spot, double within) noexcept nogil
    cdef double distance_at(self, Spot spot) noexcept nogil
    cdef Weight weight_at(self, Place place, Move move) noexcept nogil
