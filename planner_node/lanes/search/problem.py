"""What the graph searches take and give."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

from planner_node.concurrency.budget import Poll

Node = Any  # any hashable name
Edges = Mapping[Hashable, Mapping[Hashable, float]]  # from, to, cost


class Problem(NamedTuple):
    edges: Edges
    start: Node
    goal: Node
    estimate: Callable[[Node], float]  # weighted already; it need not be consistent
    poll: Poll


class GraphRoute(NamedTuple):
    nodes: list[Node]
    cost: float
    expanded: int  # a count of expansions, with the goal's
    held: int  # the most search nodes in memory at once
