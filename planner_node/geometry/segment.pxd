cimport cython

cdef struct Spot:  # a Point, unboxed
    double u
    double v


@cython.final
cdef class Segment:
    cdef double u, v, du, dv

    cdef double length(self) noexcept
    cdef double u_at(self, double v, double if_level) noexcept
    cdef double distance_to_square(self, double centre_u, double centre_v) noexcept
    cdef double distance_to_offset(self, double u, double v) noexcept


@cython.final
cdef class Walk:
    cdef Segment segment
    cdef int row, column
    cdef double share  # of the segment's length, in this cell
    # Positions along the segment, 0 to 1: where this cell ends, and the next column and row begin.
    cdef double done, next_column, next_row
    cdef int up, right  # 1 or -1: the way that the segment runs
    cdef int columns_left, rows_left

    cdef bint advance(self) noexcept
    cdef void measure_share(self) noexcept
    cdef bint leaves_by_corner(self, double within) noexcept
