"""Lines for RViz."""

import numpy as np
from geometry_msgs.msg import Point
from numpy.typing import NDArray
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker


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
