cimport cython

from planner_node.costs.solids cimport Solids
from planner_node.geometry.motion cimport Move, Place
from planner_node.geometry.segment cimport Spot
from planner_node.maps.raster cimport Raster, row_of

cdef enum:
    MAX_CORNERS = 128


@cython.final
cdef class CollisionChecker:
    cdef Solids solids
    cdef object array
    cdef Raster clearances
    cdef double unit, padding, radius
    cdef Spot centre  # of a circle with that radius, which holds the outline
    cdef Spot corners[MAX_CORNERS + 1]  # the first comes again after the last
    cdef int count
    # The move under test, and the step of it that has been reached.
    cdef Place start, here
    cdef Move move
    cdef double speed, done

    cdef double free_share(self, Place start, Move move) noexcept nogil
    cdef double free_travel(self, double most) noexcept nogil
    cdef double travel_of(self, Spot a, Spot b, double most) noexcept nogil
    cdef bint passes(self, Spot a, Spot b, Place before, double begin, double end) noexcept nogil
    cdef double gap(self, Place place, double most, double enough) noexcept nogil
    cdef double gap_to_square(self, Place place, int row, int column, double most) noexcept nogil
    cdef double signed_distance(self, Spot point) noexcept nogil
    cdef double depth_of(self, Spot point) noexcept nogil


cdef inline unsigned char clearance_at(CollisionChecker sweep, Spot point) noexcept nogil:
    """In units. A point off the map is no nearer to anything than the nearest cell on it."""
    cdef int row = <int>min(max(point.v, 0.0), sweep.clearances.height - 1.0)
    cdef int column = <int>min(max(point.u, 0.0), sweep.clearances.width - 1.0)
    return row_of(sweep.clearances, row)[column]


cdef inline double room_at(CollisionChecker sweep, Spot point) noexcept nogil:
    """No solid is nearer than this to the padding about a point."""
    if sweep.clearances.cells == NULL:
        return -sweep.padding
    return clearance_at(sweep, point) * sweep.unit - sweep.padding
