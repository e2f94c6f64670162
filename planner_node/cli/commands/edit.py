"""Write a page on which to draw the site's zones and stations."""

import argparse
import csv
import io
import json
from functools import partial
from pathlib import Path

from planner_node.cli.arguments import (
    UsageError,
    add_map,
    add_parameters,
    config_from,
    flag,
    given_parameters,
)
from planner_node.cli.editor import page
from planner_node.cli.pages.writing import check_replaceable
from planner_node.cli.rule_files import add_zones
from planner_node.cli.site import stops_from
from planner_node.cli.stops import reading
from planner_node.cli.stops.from_csv import stops_in_csv, with_apostrophe
from planner_node.maps import BUILTIN, load_map
from planner_node.rules.zone_file import MAX_BYTES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map(parser)
    add_zones(parser)
    parser.add_argument("--stops", type=Path, metavar="FILE", help=reading.HELP)
    parser.add_argument("-o", "--output", type=Path, default=Path("site.html"), metavar="FILE")
    add_parameters(parser, title="the robot, which is drawn at each station and given to `check`")


def run(arguments: argparse.Namespace) -> None:
    check_replaceable(arguments.output, page.__package__)
    config = config_from(arguments, grid := load_map(arguments.map))
    files = {}
    for kind, opened in ("zones", _zones), ("stops", partial(_stops, arguments)):
        if given := getattr(arguments, kind):
            try:
                files[kind] = opened(Path(_absolute(given)))
            except (ValueError, RecursionError, csv.Error) as error:
                raise UsageError(f"{given}: {error}") from None
    map_path = BUILTIN if arguments.map == BUILTIN else _absolute(arguments.map)
    text = page.render(Path(map_path).name, grid, config, files, map_path, _robot(arguments))
    arguments.output.write_text(text, "utf-8", errors="replace")
    print(f"Wrote {arguments.output}. Open it in a browser.")


def _absolute(path: str | Path) -> str:
    """The browser saves to a folder of its own, and `check` is run there."""
    return str(Path(path).expanduser().absolute())


def _robot(arguments: argparse.Namespace) -> list[str]:
    given = {
        "params_file": arguments.params_file and _absolute(arguments.params_file),
        "namespace": arguments.namespace,
        "planner_id": arguments.planner_id,
    } | given_parameters(arguments)
    return [word for name, value in given.items() if value for word in (flag(name), value)]


def _text_of(file: Path) -> str:
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"it has over {MAX_BYTES:,} bytes")
    try:
        return file.read_text("utf-8-sig")
    except UnicodeError:
        raise ValueError("this is not UTF-8 text; save it as UTF-8") from None


def _zones(file: Path) -> page.Opened:
    """A zone that the planner refuses is let through, to be mended."""
    try:
        document = json.loads(text := _text_of(file))
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error}") from None
    zone_set = document.get("zoneSet", document) if isinstance(document, dict) else None
    if not (isinstance(zone_set, dict) and isinstance(zone_set.get("zones"), list)):
        raise ValueError('expected a zone set of VDA 5050: an object with a list of "zones"')
    return page.Opened(file.name, str(file), text)


def _stops(arguments: argparse.Namespace, file: Path) -> page.Opened:
    """The page reads only CSV, so a YAML is made one. A CSV's repeated names can be mended."""
    if file.suffix.lower() not in reading.YAML_SUFFIXES:
        stops_in_csv(text := _text_of(file))
        return page.Opened(file.name, str(file), text)
    rows = [(with_apostrophe(name), *pose) for name, pose in stops_from(arguments)]
    writer = csv.writer(table := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([("name", "x", "y", "yaw"), *rows])
    return page.Opened(f"{file.stem}.csv", str(file), table.getvalue())
