"""The zones of a site, as VDA 5050 3.0 defines them. Lengths are metres in the map's frame."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from planner_node.geometry.polygon import Polygon
from planner_node.geometry.poses import Point
from planner_node.maps.occupancy import OccupancyMap
from planner_node.maps.windows import Window

log = logging.getLogger("planner_node")

NEEDS_PERMISSION = "RELEASE", "LINE_GUIDED", "COORDINATED_REPLANNING"  # of a fleet manager
CLOSED_TYPES = "BLOCKED", *NEEDS_PERMISSION
DIRECTED_TYPES = "DIRECTED", "BIDIRECTED"
TYPES = *CLOSED_TYPES, *DIRECTED_TYPES, "SPEED_LIMIT", "PENALTY", "PRIORITY", "ACTION"

MAX_NAMED = 3  # zones, in a message


@dataclass(frozen=True)
class Zone:
    id: str
    type: str  # one of TYPES
    vertices: tuple[Point, ...]  # anticlockwise
    direction: float = 0.0  # radians; for the DIRECTED_TYPES, as the limitation is
    limitation: str = ""  # SOFT, RESTRICTED or STRICT
    maximum_speed: float = math.inf  # metres a second
    factor: float = 0.0  # of a PENALTY or a PRIORITY, from 0 to 1

    def __str__(self) -> str:
        return f"{self.type} zone {self.id!r}"

    @property
    def is_closed(self) -> bool:
        return self.type in CLOSED_TYPES

    @property
    def max_deviation(self) -> float:
        """Radians by which the base point's velocity may differ from the arrow, or the axis."""
        if self.type not in DIRECTED_TYPES or self.limitation == "SOFT":
            return math.pi
        is_loose = (self.type, self.limitation) == ("DIRECTED", "RESTRICTED")
        return math.pi / 2 if is_loose else math.pi / 4


@dataclass(frozen=True)
class ZoneSet:
    zones: tuple[Zone, ...] = ()

    def __iter__(self) -> Iterator[Zone]:
        return iter(self.zones)

    def __len__(self) -> int:
        return len(self.zones)

    @cached_property
    def closed(self) -> tuple[Zone, ...]:
        return tuple(zone for zone in self if zone.is_closed)


class PlacedZone:
    """A zone on the cells of a map: its `polygon` and `direction` are in the grid's frame."""

    def __init__(self, zone: Zone, grid: OccupancyMap) -> None:
        self.zone, self.direction = zone, zone.direction - grid.origin[2]
        self.polygon = Polygon([grid.to_grid(*vertex) for vertex in zone.vertices])
        self.window = Window.spanning(self.polygon.bounds())


def zones_near(zones: Iterable[PlacedZone], point: Point, distance: float) -> list[Zone]:
    """Those within so many cells of a point (u, v), the nearest first."""
    gaps = {each.zone: each.polygon.distance_to(point) for each in zones}
    return sorted((zone for zone, gap in gaps.items() if gap < distance), key=gaps.__getitem__)


def log_unsupported(zones: Iterable[Zone], earlier: Iterable[Zone]) -> None:
    """Those that need a fleet manager, unless they were among the earlier ones."""
    known = {(zone.id, zone.type) for zone in earlier}
    new = [zone for zone in zones if (zone.id, zone.type) not in known]
    if closed := [zone for zone in new if zone.type in NEEDS_PERMISSION]:
        log.warning("closed, since only a fleet manager can permit entry: %s", named(closed))
    if ignored := [zone for zone in new if zone.type == "ACTION"]:
        log.warning("ignored, since a planner runs no actions: %s", named(ignored))


def named(zones: Iterable[Zone]) -> str:
    """For a message."""
    names = list(map(str, zones))
    return f"the {' and '.join(names[:MAX_NAMED])}{' and more' * (len(names) > MAX_NAMED)}"
