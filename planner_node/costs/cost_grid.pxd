cimport cython

cdef enum:
    # Searches add whole numbers, so long sums do not drift and equal costs tie exactly. These are
    # the costs of one step over open floor; their ratio is the square root of 2 to 12 digits.
    STRAIGHT = 941664
    DIAGONAL = 1331714
    # Directions below this are straight, and the next four are diagonal. d ^ 2 is d reversed.
    STRAIGHT_DIRECTIONS = 4


@cython.final
cdef class CostGrid:
    cdef object planes
    cdef const unsigned char* flags
    cdef const unsigned char* levels
    cdef const unsigned char* uniform_radius
    cdef readonly int width, height, stride, size
    cdef readonly int cost_of_one_cell
    cdef readonly double cost_penalty
    cdef double weight[256]
    cdef long long half_step[2][256]
    cdef int column_step[8]
    cdef int row_step[8]
    cdef int offset[8]


cdef inline int cell_at(CostGrid grid, int row, int column) noexcept nogil:
    return (row + 1) * grid.stride + column + 1


cdef inline bint can_step(CostGrid grid, int cell, int direction) noexcept nogil:
    """Whether the neighbour is free and, for a diagonal, both cells beside the step."""
    cdef int sideways = grid.column_step[direction]
    cdef int neighbour = cell + grid.offset[direction]
    return not (grid.flags[neighbour] | grid.flags[cell + sideways] | grid.flags[neighbour - sideways])


cdef inline long long step_cost(CostGrid grid, int cell, int direction) noexcept nogil:
    """For a robot that steps from the cell. A step lies half in each of its two cells."""
    cdef long long* half = grid.half_step[direction >= STRAIGHT_DIRECTIONS]
    return half[grid.levels[cell]] + half[grid.levels[cell + grid.offset[direction]]]


cdef inline long long step_cost_into(CostGrid grid, int cell, int direction) noexcept nogil:
    """For a robot that steps to the cell from that neighbour, as a search from the goal needs."""
    return step_cost(grid, cell + grid.offset[direction], direction ^ 2)
