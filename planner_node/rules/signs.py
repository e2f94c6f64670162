"""How a zone looks, in a picture, the viewer and RViz: its colour, its name and its arrow."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.polygon import Polygon
from planner_node.maps import OccupancyMap
from planner_node.rules.zones import DIRECTED_TYPES, NEEDS_PERMISSION, Zone, ZoneSet

# What the legend calls each type, and its colour.
KINDS = {
    "BLOCKED": ("blocked zone", "#cf222e"),
    **dict.fromkeys(NEEDS_PERMISSION, ("closed zone (needs permission)", "#953800")),
    "DIRECTED": ("one-way zone", "#0b7c8c"),
    "BIDIRECTED": ("two-way zone", "#6639ba"),
    "SPEED_LIMIT": ("slow zone", "#8a6a00"),
    "PENALTY": ("penalty zone", "#bf3989"),
    "PRIORITY": ("priority zone", "#1a7f37"),
    "ACTION": ("action zone (ignored)", "#6e7781"),
}
MAX_LETTERS = 30  # of a name; a UUID would cover its neighbours
SAMPLES = 15  # along each side of a zone, to find its middle; odd, so that one is a box's centre


class Sign(NamedTuple):
    """Points are rows of x and y, in metres."""

    kind: str
    colour: str
    outline: NDArray[np.float64]
    text: str
    middle: NDArray[np.float64]
    arrow: NDArray[np.float64]  # one line, with its head or heads; empty if it has none
    slant: float  # radians, for the text: along the arrow, and never upside down


def signs_of(zones: ZoneSet | None, grid: OccupancyMap) -> list[Sign]:
    shown = np.reshape(grid.known_bounds(), (2, 2)).T
    return [_sign(zone, shown) for zone in zones or ()]


def _sign(zone: Zone, shown: NDArray[np.float64]) -> Sign:
    """Its name goes on the part that is shown, if there is one. A box is two opposite corners."""
    polygon = Polygon(zone.vertices)
    box = np.clip(polygon.bounds(), *shown)
    box = box if (box[0] < box[1]).all() else np.array(polygon.bounds())
    middle = _middle(polygon, box)
    arrow, slant = np.empty((0, 2)), 0.0
    if zone.type in DIRECTED_TYPES:
        arrow = _arrow(zone, polygon, middle, math.dist(*box))
        slant = math.remainder(zone.direction, math.pi)
    return Sign(*KINDS[zone.type], np.array(zone.vertices), _text(zone), middle, arrow, slant)


def _text(zone: Zone) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in zone.id)
    name = name if len(name) <= MAX_LETTERS else name[: MAX_LETTERS - 1] + "…"
    if zone.type == "SPEED_LIMIT":
        return f"{name}, {zone.maximum_speed:g} m/s"
    if zone.type in ("PENALTY", "PRIORITY"):
        return f"{name}, {zone.factor:g}"
    return f"{name}, {zone.limitation.lower()}" if zone.limitation in ("SOFT", "STRICT") else name


def _middle(polygon: Polygon, box: NDArray[np.float64]) -> NDArray[np.float64]:
    """A point of the box that is deep inside. The centroid of an L or a U lies outside it."""
    xs, ys = np.linspace(box[0], box[1], SAMPLES).T
    points = np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2)
    outside = np.array([polygon.distance_to(tuple(point)) for point in points.tolist()])
    off_centre = np.hypot(*(points - box.mean(axis=0)).T)
    return points[(outside + 0.1 * off_centre).argmin()]  # the second term settles ties


def _arrow(
    zone: Zone, polygon: Polygon, middle: NDArray[np.float64], size: float
) -> NDArray[np.float64]:
    """Through the middle, and short enough to stay inside."""
    ahead = np.array([math.cos(zone.direction), math.sin(zone.direction)])
    half = size / 3
    while half > size / 100 and any(
        polygon.distance_to(tuple(middle + share * half * ahead)) > 0
        for share in (-1.2, -0.6, 0.6, 1.2)
    ):
        half *= 0.8
    barb = min(0.4 * half, max(-0.6 * polygon.distance_to(tuple(middle)), 0.1 * half))
    head = np.array([(half, 0), (half - barb, barb / 2), (half, 0), (half - barb, -barb / 2)])
    tail = -head[::-1] if zone.type == "BIDIRECTED" else -head[:1]
    return middle + np.vstack([tail, head]) @ [ahead, (-ahead[1], ahead[0])]
