"""SMA* (Russell, 1992): A* that forgets its worst leaf when memory is full.

The parent keeps the forgotten leaf's f, and grows it again if all else turns out worse.
"""

import math
from bisect import bisect_left, insort
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

from planner_node.errors import PlanningError, Reason
from planner_node.lanes.search.problem import GraphRoute, Node, Problem


@dataclass(eq=False)
class _Branch:
    node: Node
    parent: "_Branch | None"
    g: float
    f: float
    depth: int
    children: int = 0
    absent: dict[Node, float] | None = None  # f of each successor not in memory, once expanded
    rank: tuple[float, int, int] = field(default=(0, 0, 0))

    @property
    def promise(self) -> float:
        """The least f that is still to be explored from here."""
        return self.f if self.absent is None else min(self.absent.values(), default=math.inf)

    def path(self) -> list[Node]:
        nodes, branch = [], self
        while branch.parent is not None:
            nodes.append(branch.node)
            branch = branch.parent
        return [branch.node, *reversed(nodes)]


class _Memory:
    """The branches, most promising first and, among equals, the deepest and newest."""

    def __init__(self) -> None:
        self.ranked: list[_Branch] = []
        self._by_node: dict[Node, list[_Branch]] = defaultdict(list)
        self._serial = count()

    def add(self, branch: _Branch) -> None:
        branch.rank = branch.promise, -branch.depth, -next(self._serial)
        insort(self.ranked, branch, key=lambda other: other.rank)
        self._by_node[branch.node].append(branch)

    def remove(self, branch: _Branch) -> None:
        del self.ranked[bisect_left(self.ranked, branch.rank, key=lambda other: other.rank)]
        self._by_node[branch.node].remove(branch)
        if not self._by_node[branch.node]:
            del self._by_node[branch.node]

    def has_as_good(self, node: Node, g: float) -> bool:
        return any(branch.g <= g for branch in self._by_node.get(node, ()))

    def forget_worst_leaf(self, sparing: _Branch) -> None:
        leaf = next(b for b in reversed(self.ranked) if not b.children and b is not sparing)
        parent = leaf.parent
        assert parent is not None and parent.absent is not None
        self.remove(leaf)
        self.remove(parent)
        parent.children -= 1
        if leaf.promise < math.inf:
            parent.absent[leaf.node] = leaf.promise
        self.add(parent)


def sma(problem: Problem, max_nodes: int) -> GraphRoute | None:
    memory = _Memory()
    memory.add(_Branch(problem.start, None, 0.0, problem.estimate(problem.start), depth=1))
    expanded, held, too_deep = 0, 1, math.inf  # the least f of a route that did not fit
    while (best := memory.ranked[0]).promise < math.inf and best.promise <= too_deep:
        problem.poll()
        if best.absent is None:
            expanded += 1
            if best.node == problem.goal:
                return GraphRoute(best.path(), best.g, expanded, held)
            best.absent = {
                to: max(best.f, best.g + cost + problem.estimate(to))
                for to, cost in problem.edges[best.node].items()
                if not memory.has_as_good(to, best.g + cost)
            }
            if best.depth == max_nodes:
                too_deep, best.absent = min(too_deep, best.promise), {}
        else:
            node = min(best.absent, key=best.absent.__getitem__)
            f, g = best.absent.pop(node), best.g + problem.edges[best.node][node]
            if not memory.has_as_good(node, g):
                if len(memory.ranked) == max_nodes:
                    memory.forget_worst_leaf(sparing=best)
                best.children += 1
                memory.add(_Branch(node, best, g, f, best.depth + 1))
                held = max(held, len(memory.ranked))
        memory.remove(best)
        memory.add(best)
    if too_deep < math.inf:
        message = (
            f"max_nodes ({max_nodes}) is too little memory to be sure of the best route; raise it"
        )
        raise PlanningError(Reason.INVALID_REQUEST, message)
    return None
