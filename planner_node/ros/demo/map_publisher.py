"""The `map_publisher` executable: one map file, latched, so that nobody needs Nav2 to try us."""

import logging
import sys
from dataclasses import dataclass

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.utilities import remove_ros_args
from std_msgs.msg import Header

from planner_node.config.schema import Settings, parameter
from planner_node.maps import BUILTIN, load_map
from planner_node.ros.common.log import LibraryLog, Log
from planner_node.ros.common.messages import DEFAULT_FRAME, frame_of, map_message
from planner_node.ros.common.parameters import Parameters
from planner_node.ros.common.qos import LATCHED
from planner_node.ros.common.spin import spin
from planner_node.sim.obstacles import Obstacles


@dataclass(frozen=True, kw_only=True)
class MapSettings(Settings):
    map: str = parameter(BUILTIN, f"A map_server YAML, a Moving AI .map, or {BUILTIN}.")
    frame_id: str = parameter(DEFAULT_FRAME, "The map's frame.")
    obstacle_radius: float = parameter(
        0.0,
        "Metres. Above 0, a point on clicked_point drops a round obstacle, or lifts it again.",
        bounds=(0, 100),
    )


class MapPublisher(Node):
    def __init__(self) -> None:
        super().__init__("map_publisher")
        logging.getLogger("planner_node").addHandler(LibraryLog(Log(self)))
        self._publisher = self.create_publisher(OccupancyGrid, "map", LATCHED)
        self._settings: MapSettings | None = None
        file = (remove_ros_args(sys.argv)[1:] or [BUILTIN])[0]
        Parameters(self, [MapSettings(map=file)], self._configure)
        self.create_subscription(PointStamped, "clicked_point", self._on_click, 10)

    def _configure(self, names: set[str], settings: MapSettings) -> None:
        if "map" in names:
            self._obstacles = Obstacles(load_map(settings.map))
            self.get_logger().info(f"publishing {settings.map}")
        self._settings = settings
        self._publish(settings.frame_id)

    def _on_click(self, click: PointStamped) -> None:
        settings = self._settings
        if settings is None or not settings.obstacle_radius:
            return
        if frame_of(click.header, settings.frame_id) != settings.frame_id:
            self.get_logger().warning(f"a point must be in the frame {settings.frame_id}")
            return
        self._obstacles.toggle((click.point.x, click.point.y), settings.obstacle_radius)
        self._publish(settings.frame_id)

    def _publish(self, frame: str) -> None:
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=frame)
        self._publisher.publish(map_message(header, self._obstacles.grid()))


def main() -> int:
    return spin(MapPublisher)


if __name__ == "__main__":
    raise SystemExit(main())
