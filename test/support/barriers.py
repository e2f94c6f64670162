"""Halls that a round robot could cross by a way which a long one cannot take."""

from worlds import floor


def room(width, height, *walls, resolution=0.05):
    sides = (0, 0, width, 0.1), (0, height - 0.1, width, height)
    ends = (0, 0, 0.1, height), (width - 0.1, 0, width, height)
    return floor(width, height, *sides, *ends, *walls, resolution=resolution)


def _across(width, height, walls, has_opening, resolution):
    """A map, a start and a goal. The walls' first is the upper one, which may have an opening."""
    (left, bottom, right, top), *others = walls
    upper = [(left, bottom, right, top - 10), (left, top - 6, right, top)]
    grid = room(
        width, height, *(upper if has_opening else walls[:1]), *others, resolution=resolution
    )
    return grid, (0.3 * width, height / 2, 0), (0.75 * width, height / 2, 0)


def with_a_gap(width, height, gap, has_opening=False, resolution=0.05):
    """A wall between the ends has the gap straight ahead, and perhaps 4 m open far to the left."""
    x, y = width / 2, height / 2
    walls = [(x, y + gap, x + 0.2, height), (x, 0, x + 0.2, y)]
    return _across(width, height, walls, has_opening, resolution)


def with_two_turns(width, height, corridor, has_opening=False):
    """The same with a thick wall, through which a corridor runs with two right angles."""
    x, y = width / 2 - 2, height / 2
    walls = [
        (x, y + 5 + corridor, x + 5, height),
        (x, 0, x + 2 + corridor, y - 5),
        (x, y - 5 + corridor, x + 2, y + 5 + corridor),
        (x + 2 + corridor, 0, x + 5, y + 5),
    ]
    return _across(width, height, walls, has_opening, 0.05)
