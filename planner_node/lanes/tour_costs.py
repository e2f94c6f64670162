"""The cost by the lanes from each of many places to each, by which a tour is ordered."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from planner_node.concurrency.budget import Poll, polled
from planner_node.geometry.poses import Pose
from planner_node.lanes.access import GOAL, START, Access, Edge, Ramp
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
    by_lane: dict[tuple, dict[str, list[tuple[int, Ramp]]]] = {}
    joining = {START: np.full(len(poses), math.inf), GOAL: np.full(len(poses), math.inf)}
    for index, pose in polled(enumerate(poses), poll):
        for name in START, GOAL:
            places[name, index] = pose[0], pose[1]
            for ramp in access.ramps(pose, name):
                ends = by_lane.setdefault(ramp.point.lane[:2], {START: [], GOAL: []})
                ends[name].append((index, ramp))
                joining[name][index] = min(joining[name][index], ramp.cost)
    for (a, b), ends in polled(by_lane.items(), poll):
        whole = graph.edges[a][b]
        edges += [(a, (GOAL, n), whole * off.point.share + off.cost) for n, off in ends[GOAL]]
        for first, onto in polled(ends[START], poll):
            edges.append(((START, first), b, onto.cost + whole * (1 - onto.point.share)))
            edges += [
                ((START, first), (GOAL, last), onto.cost + whole * along + off.cost)
                for last, off in ends[GOAL]
                if (along := off.point.share - onto.point.share) >= 0
            ]

    number = {name: index for index, name in enumerate(places)}
    starts, goals = ([number[name, index] for index in range(len(poses))] for name in (START, GOAL))
    matrix = RouteGraph(places, polled(edges, poll), directed=True).matrix()
    by_lanes = np.array([dijkstra(matrix, indices=first)[goals] for first in polled(starts, poll)])
    by_ramps = joining[START][:, np.newaxis] + joining[GOAL]
    return np.where((by_floor <= by_ramps + 1e-9) & np.isfinite(by_ramps), by_floor, by_lanes)
