"""The waypoints that Nav2's RViz panel saves. Their quaternions have w first."""

import math

import yaml

from planner_node.cli.stops.stop import Stop
from planner_node.geometry.poses import yaw_of


def stops_in_yaml(text: str) -> list[Stop]:
    try:
        # Every name stays text, and one that is repeated hides no waypoint.
        loader = yaml.BaseLoader(text)
        top = {key.value: node for key, node in loader.get_single_node().value}  # type: ignore[union-attr]
        waypoints = [
            (key.value, loader.construct_object(node, deep=True))
            for key, node in top["waypoints"].value
        ]
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"not valid YAML: {error}") from None
    except (TypeError, ValueError, LookupError, AttributeError):
        raise ValueError("expected `waypoints:`, as Nav2's RViz panel saves them") from None
    stops = []
    for name, waypoint in waypoints:
        try:
            x, y = map(float, waypoint["pose"][:2] if isinstance(waypoint["pose"], list) else ())
            orientation = [float(part) for part in waypoint.get("orientation", [])]
            pose = (x, y, yaw_of(*orientation)) if orientation else (x, y)
        except (TypeError, ValueError, LookupError, OverflowError):
            pose = math.nan, math.nan
        if not all(map(math.isfinite, pose)):
            raise ValueError(f"{name}: expected `pose: [x, y, z]` and `orientation: [w, x, y, z]`")
        stops.append(Stop(str(name), pose))
    return stops
