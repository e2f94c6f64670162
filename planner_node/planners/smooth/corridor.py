"""The clearance that a smooth curve is to keep, at probes along it. Lengths are in cells."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d

from planner_node.costs.kinds import CLOSED, OBSTACLE, OUTSIDE
from planner_node.geometry.footprint import BASE_POINT
from planner_node.planners.smooth.least_squares import Array, Indices
from planner_node.planners.smooth.limits import Limits
from planner_node.planners.smooth.objective import LIMIT
from planner_node.validity.collision import CollisionChecker
from planner_node.validity.model import RobotModel
from planner_node.validity.nearest import nearest_solids

MARGIN = 0.25  # that is kept from anything, for what passes between two probes
WIDENING = 0.02  # of the distance from an end that is nearer than that
# Of the allowed loss, the optimiser may use this share at the probes, and the poses that one.
AT_PROBES, AT_POSES = 0.7, 0.95
GIVE = 1.05  # a gap that is under the spare may shrink by this factor, so that the curve can move
NEARBY = 0.4  # scales along the route, within which its least gap is the one that may not be lost
BESIDE = 0.1  # the same for the gap that is wanted
# These multiply a shortfall. The first holds a curve within a centimetre or two of its gap.
WANTED, PINCHED = 12.0, 25.0
MAX_GAP = 2.0  # metres; measuring a gap takes time in proportion to its square


class Corridor:
    """The least gap is a limit, and the wanted one is that of the route, as far as it bears on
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
        most = max(margin + 1, GIVE**2 * limits.spare)
        of_specks = (margin + body.half_width) * model.robot.is_round  # they have a soft cost
        gaps = self._gaps(poses, [most, most, of_specks + MARGIN])
        if gaps[0].min() >= most and limits.loss < math.inf:
            gaps[0] = self._gaps(poses, [MAX_GAP / view.grid.resolution + most, 0, 0])[0].min()

        def least_within(scales: float) -> Array:
            probes = math.ceil(scales * limits.scale * len(along) / along[-1])
            return minimum_filter1d(gaps, 2 * probes + 1, mode="nearest")

        self._wanted, nearby = least_within(BESIDE), least_within(NEARBY)
        self._promised = nearby[0] - AT_POSES * limits.loss
        nearby[2] = nearby[2].clip(max=0)  # the base point has no clearance to keep
        from_ends = gaps[:, :1] + WIDENING * along, gaps[:, -1:] + WIDENING * (along[-1] - along)
        least = np.minimum(np.minimum(*from_ends), MARGIN)
        self._least = np.maximum(least, nearby - AT_PROBES * limits.loss)
        spare = np.minimum(nearby / GIVE, GIVE * limits.spare)
        self._floors = [
            (self._least, LIMIT),
            (self._wanted, WANTED * math.sqrt(along[-1] / len(along) / limits.scale)),
        ]
        if limits.is_pinched:
            self._floors.append((spare, PINCHED))
        else:
            np.maximum(self._least, spare, out=self._least)

    def shortfalls(self, poses: Array, reach: float) -> tuple[Indices, Array, Array]:
        """Those that may arise if the probes' poses move by up to `reach`, weighted: for each, its
        probe, its slopes by that pose, and its value.
        """
        contacts = self._contacts(poses, np.maximum(self._wanted + 1, self._least + reach))
        checkers, probes, _ = found = np.nonzero(contacts[..., 0] < math.inf)
        gaps, slopes = contacts[found][:, 0], contacts[found][:, 1:]
        return (
            np.tile(probes, len(self._floors)),
            np.vstack([-weight * slopes for _, weight in self._floors]),
            np.concatenate(
                [weight * (gap[checkers, probes] - gaps) for gap, weight in self._floors]
            ),
        )

    def has_lost(self, poses: Array, probes: Indices) -> NDArray[np.bool_]:
        """Whether each pose, which is near one probe, has lost more clearance than it may."""
        pairs = zip(poses.tolist(), self._promised[probes].tolist(), strict=True)
        return np.array(
            [gap > 0 and not self._checkers[0].fits(tuple(at), gap) for at, gap in pairs]
        )

    def narrow(self, probes: Indices) -> None:
        """Keep farther from everything about these."""
        near = np.add.outer(probes, np.arange(-2, 3)).clip(0, self._least.shape[1] - 1)
        self._least[:, np.unique(near)] += MARGIN

    def _contacts(self, poses: Array, most: Array) -> Array:
        """For each checker, as `nearest_solids` gives them."""
        pairs = zip(self._checkers, most, strict=True)
        return np.stack([nearest_solids(c, np.column_stack([poses, gap])) for c, gap in pairs])

    def _gaps(self, poses: Array, most: list[float]) -> Array:
        """For each checker and each pose, up to that checker's `most`."""
        limits = np.outer(most, np.ones(len(poses)))
        return np.minimum(self._contacts(poses, limits)[..., 0].min(axis=2), limits)
