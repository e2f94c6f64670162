"""The rules that do not close cells, laid over one map for one robot."""

import math
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.maps.occupancy import OccupancyMap
from planner_node.maps.windows import Window
from planner_node.rules.cell_rules import arrow_code, opposing_arrows, penalty_code, slowness_code
from planner_node.rules.keep_side import KeepSide
from planner_node.rules.one_way import OneWayZones
from planner_node.rules.speed_mask import SpeedMask
from planner_node.rules.zones import DIRECTED_TYPES, PlacedZone, Zone, ZoneSet

LAST_RESORT = 1000.0  # what a metre costs at a penalty of 1: 10 cm of it outweighs 100 m of floor
PREFERENCE = 2.0  # at a priority of 1, a metre elsewhere costs this much more
# Metres outside a one-way zone in which its arrow is still weighed, or the body's half width if
# that is more. A path against the arrow would otherwise run along the border, where a robot that
# strayed a centimetre would be in the wrong, and would meet the oncoming ones.
ARROW_MARGIN = 0.25
ONCOMING = 2.0  # multiplies the cost within that margin, where the arrow there is an opposing one

_Parts = dict[PlacedZone, Window]  # of a window, on which each zone bears


class Setting(NamedTuple):
    """All that bears on the cells' rules, besides the zones, the speed mask and the walls."""

    shape: tuple[int, ...]
    resolution: float
    origin: tuple[float, float, float]
    half_width: float  # of the body, in cells
    max_speed: float
    keep_side: str


class SiteRules:
    """It never changes, and making one does no work on the map's cells."""

    def __init__(
        self, zones: ZoneSet | None, speed_mask: SpeedMask | None, setting: Setting
    ) -> None:
        self.zones, self.speed_mask, self.setting = zones, speed_mask, setting
        self._frame = OccupancyMap([[0]], setting.resolution, setting.origin)
        placed = {zone: PlacedZone(zone, self._frame) for zone in zones or () if self._binds(zone)}
        self._bounds = np.reshape([each.polygon.bounds() for each in placed.values()], (-1, 2, 2))
        self._placed, self.binding = placed, tuple(placed)  # the zones that bear on the robot
        self._arrow_margin = max(setting.half_width, ARROW_MARGIN / setting.resolution)
        self._reach = math.ceil(self._arrow_margin) + 2  # cells from a zone that it bears on

        def of_type(*types: str) -> list[PlacedZone]:
            return [each for zone, each in placed.items() if zone.type in types]

        self._directed, self._slow = of_type(*DIRECTED_TYPES), of_type("SPEED_LIMIT")
        # Where they overlap the later wins: the lowest priority, and over that the highest penalty.
        priorities = sorted(of_type("PRIORITY"), key=lambda each: -each.zone.factor)
        self._weighted = priorities + sorted(of_type("PENALTY"), key=lambda each: each.zone.factor)
        self._elsewhere = 1 + PREFERENCE * priorities[0].zone.factor if priorities else 1.0

        self._hard = [each for each in self._directed if each.zone.limitation != "SOFT"]
        strict = [each for each in self._hard if each.zone.limitation == "STRICT"]
        self.one_way = OneWayZones(self._hard) if self._hard else None
        self.strictly_one_way = OneWayZones(strict) if strict else None
        self.sides = None
        if setting.keep_side != "none":
            self.sides = KeepSide(setting.keep_side, setting.half_width, setting.resolution)

    def is_of(self, zones: ZoneSet | None, speed_mask: SpeedMask | None, setting: Setting) -> bool:
        return zones is self.zones and speed_mask is self.speed_mask and setting == self.setting

    def on(self, grid: OccupancyMap) -> "SiteRules":
        """The same, over another map of this resolution."""
        setting = self.setting._replace(shape=grid.data.shape, origin=grid.origin)
        return SiteRules(self.zones, self.speed_mask, setting)

    @property
    def is_empty(self) -> bool:
        return not (self._placed or self.speed_mask or self.sides)

    @property
    def is_directed(self) -> bool:
        """Whether a step may cost more than the step back."""
        return bool(self._directed or self.sides)

    @property
    def has_factors(self) -> bool:
        return bool(self._slow or self._weighted or self.speed_mask)

    def describe(self) -> str:
        """One of them, for a message."""
        if self._placed:
            return f"the {self.binding[0]}"
        return "the speed mask" if self.speed_mask else "keep_side"

    def painted_windows(self) -> list[Window]:
        """Those outside which `paint` would leave blank cells blank."""
        if self.speed_mask or self._elsewhere > 1:
            return [Window.whole(self.setting.shape)]
        return self._on_map([], list(self._placed.values()))

    def differences(self, old: "SiteRules") -> list[Window]:
        """Windows that hold all that the two paint differently, for one setting."""
        whole = Window.whole(self.setting.shape)
        windows: list[Window] | None = []
        if self.speed_mask is not old.speed_mask:
            both = self.speed_mask and old.speed_mask and (self.speed_mask, old.speed_mask)
            windows = both[0].differences_on(self._frame, both[1]) if both else None
        if windows is None or self._elsewhere != old._elsewhere:
            return [whole]
        either = self._placed | old._placed
        return self._on_map(windows, [either[z] for z in self._placed.keys() ^ old._placed.keys()])

    def paint(self, cells: NDArray[Any], window: Window) -> None:
        """Write all but the sides into a window of the map's `CELL_RULES`."""
        near = self._near(window)
        self._paint_factors(cells, window, near)
        self._paint_arrows(cells, window, near)

    def _paint_factors(self, cells: NDArray[Any], window: Window, near: _Parts) -> None:
        setting, slowness = self.setting, cells["slowness"]
        slowness[window], cells["penalty"][window] = 0, penalty_code(self._elsewhere)
        if self.speed_mask:
            codes = slowness_code(self.speed_mask.slowness_of_value(setting.max_speed))
            slowness[window] = codes[self.speed_mask.values_at(self._frame, window)]
        for each, part in _among(self._slow, near):
            code = slowness_code(setting.max_speed / each.zone.maximum_speed)
            is_inside = each.polygon.covered(part, setting.half_width)
            np.maximum(slowness[part], code, out=slowness[part], where=is_inside)
        for each, part in _among(self._weighted, near):
            cells["penalty"][part][each.polygon.covered(part)] = self._penalty_in(each.zone)

    def _paint_arrows(self, cells: NDArray[Any], window: Window, near: _Parts) -> None:
        arrows, barred, penalties = cells["arrow"], cells["barred"], cells["penalty"][window]
        arrows[window] = barred[window] = 0
        for zones, margin in (self._hard, self._arrow_margin), (self._directed, 0):
            for each, part in _among(zones, near):
                code = arrow_code(each.direction, each.zone.type == "BIDIRECTED")
                arrows[part][each.polygon.covered(part, margin)] = code
        is_oncoming = np.zeros(window.shape, bool)
        for each, part in _among(self._hard, near):
            barred[part] |= OneWayZones([each]).barred_steps(part)
            is_near = each.polygon.covered(part, self._arrow_margin)
            opposes = opposing_arrows(each.direction)[arrows[part]]
            is_oncoming[part.within(window)] |= is_near & opposes
        penalties[is_oncoming] = penalty_code(ONCOMING * (1 + penalties[is_oncoming] / 64))

    def _binds(self, zone: Zone) -> bool:
        is_slow = zone.maximum_speed < self.setting.max_speed
        return is_slow or zone.type in (*DIRECTED_TYPES, "PENALTY", "PRIORITY")

    def _penalty_in(self, zone: Zone) -> Any:
        if zone.type == "PRIORITY":
            return penalty_code(self._elsewhere / (1 + PREFERENCE * zone.factor))
        return penalty_code(self._elsewhere / max(1 - zone.factor, 1 / LAST_RESORT))

    def _near(self, window: Window) -> _Parts:
        rows, columns = window.grown(self._reach)
        lows, highs = self._bounds[:, 0], self._bounds[:, 1]
        meets = (lows < (columns.stop, rows.stop)) & (highs >= (columns.start, rows.start))
        near = compress(self._placed.values(), np.all(meets, axis=1))
        return {each: each.window.grown(self._reach) & window for each in near}

    def _on_map(self, windows: list[Window], zones: list[PlacedZone]) -> list[Window]:
        """These windows, and those of these zones; or the whole map, if that is no more."""
        whole = Window.whole(self.setting.shape)
        windows = windows + [each.window.grown(self._reach) for each in zones]
        windows = [part for window in windows if not (part := window & whole).is_empty]
        return windows if sum(map(Window.area, windows)) < whole.area() else [whole]


def _among(zones: list[PlacedZone], near: _Parts) -> list[tuple[PlacedZone, Window]]:
    return [(each, near[each]) for each in zones if each in near]
