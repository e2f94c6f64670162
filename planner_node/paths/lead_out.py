"""Leading a robot out of a keepout zone, which unlike an obstacle it can stand in."""

import math
from dataclasses import replace

import numpy as np

from planner_node.costs.costmap import Costmap
from planner_node.errors import PlanningError, Reason
from planner_node.maps.occupancy import Point
from planner_node.paths.ends import centre, choose_ends, first_cell, free_cells_by_distance
from planner_node.paths.route import Request, Route, find_route
from planner_node.search.astar import AStar
from planner_node.search.events import Events


def way_out(bare: Costmap, masked: Costmap, start: Point, request: Request) -> Route:
    """From the start to where an ordinary plan on the `masked` map can begin: mostly, nowhere."""
    try:
        if masked is not bare:
            first_cell(masked, start, request.config)
    except PlanningError:
        return _lead_out(bare, masked, start, request)
    return Route([start], 0.0, 0)


def _lead_out(bare: Costmap, masked: Costmap, start: Point, request: Request) -> Route:
    """The cheapest route on the `bare` map to any cell that is free on the `masked` one."""
    first = first_cell(bare, start, request.config)
    for rows, columns in free_cells_by_distance(masked, start, math.inf):
        reachable = np.flatnonzero(bare.regions.at(rows, columns) == bare.regions.of(*first))
        if reachable.size:
            some_exit = bare.cells.cell(int(rows[reachable[0]]), int(columns[reachable[0]]))
            break
    else:
        raise PlanningError(
            Reason.START_OCCUPIED,
            "the start is in a keepout zone that covers all the floor that the robot can reach; "
            "check the mask",
        )

    # That exit may lie behind a wall. Dijkstra meets every cheaper one on its way there.
    batches: list[Events] = []
    dijkstra = replace(request.config, heuristic="zero")
    search = AStar(bare.cells, request.workspace, bare.cells.cell(*first), some_exit, dijkstra)
    search.run(request.poll, batches.append)
    events = np.concatenate(batches)
    rows, columns = bare.cells.row_and_column(events["cell"][events["expanded"] > 0])
    cheapest = np.argmax(masked.flags[rows, columns] == 0)
    door = centre((int(rows[cheapest]), int(columns[cheapest])))
    plain = request._replace(config=replace(request.config, algorithm="astar"))
    return find_route(bare, choose_ends(bare, start, door, request.config), plain)
