"""A file of stops: a CSV, or a YAML of waypoints or docks."""

import csv
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from planner_node.cli.arguments import UsageError
from planner_node.cli.stops.from_csv import stops_in_csv
from planner_node.cli.stops.from_yaml import stops_in_yaml
from planner_node.cli.stops.stop import Stop

log = logging.getLogger("planner_node")

MAX_BYTES = 5_000_000
YAML_SUFFIXES = ".yaml", ".yml"
HELP = "a CSV with x, y and perhaps a name and a yaw, or a YAML of waypoints or of Nav2's docks"


def read_stops(file: Path, docking_server: Mapping[str, Any] | None = None) -> list[Stop]:
    """The docking server's parameters place the stops of a dock database."""
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"over {MAX_BYTES:,} bytes, too large for a list of stops")
        text = file.read_text("utf-8-sig", errors="replace")
        if "\0" in text:
            raise ValueError("this is not UTF-8 text; save it as CSV (UTF-8)")
        is_yaml = file.suffix.lower() in YAML_SUFFIXES
        listing = stops_in_yaml(text, docking_server or {}) if is_yaml else stops_in_csv(text)
        stops = _named(listing.stops)
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{file}: {error}") from None
    if listing.unused:
        log.warning("%s: not using %s", file, ", ".join(dict.fromkeys(listing.unused)))
    return stops


def _named(listed: list[tuple[int, Stop]]) -> list[Stop]:
    """One with no name goes by its number."""
    if not listed:
        raise ValueError("there are no stops in it")
    stops: list[Stop] = []
    lines: dict[str, int] = {}
    for index, (line, (name, pose)) in enumerate(listed):
        if (name := name or str(index)) in lines:
            raise ValueError(f"lines {lines[name]} and {line}: two stops have the name {name!r}")
        lines[name] = line
        stops.append(Stop(name, pose))
    return stops
