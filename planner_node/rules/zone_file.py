"""Reading a zone set of VDA 5050 3.0, with or without its message header."""

import json
import math
from collections import Counter
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np

from planner_node.errors import MapError
from planner_node.geometry.footprint import anticlockwise, crosses_itself, without_repeated_corners
from planner_node.geometry.polygon import Polygon
from planner_node.geometry.poses import Point
from planner_node.rules.zones import DIRECTED_TYPES, TYPES, Zone, ZoneSet

MAX_BYTES = 5_000_000
MAX_ZONES = 1000
MAX_VERTICES, MAX_VERTICES_IN_ALL = 256, 20_000
MAX_COORDINATE = 1e8  # metres; a map in UTM stays within a tenth of this
MAX_DIRECTION = 6.3  # radians; a full turn, rounded up. More is likely to be in degrees
MAX_ID_LENGTH = 256  # it goes into messages and markers
# Metres by which two directed zones may overlap, since a border that they share has been rounded.
MAX_OVERLAP = 0.002
# Radians. 3.14 stands for pi, and 1.57 for half of it: read as they are, they would forbid one of
# the two diagonal steps in a STRICT aisle.
TYPED_ROUNDING = 0.005
LIMITATIONS = {"DIRECTED": ("SOFT", "RESTRICTED", "STRICT"), "BIDIRECTED": ("SOFT", "RESTRICTED")}


def load_zones(path: str | PathLike[str]) -> ZoneSet:
    """Raises `MapError`, which names the zone at fault."""
    file = Path(expanduser(path))
    try:
        with file.open("rb") as stream:
            return parse_zones(stream.read(MAX_BYTES + 1))
    except OSError as error:
        raise MapError(f"{file}: cannot be read: {error.strerror}") from error
    except MapError as error:
        raise MapError(f"{file}: {error}") from None


def parse_zones(text: str | bytes) -> ZoneSet:
    """The same from the JSON itself."""
    entries = _entries(text)
    if len(entries) > MAX_ZONES:
        raise MapError(f"there are {len(entries):,} zones, and the limit is {MAX_ZONES:,}")
    zones: list[Zone] = []
    vertices = 0
    for number, entry in enumerate(entries, start=1):
        name = _name(number, entry)
        try:
            zones.append(_zone(name, entry))
        except MapError as error:
            raise MapError(f"zone {name!r}: {error}") from None
        if (vertices := vertices + len(zones[-1].vertices)) > MAX_VERTICES_IN_ALL:
            raise MapError(f"the zones may have {MAX_VERTICES_IN_ALL:,} vertices, and have more")
    for name, count in Counter(zone.id for zone in zones).items():
        if count > 1:
            raise MapError(f"{count} zones have the zoneId {name!r}; give each its own")
    _check_overlaps([zone for zone in zones if zone.type in DIRECTED_TYPES])
    return ZoneSet(tuple(zones))


def _entries(text: str | bytes) -> list[Any]:
    if len(text) > MAX_BYTES:
        raise MapError(f"a zone set may have up to {MAX_BYTES:,} bytes, and this has more")
    try:
        data = text.encode(errors="replace") if isinstance(text, str) else text
        document = json.loads(data, object_pairs_hook=_without_repeated_keys)
    except MapError:
        raise
    except (ValueError, RecursionError) as error:
        raise MapError(f"not valid JSON: {error}") from None
    if isinstance(document, dict):
        document = document.get("zoneSet", document)
    if not (isinstance(document, dict) and isinstance(document.get("zones"), list)):
        raise MapError('expected a zone set of VDA 5050: an object with a list of "zones"')
    return document["zones"]


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep only the last, and so drop a rule in silence."""
    if len(found := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        where = f"zone {found['zoneId']!r:.60}: " if "zoneId" in found else ""
        raise MapError(f"{where}{key!r:.60} is given twice")
    return found


def _name(number: int, entry: Any) -> str:
    given = entry.get("zoneId") if isinstance(entry, dict) else None
    if type(given) not in (str, int) or given == "":
        raise MapError(f"zone number {number} has no zoneId")
    if len(name := str(given)) > MAX_ID_LENGTH:
        raise MapError(f"zone {name[:60]!r}...: a zoneId may have {MAX_ID_LENGTH} characters")
    return name.encode(errors="replace").decode()  # JSON can spell half a character; ROS cannot


def _zone(name: str, entry: dict[str, Any]) -> Zone:
    kind = _choice(entry, "zoneType", TYPES)
    vertices = _outline(entry.get("vertices"))
    if kind in DIRECTED_TYPES:
        direction = _number(entry, "direction", -MAX_DIRECTION, MAX_DIRECTION, " radians")
        nearest = round(direction / (math.pi / 4)) * math.pi / 4
        direction = nearest if abs(direction - nearest) < TYPED_ROUNDING else direction
        limitation = _choice(entry, f"{kind.lower()}Limitation", LIMITATIONS[kind])
        return Zone(name, kind, vertices, direction, limitation)
    if kind == "SPEED_LIMIT":
        if (speed := _number(entry, "maximumSpeed", 0, 1000, " metres a second")) == 0:
            raise MapError("maximumSpeed must be above 0; to close a zone, make it BLOCKED")
        return Zone(name, kind, vertices, maximum_speed=speed)
    if kind in ("PENALTY", "PRIORITY"):
        return Zone(name, kind, vertices, factor=_number(entry, f"{kind.lower()}Factor", 0, 1))
    return Zone(name, kind, vertices)


def _outline(vertices: Any) -> tuple[Point, ...]:
    if not (isinstance(vertices, list) and all(isinstance(each, dict) for each in vertices)):
        raise MapError('vertices must be a list such as [{"x": 1, "y": 2}, ...]')
    if len(vertices) > MAX_VERTICES:
        raise MapError(f"it has {len(vertices):,} vertices, and the limit is {MAX_VERTICES}")
    limits = -MAX_COORDINATE, MAX_COORDINATE, " metres"
    given = [[_number(vertex, axis, *limits) for axis in "xy"] for vertex in vertices]
    corners = without_repeated_corners(np.reshape(given, (-1, 2)))
    if len(corners) < 3:
        raise MapError(f"it has {len(corners)} different vertices, and needs at least 3")
    if crosses_itself(corners):
        raise MapError("its outline crosses or touches itself; give the vertices in order round it")
    return anticlockwise(corners)


def _given(entry: dict[str, Any], key: str) -> Any:
    if key not in entry:
        raise MapError(f"{key} is missing")
    return entry[key]


def _choice(entry: dict[str, Any], key: str, choices: tuple[str, ...]) -> str:
    if (value := _given(entry, key)) not in choices:
        raise MapError(f"{key} must be one of {', '.join(choices)}, not {value!r:.60}")
    return value


def _number(entry: dict[str, Any], key: str, least: float, most: float, unit: str = "") -> float:
    value = _given(entry, key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        span = f"from {least:,.9g} to {most:,.9g}{unit}"
        raise MapError(f"{key} must be a finite number {span}, not {value!r:.60}")
    return float(value)


def _check_overlaps(zones: list[Zone]) -> None:
    polygons = [Polygon(zone.vertices) for zone in zones]
    lows, highs = np.reshape([each.bounds() for each in polygons], (-1, 2, 2)).transpose(1, 0, 2)
    reaches = (lows[:, np.newaxis] < highs).all(axis=2)
    for first, second in np.argwhere(np.triu(reaches & reaches.T, 1)).tolist():
        if polygons[first].overlaps(polygons[second], MAX_OVERLAP):
            raise MapError(
                f"the directed zones {zones[first].id!r} and {zones[second].id!r} overlap, which "
                "the standard forbids; they may share an edge"
            )
