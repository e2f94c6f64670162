"""The planners that can be timed in this process: ours, and whichever peers are installed.

A peer is given our finished costs and only searches. Its time leaves out even the conversion of
its path to metres, while ours covers the whole of `plan()`.
"""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node import OccupancyMap, Planner, PlannerConfig, PlanningError
from planner_node.geometry.poses import Pose

OURS = "planner_node"

Cell = tuple[int, int]


class Answer(NamedTuple):
    points: NDArray[np.float64]  # none for a failure
    expanded: float = np.nan
    cost: float = np.nan
    own_seconds: float = np.nan  # as a server reports them


class Contender(NamedTuple):
    """Only `plan` is timed. It takes what `pose` makes of a point; `answer` reads its result."""

    pose: Callable[[Pose], Any]
    plan: Callable[[Any, Any], Any]
    answer: Callable[[Any], Answer]


def ours(planner: Planner) -> Contender:
    def plan(start: Pose, goal: Pose) -> Any:
        try:
            return planner.plan(start, goal)
        except PlanningError:
            return None

    def answer(plan: Any) -> Answer:
        return (
            Answer(plan.waypoints, plan.expanded, plan.cost) if plan else Answer(np.empty((0, 2)))
        )

    return Contender(lambda point: point, plan, answer)


def _pyastar2d(weights: NDArray[np.float32]) -> Callable[[Cell, Cell], Any]:
    import pyastar2d

    return lambda start, goal: pyastar2d.astar_path(weights, start, goal, allow_diagonal=True)


def _tcod(weights: NDArray[np.float32]) -> Callable[[Cell, Cell], Any]:
    import tcod.path

    search = tcod.path.AStar(np.where(np.isinf(weights), np.float32(0), weights), diagonal=2**0.5)
    return lambda start, goal: [start, *search.get_path(*start, *goal)]


def _dijkstra3d(weights: NDArray[np.float32]) -> Callable[[Cell, Cell], Any]:
    import dijkstra3d

    field = np.asfortranarray(weights)
    return lambda start, goal: dijkstra3d.dijkstra(
        field, start, goal, connectivity=8, compass=True, compass_norm=1
    )


PEERS = {"pyastar2d": _pyastar2d, "tcod": _tcod, "dijkstra3d": _dijkstra3d}


def installed_peers() -> list[str]:
    return [name for name in PEERS if find_spec(name)]


def peer_weights(grid: OccupancyMap, config: PlannerConfig) -> NDArray[np.float32]:
    costmap = Planner(grid, config).costmap()
    penalty = 0 if config.algorithm == "jps" else config.cost_penalty
    weights = np.where(costmap.flags == 0, 1 + penalty * costmap.soft_cost(), np.inf)
    return weights.astype(np.float32)


def peer(name: str, grid: OccupancyMap, weights: NDArray[np.float32]) -> Contender:
    def cell(point: Pose) -> Cell:
        u, v = grid.to_grid(point[0], point[1])
        return int(v), int(u)

    def answer(cells: Any) -> Answer:
        rows, columns = np.reshape([] if cells is None else cells, (-1, 2)).T
        return Answer(np.column_stack(grid.to_world(columns + 0.5, rows + 0.5)))

    return Contender(cell, PEERS[name](weights), answer)
