"""Lines and text for RViz."""

from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point
from numpy.typing import NDArray
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from planner_node.ros.common.messages import pose_message

PLATE = ColorRGBA(r=1.0, g=0.96, b=0.7, a=1.0)  # not the white of open floor


def lines_marker(
    frame: str,
    name: str,
    lines: NDArray[np.float64],
    colour: ColorRGBA,
    width: float,
    height: float,
) -> Marker:
    """`lines` holds the x and y of each point of each line. With no stamp, it follows its frame."""
    marker = Marker(header=Header(frame_id=frame), ns=name, type=Marker.LINE_LIST, color=colour)
    marker.scale.x, marker.frame_locked = width, True
    ends = np.stack([lines[:, :-1], lines[:, 1:]], axis=2).reshape(-1, 2)
    marker.points = [Point(x=x, y=y, z=height) for x, y in ends.tolist()]
    return marker


def label_markers(
    frame: str, name: str, top: Sequence[float], lines: list[str], colour: ColorRGBA, letter: float
) -> list[Marker]:
    """Text that hangs from a point, on a plate so that it can be read over walls.

    `letter` is the height of a line, in metres.
    """
    height = letter * (len(lines) + 1)
    text, plate = (
        Marker(
            header=Header(frame_id=frame),
            ns=space,
            type=kind,
            pose=pose_message((top[0], top[1] - height / 2, 0.0)),
            color=its_colour,
        )
        for space, kind, its_colour in (
            (name, Marker.TEXT_VIEW_FACING, colour),
            ("plate", Marker.CUBE, PLATE),
        )
    )
    text.text, text.pose.position.z = "\n".join(lines), 0.5
    text.scale.z, text.scale.x = letter, letter / 3  # x is the width of a space
    plate.scale.x = letter * (max(map(len, lines)) + 2) / 2
    plate.scale.y, plate.scale.z = height, 0.3
    return [text, plate]
