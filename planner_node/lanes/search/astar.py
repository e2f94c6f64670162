"""A* on a graph. A node whose cost improves is reopened, so admissible is enough for optimal."""

from heapq import heappop, heappush
from itertools import count

from planner_node.lanes.search.problem import GraphRoute, Node, Problem


def astar(problem: Problem) -> GraphRoute | None:
    costs: dict[Node, float] = {problem.start: 0.0}
    parents: dict[Node, Node] = {}
    serial = count()  # names need not be comparable
    queue = [(0.0, -0.0, next(serial), problem.start)]
    expanded = 0
    while queue:
        problem.poll()
        _, minus_g, _, node = heappop(queue)
        if -minus_g > costs[node]:
            continue
        expanded += 1
        if node == problem.goal:
            nodes = [node]
            while nodes[-1] != problem.start:
                nodes.append(parents[nodes[-1]])
            return GraphRoute(nodes[::-1], costs[node], expanded, len(costs))
        for neighbour, cost in problem.edges[node].items():
            g = costs[node] + cost
            if neighbour not in costs or g < costs[neighbour]:
                costs[neighbour], parents[neighbour] = g, node
                heappush(queue, (g + problem.estimate(neighbour), -g, next(serial), neighbour))
    return None
