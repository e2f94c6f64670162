"""IDA* (Korf, 1985): depth-first searches under a rising bound on f.

Real-valued costs would raise the bound one node at a time, so it rises by a share at least, and the
last round goes on until nothing cheaper than its find is left. A table of the cheapest arrivals, of
bounded size, saves going down the same node by every route.
"""

import math

from planner_node.lanes.search.problem import GraphRoute, Node, Problem

GROWTH = 1.2


def ida(problem: Problem, table_size: int) -> GraphRoute | None:
    bound = problem.estimate(problem.start)
    expanded = held = 0
    while bound < math.inf:
        found: list[Node] = []
        least, next_bound = math.inf, math.inf
        arrivals: dict[Node, float] = {}
        path: dict[Node, float] = {}  # in order, with g
        branches = [iter([(problem.start, 0.0)])]
        while branches:
            problem.poll()
            step = next(branches[-1], None)
            if step is None:
                branches.pop()
                if path:
                    path.popitem()
                continue
            node, g = step
            f = g + problem.estimate(node)
            if node in path or f >= least or g >= arrivals.get(node, math.inf):
                continue
            if f > bound:
                next_bound = min(next_bound, f)
                continue
            expanded += 1
            if node == problem.goal:
                found, least = [*path, node], g
                continue
            if node in arrivals or len(arrivals) < table_size:
                arrivals[node] = g
            path[node] = g
            held = max(held, len(path) + len(arrivals))
            branches.append(iter([(to, g + cost) for to, cost in problem.edges[node].items()]))
        if found:
            return GraphRoute(found, least, expanded, held)
        bound = max(next_bound, GROWTH * bound)
    return None
