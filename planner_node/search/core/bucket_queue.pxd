cimport cython

from planner_node.growth cimport assert_reserved

cdef enum:
    BUCKET_BITS = 17  # a bucket spans 2**17 cost units: a seventh of a straight step
    BUCKETS = 1024
    NO_ENTRY = -1

cdef struct Link:
    long long f
    int cell
    int next


@cython.final
cdef class BucketQueue:
    cdef Link* links
    cdef Py_ssize_t reserved, capacity
    cdef int used, spare, size
    cdef long long current  # the bucket being emptied, counted without wrapping
    cdef int heads[BUCKETS]

    cdef void restart(self, long long f) noexcept
    cdef int reserve(self, Py_ssize_t pushes) except -1


cdef inline void push(BucketQueue queue, long long f, int cell) noexcept nogil:
    """A key that has fallen goes in the current bucket, and one that is far ahead goes halfway
    round the ring. From the ring's last bucket it would have to be moved again whenever keys fall.
    """
    cdef long long bucket = min(max(f >> BUCKET_BITS, queue.current), queue.current + BUCKETS // 2)
    cdef int* head = &queue.heads[bucket & (BUCKETS - 1)]
    cdef int link = queue.spare
    assert_reserved(queue.size < queue.reserved)
    if link == NO_ENTRY:
        link = queue.used
        queue.used += 1
    else:
        queue.spare = queue.links[link].next
    queue.links[link] = Link(f, cell, head[0])
    head[0] = link
    queue.size += 1


cdef inline void push_falling(BucketQueue queue, long long f, int cell) noexcept nogil:
    """For keys that fall by design: the ring turns back to hold one."""
    queue.current = min(queue.current, f >> BUCKET_BITS)
    push(queue, f, cell)


cdef inline int pop_below(BucketQueue queue, long long limit) noexcept nogil:
    """The newest cell of the lowest bucket, passing over keys from `limit` up; or NO_ENTRY."""
    cdef int* head
    cdef int link
    cdef Link entry
    while queue.size and queue.current * (1 << BUCKET_BITS) < limit:  # it may be below 0
        head = &queue.heads[queue.current & (BUCKETS - 1)]
        link = head[0]
        if link == NO_ENTRY:
            queue.current += 1
            continue
        entry = queue.links[link]
        head[0], queue.links[link].next, queue.spare = entry.next, queue.spare, link
        queue.size -= 1
        if entry.f >> BUCKET_BITS > queue.current:
            push(queue, entry.f, entry.cell)
        elif entry.f < limit:
            return entry.cell
    return NO_ENTRY
