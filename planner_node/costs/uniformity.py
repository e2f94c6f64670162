"""How far the cost stays the same around each cell. Searches and lines skip across such floor."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

MAX_UNIFORM_RADIUS = 24  # cells; a change to the map spreads this far


def uniform_radii(flags: NDArray[np.uint8], levels: NDArray[np.uint8] | None) -> NDArray[np.uint8]:
    """For each cell the largest k, up to MAX_UNIFORM_RADIUS, with all cells within k rows and
    columns free and of one level. The arrays' own edges count as a change.
    """
    kinds = flags.astype(np.uint16) << 8 | (0 if levels is None else levels)
    across = (kinds[:, :-2] == kinds[:, 1:-1]) & (kinds[:, 2:] == kinds[:, 1:-1])
    middle = kinds[1:-1, 1:-1]
    uniform = np.zeros(flags.shape, bool)
    uniform[1:-1, 1:-1] = (
        (across[:-2] & across[1:-1] & across[2:])
        & (kinds[:-2, 1:-1] == middle)
        & (kinds[2:, 1:-1] == middle)
        & (flags[1:-1, 1:-1] == 0)
    )
    if not uniform.any():
        return np.zeros(flags.shape, np.uint8)
    return np.minimum(ndimage.distance_transform_cdt(uniform), MAX_UNIFORM_RADIUS).astype(np.uint8)
