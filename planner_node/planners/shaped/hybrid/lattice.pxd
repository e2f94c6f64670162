cimport cython

from planner_node.geometry.motion cimport Place
from planner_node.validity.collision cimport CollisionChecker
from planner_node.validity.motion_cost cimport MotionCost
from planner_node.validity.validator cimport MotionValidator

ctypedef unsigned long long Headings  # a set of them: bit n is n 64ths of a turn

cdef enum:
    HEADINGS = 64
    BLOCK = 4  # points to a side
    TILE = 32  # the same for what is measured at once
    SAMPLES = 4  # poses that are tested about each point, in a square
    MAX_SIDE = 16  # cells between two points

cdef struct Node:
    Headings free
    float weight

ctypedef Headings* Stamp
ctypedef Node* Nodes


@cython.final
cdef class Lattice:
    cdef MotionCost cost
    cdef MotionValidator validator
    cdef CollisionChecker body
    cdef readonly int side
    cdef int height, width, stride  # in points, and a row of the table in blocks
    cdef int* table  # each block's first node, negated if it is open; 0 until it is measured
    cdef Nodes nodes
    cdef Py_ssize_t count, reserved, capacity
    cdef double spare, margin, open_radius, base_depth
    cdef Place facing[HEADINGS]
    cdef int span  # points from the middle of a stamp to its edge
    cdef Stamp stamps[MAX_SIDE * MAX_SIDE]  # by where a cell lies between the points
    cdef Stamp quadrant  # what they are made from, by half cells; 0 until it is worked out
    cdef Py_ssize_t quadrant_side

    cdef int reserve(self, int tiles) except -1
    cdef void measure(self, int row, int column) noexcept nogil
    cdef void add_block(self, int row, int column, Stamp blocked) noexcept nogil
    cdef bint is_open(self, int row, int column) noexcept nogil
    cdef bint is_closed(self, int row, int column) noexcept nogil
    cdef int cell_of_point(self, int row, int column) noexcept nogil
    cdef void stamp_solids(self, int row, int column, Stamp blocked) noexcept nogil
    cdef bint is_on_a_rim(self, int row, int column) noexcept nogil
    cdef int make_stamp(self, int phase) except -1
    cdef Headings by_symmetry(self, int u, int v) noexcept nogil
    cdef Headings covering(self, double u, double v) noexcept nogil


cdef inline int* block_of(Lattice lattice, int row, int column) noexcept nogil:
    return lattice.table + row // BLOCK * lattice.stride + column // BLOCK


cdef inline int node_in(int block, int row, int column) noexcept nogil:
    """`block` is an entry of the table."""
    return -block if block < 0 else block + row % BLOCK * BLOCK + column % BLOCK


cdef inline Headings rotated(Headings headings, int steps) noexcept nogil:
    return headings << (steps & 63) | headings >> (-steps & 63)
