"""One try at planning a mission, which may run on another thread."""

from dataclasses import dataclass
from typing import NamedTuple

from planner_node.geometry.poses import Pose
from planner_node.planners.interface import PlannerSource
from planner_node.planners.plan import Plan
from planner_node.planners.request import Watch
from planner_node.tours.legs import replan_legs
from planner_node.tours.tour import plan_tour


class Outcome(NamedTuple):
    order: list[int]  # indices into the attempt's stops
    legs: list[Plan]
    kept: bool  # the current route is as good as any, and the legs keep to it


@dataclass(eq=False)
class Attempt:
    """All that the planning thread is told. Only `preempted` changes once it is made."""

    planner: PlannerSource
    start: Pose
    stops: list[Pose]
    is_ordered: bool
    current: list[Plan | None]  # the route that the robot has to each stop
    progress: float  # metres along the first of them
    must_publish: bool  # even if the current route is kept
    preempted: bool = False

    def run(self, watch: Watch = None) -> Outcome:
        planner = self.planner.begin(lambda: self.preempted, goals=len(self.stops))
        if len(self.stops) > 1 and not self.is_ordered:
            tour = plan_tour(planner, self.start, self.stops, watch=watch)
            return Outcome(tour.order, tour.legs, kept=False)
        legs, kept = replan_legs(
            planner, self.start, self.stops, self.current, progress=self.progress, watch=watch
        )
        return Outcome(list(range(len(legs))), legs, kept)
