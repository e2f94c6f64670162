"""The GeoJSON graphs of Nav2's route server.

A Point is a node, with an `id`. A LineString or MultiLineString is an edge from `startid` to
`endid`, perhaps with a `cost`. It runs straight between them: as in Nav2, its own coordinates are
only a drawing.
"""

import json
from pathlib import Path
from typing import Any

from planner_node.errors import MapError

MAX_BYTES = 50_000_000


def read_geojson(file: Path) -> tuple[dict[Any, Any], list[tuple[Any, Any, Any]], str]:
    """The nodes' places, the edges, and the frame."""
    nodes, edges, frames = {}, [], set()
    for number, feature in enumerate(_features(file), start=1):
        try:
            geometry, properties = feature["geometry"] or {}, feature["properties"]
            if geometry.get("type") == "Point":
                if (name := _name(properties["id"])) in nodes:
                    raise MapError(f"two nodes have the id {name!r}; renumber one")
                nodes[name] = geometry["coordinates"]
                frames.add(properties.get("frame") or "map")
            elif geometry.get("type") in ("LineString", "MultiLineString"):
                ends = _name(properties["startid"]), _name(properties["endid"])
                edges.append((*ends, _cost(properties)))
        except KeyError as error:
            raise MapError(f"feature {number} has no {error.args[0]}") from None
        except (TypeError, AttributeError):
            raise MapError(f"feature {number} is not a GeoJSON feature") from None
    if not nodes or not edges:
        raise MapError("a graph needs nodes (Point) and edges (LineString)")
    if len(frames) > 1:
        raise MapError(f"the nodes must share one frame, not {sorted(map(str, frames))}")
    return nodes, edges, str(frames.pop()).lstrip("/")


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


def _name(value: Any) -> Any:
    """Editors save the same id as 7, 7.0 or "7"."""
    if value is None:
        raise KeyError("id in one of its id fields")
    try:
        return int(float(value)) if float(value).is_integer() else value
    except (ValueError, OverflowError):
        return value


def _cost(properties: dict[str, Any]) -> Any:
    """Nav2's own default is a zero that its scorers replace, so that too means the length."""
    cost = properties.get("cost")
    return None if cost == 0 and properties.get("overridable") is not False else cost
