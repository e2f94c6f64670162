"""The planner's parameters."""

import zlib
from dataclasses import dataclass, replace

from planner_node.schema import Settings, parameter


@dataclass(frozen=True, kw_only=True)
class PlannerConfig(Settings):
    """How to plan. A bad value raises ValueError."""

    heuristic: str = parameter(
        "octile",
        "The grid search's estimate of the cost to go. zero is Dijkstra; manhattan overestimates "
        "with diagonals.",
        choices=("octile", "euclidean", "manhattan", "chebyshev", "zero"),
    )
    weight: float = parameter(
        1.0,
        "Trades cost for speed: the grid path costs at most this many times the optimum.",
        bounds=(1, 100),
    )
    connectivity: int = parameter(8, "Neighbours of a cell in the grid search.", choices=(4, 8))
    algorithm: str = parameter(
        "astar",
        "The search. jps finds the shortest safe path and ignores soft cost. Only astar takes a "
        "weight.",
        choices=("astar", "jps", "bidirectional", "theta", "hierarchical"),
    )
    smoothing: str = parameter(
        "theta",
        "theta straightens the grid path to any angle; none keeps its steps.",
        choices=("theta", "none"),
    )
    accelerate: bool = parameter(
        True, "Speed-ups that keep the bound on the cost. Turn them off for textbook A*."
    )
    landmark_memory: float = parameter(
        200.0,
        "Megabytes for the distance tables that guide the search round walls. 0 goes without.",
        bounds=(0, 1e6),
    )
    robot_radius: float = parameter(
        0.22,
        "Metres that the path keeps from every obstacle: the circle around the robot.",
        bounds=(0, 1000),
    )
    outer_radius: float = parameter(
        0.0,
        "For a long robot whose controller checks its true shape: metres to its farthest corner. "
        "The ring from robot_radius out to here is avoided wherever there is room.",
        bounds=(0, 1000),
    )
    inflation_margin: float = parameter(
        0.33, "Metres of soft cost beyond the radius.", bounds=(0, 1000)
    )
    cost_scaling_factor: float = parameter(
        3.0, "How fast soft cost falls with distance, per metre.", bounds=(0, 1000)
    )
    cost_penalty: float = parameter(
        2.0, "How much soft cost matters. 0 gives the shortest path.", bounds=(0, 100)
    )
    occupied_threshold: int = parameter(
        65,
        "Values from here up are obstacles. Use 100 on a Nav2 costmap, or it is inflated twice.",
        bounds=(1, 100),
    )
    inscribed_threshold: int = parameter(
        100,
        "Lower values, from here up, are closed to the robot's centre but not inflated. Use 99 on "
        "a Nav2 costmap.",
        bounds=(1, 100),
    )
    allow_unknown: bool = parameter(
        False, "Whether a path may cross unknown cells. Turn it on for live SLAM."
    )
    tolerance: float = parameter(
        0.5, "Metres that a blocked goal may move. 0 never moves it.", bounds=(0, 1e6)
    )
    pose_spacing: float = parameter(
        0.05, "The largest gap between poses, in metres.", positive=True
    )
    max_planning_time: float = parameter(
        5.0, "Seconds allowed for each goal of a request, not for preparing a map.", positive=True
    )

    def checksum(self) -> str:
        """Short text that tells these values from others. Memory does not bear on the route."""
        return f"{zlib.crc32(repr(replace(self, landmark_memory=0)).encode()):08x}"
