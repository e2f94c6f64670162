"""Blocked cells and soft cost for one window of a map."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from planner_node.config import PlannerConfig
from planner_node.costs import kinds as bits
from planner_node.errors import PlanningError, Reason
from planner_node.maps.occupancy import OCCUPIED, UNKNOWN

Bytes = NDArray[np.uint8]

REPELLING = bits.OBSTACLE | bits.ZONE | bits.UNKNOWN  # these have soft cost round them

# A patch of unknown that is no larger than the greater of these, each way, is a speck: a gap
# between a laser's rays, and no wall that it failed to map.
SPECK_METRES, SPECK_CELLS = 0.15, 2

# Soft cost c is stored as a level: 0 to 250 is c from 0 to 1, and one more level is c = 10.
LEVELS_PER_UNIT = 250
BESIDE_UNKNOWN = LEVELS_PER_UNIT + 1
COST_OF_LEVEL = np.append(np.arange(BESIDE_UNKNOWN) / LEVELS_PER_UNIT, 10.0)
ALLOWED_UNKNOWN_VALUE = 50
# Indexed by a value's byte, so unknown is the last entry.
LEVEL_OF_VALUE = np.rint(
    np.append(np.minimum(np.arange(255), 100), ALLOWED_UNKNOWN_VALUE) * LEVELS_PER_UNIT / 100
).astype(np.uint8)

ROUNDING = 1e-9  # cells; a distance that equals the radius on paper must not count as less
SPECK_ROUNDING = 1e-6  # cells; a resolution may have been stored as a 32-bit number
MAX_REACH = 1000  # cells
HALF_DIAGONAL = math.sqrt(0.5)

_ALONG_COLUMNS = [[False, True, False]] * 3  # scipy misreads integers here, and old scipy arrays


@dataclass(frozen=True)
class Inflation:
    """All that the cost of a cell depends on, besides the map. Distances are in cells."""

    radius: float
    half_width: float  # of the body; at least the radius. The margin begins here
    rim: int  # beyond the map's edge, from where a keepout zone can still affect the robot
    margin: float
    decay: float
    occupied_threshold: int
    inscribed_threshold: int
    speck_side: int  # 0 if unknown cells are allowed
    solid: int  # the kinds of cell that the body keeps off
    cost_penalty: float

    @classmethod
    def of(cls, config: PlannerConfig, resolution: float) -> "Inflation":
        robot, margin = config.robot.in_cells(resolution), config.inflation_margin / resolution
        reach = robot.body.reach + margin
        if reach > MAX_REACH:
            size = "footprint" if config.footprint else "robot_radius"
            raise PlanningError(
                Reason.INVALID_REQUEST,
                f"{size} and inflation_margin span {reach:.0f} cells of {resolution:g} m, "
                f"and the limit is {MAX_REACH}; check their units and the map's resolution",
            )
        # The cells guide a shaped robot by the widest circle inside its body. None is blocked that
        # the centre of that circle could be in.
        slack = 0 if robot.is_round else HALF_DIAGONAL
        speck_side = max(int(SPECK_METRES / resolution + SPECK_ROUNDING), SPECK_CELLS)
        return cls(
            radius=max(robot.body.half_width - slack, 0.0),
            half_width=robot.body.half_width,
            rim=math.ceil(reach + 1),
            margin=margin,
            decay=config.cost_scaling_factor * resolution,
            occupied_threshold=config.occupied_threshold,
            inscribed_threshold=config.inscribed_threshold,
            speck_side=0 if config.allow_unknown else speck_side,
            solid=bits.OBSTACLE | bits.ZONE | bits.UNMAPPED | bits.OUTSIDE * config.stays_on_map,
            cost_penalty=config.cost_penalty,
        )

    @cached_property
    def reach(self) -> int:
        """No cell affects another that is more rows or columns away than this."""
        return math.ceil(self.half_width + self.margin + 0.5)

    @cached_property
    def kind_of_value(self) -> bytes:
        """Indexed by a value's byte. Whether an unknown cell is a speck is left to `Terrain`."""
        kinds = np.zeros(256, np.uint8)
        kinds[self.inscribed_threshold : OCCUPIED + 1] = bits.INSCRIBED
        kinds[self.occupied_threshold : OCCUPIED + 1] = bits.OBSTACLE
        kinds[UNKNOWN] = (bits.UNKNOWN | bits.UNMAPPED) * bool(self.speck_side)
        return kinds.tobytes()

    @property
    def near_flags(self) -> dict[int, int]:
        """The flag that is set within the radius of each of these kinds of cell."""
        unmapped = self.solid & (bits.UNMAPPED | bits.OUTSIDE)
        return {bits.OBSTACLE | bits.ZONE: bits.TOO_NEAR, unmapped: bits.NEAR_UNMAPPED}

    def apply(self, kinds: Bytes, values: NDArray[np.int8]) -> tuple[Bytes, Bytes]:
        """Each cell's flags and level of soft cost, given only a window that `Terrain` read."""
        flags = kinds.copy()
        for solid, flag in self.near_flags.items():
            if (cells := kinds & solid > 0).any():
                flags |= self._within_radius(cells) * np.uint8(flag)
        by_nearness = self._level_by_nearness(kinds & REPELLING > 0)
        return flags, np.maximum(LEVEL_OF_VALUE[values.view(np.uint8)], by_nearness)

    def _within_radius(self, solid: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Cells whose centre is nearer than the radius to a solid cell's square, exactly.

        A Euclidean transform measures to centres, so this goes by axes instead: a cell that is
        `rows` from a solid one in its own column shades a known stretch of its own row.
        """
        if solid.all():
            return solid if self.radius > ROUNDING else ~solid
        rows = ndimage.distance_transform_cdt(~solid, metric=_ALONG_COLUMNS)  # -1 for none
        half_width = _half_width_by_rows(self)[np.minimum(rows, self.reach + 1)]
        column = np.arange(solid.shape[1], dtype=np.int32)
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
    levels[distances < inflation.radius] = BESIDE_UNKNOWN
    return levels.astype(np.uint8)
