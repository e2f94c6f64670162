"""Where a request meets the grid. Points here are in grid coordinates (u, v)."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.config import PlannerConfig
from planner_node.costs.cost_grid import CostGrid
from planner_node.costs.costmap import Costmap
from planner_node.costs.inflation import FORBIDDEN_UNKNOWN, OBSTACLE
from planner_node.costs.windows import Window
from planner_node.errors import PlanningError, Reason
from planner_node.maps.occupancy import OccupancyMap, Point
from planner_node.paths.anchors import anchors
from planner_node.paths.segments import Segment, between

ESCAPE_RANGE = 1.0  # metres beyond the radius
SNAP = 1e-7  # cells: the rounding that world coordinates carry, even UTM ones
NUDGE = 1e-4  # cells

Cell = tuple[int, int]  # row, column


class Ends(NamedTuple):
    """A path runs start, `first` cell, ..., `last` cell, goal; the two cells are connected."""

    start: Point
    first: Cell
    last: Cell
    goal: Point
    escaping: bool  # the leg from the start to `first` leads out of the margin, and is fixed


def centre(cell: Cell) -> Point:
    return cell[1] + 0.5, cell[0] + 0.5


def locate(grid: OccupancyMap, x: float, y: float) -> Point | None:
    """A world point on the grid, or None off the map. Centres and edges come out exact."""
    u, v = grid.to_grid(x, y)
    height, width = grid.data.shape
    if not (-SNAP <= u < width - SNAP and -SNAP <= v < height - SNAP):
        return None
    half_u, half_v = round(2 * u) / 2, round(2 * v) / 2
    return half_u if abs(u - half_u) <= SNAP else u, half_v if abs(v - half_v) <= SNAP else v


def choose_ends(costmap: Costmap, start: Point, goal: Point, config: PlannerConfig) -> Ends:
    firsts, lasts = anchors(costmap.cells, start), anchors(costmap.cells, goal)
    escaping = not firsts
    if escaping:
        firsts = [escape(costmap, start, config)]
    if not lasts:
        lasts = [_substitute_goal(costmap, goal, firsts, config.tolerance)]
        goal = centre(lasts[0])
    for first in firsts:
        for last in lasts:
            if costmap.regions.of(*first) == costmap.regions.of(*last):
                return Ends(start, first, last, goal, escaping)
    raise _no_path(costmap, firsts, lasts, config)


def first_cell(costmap: Costmap, start: Point, config: PlannerConfig) -> Cell:
    """Where a path from the start would join the grid, were there no goal."""
    return (anchors(costmap.cells, start) or [escape(costmap, start, config)])[0]


def escape(costmap: Costmap, start: Point, config: PlannerConfig) -> Cell:
    """The nearest free cell in straight reach. The goal has no say: see docs/how-it-works.md."""
    flags = costmap.flags[int(start[1]), int(start[0])]
    if flags & OBSTACLE:
        raise PlanningError(
            Reason.START_OCCUPIED,
            "the start is inside an obstacle; check the robot's localisation and the map",
        )
    reach = config.robot_radius + ESCAPE_RANGE
    for rows, columns in free_cells_by_distance(costmap, start, reach / costmap.grid.resolution):
        for cell in zip(rows.tolist(), columns.tolist(), strict=True):
            if is_way_out(costmap.cells, start, start, centre(cell)):
                return cell
    cure = "set allow_unknown" if flags & FORBIDDEN_UNKNOWN else "lower robot_radius"
    raise PlanningError(
        Reason.START_OCCUPIED,
        f"the start is {_trouble(flags)}, with no straight way to a free cell within {reach:g} m; "
        f"move the robot or {cure}",
    )


def is_way_out(cells: CostGrid, start: Point, origin: Point, target: Point) -> bool:
    """Whether a leg keeps the clearance that the start had, and enters no new unknown."""
    clearance = Segment(cells, start, start).clearance(cells.radius + NUDGE)
    if Segment(cells, origin, target).enters_unknown():
        return False
    if clearance < SNAP and origin == start:
        # The start touches an obstacle. The rest of the leg must not.
        origin = between(start, target, NUDGE / max(math.dist(start, target), NUDGE))
    return Segment(cells, origin, target).keeps(min(clearance, cells.radius))


def free_cells_by_distance(
    costmap: Costmap, point: Point, reach: float
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Rows and columns of the free cells within reach, nearest first, in widening rings."""
    own = Window.whole((1, 1)).moved(int(point[1]), int(point[0]))
    reach = min(reach + SNAP, math.hypot(*costmap.flags.shape))
    inner = -1.0
    while inner < reach:
        outer = min(max(2 * inner, 16), reach)
        window = own.grown(math.ceil(outer)) & Window.whole(costmap.flags.shape)
        rows, columns = np.nonzero(costmap.flags[window] == 0)
        rows, columns = rows + window.rows.start, columns + window.columns.start
        distance = np.hypot(columns + 0.5 - point[0], rows + 0.5 - point[1])
        ring = np.flatnonzero((inner < distance) & (distance <= outer))
        ring = ring[np.argsort(distance[ring], kind="stable")]
        yield rows[ring], columns[ring]
        inner = outer


def _substitute_goal(costmap: Costmap, goal: Point, firsts: list[Cell], tolerance: float) -> Cell:
    reachable = [costmap.regions.of(*first) for first in firsts]
    for rows, columns in free_cells_by_distance(costmap, goal, tolerance / costmap.grid.resolution):
        for nearest in np.flatnonzero(np.isin(costmap.regions.at(rows, columns), reachable))[:1]:
            return int(rows[nearest]), int(columns[nearest])
    flags = costmap.flags[int(goal[1]), int(goal[0])]
    cure = "set allow_unknown" if flags == FORBIDDEN_UNKNOWN else "raise tolerance"
    raise PlanningError(
        Reason.GOAL_OCCUPIED,
        f"the goal is {_trouble(flags)}, and the robot can reach no cell within the tolerance of "
        f"{tolerance:g} m; move the goal or {cure}",
    )


def _trouble(flags: int) -> str:
    if flags & OBSTACLE:
        return "inside an obstacle"
    return "in unknown space" if flags & FORBIDDEN_UNKNOWN else "within robot_radius of an obstacle"


def _no_path(
    costmap: Costmap, firsts: list[Cell], lasts: list[Cell], config: PlannerConfig
) -> PlanningError:
    wider = costmap.regions_through_unknown
    if {wider.of(*cell) for cell in firsts} & {wider.of(*cell) for cell in lasts}:
        message = (
            "only unknown space lies between the start and the goal; set allow_unknown to cross it"
        )
    else:
        message = (
            f"obstacles close every way to the goal for a robot_radius of {config.robot_radius:g} "
            "m; look at the inflated map for a door that is shut or too narrow"
        )
    return PlanningError(Reason.NO_PATH, message)
