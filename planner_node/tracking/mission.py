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

    def pass_stops(self, position: Pose, nearness: Nearness) -> None:
        """Forget the stops that the robot has come to, in order. The last awaits arrival."""
        while self.order and self.legs[1:]:
            if not nearness.holds(position, self.legs[0].poses[-1]):
                return
            self.order = self.order[1:]
            self.take(self.legs[1:])

    def advance(self, position: Pose, distance: float) -> bool:
        """Note the robot's progress. False if it is over `distance` from the way still ahead."""
        progress, gap = progress_along(self.legs[0].track, position, self.progress)
        if gap <= distance:
            self.progress = progress
        return gap <= distance
