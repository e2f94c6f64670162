cimport cython

from planner_node.geometry.motion cimport Move, Place
from planner_node.validity.collision cimport CollisionChecker


@cython.final
cdef class MotionValidator:
    cdef readonly CollisionChecker body, base

    cdef double free_share(self, Place place, Move move) noexcept nogil
    cdef double clearance(self, Place place) noexcept nogil
