from planner_node.geometry.motion cimport Move, Place
from planner_node.geometry.segment cimport Spot

# Who is asking. Each is more lenient than the one before, so that what one stage has passed is
# passed by the next, whatever rounding comes between.
cdef enum Stage:
    STEP  # between two cells of the grid
    LINE  # of a round robot
    MOVE  # of any other
    CHECK  # of a finished path

cdef struct Chord:  # a line, or a short part of an arc
    Spot a
    Spot b
    double length
    Spot first  # the direction of travel at `a`, as a unit vector
    Spot last
    bint is_arc

cdef struct Breach:
    double begin  # the share of the motion that comes before it
    double length  # of all that breaks the rule; 0 for none
    int culprit  # the index of the first zone or lane


cdef class TrafficRule:
    cdef object culprit  # a function of its index

    cdef bint is_near(self, Spot centre, double radius) noexcept nogil
    cdef Breach on_chord(self, Chord chord, Stage stage) noexcept nogil
    cdef Breach on_move(self, Place place, Move move, int sense, Stage stage) noexcept nogil
    cdef bint allows_line(self, Spot a, Spot b) noexcept nogil
    cdef double free_share(self, Place place, Move move, int sense) noexcept nogil


cdef inline double ignored_length(Stage stage) noexcept nogil:
    """In cells. A line that only touches a zone has about this much of it inside, by rounding."""
    return 4e-6 if stage == STEP else 1e-3 if stage == CHECK else 1e-4


cdef inline void add_breach(Breach* total, Breach more) noexcept nogil:
    if more.length and (not total.length or more.begin < total.begin):
        total.begin, total.culprit = more.begin, more.culprit
    total.length += more.length
