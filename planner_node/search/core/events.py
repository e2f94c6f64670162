"""What a watched search reports: each cell that it opens or expands, in order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.costs.costmap import Costmap

Events = NDArray[Any]

# As the kernels write them: `Event` in best_first.pxd.
RAW_EVENT = np.dtype([("g", "i8"), ("f", "i8"), ("cell", "i4"), ("expanded", "i4")])
EVENT = np.dtype([("x", "f8"), ("y", "f8"), ("expanded", "?"), ("g", "f4"), ("f", "f4")])


def in_metres(costmap: Costmap, raw: Events) -> Events:
    """x and y are a cell's centre. f is given when a cell is opened, and NaN when expanded."""
    events = np.empty(len(raw), EVENT)
    rows, columns = costmap.cells.row_and_column(raw["cell"])
    events["x"], events["y"] = costmap.grid.to_world(columns + 0.5, rows + 0.5)
    metres = costmap.grid.resolution / costmap.cells.cost_of_one_cell
    events["expanded"], events["g"] = raw["expanded"], raw["g"] * metres
    events["f"] = np.where(raw["expanded"], np.nan, raw["f"] * metres)
    return events
