"""The node's parameters beside those of `PlannerConfig`: its own, and those of following a goal."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planner_node.config.schema import Parameter, Settings, parameter

FILE_SUFFIXES = (".yaml", ".yml", ".map", ".json")  # a mask or zones with another is a topic


class _Ids(Parameter):
    """It is kept as text, since a ROS parameter cannot be an empty list."""

    @property
    def allowed(self) -> str:
        return "a list of ids, or text with commas between them"

    def checked(self, name: str, value: Any) -> str:
        ids = value.strip("[] ").split(",") if isinstance(value, str) else np.ravel(value).tolist()
        return ", ".join(filter(None, (str(each).strip() for each in ids if each is not None)))


@dataclass(frozen=True, kw_only=True)
class SiteSettings(Settings):
    """Those that the Nav2 plugin has too."""

    zones: str = parameter(
        "",
        "A VDA 5050 zone set: a file (.json) or a std_msgs/String topic. Empty for none. "
        "Until a named set has come, nothing is planned.",
    )
    graph_file: str = parameter(
        "", "A GeoJSON graph of lanes for goals to be planned over. Empty for open floor."
    )
    closed_lanes: str = parameter("", "The ids of the lanes of graph_file to keep off.", _Ids)

    @property
    def closed_ids(self) -> tuple[str, ...]:
        return tuple(filter(None, self.closed_lanes.split(", ")))


@dataclass(frozen=True, kw_only=True)
class NodeSettings(SiteSettings):
    autostart: bool = parameter(
        True, "Whether the node activates itself. Turn it off under a lifecycle manager."
    )
    robot_base_frame: str = parameter("base_link", "The TF frame whose pose is the start.")
    max_transform_age: float = parameter(
        1.0, "Seconds after which a transform is stale, and planning fails.", positive=True
    )
    keepout: str = parameter(
        "",
        "A keepout mask: a map file (.yaml, .yml or .map) or a topic. Empty for none. "
        "Until a named mask has come, nothing is planned.",
    )
    speed_mask: str = parameter(
        "",
        "Nav2's speed mask: a map file or a topic. Empty for none. 100 less a cell's value is the "
        "per cent of max_speed. Until a named mask has come, nothing is planned.",
    )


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
