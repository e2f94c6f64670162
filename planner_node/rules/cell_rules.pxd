# What the site's rules say of one cell. cell_rules.py has the same layout, and writes it.

from libc.math cimport fabs

from planner_node.geometry.segment cimport Spot

cdef enum:
    FIRST_AXIS = 169  # of the arrows' codes

cdef struct CellRules:
    unsigned char barred  # a bit for each direction in which no step may leave the cell
    unsigned char arrow  # the code of a direction or an axis; 0 for none
    # The cost of being on the wrong side, in eighths. The low four bits are for a robot that goes
    # up the axis, and the high four for one that goes down it.
    unsigned char side_u
    unsigned char side_v
    unsigned short slowness  # 256ths over 1
    unsigned short penalty  # 64ths over 1


cdef inline double factor_of(CellRules rules) noexcept nogil:
    return (256 + rules.slowness) * <double>(64 + rules.penalty) * (1.0 / 256 / 64)


cdef inline double cost_of_heading(CellRules rules, const Spot* arrows, Spot way) noexcept nogil:
    """What a metre in this direction, a unit vector, costs on top of its weight.

    With the weight it is convex in the velocity, so a zigzag never beats the straight line. An
    arrow's cost is level at a right angle, so a robot that crosses an aisle gains nothing by a slant.
    """
    cdef double along = way.u * arrows[rules.arrow].u + way.v * arrows[rules.arrow].v
    cdef double cost = (
        (way.u * (rules.side_u & 15) if way.u > 0 else -way.u * (rules.side_u >> 4))
        + (way.v * (rules.side_v & 15) if way.v > 0 else -way.v * (rules.side_v >> 4))
    ) * 0.125
    if rules.arrow:
        cost += max(1 - along * (fabs(along) if rules.arrow < FIRST_AXIS else along), 0.0)
    return cost
