"""The impassable cells as bits, so that a search can scan 56 of them at a time."""

import numpy as np
from numpy.typing import NDArray

WORD_BYTES = 8


def bit_planes(bordered_flags: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """One plane for each straight direction, in CostGrid's order, with rows that run that way.

    Each row ends in a spare word, so that a whole one can be read at any of its bytes.
    """
    blocked = bordered_flags != 0
    turned = np.ascontiguousarray(blocked.T)
    return [
        np.pad(np.packbits(rows, axis=1, bitorder="little"), ((0, 0), (0, WORD_BYTES)))
        for rows in (blocked, turned, blocked[:, ::-1], turned[:, ::-1])
    ]
