"""Writing what the site's rules say of each cell. cell_rules.pxd explains and reads the fields."""

import math
from typing import Any

import numpy as np

# Of the steps from a cell, as (column, row), the straight ones first.
DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))

CELL_RULES = np.dtype(
    [(name, "u1") for name in ("barred", "arrow", "side_u", "side_v")]
    + [("slowness", "u2"), ("penalty", "u2")]
)
SIDE_UNIT = 1 / 8

# A byte holds this many directions, which include the grid's own, and the half as many axes. An
# arrow that is a degree off costs a robot that follows the true one 0.03% more.
ARROW_COUNT = 168
_ANGLES = np.arange(ARROW_COUNT * 3 // 2) * math.tau / ARROW_COUNT
ARROWS = np.vstack([(0, 0), np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])])  # by their codes


def arrow_code(direction: float, is_axis: bool) -> int:
    nearest = round(direction / math.tau * ARROW_COUNT)
    return 1 + (ARROW_COUNT + nearest % (ARROW_COUNT // 2) if is_axis else nearest % ARROW_COUNT)


def arrow_costs() -> Any:
    """What each arrow adds to the cost of a step in each of the DIRECTIONS, in cells."""
    lengths = np.hypot(*np.transpose(DIRECTIONS))
    along = ARROWS @ np.transpose(DIRECTIONS) / lengths
    along[0], along[1 + ARROW_COUNT :] = 1, np.abs(along[1 + ARROW_COUNT :])
    return np.ascontiguousarray(np.round(1 - along * np.abs(along), 12) * lengths)


def opposing_arrows(direction: float) -> Any:
    """For each code, whether it is that of a direction over 120 degrees from this one."""
    is_opposed = ARROWS @ (math.cos(direction), math.sin(direction)) < -0.5
    is_opposed[1 + ARROW_COUNT :] = False
    return is_opposed


def slowness_code(factor: Any) -> Any:
    return _code(factor, 256)


def penalty_code(factor: Any) -> Any:
    return _code(factor, 64)


def factors_of(cells: Any) -> Any:
    """What their speed limits, penalties and priorities multiply a metre's cost by."""
    return (1 + cells["slowness"] / 256) * (1 + cells["penalty"] / 64)


def _code(factor: Any, steps: int) -> Any:
    return np.clip(np.rint((factor - 1) * steps), 0, 65535).astype(np.uint16)
