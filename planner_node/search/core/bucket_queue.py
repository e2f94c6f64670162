"""A ring of buckets (Dial, 1969): push and pop in constant time, in nearly the order of f.

Within a bucket the newest entry comes first, which among equal f is the one with the larger g.
A search must therefore allow for a cell's cost to improve after it has been expanded.
`push` and `pop_below` are in bucket_queue.pxd, where they can be inlined.
"""

import cython
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.growth import grown
from cython.cimports.planner_node.search.core.bucket_queue import (
    BUCKET_BITS,
    BUCKETS,
    NO_ENTRY,
    Link,
)


class BucketQueue:
    def __dealloc__(self) -> None:
        free(self.links)

    def restart(self, f: cython.longlong) -> cython.void:
        """Empty the queue for a search whose least key is `f`."""
        self.used, self.size, self.spare, self.current = 0, 0, NO_ENTRY, f >> BUCKET_BITS
        bucket: cython.int
        for bucket in range(BUCKETS):
            self.heads[bucket] = NO_ENTRY

    def reserve(self, pushes: cython.Py_ssize_t) -> cython.int:
        """Claim memory ahead, so that `push` cannot fail."""
        self.reserved = self.size + pushes
        links: cython.p_void = grown(
            self.links, cython.sizeof(Link), cython.address(self.capacity), self.reserved
        )
        self.links = cython.cast(cython.pointer(Link), links)
        return 0
