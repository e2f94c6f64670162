"""The dock database of Nav2's docking server.

A docked robot touches its charger. The planner only takes it to the dock's staging pose.
"""

import logging
import math
from collections.abc import Mapping
from typing import Any

from planner_node.cli.stops.stop import Stop
from planner_node.config.bounded_yaml import Entries, Text
from planner_node.config.params_file import block_of
from planner_node.config.schema import Parameter

log = logging.getLogger("planner_node")

# Of Nav2's own dock plugins: metres along the dock's heading, and radians added to it.
DEFAULT_OFFSETS = {"staging_x_offset": -0.7, "staging_yaw_offset": 0.0}
OFFSET = Parameter(0.0, "", bounds=(-100, 100))


def docks_in(server: Mapping[str, Any]) -> Entries:
    """Those that the server's parameters hold themselves, as a database would."""
    names = server.get("docks")
    listed = names if type(names) is list else []
    return Entries((name, block_of(name, server)) for name in listed if isinstance(name, Text))


def staging_stops(docks: Entries, server: Mapping[str, Any]) -> list[tuple[int, Stop]]:
    """With their lines. `server` has the docking server's parameters, if they are known."""
    stops, unknown = [], set()
    plugins = server.get("dock_plugins", [])
    for name, entries in docks:
        try:
            dock = dict(entries)
            x, y, yaw = map(float, dock["pose"] if isinstance(dock["pose"], list) else ())
        except (TypeError, ValueError, LookupError):
            x = y = yaw = math.nan
        if not math.isfinite(x + y + yaw):
            raise ValueError(f"line {name.line}: a dock needs `pose: [x, y, yaw]`")
        if (frame := dock.get("frame", "map")) not in ("map", "/map"):
            raise ValueError(f"line {name.line}: {name} is in the frame {frame}, and not in map")
        plugin = str(dock.get("type") or (plugins[0] if len(plugins) == 1 else ""))
        if plugin not in plugins:
            unknown.add(plugin)
        ahead, turn = (
            OFFSET.checked(key, server.get(f"{plugin}.{key}", default))
            for key, default in DEFAULT_OFFSETS.items()
        )
        pose = x + ahead * math.cos(yaw), y + ahead * math.sin(yaw), yaw + turn
        stops.append((name.line, Stop(str(name), pose)))
    if unknown:
        log.warning(
            "docks of the type %s are staged 0.7 m before their poses, as by default; for your own "
            "offsets, give your Nav2 file as --params-file",
            ", ".join(map(repr, sorted(unknown))),
        )
    return stops
