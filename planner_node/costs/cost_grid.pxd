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
    cdef const int* arrow_half_step  # what each arrow adds to half a step in each direction
    cdef int side_shift[2][8]  # where a step's cost lies in `side_u` and `side_v`; 8 for nowhere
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


cdef inline bint is_step_free(CostGrid grid, int cell, int direction) noexcept nogil:
    """Whether the neighbour is free and, for a diagonal, both cells beside the step."""
    cdef int sideways = grid.column_step[direction]
    cdef int neighbour = cell + grid.offset[direction]
    return not (grid.flags[neighbour] | grid.flags[cell + sideways] | grid.flags[neighbour - sideways])


cdef inline bint can_step(CostGrid grid, int cell, int direction) noexcept nogil:
    return is_step_free(grid, cell, direction) and not is_barred(grid, cell, direction)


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
    """As `weight_along` would give it, but from tables."""
    cdef long long cost = grid.half_step[direction >= STRAIGHT_DIRECTIONS][grid.levels[cell]]
    if not (grid.rules and rules_word(grid, cell)):
        return cost
    cdef CellRules rules = grid.rules[cell]
    if grid.sense < 0:
        direction ^= 2  # as the robot drives it
    cdef int eighths = (rules.side_u >> grid.side_shift[0][direction] & 15) + (rules.side_v >> grid.side_shift[1][direction] & 15)
    cost += grid.arrow_half_step[rules.arrow * 8 + direction] + eighths * (STRAIGHT // 16)
    return <long long>(cost * factor_of(rules)) if rules.slowness | rules.penalty else cost


cdef inline long long plain_step_cost(CostGrid grid, int cell, int direction) noexcept nogil:
    """As `step_cost`, on a grid with no rules."""
    cdef long long* half = grid.half_step[direction >= STRAIGHT_DIRECTIONS]
    return half[grid.levels[cell]] + half[grid.levels[cell + grid.offset[direction]]]


cdef inline long long step_cost(CostGrid grid, int cell, int direction) noexcept nogil:
    """A step lies half in each of its two cells."""
    cdef int neighbour = cell + grid.offset[direction]
    return half_step_cost(grid, cell, direction) + half_step_cost(grid, neighbour, direction)
