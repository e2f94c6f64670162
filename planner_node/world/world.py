"""The newest map, masks, zones and parameters."""

import operator

from planner_node.concurrency.budget import Poll
from planner_node.concurrency.prepared import Prepared
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap, terrain_of
from planner_node.costs.inflation import Inflation
from planner_node.errors import PlanningError, Reason
from planner_node.maps.occupancy import OccupancyMap
from planner_node.rules.keepout import Keepout, Layout
from planner_node.rules.site import Setting, SiteRules
from planner_node.rules.speed_mask import SpeedMask
from planner_node.rules.zones import ZoneSet
from planner_node.world.view import View

# Work on this many cells takes too few milliseconds to need a thread that can be left behind.
QUICK_TO_COPY = 2**23
QUICK_TO_INFLATE = 2**17


class World:
    """Assigning to its fields never waits, and neither does taking a view."""

    def __init__(self) -> None:
        self.grid: OccupancyMap | None = None
        self.mask: OccupancyMap | None = None
        self.zones: ZoneSet | None = None
        self.speed_mask: SpeedMask | None = None
        self.config = PlannerConfig()
        # The fields as they were last viewed, and that view.
        self._viewed: tuple[tuple[object, ...], View | None] = ((), None)
        self._costmap: Prepared[Costmap] = Prepared()

    def view(self) -> View:
        """The same object for as long as nothing changes."""
        fields = self.grid, self.mask, self.zones, self.speed_mask, self.config
        (grid, mask, zones, speed_mask, config), (viewed, last) = fields, self._viewed
        if grid is None:
            raise PlanningError(Reason.NO_MAP, "there is no map yet")
        if last is not None and all(map(operator.is_, fields, viewed)):
            return last
        if last is not None and last.config is config and last.grid.resolution == grid.resolution:
            robot, inflation, checksum = last.robot, last.inflation, last.config_checksum
        else:
            inflation, checksum = Inflation.of(config, grid.resolution), config.checksum()
            robot = config.robot.in_cells(grid.resolution)
        cells = grid.data.shape, grid.resolution, grid.origin
        keepout, rules, closed = None, None, zones.closed if zones else ()
        if mask is not None or closed:
            values = config.occupied_threshold, config.inscribed_threshold - 1
            layout, keepout = Layout(*cells, inflation.rim, *values), last and last.keepout
            if not (keepout and keepout.is_of(mask, closed, layout)):
                keepout = Keepout(mask, closed, layout, keepout)
        if zones or speed_mask or config.keep_side != "none":
            setting = Setting(*cells, robot.body.half_width, config.max_speed, config.keep_side)
            rules = last and last.rules
            if not (rules and rules.is_of(zones, speed_mask, setting)):
                rules = SiteRules(zones, speed_mask, setting)
                rules = None if rules.is_empty else rules
        terrain = terrain_of(grid, inflation, keepout)
        view = View(grid, mask, config, robot, inflation, keepout, rules, terrain, checksum)
        self._viewed = fields, view
        return view

    def costmap(self, view: View, poll: Poll) -> Costmap:
        """The view, inflated. Only what differs from the last costmap is worked on."""

        grid, inflation, keepout, rules = view.grid, view.inflation, view.keepout, view.rules

        def inflate(last: Costmap | None) -> Costmap:
            if last is not None and (change := last.change_to(grid, inflation, keepout)):
                return Costmap(grid, inflation, keepout, rules, (last, change))
            return Costmap(grid, inflation, keepout, rules)

        def inflate_at_once(last: Costmap | None) -> Costmap | None:
            if last is None or keepout is not last.keepout or rules is not last.rules:
                return None
            if grid is last.grid and inflation == last.inflation:
                return last
            change = (
                last.change_to(grid, inflation, keepout)
                if grid.data.size <= QUICK_TO_COPY
                else None
            )
            if change is None or change.area(inflation.reach) > QUICK_TO_INFLATE:
                return None
            return Costmap(grid, inflation, keepout, rules, (last, change))

        return self._costmap.get(view, inflate, poll, inflate_at_once)
