"""A global path planner for occupancy grids. Nothing outside `planner_node.ros` needs ROS."""

from planner_node import require_build  # noqa: F401  (must precede the first kernel)
from planner_node.config import PlannerConfig
from planner_node.errors import MapError, PlanningError, Reason
from planner_node.lanes import RouteGraph
from planner_node.maps import OccupancyMap, load_map
from planner_node.planner import Planner
from planner_node.planners.plan import Plan
from planner_node.rules.zone_file import load_zones, parse_zones
from planner_node.rules.zones import Zone, ZoneSet
from planner_node.tours.tour import Tour

__all__ = [
    "MapError",
    "OccupancyMap",
    "Plan",
    "Planner",
    "PlannerConfig",
    "PlanningError",
    "Reason",
    "RouteGraph",
    "Tour",
    "Zone",
    "ZoneSet",
    "load_map",
    "load_zones",
    "parse_zones",
]
