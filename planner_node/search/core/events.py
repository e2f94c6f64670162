"""What a watched search reports: each cell or pose that it opens or expands, in order.

All of a batch is of one phase and one purpose. A search begins by opening its roots, at a g of 0.
"""

from collections.abc import Callable
from enum import IntEnum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.costs.costmap import Costmap

Events = NDArray[Any]
Watch = Callable[[Events], None] | None  # is given events, in batches


class Phase(IntEnum):
    GRID = 0  # a search of the cells that has no parts
    DIVE = auto()  # see weighted.py
    PROOF = auto()
    END_CLUSTERS = auto()  # see hierarchical/search.py
    ENTRANCES = auto()
    CORRIDOR = auto()
    TREES = auto()  # the rest are a shaped robot's: see full_search.py
    FLOOD = auto()  # a flood's points are only opened, as `Plan.expanded` does not count them
    SLIM_FLOOD = auto()
    WIDE_FLOOD = auto()
    TREES_BY_FLOOD = auto()
    BETTER_TREES = auto()
    FOUND = auto()  # points along the way that the last search found
    IN_HAND = auto()  # the same for the best path so far, which any next search is to beat


class Purpose(IntEnum):
    PATH = 0
    KEEPING_CLEAR = auto()
    BACKING_OUT = auto()


# As the kernels write them: `Event` in best_first.pxd.
RAW_EVENT = np.dtype(
    {
        "names": ["g", "h", "f", "cell", "expanded", "sense", "phase"],
        "formats": ["i8", "i8", "i8", "i4", "i1", "i1", "i2"],
    }
)
EVENT = np.dtype(
    [
        ("x", "f8"),  # of a cell's centre, or of the base point
        ("y", "f8"),
        ("expanded", "?"),  # or else opened
        ("g", "f4"),
        ("f", "f4"),  # NaN when it is expanded, as is h
        ("h", "f4"),  # the heuristic, before any weight
        ("sense", "i1"),  # 1 in a search from the start, and -1 from the goal
        ("phase", "u1"),
        ("purpose", "u1"),
        ("side", "f4"),  # of the square that it stands for; 0 for a pose, which has the rest
        ("yaw", "f4"),
        ("turning", "f4"),  # what its yaw adds to h
        ("parent_x", "f8"),
        ("parent_y", "f8"),
        ("turn", "f4"),  # from the parent's yaw, steadily
        ("gear", "i1"),  # of the move between them: 1 forwards, -1 in reverse, 0 for a spin
    ]
)


def in_metres(costmap: Costmap, raw: Events) -> Events:
    events = np.zeros(len(raw), EVENT)
    rows, columns = costmap.cells.row_and_column(raw["cell"])
    events["x"], events["y"] = costmap.grid.to_world(columns + 0.5, rows + 0.5)
    metres = costmap.grid.resolution / costmap.cells.cost_of_one_cell
    events["g"], events["side"] = raw["g"] * metres, costmap.grid.resolution
    for name in "h", "f":
        events[name] = np.where(raw["expanded"], np.nan, raw[name] * metres)
    for name in "expanded", "sense", "phase":
        events[name] = raw[name]
    return events


def labelled(watch: Watch, label: Phase | Purpose) -> Watch:
    """The same watcher, for events that are all of one phase or one purpose."""
    if watch is None:
        return None

    def tell(events: Events) -> None:
        events["phase" if isinstance(label, Phase) else "purpose"] = label
        watch(events)

    return tell
