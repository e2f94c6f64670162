cimport cython

from planner_node.geometry.segment cimport Spot
from planner_node.rules.cell_rules cimport CellRules, cost_of_heading, factor_of
from planner_node.rules.traffic cimport TrafficRule

cdef enum:
    # Searches add whole numbers, so long sums do not drift and equal costs tie exactly. These are
    # the costs of one step over open floor; their ratio is the square root of 2 to 12 digits.
    STRAIGHT = 941664
    DIAGONAL = 1331714
    # Directions below this are straight, and the next four are diagonal. d ^ 2 is d reversed.
    STRAIGHT_DIRECTIONS = 4


@cython.final
cdef class CostGrid:
    cdef object planes, rule_array
    cdef const unsigned char* flags
    cdef const unsigned char* levels
    cdef const unsigned char* uniform_radius
    cdef const CellRules* rules  # null where the site has none
    cdef const Spot* arrows
    cdef TrafficRule one_way  # the exact rule behind the barred steps, or None
    cdef int sense  # -1 if the robot drives each step and line the other way
    cdef readonly int width, height, stride, size
    cdef readonly int cost_of_one_cell
    cdef readonly double cost_penalty
    cdef double weight[256]
    cdef long long half_step[2][256]
    cdef int column_step[8]
    cdef int row_step[8]
    cdef int offset[8]
    cdef Spot way[8]  # in which the robot drives each step, as a unit vector


cdef inline int cell_at(CostGrid grid, int row, int column) noexcept nogil:
    return (row + 1) * grid.stride + column + 1


cdef inline bint is_barred(CostGrid grid, int cell, int direction) noexcept nogil:
    if not grid.rules:
        return False
    if grid.sense > 0:
        return grid.rules[cell].barred >> direction & 1
    return grid.rules[cell + grid.offset[direction]].barred >> (direction ^ 2) & 1


cdef inline bint can_step(CostGrid grid, int cell, int direction) noexcept nogil:
    """Whether no rule bars it, and the neighbour is free, and for a diagonal both cells beside."""
    cdef int sideways = grid.column_step[direction]
    cdef int neighbour = cell + grid.offset[direction]
    if grid.flags[neighbour] | grid.flags[cell + sideways] | grid.flags[neighbour - sideways]:
        return False
    return not is_barred(grid, cell, direction)


cdef inline unsigned long long rules_word(CostGrid grid, int cell) noexcept nogil:
    """All of a cell's rules at once: 0 for none, and equal for equal ones."""
    return (<const unsigned long long*>grid.rules)[cell]


cdef inline double weight_under(CostGrid grid, CellRules rules, double weight, Spot way) noexcept nogil:
    return (weight + cost_of_heading(rules, grid.arrows, way)) * factor_of(rules)


cdef inline double weight_along(CostGrid grid, int cell, Spot way) noexcept nogil:
    """What a unit of length costs in a cell, for a robot that drives this way."""
    cdef double weight = grid.weight[grid.levels[cell]]
    return weight_under(grid, grid.rules[cell], weight, way) if grid.rules and rules_word(grid, cell) else weight


cdef inline long long half_step_cost(CostGrid grid, int cell, int direction) noexcept nogil:
    cdef bint is_diagonal = direction >= STRAIGHT_DIRECTIONS
    if not (grid.rules and rules_word(grid, cell)):
        return grid.half_step[is_diagonal][grid.levels[cell]]
    # Rounded to the nearest, which is never under the cost on open floor: that is a whole number.
    cdef double weight = weight_along(grid, cell, grid.way[direction])
    return <long long>(weight * (DIAGONAL // 2 if is_diagonal else STRAIGHT // 2) + 0.5)


cdef inline long long step_cost(CostGrid grid, int cell, int direction) noexcept nogil:
    """A step lies half in each of its two cells."""
    cdef int neighbour = cell + grid.offset[direction]
    return half_step_cost(grid, cell, direction) + half_step_cost(grid, neighbour, direction)
