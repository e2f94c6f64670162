"""The nodes' own parameters, beside those of `PlannerConfig`. This module needs no ROS."""

from dataclasses import dataclass

from planner_node.config import PlannerConfig
from planner_node.schema import Settings, parameter
from planner_node.tracking import TrackingSettings


@dataclass(frozen=True, kw_only=True)
class CoreSettings(Settings):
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


@dataclass(frozen=True, kw_only=True)
class NodeSettings(TrackingSettings, CoreSettings):
    graph_file: str = parameter(
        "", "A GeoJSON graph of lanes for goals to be planned over. Empty for open floor."
    )


@dataclass(frozen=True, kw_only=True)
class ServerSettings(CoreSettings):
    costmap_wait: float = parameter(
        5.0,
        "Seconds that a request waits for the costmap and the footprint, or for a fresh grid "
        "after a clear.",
        positive=True,
    )
    bond_heartbeat_period: float = parameter(
        0.1, "Seconds between heartbeats to the lifecycle manager. 0 sends none.", bounds=(-1, 60)
    )
    allow_partial_planning: bool = parameter(
        False, "Whether a route through poses succeeds with the goals before the first that fails."
    )


# A costmap is inflated already, and Nav2 plans through unknown space.
SERVER_CONFIG = PlannerConfig(occupied_threshold=100, allow_unknown=True)
