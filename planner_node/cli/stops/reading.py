"""A file of stops: a CSV, or Nav2's YAML of waypoints."""

import csv
from pathlib import Path

from planner_node.cli.arguments import UsageError
from planner_node.cli.stops.from_csv import stops_in_csv
from planner_node.cli.stops.from_yaml import stops_in_yaml
from planner_node.cli.stops.stop import Stop

MAX_BYTES = 5_000_000
HELP = "a CSV with x, y and perhaps a name and a yaw, or the YAML of Nav2's RViz panel"


def read_stops(file: Path) -> list[Stop]:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise ValueError(f"over {MAX_BYTES:,} bytes, too large for a list of stops")
        text = file.read_text("utf-8-sig", errors="replace")
        if "\0" in text:
            raise ValueError("this is not UTF-8 text; save it as CSV (UTF-8)")
        read = stops_in_yaml if file.suffix.lower() in (".yaml", ".yml") else stops_in_csv
        if not (stops := read(text)):
            raise ValueError("there are no stops in it")
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{file}: {error}") from None
    return [Stop(name or str(index), pose) for index, (name, pose) in enumerate(stops)]
