"""The node's own parameters, beside those of `PlannerConfig`. This module needs no ROS."""

from dataclasses import dataclass

from planner_node.schema import parameter
from planner_node.tracking import TrackingSettings


@dataclass(frozen=True, kw_only=True)
class NodeSettings(TrackingSettings):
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
    graph_file: str = parameter(
        "", "A GeoJSON graph of lanes for goals to be planned over. Empty for open floor."
    )
