"""Linear least squares along a chain of knots, in which a residual may count only above 0.

Each residual depends on one knot and the next, so the normal equations are banded, and the work is
in proportion to the chain's length.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

MAX_PASSES = 12  # the caller linearises again and goes on, so an unfinished step is of use too
SHARES = 0.5 ** np.arange(0, 12, 0.5)  # of a step, that the line search tries

_lower_triangle = cache(np.tril_indices)


class Residuals(NamedTuple):
    """Each is its value, plus its slopes times the change of its knot and of the next."""

    knots: Indices
    slopes: Array
    values: Array

    @staticmethod
    def joined(parts: Sequence["Residuals"]) -> "Residuals":
        return Residuals(*map(np.concatenate, zip(*parts, strict=True)))

    def times(self, weight: float) -> "Residuals":
        return Residuals(self.knots, weight * self.slopes, weight * self.values)

    def where(self, is_kept: NDArray[np.bool_]) -> "Residuals":
        return Residuals(self.knots[is_kept], self.slopes[is_kept], self.values[is_kept])

    def change_by(self, step: Array) -> Array:
        return np.einsum("ij,ij->i", self.slopes, np.hstack([step[:-1], step[1:]])[self.knots])


def minimum(always: Residuals, limits: Residuals, damping: Array) -> Array:
    """The change of each knot that gives the least sum of squares. `limits` count only above 0.

    `damping` has a row for each knot, and weighs the squares of its changes. This is Newton's
    method with a line search: each pass solves as if the limits now exceeded were all there are.
    """
    from scipy.linalg import solveh_banded  # slow to import, and most robots never need it

    bands, gradient = _normal_equations(always, *damping.shape)
    bands[0] += damping.ravel()
    step, residuals, excess = np.zeros_like(damping), always.values, limits.values
    for _ in range(MAX_PASSES):
        more_bands, more_gradient = _normal_equations(limits.where(excess > 0), *damping.shape)
        aim = solveh_banded(
            bands + more_bands, -gradient - more_gradient, lower=True, check_finite=False
        ).reshape(step.shape)
        onward = aim - step
        of_always, of_limits = always.change_by(onward), limits.change_by(onward)
        if np.array_equal(excess + of_limits > 0, excess > 0):
            return aim
        linear = 2 * (residuals @ of_always + (damping * step * onward).sum())
        square = of_always @ of_always + (damping * onward**2).sum()
        may_count = (excess > 0) | (excess + of_limits > 0)
        over = np.maximum(excess[may_count] + np.outer(SHARES, of_limits[may_count]), 0)
        share = SHARES[(SHARES * linear + SHARES**2 * square + (over**2).sum(axis=1)).argmin()]
        step = step + share * onward
        residuals, excess = residuals + share * of_always, excess + share * of_limits
    return step


def _normal_equations(rows: Residuals, count: int, width: int) -> tuple[Array, Array]:
    """The lower bands of the matrix, as LAPACK holds them, and the gradient."""
    size, (lower, upper) = count * width, _lower_triangle(2 * width)
    first = rows.knots[:, np.newaxis] * width
    products = rows.slopes[:, lower] * rows.slopes[:, upper]
    places = first + ((lower - upper) * size + upper)
    bands = np.bincount(places.ravel(), products.ravel(), 2 * width * size)
    pulls = rows.slopes * rows.values[:, np.newaxis]
    gradient = np.bincount((first + np.arange(2 * width)).ravel(), pulls.ravel(), size)
    return bands.reshape(-1, size).astype(float), gradient.astype(float)
