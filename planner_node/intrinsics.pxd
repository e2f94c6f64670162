cdef extern from *:
    int lowest_bit "__builtin_ctzll"(unsigned long long word) noexcept nogil
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil
