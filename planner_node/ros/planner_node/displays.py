"""What RViz shows of the planner's work. The grids are built only while someone listens."""

import textwrap
import weakref
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from planner_node.config import PlannerConfig
from planner_node.costs import kinds
from planner_node.costs.costmap import Costmap
from planner_node.costs.inflation import LEVELS_PER_UNIT
from planner_node.errors import PlanningError
from planner_node.geometry.path import Path
from planner_node.maps.occupancy import OccupancyMap
from planner_node.planners.request import Watch
from planner_node.ros.common.markers import label_markers, lines_marker
from planner_node.ros.common.messages import map_message, pose_message
from planner_node.ros.common.qos import LATCHED
from planner_node.search.core.events import Events

T = TypeVar("T")

# RViz's costmap colours: 1 to 98 run from blue to red, 99 is cyan and 100 magenta.
DEAREST, INSCRIBED, LETHAL = 98, 99, 100
GREEN = ColorRGBA(r=0.1, g=0.65, b=0.3, a=1.0)
RED = ColorRGBA(r=0.85, g=0.05, b=0.1, a=1.0)
BLUE, PALE_BLUE = (ColorRGBA(r=0.05, g=0.4, b=0.85, a=alpha) for alpha in (1.0, 0.45))
MAGENTA = ColorRGBA(r=0.75, g=0.2, b=0.55, a=1.0)
COLUMNS = 36
LETTER = 0.45  # metres high


class Displays:
    def __init__(self, node: Node, header: Callable[[], Header]) -> None:
        self._header = header
        self._inflated = node.create_publisher(OccupancyGrid, "inflated_map", LATCHED)
        self._expanded = node.create_publisher(OccupancyGrid, "expanded_cells", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "goal_markers", LATCHED)
        self._bodies = node.create_publisher(MarkerArray, "path_markers", LATCHED)
        self._searched = False
        self._shown: Callable[[], Costmap | None] = lambda: None

    def wants_costmap(self) -> bool:
        return self._inflated.get_subscription_count() > 0

    def show_costmap(self, costmap: Costmap) -> None:
        if self.wants_costmap() and self._shown() is not costmap:
            if not self._searched:  # RViz warns of a display that has had no map
                self._show_search(costmap.grid, [])
            self._shown = weakref.ref(costmap)
            self._inflated.publish(map_message(self._header(), _in_rviz_colours(costmap)))

    def watching(self, grid: OccupancyMap | None, plan: Callable[[Watch], T]) -> T:
        """Call `plan`, with a `watch` if anyone wants to see the search."""
        if grid is None or not self._expanded.get_subscription_count():
            return plan(None)
        batches: list[NDArray[np.float64]] = []

        def watch(events: Events) -> None:
            expanded = events[events["expanded"]]
            batches.append(np.column_stack([expanded["x"], expanded["y"]]))

        try:
            return plan(watch)
        finally:
            self._show_search(grid, batches)

    def _show_search(self, grid: OccupancyMap, batches: list[NDArray[np.float64]]) -> None:
        self._searched = True
        centres = np.vstack([np.empty((0, 2)), *batches])
        self._expanded.publish(map_message(self._header(), _in_order(grid, centres)))

    def show_path(self, path: Path | None, config: PlannerConfig) -> None:
        """A shaped robot's body along it, bold at the cusps and the end; where it reverses."""
        markers = [Marker(header=self._header(), action=Marker.DELETEALL)]
        if path is not None and not config.robot.is_round and self._bodies.get_subscription_count():
            frame, body = self._header().frame_id, config.robot.body
            parts = (
                ("body", body.drawn_at(path.poses[path.to_show(body.reach)]), PALE_BLUE, 0.02),
                ("stops", body.drawn_at(path.poses[[*path.cusps, -1]]), BLUE, 0.04),
                ("reversing", path.reversing_steps(), MAGENTA, 0.12),
            )
            markers += [lines_marker(frame, *part, height=0.1) for part in parts if len(part[1])]
        self._bodies.publish(MarkerArray(markers=markers))

    def show_goals(
        self, poses: Sequence[Sequence[float]], failure: PlanningError | None = None
    ) -> None:
        """An arrow at each. After a failure they are red, with the reason beside the last."""
        markers = [Marker(header=self._header(), action=Marker.DELETEALL)]
        header = Header(frame_id=self._header().frame_id)  # no stamp: it is wherever the map is
        for number, pose in enumerate(poses):
            arrow = Marker(header=header, ns="goal", type=Marker.ARROW, pose=pose_message(pose))
            arrow.color = GREEN if failure is None else RED
            arrow.id, arrow.scale.x, arrow.scale.y, arrow.scale.z = number, 0.7, 0.14, 0.14
            markers.append(arrow)
        if poses and failure is not None:
            lines = [failure.reason.name, *textwrap.wrap(failure.message, COLUMNS)]
            below = poses[-1][0], poses[-1][1] - LETTER
            markers += label_markers(header.frame_id, "reason", below, lines, RED, LETTER)
        self._markers.publish(MarkerArray(markers=markers))


def _in_rviz_colours(costmap: Costmap) -> OccupancyMap:
    by_level = np.minimum(np.ceil(np.arange(256) * DEAREST / LEVELS_PER_UNIT), DEAREST)
    values = by_level.astype(np.int8)[costmap.levels]
    values[costmap.flags > 0] = INSCRIBED
    for kind, value in (kinds.UNKNOWN, -1), (kinds.OBSTACLE | kinds.ZONE, LETHAL):
        values[costmap.flags & kind > 0] = value
    return OccupancyMap(values, costmap.grid.resolution, costmap.grid.origin)


def _in_order(grid: OccupancyMap, centres: NDArray[np.float64]) -> OccupancyMap:
    """The box around the cells, coloured from blue for the first to red for the last."""
    if not len(centres):
        return OccupancyMap([[0]], grid.resolution, grid.origin)
    columns, rows = (np.floor(axis).astype(int) for axis in grid.to_grid(*centres.T))
    # With an empty rim, since RViz smears each edge of a map onto the opposite one.
    left, bottom = columns.min() - 1, rows.min() - 1
    values = np.zeros((rows.max() - bottom + 2, columns.max() - left + 2), np.int8)
    values[rows - bottom, columns - left] = np.linspace(1, DEAREST, len(centres))
    return OccupancyMap(values, grid.resolution, (*grid.to_world(left, bottom), grid.origin[2]))
