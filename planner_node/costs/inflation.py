"""Blocked cells and soft cost for one window of a map."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from planner_node.config import PlannerConfig
from planner_node.errors import PlanningError, Reason
from planner_node.maps.occupancy import UNKNOWN

# Why a cell cannot be entered, as bits. A free cell has none.
TOO_NEAR = 1
FORBIDDEN_UNKNOWN = 2
OBSTACLE = 4
OUTSIDE = 8

# Soft cost c is stored as a level: 0 to 250 is c from 0 to 1, and one more level is c = 10.
LEVELS_PER_UNIT = 250
BESIDE_UNKNOWN = LEVELS_PER_UNIT + 1
COST_OF_LEVEL = np.append(np.arange(BESIDE_UNKNOWN) / LEVELS_PER_UNIT, 10.0)
ALLOWED_UNKNOWN_VALUE = 50
# Indexed by a value's byte, so unknown is the last entry.
_LEVEL_BY_VALUE = np.rint(
    np.append(np.minimum(np.arange(255), 100), ALLOWED_UNKNOWN_VALUE) * LEVELS_PER_UNIT / 100
).astype(np.uint8)

ROUNDING = 1e-9  # cells; a distance that equals the radius on paper must not count as less
MAX_REACH = 1000  # cells
HALF_DIAGONAL = math.sqrt(0.5)

_ALONG_COLUMNS = [[False, True, False]] * 3  # scipy misreads integers here, and old scipy arrays


@dataclass(frozen=True)
class Inflation:
    """All that the cost of a cell depends on, besides the map. Distances are in cells."""

    radius: float
    half_width: float  # of the body; at least the radius. The margin begins here
    margin: float
    decay: float
    occupied_threshold: int
    inscribed_threshold: int
    allow_unknown: bool
    cost_penalty: float

    @classmethod
    def of(cls, config: PlannerConfig, resolution: float) -> "Inflation":
        body = config.body
        reach = (body.reach + config.inflation_margin) / resolution
        if reach > MAX_REACH:
            size = "footprint" if config.footprint else "robot_radius"
            raise PlanningError(
                Reason.INVALID_REQUEST,
                f"{size} and inflation_margin span {reach:.0f} cells of {resolution:g} m, "
                f"and the limit is {MAX_REACH}; check their units and the map's resolution",
            )
        # A shaped robot's cells only guide it, so none is blocked that its base point could be in.
        slack = HALF_DIAGONAL if config.is_shaped else 0
        return cls(
            radius=max((body.half_width - math.hypot(*body.centre)) / resolution - slack, 0.0),
            half_width=body.half_width / resolution,
            margin=config.inflation_margin / resolution,
            decay=config.cost_scaling_factor * resolution,
            occupied_threshold=config.occupied_threshold,
            inscribed_threshold=config.inscribed_threshold,
            allow_unknown=config.allow_unknown,
            cost_penalty=config.cost_penalty,
        )

    @cached_property
    def reach(self) -> int:
        """No cell affects another that is more rows or columns away than this."""
        return math.ceil(self.half_width + self.margin + 0.5)

    def flags(self, values: NDArray[np.int8]) -> NDArray[np.uint8]:
        """Each cell's flags, given only the cells in this window."""
        occupied = values >= self.occupied_threshold
        flags = occupied * np.uint8(OBSTACLE)
        if not self.allow_unknown:
            flags |= (values == UNKNOWN) * np.uint8(FORBIDDEN_UNKNOWN)
        if self.inscribed_threshold < self.occupied_threshold:
            flags |= (values >= self.inscribed_threshold) * np.uint8(TOO_NEAR)
        if occupied.any():
            flags |= self._within_radius(occupied) * np.uint8(TOO_NEAR)
        return flags

    def apply(self, values: NDArray[np.int8]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The same flags, and each cell's level of soft cost."""
        flags = self.flags(values)
        by_nearness = self._level_by_nearness(flags & (OBSTACLE | FORBIDDEN_UNKNOWN) > 0)
        return flags, np.maximum(_LEVEL_BY_VALUE[values.view(np.uint8)], by_nearness)

    def _within_radius(self, occupied: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Cells whose centre is nearer than the radius to an occupied cell's square, exactly.

        A Euclidean transform measures to centres, so this goes by axes instead: a cell that is
        `rows` from an obstacle in its own column shades a known stretch of its own row.
        """
        rows = ndimage.distance_transform_cdt(~occupied, metric=_ALONG_COLUMNS)  # -1 for none
        half_width = _half_width_by_rows(self)[np.minimum(rows, self.reach + 1)]
        column = np.arange(occupied.shape[1], dtype=np.int32)
        shaded_up_to = np.maximum.accumulate(column + half_width, axis=1)
        shaded_down_to = np.minimum.accumulate((column - half_width)[:, ::-1], axis=1)[:, ::-1]
        return (shaded_up_to >= column) | (shaded_down_to <= column)

    def _level_by_nearness(self, repelling: NDArray[np.bool_]) -> NDArray[np.uint8]:
        if not repelling.any():
            return np.zeros(repelling.shape, np.uint8)
        if repelling.all():
            return np.full(repelling.shape, BESIDE_UNKNOWN, np.uint8)
        rows, columns = ndimage.distance_transform_edt(
            ~repelling, return_distances=False, return_indices=True
        )
        rows -= np.arange(rows.shape[0], dtype=np.int32)[:, np.newaxis]
        columns -= np.arange(rows.shape[1], dtype=np.int32)
        return _level_by_squared_distance(self).take(rows * rows + columns * columns, mode="clip")


@lru_cache(maxsize=4)
def _half_width_by_rows(inflation: Inflation) -> NDArray[np.int32]:
    """Columns within the radius to each side; -1 for none, as the last entry always is."""
    gap = np.maximum(np.arange(inflation.reach + 2) - 0.5, 0)
    within = np.hypot(gap[:, np.newaxis], gap) < inflation.radius - ROUNDING
    return within.sum(axis=1, dtype=np.int32) - 1


@lru_cache(maxsize=4)
def _level_by_squared_distance(inflation: Inflation) -> NDArray[np.uint8]:
    distances = np.sqrt(np.arange(inflation.reach**2 + 2)) - 0.5 + ROUNDING
    beyond = distances - inflation.half_width
    levels = np.rint(LEVELS_PER_UNIT * np.exp(-inflation.decay * np.maximum(beyond, 0)))
    levels[beyond >= inflation.margin] = 0
    levels[distances < max(inflation.radius, inflation.half_width - HALF_DIAGONAL)] = BESIDE_UNKNOWN
    return levels.astype(np.uint8)
