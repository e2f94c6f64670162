"""The cost by the lanes from each of many places to each, by which a tour is ordered."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from planner_node.concurrency.budget import Poll, polled
from planner_node.errors import PlanningError, Reason
from planner_node.geometry.poses import Pose
from planner_node.lanes.access import GOAL, START, Access, AccessPoint, Edge
from planner_node.lanes.route_graph import RouteGraph


def lane_costs(
    graph: RouteGraph,
    lanes: list[Edge],
    access: Access,
    poses: Sequence[Pose],
    by_floor: NDArray[np.float64],
    poll: Poll,
) -> NDArray[np.float64]:
    """Over these `lanes` of the graph; infinite where there is no way."""
    places, edges = dict(graph.nodes), list(lanes)
    joined: dict[str, list[list[AccessPoint]]] = {START: [], GOAL: []}
    legs = {START: np.full(len(poses), math.inf), GOAL: np.full(len(poses), math.inf)}
    for index, pose in enumerate(poses):
        for name in START, GOAL:
            try:
                route, group = access.cheapest(pose, name)
                legs[name][index] = route.cost * access.resolution
            except PlanningError as error:
                if error.reason is not Reason.NO_PATH:
                    raise
                group = []
            places[name, index] = pose[0], pose[1]
            joined[name].append(group)
            for a, b, cost in access.pieces(group, name):
                edges.append(
                    ((name, index), b, cost) if name == START else (a, (name, index), cost)
                )
    for first, entries in polled(enumerate(joined[START]), poll):
        for last, exits in enumerate(joined[GOAL]):
            edges += [((START, first), (GOAL, last), e[2]) for e in access.within(entries, exits)]

    number = {name: index for index, name in enumerate(places)}
    starts, goals = ([number[name, index] for index in range(len(poses))] for name in (START, GOAL))
    matrix = RouteGraph(places, polled(edges, poll), directed=True).matrix()
    by_lanes = np.array([dijkstra(matrix, indices=first)[goals] for first in polled(starts, poll)])
    joining = legs[START][:, np.newaxis] + legs[GOAL]
    return np.where(by_floor <= joining, by_floor, joining + by_lanes)
