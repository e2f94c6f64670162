cimport cython

from planner_node.costs.terrain cimport Terrain
from planner_node.geometry.motion cimport Move, Place
from planner_node.geometry.segment cimport Spot
from planner_node.geometry.track cimport Track
from planner_node.raster cimport Raster, row_of

cdef enum:
    MAX_CORNERS = 128

cdef struct Motion:  # a move under test
    Place start
    Move move
    double speed  # how far its fastest corner goes
    double done  # the share of it that is known to be clear
    Place here  # where that leads

ctypedef Motion* MotionPointer


@cython.final
cdef class CollisionChecker:
    cdef Terrain terrain
    cdef int kinds
    cdef object array
    cdef Raster clearances
    cdef double unit, padding, radius
    cdef Spot centre  # of a circle with that radius, which holds the outline
    cdef Spot corners[MAX_CORNERS + 1]  # the first comes again after the last
    cdef int count

    cdef double contact_along(self, Track track, double begin, double end) noexcept nogil
    cdef double free_share(self, Place start, Move move) noexcept nogil
    cdef double free_share_of_line(self, Spot a, Spot b) noexcept nogil
    cdef bint is_line_clear(self, Spot a, Spot b) noexcept nogil
    cdef double free_travel(self, Motion* motion, double most) noexcept nogil
    cdef double travel_of(self, Motion* motion, Spot a, Spot b, double most) noexcept nogil
    cdef bint passes(
        self, Motion* motion, Spot a, Spot b, Place before, double begin, double end
    ) noexcept nogil
    cdef double gap(self, Place place, double most, double enough) noexcept nogil
    cdef double gap_to_square(self, Place place, int row, int column, double most) noexcept nogil
    cdef double signed_distance(self, Spot point) noexcept nogil
    cdef double depth_of(self, Spot point) noexcept nogil
    cdef int next_solid(self, int row, int left, int stop) noexcept nogil


cdef inline unsigned char units_at(CollisionChecker checker, Spot point) noexcept nogil:
    """The stored clearance of the nearest cell on the map."""
    cdef int row = <int>min(max(point.v, 0.0), checker.clearances.height - 1.0)
    cdef int column = <int>min(max(point.u, 0.0), checker.clearances.width - 1.0)
    return row_of(checker.clearances, row)[column]


cdef inline double clearance_at(CollisionChecker checker, Spot point) noexcept nogil:
    """No solid is nearer than this to the padding about a point. Any may lie beyond the edge."""
    cdef Raster field = checker.clearances
    cdef double to_edge = min(point.u, point.v, field.width - point.u, field.height - point.v)
    if to_edge <= 0:  # as it is everywhere if there are no clearances
        return -checker.padding
    return min(row_of(field, <int>point.v)[<int>point.u] * checker.unit, to_edge) - checker.padding
