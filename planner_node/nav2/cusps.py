"""Writing a path's poses so that Nav2's controllers see each of its cusps."""

import numpy as np
from numpy.typing import NDArray

from planner_node.geometry.path import Path

OVERSHOOT = 1e-3  # metres: too little to drive, and well within the plugin's padding


def with_visible_cusps(path: Path) -> NDArray[np.float64]:
    """Where it spins at a cusp, it first goes a hair farther and comes back.

    Before Lyrical, MPPI finds a cusp only where two steps in a row point against each other.
    """
    poses, directions = path.poses, path.directions
    moving = np.flatnonzero(directions)
    for cusp in path.cusps[::-1]:
        last = moving[moving.searchsorted(cusp) - 1]
        if last + 1 < cusp:
            x, y, yaw = arrival = poses[last + 1]
            step = OVERSHOOT * directions[last]
            beyond = x + step * np.cos(yaw), y + step * np.sin(yaw), yaw
            poses = np.insert(poses, last + 1, [arrival, beyond], axis=0)
    return poses
