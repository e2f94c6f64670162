cimport cython

from planner_node.geometry.motion cimport Move, Place
from planner_node.geometry.track cimport Track
from planner_node.planners.shaped.hybrid.bins cimport Bins
from planner_node.planners.shaped.hybrid.flood cimport Flood
from planner_node.planners.shaped.steer cimport LocalPlanner
from planner_node.planners.shaped.hybrid.guide cimport Estimate, Guide
from planner_node.validity.validator cimport MotionValidator

cdef enum:
    MAX_LEVELS = 10
    MAX_MOVES = 14
    NO_STATE = -1
    MOVED_DOWN = -2

cdef struct State:
    double u
    double v
    double heading
    float g
    float h
    float turning  # a guess at what its heading adds to h
    int parent
    float run  # between it and the root, as in curves.pxd
    signed char level  # at which it waits to be expanded
    bint is_expanded

cdef struct Level:
    double per_cell
    int headings
    double ample
    bint is_needed
    int count
    Move moves[MAX_MOVES]  # as the robot makes them, whichever way the tree grows
    Place steps[MAX_MOVES]  # where each leads in this tree, from the origin
    long long turns  # that it has had, and its handicap
    void* queue  # an OpenList

ctypedef State* States
ctypedef Level* LevelPointer


@cython.final
cdef class Tree:
    cdef LocalPlanner local
    cdef readonly MotionValidator validator  # for moves as the tree makes them
    cdef readonly Guide guide
    cdef Flood flood  # or None
    cdef readonly double least_h
    cdef readonly int sense
    cdef int depth
    cdef double greed, limit, for_a_radian, for_reversing
    cdef Level levels[MAX_LEVELS]
    cdef list queues
    cdef Bins bins
    cdef States states
    cdef readonly Py_ssize_t count
    cdef Py_ssize_t reserved, capacity
    cdef readonly int roots, spread  # the latter counts the blocks that it has visited
    cdef int seeds  # the roots and what is grafted on them, which need no bin
    cdef int* visitors  # for each of the guide's blocks, 1 more than the first state expanded there

    cdef int reserve(self, int expansions) except -1
    cpdef int graft(self, int root, Track track) except -1
    cdef Estimate estimate(self, Place place, int parent, double g) noexcept nogil
    cdef float turning_at(self, Place place, Estimate estimate) noexcept nogil
    cdef int next_state(self) noexcept nogil
    cdef void expand(self, int index) noexcept nogil
    cdef void move_down(self, int index, Place place) noexcept nogil
    cdef void try_move(self, int index, Place place, int level, int which) noexcept nogil
    cdef double cost_of_cusp(self, int index, Place place, Move move) noexcept nogil
    cdef double cost_of(self, Place place, Move move, double on_open_floor) noexcept nogil
    cdef int open_level(self, Place place, double run, double g, int finest) noexcept nogil
    cdef void add(self, Place place, double g, int parent, double run, int level) noexcept nogil
    cdef void enqueue(self, int index, int level) noexcept nogil
    cdef unsigned long long key(self, double u, double v, double heading, double run, int level) noexcept nogil
    cdef Place place(self, int index) noexcept nogil
    cdef Track track_to(self, int index)
