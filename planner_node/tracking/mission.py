"""What the robot has been asked to do, and how far it has got."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from planner_node.geometry.poses import Pose
from planner_node.geometry.progress import progress_along
from planner_node.planners.plan import Plan
from planner_node.tracking.arrival import Arrival, Nearness
from planner_node.tracking.itinerary import Itinerary

# Gives the stops in the map's frame, as they were sent, or raises `PlanningError`.
Stops = Callable[[], Sequence[Pose]]


@dataclass(eq=False)
class Mission:
    """A goal is a tour of one stop."""

    stops: Stops
    order: list[int] | None = None  # of the stops that remain, once it is chosen
    itinerary: Itinerary = field(default_factory=Itinerary)
    progress: float = 0.0  # metres of the first leg that the robot has driven
    has_passed_a_stop: bool = False
    arrival: Arrival = field(default_factory=Arrival)

    @property
    def legs(self) -> list[Plan]:
        """One for each stop that remains; none without a path."""
        return self.itinerary.legs

    def remaining(self) -> list[Pose]:
        stops = self.stops()
        return list(stops) if self.order is None else [stops[index] for index in self.order]

    def take(self, legs: list[Plan]) -> None:
        self.itinerary.keep(legs)
        self.progress = 0.0

    def pass_stop(self, position: Pose, nearness: Nearness) -> int | None:
        """Forget the next stop if the robot has come to it, and give its index.

        The last is never passed, but awaits arrival.
        """
        if not (self.order and self.legs[1:] and nearness.holds(position, self.legs[0].poses[-1])):
            return None
        passed, *self.order = self.order
        self.has_passed_a_stop = True
        self.take(self.legs[1:])
        return passed

    def advance(self, position: Pose, distance: float) -> bool:
        """Note the robot's progress. False if it is over `distance` from the way still ahead."""
        progress, gap = progress_along(self.legs[0].track, position, self.progress)
        if gap <= distance:
            self.progress = progress
        return gap <= distance
