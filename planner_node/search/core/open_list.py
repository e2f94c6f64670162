"""The cells that wait to be expanded: least f first and, among equals, the larger g.

A binary heap, so keys may fall, as they do with a weight over 1. A cell is pushed again when its
cost improves; searches skip the stale entry when it comes up.
"""

import cython
from cython.cimports.libc.stdlib import free
from cython.cimports.planner_node.growth import assert_reserved, grown
from cython.cimports.planner_node.search.core.open_list import Entry


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def precedes(a: Entry, b: Entry) -> cython.bint:
    return (a.f < b.f) | ((a.f == b.f) & (a.g > b.g))


class OpenList:
    def __dealloc__(self) -> None:
        free(self.heap)

    def clear(self) -> cython.void:
        self.size = 0

    def reserve(self, pushes: cython.Py_ssize_t) -> cython.int:
        """Claim memory ahead, so that `push` cannot fail."""
        self.reserved = self.size + pushes
        heap: cython.p_void = grown(
            self.heap, cython.sizeof(Entry), cython.address(self.capacity), self.reserved
        )
        self.heap = cython.cast(cython.pointer(Entry), heap)
        return 0

    def push(self, f: cython.longlong, g: cython.longlong, cell: cython.int) -> cython.void:
        entry: Entry = Entry(f, g, cell)
        assert_reserved(self.size < self.reserved)
        hole: cython.Py_ssize_t = self.size
        self.size += 1
        while hole > 0 and precedes(entry, self.heap[(hole - 1) // 2]):
            self.heap[hole] = self.heap[(hole - 1) // 2]
            hole = (hole - 1) // 2
        self.heap[hole] = entry

    def pop_best(self) -> cython.int:
        best: cython.int = self.heap[0].cell
        self.size -= 1
        last: Entry = self.heap[self.size]
        hole: cython.Py_ssize_t = 0
        while 2 * hole + 1 < self.size:
            child: cython.Py_ssize_t = 2 * hole + 1
            child += precedes(self.heap[child + 1], self.heap[child])
            if not precedes(self.heap[child], last):
                break
            self.heap[hole] = self.heap[child]
            hole = child
        self.heap[hole] = last
        return best
