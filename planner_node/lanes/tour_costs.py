"""The cost by the lanes from each of many places to each, by which a tour is ordered."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from planner_node.concurrency.budget import polled
from planner_node.geometry.poses import Pose
from planner_node.lanes.access import GOAL, START, Access, Ramp
from planner_node.lanes.route_graph import Edge, RouteGraph
from planner_node.lanes.weighing import part_cost
from planner_node.planners.request import Request


def lane_costs(
    graph: RouteGraph,
    lanes: list[Edge],
    access: Access,
    poses: Sequence[Pose],
    by_floor: NDArray[np.float64],
    request: Request,
) -> NDArray[np.float64]:
    """Over these `lanes` of the graph; infinite where there is no way."""
    places, edges, poll = dict(graph.nodes), list(lanes), request.budget.poll
    by_lane: dict[Edge, dict[str, list[tuple[int, Ramp]]]] = {}
    joining = {START: np.full(len(poses), math.inf), GOAL: np.full(len(poses), math.inf)}
    for index, pose in polled(enumerate(poses), poll):
        for name in START, GOAL:
            places[name, index] = pose[0], pose[1]
            finishing = access.closed_under(pose) if name == START else []
            for ramp in access.ramps(pose, name, finishing=finishing):
                ends = by_lane.setdefault(ramp.point.lane, {START: [], GOAL: []})
                ends[name].append((index, ramp))
                joining[name][index] = min(joining[name][index], ramp.cost)
    for lane, ends in polled(by_lane.items(), poll):
        part = partial(part_cost, request, graph, lane)
        exits = [((GOAL, n), off, part(0, off.point.share)) for n, off in ends[GOAL]]
        edges += [(lane[0], goal, before + off.cost) for goal, off, before in exits]
        for first, onto in polled(ends[START], poll):
            start, share = (START, first), onto.point.share
            edges.append((start, lane[1], onto.cost + part(share, 1)))
            passed = part(0, share)
            edges += [
                (start, goal, onto.cost + max(before - passed, 0) + off.cost)
                for goal, off, before in exits
                if off.point.share >= share
            ]

    number = {name: index for index, name in enumerate(places)}
    starts, goals = ([number[name, index] for index in range(len(poses))] for name in (START, GOAL))
    matrix = RouteGraph(places, polled(edges, poll), directed=True).matrix()
    by_lanes = np.array([dijkstra(matrix, indices=first)[goals] for first in polled(starts, poll)])
    by_ramps = joining[START][:, np.newaxis] + joining[GOAL]
    return np.where((by_floor <= by_ramps + 1e-9) & np.isfinite(by_ramps), by_floor, by_lanes)
