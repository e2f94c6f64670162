"""The site's rules for each cell of one costmap. A change costs only its own size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.threads import for_each
from planner_node.costs.change import Change
from planner_node.maps.revision import Revision
from planner_node.maps.windows import Window, by_tile
from planner_node.rules.cell_rules import CELL_RULES
from planner_node.rules.site import SiteRules

TILE = 256  # cells; a tile's work stays in the cache, and its memory stays small


class RulePlane:
    """`bordered` holds `CELL_RULES`. It is finished once `measure_sides` has been called.

    A `basis` is an earlier plane that `fits` the rules, and how the costmap's flags have changed
    since. `repainted` and `scanned` hold all that may differ from it, or from a blank plane.
    """

    def __init__(self, rules: SiteRules, basis: "tuple[RulePlane, Change] | None" = None) -> None:
        self.rules, whole, sides = rules, Window.whole(rules.setting.shape), rules.sides
        previous, change = basis or (None, Change(whole, [whole]))
        self._scans = [
            (window & whole, axis)
            for changed in change.windows
            for axis, window in enumerate(sides.affected_by(changed) if sides else ())
        ]
        self.scanned = [window for window, _ in self._scans]
        self._revision: Revision
        if previous is not None and previous.rules.setting == rules.setting:
            stale = [] if rules is previous.rules else rules.differences(previous.rules)
            bordered = [window.moved(1, 1) for window in stale + self.scanned]
            self._revision = (
                previous._revision.successor(bordered) if bordered else previous._revision
            )
        else:
            self._revision = Revision(np.zeros(whole.grown(1).shape, np.uint64))
            stale = rules.painted_windows()
            if previous is not None:
                change.carry_over(previous._words, self._words)
                # From another origin, a zone's edge may be rounded into other cells.
                stale += [window.out_of(change.old) for window in previous.rules.painted_windows()]
        self.bordered: NDArray[Any] = self._revision.array.view(CELL_RULES)
        self.repainted: list[Window] = []
        for_each(by_tile(stale, whole, TILE), self._paint)

    @property
    def cells(self) -> NDArray[Any]:
        return self.bordered[1:-1, 1:-1]

    def fits(self, rules: SiteRules) -> bool:
        """Whether they are for the same robot. The map may have rolled or grown."""
        old, new = self.rules.setting, rules.setting
        return new == old._replace(shape=new.shape, origin=new.origin)

    def measure_sides(self, flags: NDArray[np.uint8]) -> list[Window]:
        """Returns windows that hold what this has changed."""
        sides, cells = self.rules.sides, self.cells
        tiles = [(tile, axis) for window, axis in self._scans for tile in window.tiles(TILE)]
        changed = [sides and sides.measure(flags, cells, *tile) for tile in tiles]
        return [window for window in changed if window]

    @property
    def _words(self) -> NDArray[np.uint64]:
        """The `cells` as plain numbers, which numpy copies and compares far faster."""
        return self._revision.array[1:-1, 1:-1]

    def _paint(self, parts: list[Window]) -> None:
        for part in parts:
            before = self._words[part].copy()
            self.rules.paint(self.cells, part)
            if changed := Window.whole(part.shape).around(self._words[part] != before):
                self.repainted.append(changed.out_of(part))
