cimport cython
from libc.stdlib cimport abs


@cython.final
cdef class LandmarkTable:
    cdef int[:, :, ::1] distances
    cdef int bottom, left  # the bordered row and column of distances[0, 0]
    cdef readonly int shift  # distances are costs divided by 2**shift, rounded down


cdef inline int* distances_at(LandmarkTable table, int row, int column) noexcept nogil:
    return &table.distances[row - table.bottom, column - table.left, 0]


cdef inline long long bound(LandmarkTable table, int row, int column, int* goal) noexcept nogil:
    """The triangle inequality: no path costs less than its ends differ in distance from a landmark."""
    cdef int* here = distances_at(table, row, column)
    cdef int widest = 0
    cdef Py_ssize_t landmark
    for landmark in range(table.distances.shape[2]):
        widest = max(widest, abs(here[landmark] - goal[landmark]))
    return <long long>(widest - 1) * (1LL << table.shift)
