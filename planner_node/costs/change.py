"""How a map and its keepout zones differ from earlier ones."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.differences import differences
from planner_node.maps.occupancy import MAX_CELLS, OccupancyMap
from planner_node.maps.windows import Window
from planner_node.rules.keepout import Keepout

WHOLE_CELL = 1e-3  # an origin's shift counts as whole cells within this
SMALL_PATCH = 128  # cells to a side


class Change(NamedTuple):
    """Windows are in the new map's cells. The mask's may lie beyond its edge."""

    old: Window  # where the old map lies, which may be partly off the new one
    windows: Sequence[Window]  # they hold each cell that is new, differs, or has lost a neighbour

    def area(self, spread: int = 0) -> int:
        """In cells, with each window grown by `spread`. Overlaps count more than once."""
        return sum(window.area(spread) for window in self.windows)

    def carry_over(self, old: NDArray[Any], new: NDArray[Any]) -> None:
        """Copy the cells that the two maps share, which are the arrays' last two axes."""
        shared = self.old & Window.whole(new.shape[-2:])
        new[(..., *shared)] = old[(..., *shared.within(self.old))]


def change_between(
    old: OccupancyMap, old_keepout: Keepout | None, new: OccupancyMap, keepout: Keepout | None
) -> Change | None:
    """None if the maps share no cells."""
    whole = Window.whole(new.data.shape)
    if keepout is old_keepout and new is old:
        return Change(whole, [])
    if keepout is old_keepout and (patches := new.patches_since(old)) is not None:
        return Change(whole, [part for patch in patches for part in _narrowed(patch, old, new)])
    place = _place_of(old, new)
    if place is None or (shared := place & whole).is_empty:
        return None
    source = shared.within(place)
    windows = differences(new.data[shared], old.data[source])
    if keepout is not old_keepout and (either := keepout or old_keepout):
        rim = either.layout.rim
        before, after = (
            each.filled(part.grown(rim)) if each else np.zeros(part.grown(rim).shape, np.int8)
            for each, part in ((old_keepout, source), (keepout, shared))
        )
        windows += [window.moved(-rim, -rim) for window in differences(after, before)]
    if place != whole:
        windows = [window.out_of(shared) for window in windows]
        # Obstacles that were cropped away have left their inflation along that edge.
        cropped = place.outside(shared)
        windows += whole.outside(shared) + [strip.grown(1) & shared for strip in cropped]
    return Change(place, windows)


def _narrowed(patch: Window, old: OccupancyMap, new: OccupancyMap) -> list[Window]:
    """A large patch may be mostly unchanged."""
    if max(patch.shape) <= SMALL_PATCH:
        return [patch]
    return [part.out_of(patch) for part in differences(new.data[patch], old.data[patch])]


def _place_of(old: OccupancyMap, new: OccupancyMap) -> Window | None:
    """None unless their cells line up."""
    if (old.resolution, old.origin[2]) != (new.resolution, new.origin[2]):
        return None
    u, v = new.to_grid(*old.origin[:2])
    if not (abs(u) < MAX_CELLS and abs(v) < MAX_CELLS):
        return None
    shift = round(v), round(u)
    lines_up = math.dist((v, u), shift) < WHOLE_CELL
    return Window.whole(old.data.shape).moved(*shift) if lines_up else None
