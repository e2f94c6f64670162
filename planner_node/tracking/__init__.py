"""Following a goal over time: when to replan, when to keep the current route, when to stop."""

from planner_node.config.node_settings import TrackingSettings
from planner_node.tours.legs import LegError, replan_legs
from planner_node.tracking.arrival import Arrival
from planner_node.tracking.attempt import Attempt
from planner_node.tracking.events import Arrived, Event, Failed, PathFound, PathWithdrawn, Visited
from planner_node.tracking.itinerary import Itinerary
from planner_node.tracking.replanning import has_strayed, is_blocked, replan
from planner_node.tracking.tracker import Inputs, RobotPose, State, Tracker

__all__ = [
    "Arrival",
    "Arrived",
    "Attempt",
    "Event",
    "Failed",
    "Inputs",
    "Itinerary",
    "LegError",
    "PathFound",
    "PathWithdrawn",
    "RobotPose",
    "State",
    "Tracker",
    "TrackingSettings",
    "Visited",
    "has_strayed",
    "is_blocked",
    "replan",
    "replan_legs",
]
