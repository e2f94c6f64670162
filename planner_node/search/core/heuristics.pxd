from libc.math cimport sqrt
from libc.stdlib cimport abs

from planner_node.costs.cost_grid cimport DIAGONAL, STRAIGHT

cdef enum Heuristic:
    OCTILE
    EUCLIDEAN
    MANHATTAN
    CHEBYSHEV
    ZERO


cdef inline Heuristic heuristic_named(str name) except *:
    return <Heuristic><int>("octile", "euclidean", "manhattan", "chebyshev", "zero").index(name)


cdef inline long long estimate(Heuristic heuristic, int columns, int rows) noexcept nogil:
    """The cost of an offset over open floor. All but Manhattan with diagonals are consistent."""
    cdef long long longer = max(abs(columns), abs(rows))
    cdef long long shorter = min(abs(columns), abs(rows))
    if heuristic == OCTILE:
        return STRAIGHT * (longer - shorter) + DIAGONAL * shorter
    if heuristic == EUCLIDEAN:
        return <long long>(STRAIGHT * sqrt(<double>(longer * longer + shorter * shorter)))
    if heuristic == MANHATTAN:
        return STRAIGHT * (longer + shorter)
    if heuristic == CHEBYSHEV:
        return STRAIGHT * longer
    return 0
