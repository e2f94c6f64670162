from libc.stdlib cimport calloc, realloc

# Kernels write without bounds checks, into memory that they have reserved. The build with the
# sanitizers holds each write to its reservation, which is less than the memory behind it.
cdef extern from *:
    """
    #ifdef __SANITIZE_ADDRESS__
    #define assert_reserved(holds) ((holds) ? (void)0 : (fputs("unreserved write\\n", stderr), abort()))
    #else
    #define assert_reserved(holds) ((void)0)
    #endif
    """
    void assert_reserved(bint holds) noexcept nogil


cdef inline void* zeroed(size_t count, size_t item_size) except NULL:
    cdef void* items = calloc(count or 1, item_size)
    if not items:
        raise MemoryError
    return items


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
