# Where a robot stands, and how it gets from there to the next place.

from libc.math cimport M_PI, ceil, cos, fabs, rint, sin, sqrt

from planner_node.geometry.segment cimport Spot

cdef struct Place:
    double u
    double v
    double heading
    double cosine
    double sine

# Steady motion in the body's own frame. A line has only `ahead`, which is negative in reverse. An
# arc has a `turn` too, a spin has nothing else, and a slide has `aside`, to the left.
cdef struct Move:
    double ahead
    double aside
    double turn

ctypedef Place* Places


cdef inline double wrapped(double angle) noexcept nogil:
    return angle - 2 * M_PI * rint(angle / (2 * M_PI))


cdef inline double norm(double u, double v) noexcept nogil:
    return sqrt(u * u + v * v)


cdef inline Place place_at(double u, double v, double heading) noexcept nogil:
    return Place(u, v, heading, cos(heading), sin(heading))


cdef inline Place place_of(pose) except *:
    return place_at(pose[0], pose[1], pose[2])


cdef inline Spot on_floor(Place place, Spot of_body) noexcept nogil:
    return Spot(
        place.u + place.cosine * of_body.u - place.sine * of_body.v,
        place.v + place.sine * of_body.u + place.cosine * of_body.v,
    )


cdef inline Spot seen_from(Place place, double u, double v) noexcept nogil:
    u, v = u - place.u, v - place.v
    return Spot(place.cosine * u + place.sine * v, place.cosine * v - place.sine * u)


cdef inline Move scaled(Move move, double factor) noexcept nogil:
    return Move(move.ahead * factor, move.aside * factor, move.turn * factor)


cdef inline double length_of(Move move) noexcept nogil:
    return norm(move.ahead, move.aside) if move.aside else fabs(move.ahead)


cdef inline Spot travel_direction(Place place, Move move) noexcept nogil:
    """Of the base point, as a unit vector. The move must have a length."""
    cdef double ahead = move.ahead / length_of(move), aside = move.aside / length_of(move)
    return Spot(place.cosine * ahead - place.sine * aside, place.sine * ahead + place.cosine * aside)


cdef inline int gear_of(Move move) noexcept nogil:
    """1 forwards or sideways, -1 in reverse, and 0 for a spin."""
    if not (move.ahead or move.aside):
        return 0
    return -1 if move.ahead < -1e-4 * fabs(move.aside) else 1


cdef inline double run_with(double run, Move move) noexcept nogil:
    """The signed length in one gear, as in curves.pxd, once this move has been added to it."""
    cdef int gear = gear_of(move)
    return gear * length_of(move) + (run if run * gear >= 0 else 0)


cdef inline double steps_for(Move move, double spacing) noexcept nogil:
    """Between poses at most this far and 0.1 rad apart.

    Rounding adds no step, even in UTM's coordinates, which are rounded to nanometres.
    """
    return max(ceil(max(length_of(move) / spacing, fabs(move.turn) / 0.1) - 1e-6), 1.0)


cdef inline double open_cost(Move move, double reverse_penalty, double spin_penalty) noexcept nogil:
    """What it costs on open floor."""
    cdef int gear = gear_of(move)
    if not gear:
        return fabs(move.turn) * spin_penalty
    return length_of(move) * reverse_penalty if gear < 0 else length_of(move)


cdef inline Place turned(Place place, double angle, double cosine, double sine) noexcept nogil:
    return Place(
        place.u,
        place.v,
        place.heading + angle,
        place.cosine * cosine - place.sine * sine,
        place.sine * cosine + place.cosine * sine,
    )


cdef inline Place moved(Place place, Move move, double share) noexcept nogil:
    """The chord of a move runs as the body faces half way along it."""
    cdef double half = move.turn * share / 2, cosine = 1, sine = 0
    if half:
        cosine, sine = cos(half), sin(half)
        share *= sine / half
        place = turned(place, half, cosine, sine)
    cdef Spot end = on_floor(place, Spot(move.ahead * share, move.aside * share))
    place.u, place.v = end.u, end.v
    return turned(place, half, cosine, sine) if half else place


cdef inline Move move_between(Place a, Place b) noexcept nogil:
    """The one that turns by at most half a circle. What is only rounding is left out."""
    cdef double half = wrapped(b.heading - a.heading) / 2, stretch = 1
    if fabs(half) < 1e-12:
        half = 0
    else:
        a = turned(a, half, cos(half), sin(half))
        stretch = half / sin(half)
    cdef Spot chord = seen_from(a, b.u, b.v)
    if fabs(chord.u) + fabs(chord.v) < 1e-7:
        return Move(0, 0, 2 * half)
    return Move(chord.u * stretch, chord.v * stretch if fabs(chord.v) > 1e-9 else 0, 2 * half)
