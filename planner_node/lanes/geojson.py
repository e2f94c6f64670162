"""The GeoJSON graphs of Nav2's route server.

A Point is a node, with an `id`. A LineString or MultiLineString is an edge from `startid` to
`endid`, perhaps with an `id` and a `cost`. It runs straight between them: as in Nav2, its own
coordinates are only a drawing. Editors save numbers as text, so any number may be.
"""

import json
import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from planner_node.errors import MapError
from planner_node.geometry.poses import Point

log = logging.getLogger("planner_node")

MAX_BYTES = 50_000_000
MAX_NAMED = 10  # lanes or operations, in a line of the log
FLAGS = {"true": True, "1": True, "false": False, "0": False}
NEVER = object()  # the cost of an edge that no route takes


def read_geojson(file: Path) -> tuple[dict[Any, Any], list[tuple[Any, ...]], str]:
    """The nodes' places, the edges, and the frame."""
    nodes, edges, frames, operations = {}, [], set(), []
    for number, feature in enumerate(_features(file), start=1):
        try:
            geometry, properties = feature["geometry"] or {}, feature["properties"]
            if geometry.get("type") == "Point":
                if (name := plain_name(properties["id"])) in nodes:
                    raise MapError(f"two nodes have the id {name!r}; renumber one")
                where = f"node {name!r}"
                nodes[name] = _place(where, geometry["coordinates"])
                frames.add(properties.get("frame") or "map")
            elif geometry.get("type") in ("LineString", "MultiLineString"):
                ends = plain_name(properties["startid"]), plain_name(properties["endid"])
                where = _edge_name(ends)
                edges.append((ends, properties))
            else:
                continue
            operations += [f"{kind!r:.60} at {where}" for kind in _operations(properties)]
        except KeyError as error:
            raise MapError(f"feature {number} has no {error.args[0]}") from None
        except (TypeError, AttributeError):
            raise MapError(f"feature {number} is not a GeoJSON feature") from None
    if not nodes or not edges:
        raise MapError("a graph needs nodes (Point) and edges (LineString)")
    if len(frames) > 1:
        raise MapError(f"the nodes must share one frame, not {sorted(map(str, frames))}")
    lanes, stopped = [], []
    for ends, properties in edges:
        try:
            cost = _cost(nodes, ends, properties)
        except MapError as error:
            raise MapError(f"{_edge_name(ends)}: {error}") from None
        if cost is NEVER:
            stopped.append(_edge_name(ends))
        else:
            lanes.append((*ends, cost, properties.get("id")))
    _warn(file, "left out, since Nav2 never routes over a speed_limit of 0", stopped)
    _warn(file, "this planner runs no operations, so the robot drives past these", operations)
    return nodes, lanes, str(frames.pop()).lstrip("/")


def _features(file: Path) -> list[Any]:
    if file.stat().st_size > MAX_BYTES:
        raise MapError(f"over {MAX_BYTES:,} bytes, too large for a graph")
    try:
        document = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise MapError(f"not valid JSON: {error}") from None
    if not isinstance(document, dict) or not isinstance(document.get("features"), list):
        raise MapError("expected a GeoJSON FeatureCollection, with a list of features")
    return document["features"]


def plain_name(value: Any) -> Any:
    """Editors save the same id as 7, 7.0 or "7"."""
    if value is None:
        raise KeyError("id in one of its id fields")
    try:
        return int(float(value)) if float(value).is_integer() else value
    except (ValueError, OverflowError):
        return value


def _edge_name(ends: tuple[Any, Any]) -> str:
    return f"the edge from {ends[0]!r} to {ends[1]!r}"


def _number(value: Any) -> float:
    """NaN for anything else."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _place(where: str, coordinates: Any) -> Point:
    x, y, *_ = *map(_number, coordinates if type(coordinates) is list else []), math.nan, math.nan
    if not (math.isfinite(x) and math.isfinite(y)):
        raise MapError(f"the {where} must be at two finite numbers, not {coordinates!r:.60}")
    return x, y


def _operations(properties: dict[str, Any]) -> Iterator[Any]:
    """Their types. Nav2 takes them as a list, or by name in an object."""
    given = properties.get("operations") or []
    if isinstance(given, dict):
        given = list(given.values())
    for operation in given if isinstance(given, list) else [given]:
        yield operation.get("type") if isinstance(operation, dict) else operation


def _cost(nodes: dict[Any, Point], ends: tuple[Any, Any], properties: dict[str, Any]) -> Any:
    """As with the route server's default scorer. None is the length."""
    if not _is_overridable(properties.get("overridable")):
        return properties.get("cost")
    if not isinstance(metadata := properties.get("metadata") or {}, dict):
        raise MapError("metadata must be an object")
    if (given := metadata.get("speed_limit")) in (None, "") or not nodes.keys() >= set(ends):
        return None
    if not 0 <= (limit := _number(given)) < math.inf:
        raise MapError(f"speed_limit must be a finite number, 0 or more, not {given!r:.60}")
    return math.dist(nodes[ends[0]], nodes[ends[1]]) / limit if limit else NEVER


def _is_overridable(given: Any) -> bool:
    if given in (None, ""):
        return True
    if (flag := FLAGS.get(str(given).strip().lower())) is None:
        raise MapError(f"overridable must be true or false, not {given!r:.60}")
    return flag


def _warn(file: Path, text: str, names: list[str]) -> None:
    if names:
        more = f", and {len(names) - MAX_NAMED:,} more" * (len(names) > MAX_NAMED)
        log.warning("%s: %s: %s%s", file, text, ", ".join(names[:MAX_NAMED]), more)
