"""What the robot has been asked to do, and how far it has got."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from geometry_msgs.msg import Pose, PoseStamped

from planner_node import Plan, tracking
from planner_node.plan import join_plans


@dataclass(eq=False)
class Mission:
    """A goal is a tour of one stop.

    Times are on the monotonic clock: patience must run out even if simulated time stops.
    """

    stops: list[PoseStamped]  # those that remain
    request: list[Pose] | None  # the stops as they were sent, if in the map's frame
    ordered: bool = False
    legs: list[Plan] = field(default_factory=list)  # one for each stop; none while there is no path
    wants_path: bool = True  # publish the next plan, even if the old one could stand
    pathless_since: float = field(default_factory=time.monotonic)
    next_try: float = 0.0
    reason: str = ""  # of the last failure, while there is no path
    arrival: tracking.Arrival = field(default_factory=tracking.Arrival)

    def renew(self) -> None:
        """As if just given, but with the route in hand."""
        self.wants_path, self.reason, self.next_try = True, "", 0.0
        self.pathless_since = time.monotonic()

    def lose_path(self) -> None:
        if self.legs:
            self.legs, self.pathless_since = [], time.monotonic()

    def pass_stops(self, position: Sequence[float], distance: float) -> None:
        """Forget the stops that the robot has come to, in order. The last awaits arrival."""
        while self.legs[1:] and math.dist(position[:2], self.legs[0].waypoints[-1]) <= distance:
            self.stops, self.legs = self.stops[1:], self.legs[1:]

    def has_strayed(self, position: Sequence[float], distance: float) -> bool:
        """From the way to its next stop."""
        return bool(self.legs) and tracking.has_strayed(self.legs[0], position, distance)

    def route(self) -> Plan:
        return join_plans(self.legs, keep_stop_yaws=True)
