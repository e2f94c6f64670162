"""A rack with an aisle on each side. The trip from START to GOAL is shorter by the south aisle."""

import numpy as np
from worlds import floor, geojson
from zone_sets import EAST, WEST, one_way, zone_text

from planner_node import RouteGraph

GRID = floor(8, 6, (2, 2, 6, 4))
START, GOAL = (1.0, 1.0), (7.0, 1.0)
SOUTH_AISLE = 2, 0, 6, 2
EASTWARD, WESTWARD = (zone_text([one_way(SOUTH_AISLE, way, name="south")]) for way in (EAST, WEST))
BAD = WESTWARD.replace("RESTRICTED", "FIRM")
CAUSE = "zone 'south': directedLimitation must be one of"

_CORNERS = {0: START, 1: GOAL, 2: (7, 5), 3: (1, 5)}
LANES = geojson(RouteGraph(_CORNERS, [(0, 1), (1, 2), (2, 3), (3, 0)]))
SOUTH_LANES = [0, 1]  # the ids of its two directions


def speed_mask(value):
    return floor(8, 6, (*SOUTH_AISLE, value), resolution=0.1)


def aisle_of(path):
    """The one that it passes the rack by, or None for no path."""
    return None if not len(path) else "north" if np.asarray(path)[:, 1].max() > 4 else "south"
