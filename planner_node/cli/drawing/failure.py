"""The picture of a request that has failed: where the robot can reach, and what stops it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from planner_node.config import PlannerConfig
from planner_node.errors import UNREACHABLE, PlanningError, Reason
from planner_node.geometry.polyline import points_at
from planner_node.geometry.poses import Pose
from planner_node.planner import Planner
from planner_node.tours.tour import StopError

if TYPE_CHECKING:  # matplotlib takes a second to load
    from planner_node.cli.drawing.picture import Picture


class DeadEnd(NamedTuple):
    reachable: np.ndarray | None  # cells; None if they would not explain the failure
    place: Pose | None  # where the robot is stopped


@contextmanager
def drawn_if_it_fails(
    image: Path | None,
    title: str,
    planner: Planner | None,
    ends: tuple[Pose, Pose | None],
    decorate: Callable[["Picture"], None] = lambda picture: None,
) -> Iterator[None]:
    """Without a goal among the `ends`, it is the stop that the error names."""
    try:
        yield
    except PlanningError as error:
        start, goal = ends
        goal = error.stop if isinstance(error, StopError) else goal
        if image is None or not all(np.isfinite(end).all() for end in (start, goal or start)):
            raise
        from planner_node.cli.drawing.picture import Picture

        with suppress(PlanningError, IndexError):  # the request was too wrong to draw
            reachable, place = dead_end(planner, error, start, goal) if planner else (None, None)
            picture = Picture(planner, title, reachable)
            decorate(picture)
            picture.add_ends(start, goal)
            if place:
                picture.add_barrier(place)
            picture.add_caption(error.summary)
            picture.save(image)
            print(f"Wrote {image}", file=sys.stderr)
        raise


def dead_end(planner: Planner, error: PlanningError, start: Pose, goal: Pose | None) -> DeadEnd:
    if error.reason is Reason.START_OCCUPIED:
        return DeadEnd(None, start)
    if error.reason not in UNREACHABLE:  # nothing need be in the way
        return DeadEnd(None, None)
    reachable, grid = reachable_from(planner, start), planner.costmap().grid
    if reachable is None or goal is None:
        return DeadEnd(reachable, error.place)
    # The region is that of a circle that may turn anywhere, and needs no lane or approach.
    cell = grid.locate(goal[0], goal[1])
    if cell and reachable[int(cell[1]), int(cell[0])]:
        return DeadEnd(
            None, error.place or (goal if error.reason is Reason.GOAL_OCCUPIED else None)
        )
    return DeadEnd(reachable, error.place or _barrier(planner, reachable, start, goal))


def reachable_from(planner: Planner, start: Pose) -> np.ndarray | None:
    try:
        return planner.reachable_from(start)
    except PlanningError:
        return None


def _barrier(planner: Planner, reachable: np.ndarray, start: Pose, goal: Pose) -> Pose | None:
    """Where the way of a robot that nothing but a wall could stop leaves what this one can reach.

    With no such way, the reachable place that is nearest to the goal.
    """
    grid = planner.costmap().grid
    if not reachable.any():
        return None
    point = PlannerConfig(
        robot_radius=0, allow_unknown=True, occupied_threshold=planner.config.occupied_threshold
    )
    try:
        plan = Planner(grid, point).plan(start[:2], goal[:2])
    except PlanningError:
        rows, columns = reachable.nonzero()
        places = np.column_stack(grid.to_world(columns + 0.5, rows + 0.5))
        return places[np.hypot(*(places - goal[:2]).T).argmin()].tolist()
    places = points_at(plan.waypoints, np.arange(0, plan.length, grid.resolution))
    columns, rows = (axis.astype(int) for axis in grid.to_grid(*places.T))
    within = np.flatnonzero(reachable[rows, columns])
    return places[within[-1]].tolist() if len(within) > 0 and within[-1] < len(places) - 1 else None
