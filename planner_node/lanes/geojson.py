"""The GeoJSON graphs of Nav2's route server.

A Point is a node, with an `id`. A LineString or MultiLineString is an edge from `startid` to
`endid`, perhaps with an `id` and a `cost`. It runs straight between them: as in Nav2, its own
coordinates are only a drawing.
"""

import json
import math
from pathlib import Path
from typing import Any

from planner_node.errors import MapError

MAX_BYTES = 50_000_000


def read_geojson(file: Path) -> tuple[dict[Any, Any], list[tuple[Any, ...]], str]:
    """The nodes' places, the edges, and the frame."""
    nodes, edges, frames = {}, [], set()
    for number, feature in enumerate(_features(file), start=1):
        try:
            geometry, properties = feature["geometry"] or {}, feature["properties"]
            if geometry.get("type") == "Point":
                if (name := plain_name(properties["id"])) in nodes:
                    raise MapError(f"two nodes have the id {name!r}; renumber one")
                nodes[name] = geometry["coordinates"]
                frames.add(properties.get("frame") or "map")
            elif geometry.get("type") in ("LineString", "MultiLineString"):
                ends = plain_name(properties["startid"]), plain_name(properties["endid"])
                edges.append((ends, properties))
        except KeyError as error:
            raise MapError(f"feature {number} has no {error.args[0]}") from None
        except (TypeError, AttributeError):
            raise MapError(f"feature {number} is not a GeoJSON feature") from None
    if not nodes or not edges:
        raise MapError("a graph needs nodes (Point) and edges (LineString)")
    if len(frames) > 1:
        raise MapError(f"the nodes must share one frame, not {sorted(map(str, frames))}")
    try:
        lanes = [(*ends, _cost(nodes, ends, given), given.get("id")) for ends, given in edges]
    except AttributeError:
        raise MapError("an edge's metadata must be an object") from None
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


def _cost(nodes: dict[Any, Any], ends: tuple[Any, Any], properties: dict[str, Any]) -> Any:
    """As with the route server's default scorer. None is the length."""
    if properties.get("overridable") is False:
        return properties.get("cost")
    limit = (properties.get("metadata") or {}).get("speed_limit")
    if limit is None or not nodes.keys() >= set(ends):
        return None
    try:
        return math.dist(nodes[ends[0]][:2], nodes[ends[1]][:2]) / float(limit)
    except (TypeError, ValueError, ZeroDivisionError):
        return f"its length over a speed_limit of {limit!r}"
