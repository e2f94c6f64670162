cimport cython

from planner_node.geometry.curves cimport CurvePointer, Query, Steering
from planner_node.geometry.motion cimport Place
from planner_node.validity.motion_cost cimport MotionCost
from planner_node.validity.validator cimport MotionValidator


@cython.final
cdef class LocalPlanner:
    cdef readonly object robot
    cdef readonly Steering steering
    cdef readonly MotionValidator validator
    cdef readonly MotionCost cost

    cdef double link(self, Query query, int tries, CurvePointer best) noexcept nogil
    cdef double curve_cost(self, Query query, CurvePointer curve, double limit) noexcept nogil
    cdef bint is_allowed(self, Place place, CurvePointer curve) noexcept nogil
    cdef bint is_free(self, Place place, CurvePointer curve) noexcept nogil
