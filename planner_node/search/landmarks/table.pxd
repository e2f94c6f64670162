cimport cython
from libc.stdlib cimport abs


@cython.final
cdef class LandmarkTable:
    # For each cell and landmark, INT_MAX less the cost between them, or 0 if there is no path.
    cdef int* nearness
    cdef object array
    cdef Py_ssize_t count, width
    # Where costs depend on the direction, the columns from this on hold the cost to a landmark,
    # and those before it the cost from one. Otherwise it is 0.
    cdef readonly Py_ssize_t first_inward
    cdef int sign[32]  # -1 for those inward columns, and 1 for the others
    cdef int bottom, left  # the bordered row and column of the first cell
    cdef readonly int shift  # costs are divided by 2**shift, and rounded down


cdef inline int* nearness_at(LandmarkTable table, int row, int column) noexcept nogil:
    return table.nearness + ((row - table.bottom) * table.width + column - table.left) * table.count


cdef inline long long bound(LandmarkTable table, int row, int column, int* goal) noexcept nogil:
    """The triangle inequality: no path costs less than its ends differ in distance from a landmark."""
    cdef int* here = nearness_at(table, row, column)
    cdef int widest = 0
    cdef Py_ssize_t landmark
    if table.first_inward:
        for landmark in range(table.count):
            widest = max(widest, table.sign[landmark] * (here[landmark] - goal[landmark]))
    else:
        for landmark in range(table.count):
            widest = max(widest, abs(here[landmark] - goal[landmark]))
    return <long long>(widest - 1) * (1LL << table.shift)
