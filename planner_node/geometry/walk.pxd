cimport cython

from planner_node.geometry.segment cimport Spot


@cython.final
cdef class Walk:
    cdef int row, column
    cdef double share  # of the segment's length, in this cell
    # Positions along the segment, 0 to 1: where this cell ends, and the next column and row begin.
    cdef double done, next_column, next_row
    cdef double per_column, per_row
    cdef int up, right  # 1 or -1: the way that the segment runs
    cdef int columns_left, rows_left

    cdef void begin(self, Spot origin, Spot target) noexcept nogil
    cdef bint advance(self) noexcept nogil
    cdef void measure_share(self) noexcept nogil
