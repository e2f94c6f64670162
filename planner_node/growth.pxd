from libc.stdlib cimport realloc


cdef inline void* grown(
    void* items, size_t item_size, Py_ssize_t* capacity, Py_ssize_t needed
) except NULL:
    """An array with space for `needed` items, which may have moved. `needed` is at least 1."""
    if needed > capacity[0]:
        items = realloc(items, 2 * needed * item_size)
        if not items:
            raise MemoryError
        capacity[0] = 2 * needed
    return items
