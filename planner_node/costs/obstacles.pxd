cimport cython

from planner_node.geometry.segment cimport Segment, Walk

ctypedef const signed char* Plane

# What a cell holds, in the order in which they cover each other. Unknown that is allowed is floor.
# INSCRIBED and UNMAPPED are closed: the robot's centre stays out of them, at no distance.
cdef enum Kind:
    FLOOR
    INSCRIBED
    UNMAPPED
    ZONE
    OBSTACLE


@cython.final
cdef class Obstacles:
    cdef object cell_array, zone_array
    cdef Plane cells, zones  # the zones are null without a mask
    cdef Py_ssize_t width, height
    cdef int threshold, inscribed_threshold, zone_value
    cdef int forbidden_value  # that of unknown cells or, if they are allowed, one that no cell has
    cdef readonly double radius, rounding
    cdef double free_radius
    cdef double shortfall  # by which a distance may be missed
    cdef double touch  # less clearance than this is a touch
    cdef double graze  # a corner of a closed cell that is passed this near counts as entered

    cpdef bint keeps(
        self, tuple origin, tuple target, double from_obstacles, double from_zones,
        bint may_begin_closed,
    )
    cdef bint is_on_map(self, tuple point)
    cdef Kind kind_of(self, int row, int column, bint only_closed) noexcept
    cdef bint runs_into(self, Walk walk, bint only_closed) noexcept
    cdef bint corner_blocks(self, Walk walk, Kind here, bint only_closed) noexcept
    cdef bint stays_away(self, Segment segment, Plane plane, int solid, double distance) noexcept
    cdef double clearance(
        self, Segment segment, Plane plane, int solid, double limit, double enough
    ) noexcept
