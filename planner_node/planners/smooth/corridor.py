"""The clearance that a smooth curve is to keep, at probes along it. Lengths are in cells."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d

from planner_node.costs.kinds import CLOSED, OBSTACLE, OUTSIDE
from planner_node.geometry.footprint import BASE_POINT
from planner_node.planners.smooth.least_squares import Array
from planner_node.planners.smooth.limits import Limits
from planner_node.validity.collision import CollisionChecker
from planner_node.validity.model import RobotModel
from planner_node.validity.nearest import nearest_solids

MARGIN = 0.25  # that is kept from anything, for what passes between two probes
WIDENING = 0.02  # of the distance from an end that is nearer than that
# Of the allowed loss, the optimiser may use this share at the probes, and the poses that one.
AT_PROBES, AT_POSES = 0.7, 0.95
OF_SPARE = 0.9  # so that a route which has just the spare clearance can still move
NEARBY = 0.4  # scales along the route, within which its least gap is the one that may not be lost
BESIDE = 0.1  # the same for the gap that is wanted
MAX_GAP = 2.0  # metres; measuring a gap takes time in proportion to its square


class Corridor:
    """The `least` gap is a limit, and the `wanted` one is that of the route, as far as it bears on
    the cost. Each has a row for each checker, so that the map's edge excuses no nearer wall.
    """

    def __init__(self, model: RobotModel, limits: Limits, poses: Array, along: Array) -> None:
        """The route's poses at the probes, and how far along it each is."""
        view, body, margin = model.view, model.robot.body, model.view.inflation.margin
        self._checkers = [
            CollisionChecker(view.terrain, OBSTACLE, body.outline, body.padding),
            CollisionChecker(
                view.terrain, view.inflation.solid & ~OBSTACLE, body.outline, body.padding
            ),
            CollisionChecker(view.terrain, CLOSED | OUTSIDE, BASE_POINT, 0),
        ]
        most = max(margin + 1, limits.spare)
        of_specks = (margin + body.half_width) * model.robot.is_round  # they have a soft cost
        gaps = self._gaps(poses, [most, most, of_specks + MARGIN])
        if gaps[0].min() >= most and limits.loss < math.inf:
            gaps[0] = self._gaps(poses, [MAX_GAP / view.grid.resolution + most, 0, 0])[0].min()

        def least_within(scales: float) -> Array:
            probes = math.ceil(scales * limits.scale * len(along) / along[-1])
            return minimum_filter1d(gaps, 2 * probes + 1, mode="nearest")

        self.wanted, nearby = least_within(BESIDE), least_within(NEARBY)
        from_ends = gaps[:, :1] + WIDENING * along, gaps[:, -1:] + WIDENING * (along[-1] - along)
        self.least = np.minimum(np.minimum(*from_ends), MARGIN)
        kept = np.maximum(nearby - AT_PROBES * limits.loss, OF_SPARE * nearby.clip(0, limits.spare))
        self.least[:2] = np.maximum(self.least, kept)[:2]
        self._promised = nearby[0] - AT_POSES * limits.loss

    def contacts(self, poses: Array, most: Array) -> Array:
        """For each checker, as `nearest_solids` gives them."""
        pairs = zip(self._checkers, most, strict=True)
        return np.stack([nearest_solids(c, np.column_stack([poses, gap])) for c, gap in pairs])

    def has_lost(self, poses: Array, probes: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether each pose, which is near one probe, has lost more clearance than it may."""
        pairs = zip(poses.tolist(), self._promised[probes].tolist(), strict=True)
        return np.array(
            [gap > 0 and not self._checkers[0].fits(tuple(at), gap) for at, gap in pairs]
        )

    def narrow(self, probes: NDArray[np.intp]) -> None:
        """Keep farther from everything about these."""
        near = np.add.outer(probes, np.arange(-2, 3)).clip(0, self.least.shape[1] - 1)
        self.least[:, np.unique(near)] += MARGIN

    def _gaps(self, poses: Array, most: list[float]) -> Array:
        """For each checker and each pose, up to that checker's `most`."""
        limits = np.outer(most, np.ones(len(poses)))
        return np.minimum(self.contacts(poses, limits)[..., 0].min(axis=2), limits)
