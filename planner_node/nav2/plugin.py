"""All that `planner_node::Planner` decides. The C++ half only carries values in and out."""

import logging
import math
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner_node.concurrency.budget import Cancelled
from planner_node.config.costmap_body import CostmapBody, CostmapSettings
from planner_node.config.parameters import PlannerConfig
from planner_node.config.params_file import block_of
from planner_node.config.plugin_settings import PluginSettings
from planner_node.config.reader import changed, read_block
from planner_node.errors import PlanningError, Reason, as_planning_error
from planner_node.geometry.poses import Point, Pose
from planner_node.nav2.costmap import CostmapCopy, Layout
from planner_node.nav2.cusps import with_visible_cusps
from planner_node.nav2.logs import Write, logging_to
from planner_node.nav2.server import DETACHED, Server
from planner_node.nav2.speed_filters import Filter, SpeedFilters
from planner_node.planner import Planner
from planner_node.planners.plan import Plan, join_plans
from planner_node.rules.zone_file import load_zones
from planner_node.rules.zones import ZoneSet
from planner_node.sources.site_sources import SiteSources
from planner_node.sources.source import Source
from planner_node.sources.zone_feed import ZoneFeed
from planner_node.tracking import Itinerary

log = logging.getLogger("planner_node")

# All are seconds.
MAX_WAIT = 0.05  # in `prepare`
TRIP_PAUSE = 10.0  # with no request for this long, the robot is not on a trip
REST_ON_TRIP, REST_WHEN_IDLE = 0.08, 0.45  # between two calls of `prepare`, at least

MAX_GAP = 1.0  # metres from a route, beyond which a start is not on it

# The stock trees try recoveries only after an unknown error, a timeout or no valid path. Clearing
# the costmap or backing up often frees an end, so StartOccupied and GoalOccupied are not used.
EXCEPTION_OF_REASON = {
    Reason.START_OCCUPIED: "NoValidPathCouldBeFound",
    Reason.GOAL_OCCUPIED: "NoValidPathCouldBeFound",
    Reason.NO_PATH: "NoValidPathCouldBeFound",
    Reason.NO_MAP: "PlannerTimedOut",
    Reason.TIMEOUT: "PlannerTimedOut",
    Reason.START_OUTSIDE_MAP: "StartOutsideMapBounds",
    Reason.GOAL_OUTSIDE_MAP: "GoalOutsideMapBounds",
    Reason.CANCELLED: "PlannerCancelled",
}


class Declaration(NamedTuple):
    name: str
    value: Any
    description: str
    allowed: str


class Answer(NamedTuple):
    poses: NDArray[np.float64] | None  # rows of x, y and yaw; None for a failure
    exception: str = ""  # the name of the one in nav2_core that is to be thrown
    message: str = ""


class Plugin:
    """One entry of `planner_plugins`. `parameters` are all of the server's, by their full names.
    Those of its own that are `declared` already, from before a cleanup, win over them.

    A ValueError refuses the configuration. Any thread may call any method, but `read` is called by
    one at a time. Messages and changes of parameters come one at a time too.
    """

    def __init__(
        self,
        name: str,
        parameters: Mapping[str, Any],
        write_log: Write,
        server: Sequence[Any] = DETACHED,
        declared: Mapping[str, Any] | None = None,
    ) -> None:
        self._name, self._server = name, Server(*server)
        self._write = lambda level, text: write_log(level, f"{name}: {text}")
        self._planner, self._routes = Planner(), Itinerary(TRIP_PAUSE, MAX_GAP)
        self._changing = threading.Lock()  # held while the settings and the footprint are combined
        self._costmap: CostmapCopy | None = None
        self._body = CostmapSettings().body()
        self._last_request = -math.inf
        listen = partial(self._server.listen, self._write)
        zone_feed = partial(ZoneFeed, partial(listen, "String"), log.warning)
        # Nothing that it holds may refer back to it, or its maps would outlast a cleanup.
        on_zones = partial(_put_in_force, self._planner, self._server.frame)
        zones = Source("zones", "zone set", load_zones, zone_feed, on_zones)
        self._sources = SiteSources(self._planner, [zones])
        with logging_to(self._write):
            self._settings = read_block(name, parameters, declared or {})
            self._sources.use(self._settings, self._settings.parameters())
            filters = [Filter(*fields) for fields in self._server.filters]
            self._speed_filters = SpeedFilters(filters, self._server.frame, listen)

    def close(self) -> None:
        """End the subscriptions, whose callbacks would keep it alive."""
        self._sources.close()
        self._speed_filters.close()

    def declarations(self) -> list[Declaration]:
        settings, values = self._settings, self._settings.written()
        return [
            Declaration(f"{self._name}.{key}", values[key], entry.meaning, entry.allowed)
            for key, entry in settings.parameters().items()
        ]

    def set_parameters(self, parameters: Mapping[str, Any]) -> str:
        """Take those of the values that are this plugin's. Returns the reason, if it takes none."""
        with logging_to(self._write):
            try:
                settings = changed(self._settings, block := block_of(self._name, parameters))
                self._config_for(settings, self._body)  # they may need a body that is unusable
                self._sources.use(settings, block)
            except ValueError as error:
                return str(error)
            with self._changing:
                self._settings = settings
                self._configure_planner()
        return ""

    def set_footprint(self, padded: Sequence[Point], unpadded: Sequence[Point]) -> None:
        """Called when the plugin is configured, and on each change. A ValueError refuses it."""
        with self._changing, logging_to(self._write):
            self._config_for(self._settings, body := CostmapBody(padded, unpadded))
            self._body = body
            self._configure_planner()
            if not self._settings.gives_size:
                size = f"robot_radius {self._planner.config.robot_radius:.3f} m"
                if footprint := self._planner.config.footprint:
                    size = "a polygon of {:.3f} x {:.3f} m".format(*np.ptp(footprint, axis=0))
                log.info("from the costmap's footprint: %s", size)

    def read(self, costs: memoryview, fields: Sequence[Any]) -> None:
        """Copy what has changed. `costs` is the costmap's own memory, which the caller locks."""
        layout = Layout(*fields)
        if self._costmap is None or self._costmap.layout != layout:
            with self._changing, logging_to(self._write):
                self._costmap = CostmapCopy(costs, layout)
                self._configure_planner()
        else:
            self._costmap.update(costs)
        if self._costmap.grid is not self._planner.grid:
            self._planner.update_map(self._costmap.grid)

    def prepare(self) -> float:
        """Called after each `read` that is not for a request, so that requests find little to do.

        Returns the seconds to rest. A large inflation goes on by itself meanwhile.
        """
        now = time.monotonic()
        # A request meets the same errors, and reports them.
        with suppress(PlanningError, MemoryError), logging_to(self._write):
            self._speed_filters.update(self._planner)
            self._sources.planner.begin(lambda: time.monotonic() > now + MAX_WAIT)
        return REST_ON_TRIP if now < self._last_request + TRIP_PAUSE else REST_WHEN_IDLE

    def plan(self, start: Pose, goals: Sequence[Pose], cancelled: Cancelled) -> Answer:
        """On the costmap that was last read, through each goal in turn. It never raises."""
        self._last_request = time.monotonic()
        try:
            return Answer(with_visible_cusps(self._plan(start, goals, cancelled)))
        except Exception as raised:
            error = as_planning_error(raised)
            if error.__cause__ is not None:
                with logging_to(self._write):
                    log.error("a request failed unexpectedly", exc_info=error.__cause__)
            return Answer(None, EXCEPTION_OF_REASON.get(error.reason, ""), error.summary)

    def _plan(self, start: Pose, goals: Sequence[Pose], cancelled: Cancelled) -> Plan:
        if self._settings.use_final_approach_orientation:
            goals = [goal[:2] for goal in goals]
        planner = self._sources.ready_planner(self._server.frame)
        # Through poses, Nav2 asks for one leg at a time and does not say which belong together.
        # And it takes the path's end for the goal, so only the log tells of one that was moved.
        with logging_to(self._write):
            self._speed_filters.update(self._planner)
            return join_plans(self._routes.plan(planner, start, goals, cancelled=cancelled))

    def _config_for(self, settings: PluginSettings, body: CostmapBody) -> PlannerConfig:
        layout = self._costmap.layout if self._costmap else Layout(0, 0, 0.0, 0.0, 0.0)
        return settings.planner_config(layout.height * layout.width, layout.resolution, body)

    def _configure_planner(self) -> None:
        if (config := self._config_for(self._settings, self._body)) != self._planner.config:
            self._planner.config = config


def _put_in_force(planner: Planner, frame: str, zones: ZoneSet | None) -> None:
    planner.update_zones(zones)
    if zones is not None:
        log.info("zones in force, in the frame %s: %d", frame, len(zones))
    if zones and frame.endswith("odom"):
        log.warning("the zones drift with the odometry; set the costmap's global_frame to map")
