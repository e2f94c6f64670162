cimport cython

cdef struct Entry:
    long long f
    long long g
    int cell


@cython.final
cdef class OpenList:
    cdef Entry* heap
    cdef Py_ssize_t size, reserved, capacity

    cdef void clear(self) noexcept
    cdef int reserve(self, Py_ssize_t pushes) except -1
    cdef void push(self, long long f, long long g, int cell) noexcept nogil
    cdef int pop_best(self) noexcept nogil
