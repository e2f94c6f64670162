"""What tours, tracking and the shells ask of any planner."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from planner_node.concurrency.budget import Cancelled
from planner_node.geometry.poses import Pose
from planner_node.planners.plan import Plan
from planner_node.planners.request import Request, Watch


class PathPlanner(Protocol):
    """Serves one request. Its methods raise `PlanningError`."""

    request: Request

    def plan(
        self,
        start: Pose,
        goal: Pose,
        tolerance: float | None = None,
        watch: Watch = None,
        onward: Pose | None = None,
    ) -> Plan:
        """The ends must have passed `checked_pose`. `tolerance` overrides the parameter.

        `onward` is the stop after this one, which may bear on the heading to arrive in.
        """

    def costs_between(self, poses: Sequence[Pose], by_floor: np.ndarray) -> np.ndarray:
        """Those by which to order a tour, given the grid's from each pose to each."""

    def rejoin(self, start: Pose, route: Plan, progress: float = 0.0) -> Plan | None:
        """From the start onto an earlier plan, of which `progress` metres are driven, and along it.

        None if the rest of it is blocked or out of reach, or if another kind of planner or other
        parameters made it.
        """


class PlannerSource(Protocol):
    """Lasts from one request to the next, as `Planner` and `LanePlanner` do."""

    def begin(self, cancelled: Cancelled = None, goals: int = 1) -> PathPlanner:
        """Prepare the newest map, and then allow `max_planning_time` for each of the goals."""
