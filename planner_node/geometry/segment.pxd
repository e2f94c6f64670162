# Exact distances between points, segments and the squares of cells.

from libc.math cimport INFINITY, fabs, floor, sqrt

cdef struct Spot:  # a Point, unboxed
    double u
    double v


cdef inline Spot spot_of(point) except *:
    return Spot(point[0], point[1])


cdef inline int cell_of(double position) noexcept nogil:
    return <int>floor(position)


# In these, (u, v) is a point or a square's centre, as seen from the other point or from the origin
# of a segment that runs by (du, dv).

cdef inline double point_to_square(double u, double v) noexcept nogil:
    return sqrt(max(fabs(u) - 0.5, 0.0) ** 2 + max(fabs(v) - 0.5, 0.0) ** 2)


cdef inline double point_to_segment(double u, double v, double du, double dv) noexcept nogil:
    cdef double squared = du * du + dv * dv
    cdef double along = min(max((u * du + v * dv) / squared, 0.0), 1.0) if squared else 0
    return sqrt((u - along * du) ** 2 + (v - along * dv) ** 2)


cdef inline double segment_to_square(double u, double v, double du, double dv) noexcept nogil:
    # They meet unless one of the two axes, or the segment's normal, separates them.
    if (
        fabs(u - du / 2) <= 0.5 + fabs(du) / 2
        and fabs(v - dv / 2) <= 0.5 + fabs(dv) / 2
        and fabs(u * dv - v * du) <= (fabs(du) + fabs(dv)) / 2
    ):
        return 0
    return min(
        point_to_square(u, v),
        point_to_square(u - du, v - dv),
        point_to_segment(u - 0.5, v - 0.5, du, dv),
        point_to_segment(u - 0.5, v + 0.5, du, dv),
        point_to_segment(u + 0.5, v - 0.5, du, dv),
        point_to_segment(u + 0.5, v + 0.5, du, dv),
    )


cdef inline double distance_from_outline(const Spot* corners, int count, Spot point) noexcept nogil:
    """Negative inside. The first corner comes again after the last."""
    cdef double least = INFINITY, u, v, du, dv
    cdef bint is_inside = False
    cdef int index
    for index in range(count):
        u, v = point.u - corners[index].u, point.v - corners[index].v
        du, dv = corners[index + 1].u - corners[index].u, corners[index + 1].v - corners[index].v
        least = min(least, point_to_segment(u, v, du, dv))
        if (corners[index].v > point.v) != (corners[index + 1].v > point.v) and u < du * v / dv:
            is_inside = not is_inside
    return -least if is_inside else least
