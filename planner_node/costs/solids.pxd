cimport cython

from planner_node.maps.raster cimport Raster, row_of


@cython.final
cdef class Solids:
    cdef object arrays
    cdef Raster cells, zones
    cdef unsigned char is_solid[256]
    cdef bint is_fenced


cdef inline bint is_solid(Solids solids, int row, int column) noexcept nogil:
    if not (0 <= row < solids.cells.height and 0 <= column < solids.cells.width):
        return solids.is_fenced
    if solids.is_solid[row_of(solids.cells, row)[column]]:
        return True
    return solids.zones.cells != NULL and row_of(solids.zones, row)[column] == 100
