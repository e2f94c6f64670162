cdef struct Scan:  # along one row or column of the map
    unsigned char* flags
    Py_ssize_t flag_step  # bytes from one cell to the next
    unsigned char* costs
    Py_ssize_t cost_step
    int length
