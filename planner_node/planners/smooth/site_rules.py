"""Where a curve goes against an arrow, or onto dearer floor than its route, and the way back.

The optimiser knows nothing of the site. So each pose at fault is given the least shift or turn that
mends it, and the next fit must keep to that. Poses are rows of u, v and heading.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from planner_node.costs.inflation import COST_OF_LEVEL
from planner_node.geometry.track import Track
from planner_node.planners.request import Request
from planner_node.planners.smooth.least_squares import Array, Indices
from planner_node.planners.smooth.limits import Limits

Test = Callable[[Array, Indices], NDArray[np.bool_]]  # may these stand for the curve's at those?

NUDGES = 0.005 * 2 ** np.arange(5)  # scales
TURN = 3  # radians that count as much as a shift of one scale
AWAY = 4  # a nudge away from the route counts as this many times as large
BEYOND = 1.5  # times the nudge that is asked for, since a penalty is exceeded a little
ZONE_SHIFT = 0.5  # scales by which a curve may come onto dear floor sooner, or leave it later
DEARER_ZONE, DEARER_CELL = 1.02, 1.3  # times the route's weight; less is not worth a new fit


def keeps_to_arrows(request: Request, poses: Array, old: Track) -> Test:
    """Of the step that leads on from a pose, by the rules that the `old` track keeps wholly."""
    model = request.model
    rules = [rule for rule in (model.view.one_way, model.lanes) if rule is not None]
    rules = [rule for rule in rules if rule.first_barred(old, 0, len(old) - 1) == len(old) - 1]
    chords = np.diff(poses[:, 0] + 1j * poses[:, 1]) * np.exp(-1j * poses[:-1, 2])
    steps = np.column_stack([chords.real, np.zeros(len(chords)), np.diff(poses[:, 2])]).tolist()

    def test(others: Array, indices: Indices) -> NDArray[np.bool_]:
        pairs = zip(others.tolist(), indices.tolist(), strict=True)
        tracks = (Track([pose]).then(*steps[index]) for pose, index in pairs)
        return np.array([all(r.first_barred(t, 0, 1) == 1 for r in rules) for t in tracks], bool)

    return test


def is_no_dearer(request: Request, limits: Limits, old: Array, counts_cells: bool) -> Test:
    """Than any of the `old` poses near it: by the zones, and perhaps by the cells' soft cost."""
    costmap, body = request.costmap, request.model.robot.body
    spots = np.array([0, *(complex(*spot) for spot in body.spine)])
    height, width = costmap.levels.shape

    def weights(poses: Array) -> Array:
        """As in the cost, a penalty counts at the base point and the rest along the spine."""
        at = poses[:, :1] + 1j * poses[:, 1:2] + np.exp(1j * poses[:, 2:]) * spots
        cells = tuple(np.intp(a.clip(0, n - 1)) for a, n in ((at.imag, height), (at.real, width)))
        result = np.ones((2, len(poses)))
        if costmap.rule_plane:
            rules = costmap.rule_plane.cells[cells]
            result[0] = (256.0 + rules["slowness"][:, 1:].max(axis=1)) * (
                64.0 + rules["penalty"][:, 0]
            )
        if counts_cells:
            soft = COST_OF_LEVEL[costmap.levels[cells][:, 1:].max(axis=1)]
            result[1] += costmap.inflation.cost_penalty * soft
        return result

    nearby = 2 * math.ceil(ZONE_SHIFT * limits.scale / limits.arc) + 1
    most = maximum_filter1d(weights(old), nearby) * [[DEARER_ZONE], [DEARER_CELL]]
    return lambda poses, indices: (weights(poses) <= most[:, indices]).all(axis=0)


def nudges_for(test: Test, poses: Array, old: Array, scale: float) -> tuple[Indices, Array]:
    """The poses that fail, and for each a small change that mends it, or else zeros."""
    faults = np.flatnonzero(~test(poses[:-1], np.arange(len(poses) - 1)))
    headings, towards = poses[faults, 2], old[faults] - poses[faults]
    aside = np.column_stack([-np.sin(headings), np.cos(headings), 0 * headings]) * scale
    ways = [
        way * np.copysign(1, (way * towards).sum(axis=1))[:, np.newaxis]
        for way in (aside, np.array([0, 0, TURN]))
    ]

    nudges = np.zeros((len(faults), 3))
    for size in sorted([*NUDGES, *-NUDGES], key=lambda size: max(size, -AWAY * size)):
        for way in ways:
            left = np.flatnonzero(~nudges.any(axis=1))
            mended = left[test(poses[faults[left]] + size * way[left], faults[left])]
            nudges[mended] = BEYOND * size * way[mended]
    return faults, nudges
