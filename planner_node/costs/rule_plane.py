"""The site's rules for each cell of one costmap. A change costs only its own size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.threads import for_each
from planner_node.maps.revision import Revision
from planner_node.maps.windows import Window
from planner_node.rules.cell_rules import CELL_RULES
from planner_node.rules.site import SiteRules

TILE = 256  # cells; a tile's work stays in the cache, and its memory stays small


class RulePlane:
    """`bordered` holds `CELL_RULES`. It is finished once `measure_sides` has been called.

    `previous` is that of a costmap of the same floor, that `fits` the rules, and whose flags differ
    only in these windows. `repainted` and `scanned` hold all that may differ from it, or from a
    blank plane.
    """

    def __init__(
        self, rules: SiteRules, previous: "RulePlane | None", flags_changed: Sequence[Window]
    ) -> None:
        self.rules, whole, sides = rules, Window.whole(rules.setting.shape), rules.sides
        if previous is None:
            self.repainted, flags_changed = rules.painted_windows(), [whole]
        else:
            self.repainted = [] if rules is previous.rules else rules.differences(previous.rules)
        self._scans = [
            (window & whole, axis)
            for changed in flags_changed
            for axis, window in enumerate(sides.affected_by(changed) if sides else ())
        ]
        self.scanned = [window for window, _ in self._scans]
        self._revision: Revision
        if previous is None:
            self._revision = Revision(np.zeros(whole.grown(1).shape, np.uint64))
        elif may_differ := self.repainted + self.scanned:
            bordered = [window.moved(1, 1) for window in may_differ]
            self._revision = previous._revision.successor(bordered)
        else:
            self._revision = previous._revision
        self.bordered: NDArray[Any] = self._revision.array.view(CELL_RULES)
        for window in self.repainted:
            for_each(list(window.tiles(TILE)), lambda tile: rules.paint(self.cells, tile))

    @property
    def cells(self) -> NDArray[Any]:
        return self.bordered[1:-1, 1:-1]

    def fits(self, rules: SiteRules) -> bool:
        return rules.setting == self.rules.setting

    def measure_sides(self, flags: NDArray[np.uint8]) -> list[Window]:
        """Returns windows that hold what this has changed."""
        sides, cells = self.rules.sides, self.cells
        tiles = [(tile, axis) for window, axis in self._scans for tile in window.tiles(TILE)]
        changed = [sides and sides.measure(flags, cells, *tile) for tile in tiles]
        return [window for window in changed if window]
