cimport cython

from planner_node.raster cimport Box, Raster

cdef enum:
    MAX_SPECK = 31  # cells to a side, so that a row of a speck's surroundings is one word of bits

cdef struct Patch:  # the unknown cells that are found to be connected to one
    int row
    int column
    Box bounds
    unsigned long long seen[2 * MAX_SPECK + 1]  # centred on that one

ctypedef Patch* PatchPointer


@cython.final
cdef class Terrain:
    cdef object arrays
    cdef Raster cells, mask  # the mask's cells are null if there is none
    cdef int rim, speck_side
    cdef const unsigned char* kind_of_value

    cdef void read_row(self, int row, Box box, unsigned char* kinds, unsigned char* values) noexcept nogil
    cdef int next_solid(self, int row, int left, int stop, int kinds) noexcept nogil
    cdef int kind_at(self, int row, int column) noexcept nogil
    cdef int top_kind(self, int row, int column) noexcept nogil
    cdef int mask_at(self, int row, int column) noexcept nogil
    cdef bint stays_small(self, Patch* patch, int row, int column) noexcept nogil
    cdef bint is_speck(self, int row, int column) noexcept nogil
