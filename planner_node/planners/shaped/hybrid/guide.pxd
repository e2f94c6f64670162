cimport cython

from planner_node.costs.cost_grid cimport CostGrid
from planner_node.geometry.motion cimport Place
from planner_node.geometry.segment cimport Spot
from planner_node.raster cimport Raster
from planner_node.search.core.open_list cimport OpenList
from planner_node.validity.motion_cost cimport MotionCost

cdef enum:
    CREDIT = 4096  # blocks that may be expanded between two calls of `renew_credit`

cdef struct Estimate:
    double cost
    Spot facing  # in which the robot would best set off, as a unit vector; zero if it is not known


@cython.final
cdef class Guide:
    cdef MotionCost cost
    cdef double least_distance  # from a solid, that some cell of a block must have; 0 for any
    cdef object array
    cdef Raster blocks
    cdef CostGrid grid  # each of its steps is driven as one of the guide's is
    cdef readonly int side
    cdef int size, origin, credit
    cdef Spot centre  # of the widest circle in the body
    cdef Spot facing[9]  # after each of `steps`
    cdef float weight[256]
    cdef float* costs  # 1 more than the true ones, and negative once closed; 0 is not reached
    cdef unsigned char* steps  # 1 more than the direction of the one that reached each block
    cdef double frontier  # the least f that is still open
    cdef OpenList open_list

    cdef int renew_credit(self) except -1
    cdef int block_at(self, Place place) noexcept nogil
    cdef bint has_reached(self, int block, int max_expansions) noexcept nogil
    cdef Estimate estimate_at(self, int block) noexcept nogil
    cdef void expand(self, int block) noexcept nogil
    cdef bint is_narrow(self, int block) noexcept nogil
    cdef double under_rules(self, int row, int column, int cells, int direction, double weight) noexcept nogil
    cdef double to_origin(self, int block) noexcept nogil
