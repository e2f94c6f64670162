"""The built-in map: offices, a corridor, a hall with parking bays, and a stock room."""

import numpy as np

from planner_node.maps.occupancy import OCCUPIED, UNKNOWN, OccupancyMap

RESOLUTION = 0.05
WIDTH, HEIGHT = 30.0, 18.0  # metres between the outer walls' centre lines
BORDER = 1.0  # metres of unknown around the building
WALL = 0.1  # half a wall's thickness
DOOR = 1.2


class _Floor:
    """A canvas in metres."""

    def __init__(self) -> None:
        self.x = np.arange(-BORDER + RESOLUTION / 2, WIDTH + BORDER, RESOLUTION)[np.newaxis, :]
        self.y = np.arange(-BORDER + RESOLUTION / 2, HEIGHT + BORDER, RESOLUTION)[:, np.newaxis]
        self.cells = np.full((self.y.size, self.x.size), UNKNOWN, np.int8)

    def fill(self, left: float, bottom: float, right: float, top: float, value: int) -> None:
        self.cells[(left < self.x) & (self.x < right) & (bottom < self.y) & (self.y < top)] = value

    def box(self, left: float, bottom: float, right: float, top: float, inside: int) -> None:
        self.fill(left - WALL, bottom - WALL, right + WALL, top + WALL, OCCUPIED)
        self.fill(left + WALL, bottom + WALL, right - WALL, top - WALL, inside)

    def room(self, left: float, bottom: float, right: float, top: float) -> None:
        self.box(left, bottom, right, top, inside=0)

    def furniture(self, left: float, bottom: float, width: float, depth: float) -> None:
        self.box(left, bottom, left + width, bottom + depth, inside=UNKNOWN)

    def door_across(self, x: float, y: float, width: float = DOOR) -> None:
        """A gap in a wall that runs along x."""
        self.fill(x - width / 2, y - WALL, x + width / 2, y + WALL, 0)

    def door_upright(self, x: float, y: float, width: float = DOOR) -> None:
        """A gap in a wall that runs along y."""
        self.fill(x - WALL, y - width / 2, x + WALL, y + width / 2, 0)

    def disc(self, x: float, y: float, radius: float) -> None:
        self.cells[np.hypot(self.x - x, self.y - y) < radius] = OCCUPIED


def draw_building() -> OccupancyMap:
    floor = _Floor()
    floor.room(0, 0, WIDTH, HEIGHT)
    _draw_offices(floor)
    _draw_hall(floor)
    _draw_stock_room(floor)
    return OccupancyMap(floor.cells, RESOLUTION, origin=(-BORDER, -BORDER, 0.0))


def _draw_offices(floor: _Floor) -> None:
    for left in (0, 4, 8, 12):
        floor.room(left, 12, left + 4, HEIGHT)
        floor.door_across(left + 1.1, 12)
        floor.furniture(left + 1.9, 15.2, 1.5, 0.7)
        floor.furniture(left + 3.4, 12.4, 0.4, 1.4)
    floor.door_upright(4, 16.9)
    # The laser saw into the last office only through its door.
    x, y = floor.x - 13.1, floor.y - 11.0
    office = (floor.x > 12 + WALL) & (floor.x < 16 - WALL) & (floor.y > 12 + WALL)
    floor.cells[office & ((np.abs(x) > 0.55 * y) | (np.hypot(x, y) > 3.6))] = UNKNOWN


def _draw_hall(floor: _Floor) -> None:
    floor.room(0, 0, 16, 9.6)
    floor.room(0, 5, 5.5, 9.6)
    floor.door_across(4.4, 9.6)
    floor.door_upright(5.5, 6.1)
    floor.furniture(1.2, 6.8, 2.4, 1.0)
    floor.door_across(11, 9.6, width=2.0)
    floor.furniture(6.5, 1.2, 0.6, 2.4)
    for x in (9, 13):
        for y in (3, 6.5):
            floor.disc(x, y, 0.3)
    for divider in (12.6, 13.7, 14.8):  # parking bays, a metre wide
        floor.fill(divider - WALL / 2, 8.3, divider + WALL / 2, 9.6, OCCUPIED)


def _draw_stock_room(floor: _Floor) -> None:
    floor.room(16, 0, WIDTH, HEIGHT)
    floor.door_upright(16, 10.8, width=1.8)
    floor.door_upright(16, 2.0, width=1.6)
    for y in (5.2, 8.2, 11.2, 14.2):
        floor.furniture(18.2, y, 4.0, 1.0)
        floor.furniture(24.2, y, 4.0, 1.0)
    for x, y in ((20.0, 1.0), (21.6, 2.2), (26.5, 1.4)):
        floor.furniture(x, y, 1.0, 0.8)
