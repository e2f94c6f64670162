"""A goal, or the stops of a tour, as a message gave them."""

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from planner_node.planners.request import check_count
from planner_node.ros.common.messages import frame_of, pose_message
from planner_node.ros.planner_node.frames import Frames, Pose, checked_pose
from planner_node.ros.planner_node.map_feed import MapFeed
from planner_node.tours.tour import MAX_STOPS


class SentStops:
    """Raises `PlanningError` if they are malformed. They share one frame."""

    def __init__(self, stops: list[PoseStamped], frames: Frames, maps: MapFeed) -> None:
        check_count("stops", len(stops), MAX_STOPS)
        for stop in stops:
            checked_pose("goal", stop)
        self._stops, self._frames, self._maps = stops, frames, maps
        # The same pose in another frame, such as `base_link`, is a new place each time it is sent.
        is_fixed = frame_of(stops[0].header, maps.frame) == maps.frame
        self._fixed_poses = [stop.pose for stop in stops] if is_fixed else None

    def repeats(self, earlier: "SentStops | None") -> bool:
        poses = self._fixed_poses
        return earlier is not None and poses is not None and poses == earlier._fixed_poses

    def in_map_frame(self) -> list[Pose]:
        """They are transformed once, or in `base_link` they would move with the robot."""
        frame = self._maps.frame
        poses = [self._frames.resolve("goal", stop, frame) for stop in self._stops]
        if self._maps.grid is not None and self._stops[0].header.frame_id != frame:
            header = Header(frame_id=frame)
            self._stops = [PoseStamped(header=header, pose=pose_message(pose)) for pose in poses]
        return poses
