"""The waypoints that Nav2's RViz panel saves. Their quaternions have w first."""

import math

from planner_node.cli.stops.stop import Stop
from planner_node.config.bounded_yaml import Entries, load_yaml
from planner_node.geometry.poses import yaw_of


def stops_in_yaml(text: str) -> list[Stop]:
    tree = load_yaml(text, Entries, as_text=True)  # a name that is repeated hides no waypoint
    waypoints = dict(tree).get("waypoints") if isinstance(tree, Entries) else None
    if not isinstance(waypoints, Entries):
        raise ValueError("expected `waypoints:`, as Nav2's RViz panel saves them")
    stops = []
    for name, entries in waypoints:
        try:
            waypoint = dict(entries)
            x, y = map(float, waypoint["pose"][:2] if isinstance(waypoint["pose"], list) else ())
            orientation = [float(part) for part in waypoint.get("orientation", [])]
            pose = (x, y, yaw_of(*orientation)) if orientation else (x, y)
        except (TypeError, ValueError, LookupError, OverflowError):
            pose = math.nan, math.nan
        if not all(map(math.isfinite, pose)):
            raise ValueError(f"{name}: expected `pose: [x, y, z]` and `orientation: [w, x, y, z]`")
        stops.append(Stop(name, pose))
    return stops
