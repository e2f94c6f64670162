# The connected pieces of open cells within one tile, as runs along its rows.

from libc.string cimport memcpy

from planner_node.intrinsics cimport lowest_bit
from planner_node.raster cimport Box, Raster, row_of

cdef enum:
    TILE = 64  # cells, so that a row of a tile is one word of bits
    MAX_RUNS = TILE * TILE // 2

cdef struct Run:
    unsigned char start
    unsigned char stop

cdef struct Pieces:
    int count
    int first_run[TILE + 1]  # of each row, and then the number of runs
    Run runs[MAX_RUNS]
    int piece[MAX_RUNS]  # of each run, from 0

cdef struct Link:  # two pieces that touch, each by its tile and its number there
    int tile
    int other_tile
    short piece
    short other_piece

ctypedef Pieces* PiecesPointer
ctypedef Link* Links


cdef inline void join(int* parents, int a, int b) noexcept nogil:
    """Union-find, in which a set's root is its lowest member."""
    while parents[a] != a:
        parents[a] = parents[parents[a]]
        a = parents[a]
    while parents[b] != b:
        parents[b] = parents[parents[b]]
        b = parents[b]
    parents[max(a, b)] = min(a, b)


cdef inline int number_sets(int* parents, int size) noexcept nogil:
    """Replace each parent by the number of its set, from 0, and return how many there are."""
    cdef int member, sets = 0
    for member in range(size):
        if parents[member] == member:
            parents[member] = sets
            sets += 1
        else:
            parents[member] = parents[parents[member]]
    return sets


cdef inline unsigned long long open_bits(
    unsigned char* flags, int width, unsigned char barriers
) noexcept nogil:
    """A bit for each cell that is no barrier. Flags are below 128, and ROS is little-endian."""
    cdef unsigned long long EACH_BYTE = 0x0101010101010101ULL, GATHER = 0x0102040810204080ULL
    cdef unsigned long long eight, bits = 0
    cdef int at
    for at in range(0, width - 7, 8):
        memcpy(&eight, flags + at, 8)
        eight = ~((eight & barriers * EACH_BYTE) + 127 * EACH_BYTE) >> 7 & EACH_BYTE
        bits |= eight * GATHER >> 56 << at
    for at in range(width & ~7, width):
        bits |= <unsigned long long>(not flags[at] & barriers) << at
    return bits


cdef inline void find_pieces(
    Pieces* pieces, Raster flags, Box tile, unsigned char barriers
) noexcept nogil:
    cdef unsigned long long bits, starts, ends
    cdef int row, below, used = 0
    cdef Run run
    for row in range(tile.top - tile.bottom):
        bits = open_bits(row_of(flags, tile.bottom + row) + tile.left, tile.right - tile.left, barriers)
        starts, ends = bits & ~(bits << 1), bits & ~(bits >> 1)
        pieces.first_run[row] = used
        below = pieces.first_run[max(row - 1, 0)]
        while starts:
            run = Run(lowest_bit(starts), lowest_bit(ends) + 1)
            starts, ends = starts & (starts - 1), ends & (ends - 1)
            pieces.runs[used], pieces.piece[used] = run, used
            while below < pieces.first_run[row] and pieces.runs[below].start < run.stop:
                if pieces.runs[below].stop > run.start:
                    join(pieces.piece, below, used)
                if pieces.runs[below].stop > run.stop:  # it may touch the next run too
                    break
                below += 1
            used += 1
    pieces.first_run[tile.top - tile.bottom] = used
    pieces.count = number_sets(pieces.piece, used)


cdef inline int piece_at(Pieces* pieces, int row, int column) noexcept nogil:
    """Of an open cell, counted from the tile's corner."""
    cdef int run = pieces.first_run[row]
    while pieces.runs[run].stop <= column:
        run += 1
    return pieces.piece[run]
