"""What both planning nodes are: a lifecycle node with a planner, its map and its thread."""

import logging
from collections.abc import Collection
from typing import Generic, TypeVar

from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn

from planner_node import OccupancyMap, Planner, PlannerConfig
from planner_node.errors import PlanningError, Reason
from planner_node.ros.common.log import LibraryLog, Log
from planner_node.ros.common.parameters import Parameters
from planner_node.ros.common.rclpy_internals import AnsweringLifecycleNode
from planner_node.ros.common.timers import steady_timer
from planner_node.ros.planner_node.displays import Displays
from planner_node.ros.planner_node.frames import Frames
from planner_node.ros.planner_node.keepout_source import KeepoutSource
from planner_node.ros.planner_node.map_feed import MapFeed
from planner_node.ros.planner_node.reports import Reports
from planner_node.ros.planner_node.settings import CoreSettings
from planner_node.ros.planner_node.worker import CoalescedJob, Worker

S = TypeVar("S", bound=CoreSettings)

HOUSEKEEPING_PERIOD = 1.0  # seconds


class PlanningNode(AnsweringLifecycleNode, Generic[S]):
    """Maps are taken in every lifecycle state, since a latched one is sent only once.

    A subclass builds its own parts and then calls `start`. It may override the last three methods.
    """

    settings: S

    def __init__(self, name: str, map_topic: str) -> None:
        super().__init__(name)
        self.active = False
        self.log = Log(self)
        logging.getLogger("planner_node").addHandler(LibraryLog(self.log))
        self.planner = Planner()
        self.worker = Worker(self)
        self.frames = Frames(self, self.log)
        self.reports = Reports(self, self.log)
        self.maps = MapFeed(self, self.log, map_topic, self.on_map)
        self.displays = Displays(self, self.maps.header)
        self._keepout = KeepoutSource(self, self.log, self._on_keepout)
        self._inflation = CoalescedJob(self.worker, self._inflate, self.reports.failed)
        steady_timer(self, HOUSEKEEPING_PERIOD, self._keep_house)

    def start(self, config: PlannerConfig, settings: S, tolerated: Collection[str] = ()) -> None:
        try:
            self.parameters = Parameters(self, (config, settings), self.configure, tolerated)
        except ValueError:
            self.destroy_node()
            raise
        if self.settings.autostart:
            self.trigger_configure()
            self.trigger_activate()

    def ready_map(self) -> OccupancyMap:
        """The map, or a `PlanningError` that says why nothing can be planned yet."""
        if not self.active:
            raise PlanningError(
                Reason.INACTIVE, "the node is not active; activate it, or set autostart"
            )
        if self.planner.grid is None:
            raise PlanningError(Reason.NO_MAP, f"no map has come on {self.maps.topic}")
        self._keepout.require(self.maps.frame)
        return self.planner.grid

    def on_map(self, grid: OccupancyMap) -> None:
        before = self.planner.grid
        self.planner.update_map(grid)
        if before is None:
            height, width = grid.data.shape
            self.log.info("map", f"map of {width} x {height} cells: {grid.describe_bounds()}")
        if "costmap" in self.maps.topic and self.planner.config.occupied_threshold < 100:
            self.log.once("on a costmap, set occupied_threshold to 100 or it is inflated twice")
        if self.planner.grid is not before:
            self._inflation.request()
            self.world_changed()

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._set_active(True)
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._set_active(False)
        return super().on_deactivate(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._set_active(False)
        return super().on_shutdown(state)

    def destroy_node(self) -> None:
        self._set_active(False)
        self.worker.stop()
        self.frames.close()
        super().destroy_node()

    def _set_active(self, active: bool) -> None:
        if active != self.active:
            self.active = active
            self.activity_changed()

    def configure(self, config: PlannerConfig, settings: S) -> None:
        """Apply the parameters, or raise ValueError and change nothing."""
        self._keepout.use(settings.keepout)
        self.settings = self.frames.settings = settings
        if config != self.planner.config:
            self.planner.config = config
            self._inflation.request()
            self.config_changed()

    def _on_keepout(self, mask: OccupancyMap | None) -> None:
        self.planner.update_keepout(mask)
        self._inflation.request()
        self.world_changed()

    def _inflate(self) -> None:
        if self.planner.grid is not None:
            prepared = self.planner.begin(cancelled=lambda: self.worker.stopping)
            self.displays.show_costmap(prepared.request.costmap)

    def _keep_house(self) -> None:
        self.reports.publish()
        if self.maps.grid is not None:
            self.frames.look_for_robot(self.maps.frame)
        if self.displays.wants_costmap():
            self._inflation.request()

    def world_changed(self) -> None:
        """The map or the keepout mask is different."""

    def config_changed(self) -> None:
        """One of the planner's parameters is different."""

    def activity_changed(self) -> None:
        """`active` is different."""
