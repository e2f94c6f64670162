"""Planning again for one goal, and telling when that is needed."""

import logging
from collections.abc import Sequence

from planner_node.concurrency.budget import Cancelled
from planner_node.geometry.path import Path
from planner_node.geometry.poses import Pose
from planner_node.geometry.progress import progress_along
from planner_node.planner import Planner
from planner_node.planners.interface import PlannerSource
from planner_node.planners.plan import Plan
from planner_node.planners.request import Watch
from planner_node.tours.legs import replan_legs

log = logging.getLogger("planner_node")


def has_strayed(route: Path, position: Pose, distance: float) -> bool:
    return progress_along(route.track, position)[1] > distance


def is_blocked(planner: Planner, legs: Sequence[Path]) -> bool:
    return not all(map(planner.is_clear, legs))


def replan(
    planner: PlannerSource,
    start: Pose,
    goal: Pose,
    current: Plan | None,
    *,
    tolerance: float | None = None,
    cancelled: Cancelled = None,
    watch: Watch = None,
) -> tuple[Plan, bool]:
    """A plan from `start`, and whether it keeps to the `current` route.

    It does unless that route is blocked or out of reach, was made for another goal, by another
    planner or with other parameters, ends farther from the goal than is now possible, or is 5%
    dearer than a new one. A manoeuvre with reversing is finished even then.
    """
    (plan,), kept = replan_legs(
        planner.begin(cancelled), start, [goal], [current], tolerance=tolerance, watch=watch
    )
    if plan.spares_loop and not (current and current.spares_loop):
        log.warning(plan.moved_goal_text())
    return plan, kept
