cimport cython

from planner_node.geometry.curves cimport CurvePointer
from planner_node.geometry.motion cimport Move, Place, Places


@cython.final
cdef class Track:
    cdef Places places
    cdef Py_ssize_t count, capacity

    cdef int add(self, Place place) except -1
    cdef int add_move(self, Move move) except -1
    cdef int add_curve(self, CurvePointer curve, Place end, bint any_heading) except -1
    cdef int add_between(self, Place a, Move move, double spacing) except -1
    cdef Place place(self, double extent) noexcept nogil
    cdef Move move(self, Py_ssize_t index) noexcept nogil
