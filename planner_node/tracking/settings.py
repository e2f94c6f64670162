"""The parameters of following a goal."""

from dataclasses import dataclass

from planner_node.config.schema import Settings, parameter


@dataclass(frozen=True, kw_only=True)
class TrackingSettings(Settings):
    replan_distance: float = parameter(
        0.5,
        "Metres that the robot may stray from the path before it gets a new one.",
        positive=True,
    )
    arrival_distance: float = parameter(
        0.1, "Metres from the path's end within which a robot at rest has arrived.", positive=True
    )
    arrival_yaw: float = parameter(
        0.25,
        "Radians from the last pose's yaw within which a robot with a footprint, or a car, has "
        "arrived or has visited a stop.",
        positive=True,
    )
    stop_distance: float = parameter(
        0.3, "Metres within which the robot has visited a tour's stop.", positive=True
    )
    goal_patience: float = parameter(
        30.0, "Seconds that a goal with no path is tried again before it is dropped.", positive=True
    )
