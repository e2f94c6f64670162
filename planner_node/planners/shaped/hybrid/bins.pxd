# A hash table from a bin's key, which is never 0, to the state that holds the bin.

from libc.stdlib cimport free

from planner_node.growth cimport assert_reserved, zeroed

cdef struct Bin:
    unsigned long long key
    int state

cdef struct Bins:
    Bin* slots
    Py_ssize_t size  # a power of two
    Py_ssize_t used
    Py_ssize_t reserved

ctypedef Bin* BinPointer


cdef inline BinPointer bin_for(Bins* bins, unsigned long long key) noexcept nogil:
    """The key's own, or else the empty one that it is to have."""
    cdef Py_ssize_t slot = (key * 0x9E3779B97F4A7C15ULL) >> 32
    while True:
        slot &= bins.size - 1
        if bins.slots[slot].key == key or not bins.slots[slot].key:
            return bins.slots + slot
        slot += 1


cdef inline void hold(Bins* bins, BinPointer bin, unsigned long long key, int state) noexcept nogil:
    bins.used += not bin.key
    assert_reserved(bins.used <= bins.reserved)
    bin[0] = Bin(key, state)


cdef inline int reserve_bins(Bins* bins, Py_ssize_t more) except -1:
    cdef Bins wider = Bins(bins.slots, max(bins.size, 1024), bins.used, bins.used + more)
    cdef Py_ssize_t slot
    while 3 * wider.size < 4 * wider.reserved:
        wider.size *= 2
    if wider.size != bins.size:
        wider.slots = <Bin*>zeroed(wider.size, sizeof(Bin))
        with nogil:
            for slot in range(bins.size):
                if bins.slots[slot].key:
                    bin_for(&wider, bins.slots[slot].key)[0] = bins.slots[slot]
        free(bins.slots)
    bins[0] = wider
    return 0
