cimport cython

from planner_node.costs.cost_grid cimport CostGrid
from planner_node.validity.collision cimport CollisionChecker
from planner_node.geometry.curves cimport CurvePointer, Steering, Query
from planner_node.geometry.motion cimport Move, Place
from planner_node.geometry.segment cimport Spot

cdef enum:
    MAX_PROBES = 8


@cython.final
cdef class Driver:
    cdef readonly CollisionChecker body, base
    cdef readonly Steering steering
    cdef CostGrid grid
    cdef Spot spine[MAX_PROBES]
    cdef Spot feelers[MAX_PROBES]
    cdef int spine_count, feeler_count
    cdef double feeler_weight[256]  # by clearance
    cdef double reach, margin, sampling
    cdef double steady  # how far the body can move with the weight that was last found

    cdef double free_share(self, Place place, Move move) noexcept nogil
    cdef double weight_at(self, Place place) noexcept nogil
    cdef double room(self, Place place) noexcept nogil
    cdef double cost(self, Place place, Move move, double price, double limit) noexcept nogil
    cdef double cusp_cost(self, Place place, int before, int after) noexcept nogil
    cdef double link(self, Query query, int tries, CurvePointer best) noexcept nogil
    cdef double curve_cost(self, Query query, CurvePointer curve, double limit) noexcept nogil
    cdef bint is_free(self, Place place, CurvePointer curve) noexcept nogil
