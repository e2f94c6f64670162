"""The newest map, keepout mask and parameters."""

from planner_node.concurrency.budget import Poll
from planner_node.concurrency.prepared import Prepared
from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap, terrain_of
from planner_node.costs.inflation import Inflation
from planner_node.errors import PlanningError, Reason
from planner_node.maps.occupancy import OccupancyMap
from planner_node.rules.keepout import Keepout, Layout
from planner_node.rules.speed_mask import SpeedMask
from planner_node.rules.zones import ZoneSet
from planner_node.world.view import View

# Work on this many cells takes too few milliseconds to need a thread that can be left behind.
QUICK_TO_COPY = 2**23
QUICK_TO_INFLATE = 2**17


class World:
    """Assigning `grid`, `mask` or `config` never waits, and neither does taking a view."""

    def __init__(self) -> None:
        self.grid: OccupancyMap | None = None
        self.mask: OccupancyMap | None = None
        self.zones: ZoneSet | None = None
        self.speed_mask: SpeedMask | None = None
        self.config = PlannerConfig()
        self._view: View | None = None
        self._costmap: Prepared[Costmap] = Prepared()

    def view(self) -> View:
        """The same object for as long as nothing changes."""
        grid, mask, config, last = self.grid, self.mask, self.config, self._view
        if grid is None:
            raise PlanningError(Reason.NO_MAP, "there is no map yet")
        if last is not None and last.grid is grid and last.mask is mask and last.config is config:
            return last
        if last is not None and last.config is config and last.grid.resolution == grid.resolution:
            robot, inflation, checksum = last.robot, last.inflation, last.config_checksum
        else:
            inflation, checksum = Inflation.of(config, grid.resolution), config.checksum()
            robot = config.robot.in_cells(grid.resolution)
        keepout = None
        if mask is not None:
            values = config.occupied_threshold, config.inscribed_threshold - 1
            layout = Layout(grid.data.shape, grid.resolution, grid.origin, inflation.rim, *values)
            keepout = last and last.keepout
            if not (keepout and keepout.mask is mask and keepout.layout == layout):
                keepout = Keepout(mask, layout)
        terrain = terrain_of(grid, inflation, keepout)
        view = self._view = View(grid, mask, config, robot, inflation, keepout, terrain, checksum)
        return view

    def costmap(self, view: View, poll: Poll) -> Costmap:
        """The view, inflated. Only what differs from the last costmap is worked on."""

        grid, inflation, keepout = view.grid, view.inflation, view.keepout

        def inflate(last: Costmap | None) -> Costmap:
            if last is not None and (change := last.change_to(grid, inflation, keepout)):
                return Costmap(grid, inflation, keepout, (last, change))
            return Costmap(grid, inflation, keepout)

        def inflate_at_once(last: Costmap | None) -> Costmap | None:
            if last is None or last.is_of(grid, inflation, keepout):
                return last
            if keepout is not last.keepout or grid.data.size > QUICK_TO_COPY:
                return None
            change = last.change_to(grid, inflation, keepout)
            if change is None or change.area(inflation.reach) > QUICK_TO_INFLATE:
                return None
            return Costmap(grid, inflation, keepout, (last, change))

        return self._costmap.get(view, inflate, poll, inflate_at_once)
