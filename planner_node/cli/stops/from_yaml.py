"""A YAML of stops: a list of waypoints, or the docks of Nav2's docking server."""

from collections.abc import Iterator, Mapping
from typing import Any

from planner_node.cli.stops.columns import (
    Listing,
    Row,
    columns_under,
    columns_with_no_header,
    stop_in,
    unused_numbers,
)
from planner_node.cli.stops.docks import docks_in, staging_stops
from planner_node.config.bounded_yaml import Entries, Text, load_yaml
from planner_node.config.params_file import MARKER, flattened

EXPECTED = "expected `[x, y, yaw]`, or `x:` and `y:`, or a `pose:` and an `orientation:`"


def stops_in_yaml(text: str, docking_server: Mapping[str, Any]) -> Listing:
    """A ValueError names the line that is wrong."""
    tree = load_yaml(text, Entries, as_text=True)  # a name that is repeated hides no stop
    keys = dict(tree) if isinstance(tree, Entries) else {"waypoints": tree}
    if isinstance(docks := keys.get("docks"), Entries):
        return Listing(staging_stops(docks, docking_server), [])
    if isinstance(node := keys.get("docking_server"), Entries):  # Nav2's parameter file
        block = dict(node).get(MARKER)
        server = dict(flattened(block)) if isinstance(block, Entries) else {}
        return Listing(staging_stops(docks_in(server), server), [])
    if not isinstance(waypoints := keys.get("waypoints"), list):
        raise ValueError("expected a list under `waypoints:`, or the `docks:` of a dock database")
    listing = Listing([], [])
    named: list[tuple[Text | None, Any]]
    named = waypoints if isinstance(waypoints, Entries) else [(None, each) for each in waypoints]
    for name, waypoint in named:
        fields = list(_fields(waypoint))
        line = name.line if name else min((cell.line for _, cell in fields), default=1)
        header, row = (Row(line, [field[part] for field in fields]) for part in (0, 1))
        if isinstance(waypoint, Entries) and (columns := columns_under(header)):
            listing.unused.extend(unused_numbers(header, columns, [row]))
        elif isinstance(waypoint, Entries) or not isinstance(waypoint, list):
            raise ValueError(f"line {line}: {EXPECTED}")
        else:
            columns = columns_with_no_header(row)
        _, stop = stop_in(row, columns)
        listing.stops.append((line, stop._replace(name=str(name or stop.name))))
    return listing


def _fields(branch: Any, heading: str = "") -> Iterator[tuple[str, Text]]:
    """Each value under its dotted name, which is then read as a CSV's heading would be."""
    if isinstance(branch, Entries):
        for key, value in _with_named_axes(branch):
            yield from _fields(value, f"{heading}.{key}".lstrip("."))
    elif isinstance(branch, list):
        for value in branch:
            yield from _fields(value, heading)
    else:
        yield heading, branch


def _with_named_axes(waypoint: Entries) -> Iterator[tuple[str, Any]]:
    """Nav2's RViz panel saves lists, and puts w first. Other tools put it last, so none is read."""
    values = dict(waypoint)
    is_of_panel = "pose" in values and "orientation" in values
    for key, value in waypoint:
        if type(value) is list and key in ("pose", "position") and len(value) in (2, 3):
            yield key, Entries(zip("xyz" if key == "position" else "xy", value, strict=False))
            if value[2:] and key == "pose" and not is_of_panel:
                yield "yaw", value[2]  # as in a dock's pose
        elif type(value) is list and key == "orientation":
            if not (is_of_panel and len(value) == 4):
                raise ValueError(f"line {key.line}: give the orientation's x, y, z and w by name")
            yield key, Entries(zip("wxyz", value, strict=True))
        else:
            yield key, value
