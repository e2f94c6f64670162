"""Zones as the masks of Nav2's KeepoutFilter and SpeedFilter."""

import math

import numpy as np
from numpy.typing import NDArray

from planner_node.errors import MapError
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap, check_size
from planner_node.maps.windows import Window
from planner_node.rules.zones import PlacedZone, Zone, ZoneSet

HALF_DIAGONAL = math.sqrt(0.5)  # cells
ROUNDING = 1e-9  # so that 0.29 of 1 m/s is 29 per cent, and not 28.99


def keepout_mask(grid: OccupancyMap, zones: ZoneSet) -> OccupancyMap:
    """Every cell that overlaps a closed zone is occupied.

    The others are unknown, because the filter writes a free cell over the costmap's unknown space.
    """
    cells, frame = _blank(grid, UNKNOWN)
    for zone in zones.closed:
        placed = PlacedZone(zone, frame)
        if not (window := placed.window & Window.whole(cells.shape)).is_empty:
            cells[window][placed.polygon.overlapped(window)] = OCCUPIED
    return OccupancyMap(cells, frame.resolution, frame.origin)


def speed_mask(grid: OccupancyMap, zones: ZoneSet, max_speed: float, growth: float) -> OccupancyMap:
    """100 less the per cent of `max_speed`, in each cell that comes within `growth` of a slow zone.

    The others are free, because on an unknown cell, or off the mask, the filter's last limit stays.
    """
    cells, frame = _blank(grid, 0)
    margin = growth / frame.resolution + HALF_DIAGONAL
    for zone in zones:
        placed = PlacedZone(zone, frame)
        window = placed.window.grown(math.ceil(margin)) & Window.whole(cells.shape)
        if zone.maximum_speed < max_speed and not window.is_empty:
            part, is_near = cells[window], placed.polygon.covered(window, margin)
            np.maximum(part, _value(zone, max_speed), out=part, where=is_near)
    return OccupancyMap(cells, frame.resolution, frame.origin)


def _value(zone: Zone, max_speed: float) -> int:
    """From 1 to 99: the filter reads both 0 and 100 as no limit."""
    per_cent = min(math.floor(100 * zone.maximum_speed / max_speed + ROUNDING), 99)
    if per_cent < 1:
        raise MapError(
            f"the {zone} allows {zone.maximum_speed:g} m/s, and a speed mask cannot hold less "
            f"than 1% of max_speed, {max_speed / 100:g} m/s; raise it, or make the zone BLOCKED"
        )
    return 100 - per_cent


def _blank(grid: OccupancyMap, value: int) -> tuple[NDArray[np.int8], OccupancyMap]:
    """A mask's cells, and their frame: the map's own, unless the map is rotated.

    The filters ignore a mask's yaw, so it has none. Nav2 ignores the map's yaw too, so the mask
    covers the map both as it lies and as it would without one.
    """
    upright = OccupancyMap([[0]], grid.resolution, (*grid.origin[:2], 0.0))
    (height, width), bounds = grid.data.shape, np.reshape(grid.bounds(), (2, 2))
    corners = np.round(upright.to_grid(*bounds), 3)  # the least and greatest u, and then v
    left, bottom = np.floor(np.minimum(corners[:, 0], 0)).astype(int).tolist()
    right, top = np.ceil(np.maximum(corners[:, 1], (width, height))).astype(int).tolist()
    check_size(right - left, top - bottom)
    frame = OccupancyMap([[0]], grid.resolution, (*upright.to_world(left, bottom), 0.0))
    return np.full((top - bottom, right - left), value, np.int8), frame
