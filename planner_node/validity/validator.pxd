cimport cython

from planner_node.geometry.motion cimport Move, Place
from planner_node.rules.traffic cimport TrafficRule
from planner_node.validity.collision cimport CollisionChecker


@cython.final
cdef class MotionValidator:
    cdef readonly CollisionChecker body, base
    cdef TrafficRule one_way, lanes  # each may be None
    cdef int sense  # -1 if the robot drives each motion from its end to its start

    cdef double free_share(self, Place place, Move move) noexcept nogil
    cdef double clearance(self, Place place) noexcept nogil
