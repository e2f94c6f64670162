"""An occupancy grid and its place in the world.

Grid coordinates (u, v) are in cells: cell [row, column] covers column <= u < column + 1 and
row <= v < row + 1. World coordinates (x, y) are metres in the map's frame.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planner_node.errors import MapError
from planner_node.geometry.poses import Point
from planner_node.maps.differences import are_equal
from planner_node.maps.revision import Revision
from planner_node.maps.windows import Window

UNKNOWN = -1
OCCUPIED = 100
MAX_CELLS = 500_000_000  # even as one padded row, a map this size has 32-bit cell numbers
LEAST_ROUNDING = 1e-7  # cells


class OccupancyMap:
    """An immutable grid: `data[row, column]` is -1 (unknown) or 0 to 100, row 0 at the origin.

    `resolution` is metres a cell; `origin` is the (x, y, yaw) of cell [0, 0]'s outer corner.
    """

    def __init__(
        self, data: ArrayLike, resolution: float, origin: Sequence[float] = (0.0, 0.0, 0.0)
    ) -> None:
        self._resolution = _checked_resolution(resolution)
        self._origin = _checked_origin(origin)
        self._hold(Revision(_checked_cells(data)))
        self._cos, self._sin = math.cos(self._origin[2]), math.sin(self._origin[2])
        farthest = max(map(abs, self._origin[:2])) + sum(self._data.shape) * self._resolution
        self._rounding = max(LEAST_ROUNDING, 4 * math.ulp(farthest) / self._resolution)

    @property
    def data(self) -> NDArray[np.int8]:
        return self._data

    @property
    def resolution(self) -> float:
        return self._resolution

    @property
    def origin(self) -> tuple[float, float, float]:
        return self._origin

    @property
    def rounding(self) -> float:
        """Cells by which a point may shift on its way to the world's frame and back."""
        return self._rounding

    def patched(self, patches: Sequence[tuple[Window, ArrayLike]]) -> "OccupancyMap":
        """A map with other values in these windows. It takes time in proportion to them."""
        checked = [self._checked_patch(window, values) for window, values in patches]
        revision = self._revision.successor([window for window, _ in checked])
        for window, values in checked:
            revision.array[window] = values
        new = object.__new__(OccupancyMap)
        vars(new).update(vars(self))
        new._hold(revision)
        return new

    def patches_since(self, old: "OccupancyMap") -> Sequence[Window] | None:
        """None unless this is what `old.patched` gave."""
        return self._revision.changes if self._revision.follows(old._revision) else None

    def _checked_patch(self, window: Window, values: ArrayLike) -> tuple[Window, NDArray[np.int8]]:
        """The kernels trust these windows, and have no bounds checks."""
        window, cells = Window(*window), _checked_cells(values)
        (rows, columns), (height, width) = window, self._data.shape
        fits = 0 <= rows.start < rows.stop <= height and 0 <= columns.start < columns.stop <= width
        if window.shape != cells.shape:
            raise MapError(f"{cells.shape} cells cannot fill a window of {window.shape}")
        if not fits:
            raise MapError(
                f"its {cells.shape[1]} x {cells.shape[0]} cells at ({columns.start}, {rows.start}) "
                f"do not lie within the {width} x {height} map"
            )
        return window, cells

    def _hold(self, revision: Revision) -> None:
        """Read-only, so that no caller can change a map under a running plan."""
        self._revision: Revision = revision
        self._data: NDArray[np.int8] = revision.array
        self._data.setflags(write=False)

    def locate(self, x: float, y: float) -> Point | None:
        """A world point on the grid, or None off the map. Centres and edges come out exact."""
        u, v = self.to_grid(x, y)
        (height, width), snap = self._data.shape, self._rounding
        if not (-snap <= u < width - snap and -snap <= v < height - snap):
            return None
        half_u, half_v = round(2 * u) / 2, round(2 * v) / 2
        return half_u if abs(u - half_u) <= snap else u, half_v if abs(v - half_v) <= snap else v

    def to_grid(self, x: Any, y: Any) -> tuple[Any, Any]:
        """World to grid coordinates, for numbers or arrays."""
        east = (x - self._origin[0]) / self._resolution
        north = (y - self._origin[1]) / self._resolution
        return self._cos * east + self._sin * north, self._cos * north - self._sin * east

    def to_world(self, u: Any, v: Any) -> tuple[Any, Any]:
        """Grid to world coordinates, for numbers or arrays."""
        return (
            self._origin[0] + self._resolution * (self._cos * u - self._sin * v),
            self._origin[1] + self._resolution * (self._sin * u + self._cos * v),
        )

    def bounds(self) -> tuple[float, float, float, float]:
        """Least x, greatest x, least y and greatest y of the map's corners."""
        height, width = self._data.shape
        return self._bounds_of([0, width], [0, height])

    def known_bounds(self) -> tuple[float, float, float, float]:
        """The same for the known cells: a SLAM map is often a speck in a vast grey field."""
        known = self._data != UNKNOWN
        if not known.any():
            return self.bounds()
        return self._bounds_of(
            *(np.flatnonzero(known.any(axis))[[0, -1]] + [0, 1] for axis in (0, 1))
        )

    def _bounds_of(self, u: ArrayLike, v: ArrayLike) -> tuple[float, float, float, float]:
        x, y = self.to_world(*np.meshgrid(u, v))
        return float(x.min()), float(x.max()), float(y.min()), float(y.max())

    def describe_bounds(self) -> str:
        turned = f", turned by {self._origin[2]:.3g} rad" if self._origin[2] else ""
        return "x {:.2f} to {:.2f} m, y {:.2f} to {:.2f} m".format(*self.bounds()) + turned

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, OccupancyMap):
            return False
        if (patches := self.patches_since(other)) is not None:
            return all(are_equal(self._data[patch], other._data[patch]) for patch in patches)
        same_place = (self._resolution, self._origin) == (other._resolution, other._origin)
        return same_place and are_equal(self._data, other._data)

    def __reduce__(self) -> tuple[Any, ...]:
        return OccupancyMap, (self._data, self._resolution, self._origin)  # read-only again

    def __repr__(self) -> str:
        height, width = self._data.shape
        return f"<OccupancyMap {width} x {height} at {self._resolution:g} m, origin {self._origin}>"


def check_size(width: int, height: int) -> None:
    """Refuse a size before anything of that size is allocated."""
    if width <= 0 or height <= 0:
        raise MapError(f"the map is empty: {width} x {height} cells")
    if width * height > MAX_CELLS:
        raise MapError(
            f"the map has {width} x {height} cells and the limit is {MAX_CELLS:,}; "
            "crop it or use a coarser resolution"
        )


def _checked_resolution(resolution: float) -> float:
    try:
        if 0 < float(resolution) < math.inf:
            return float(resolution)
    except (TypeError, ValueError):
        pass
    raise MapError(f"resolution must be a finite number of metres above 0, not {resolution!r}")


def _checked_origin(origin: Sequence[float]) -> tuple[float, float, float]:
    try:
        x, y, yaw = map(float, origin)
        if all(map(math.isfinite, (x, y, yaw))):
            return x, y, yaw
    except (TypeError, ValueError):
        pass
    raise MapError(f"origin must be three finite numbers (x, y, yaw), not {origin!r}")


def _checked_cells(data: ArrayLike) -> NDArray[np.int8]:
    """A copy."""
    try:
        values = np.asarray(data)
    except ValueError as error:
        raise MapError("data must be a 2-D array, with rows of equal length") from error
    if values.ndim != 2:
        raise MapError(f"data must be a 2-D array [row, column], not one of shape {values.shape}")
    check_size(values.shape[1], values.shape[0])
    expected = "data must hold whole numbers: -1 for unknown, or 0 (free) to 100 (occupied)"
    if values.dtype.kind not in "iuf":
        raise MapError(f"{expected}, not {values.dtype}")
    least, greatest = values.min(), values.max()
    if not UNKNOWN <= least <= greatest <= OCCUPIED:
        raise MapError(f"{expected}; these run from {least} to {greatest}")
    cells = values.astype(np.int8, order="C")
    if values.dtype.kind == "f" and not np.array_equal(cells, values):
        raise MapError(f"{expected}; these have fractions")
    return cells
