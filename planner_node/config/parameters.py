"""The planner's parameters."""

import zlib
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

from planner_node.config.bounded_yaml import load_yaml
from planner_node.config.robot import Robot
from planner_node.config.schema import Parameter, Settings, parameter
from planner_node.geometry.footprint import (
    Footprint,
    body_of,
    checked_footprint,
    footprint_text,
)

# A robot that can spin takes arcs of this share of its reach. Tighter ones would be spins in all
# but their cost.
EASY_RADIUS = 0.75
LEAST_RADIUS = 1e-3  # metres; curves are worked out in turning radii


class _FootprintParameter(Parameter):
    @property
    def allowed(self) -> str:
        return "a polygon, as [[x, y], ...], or [] for none"

    def written(self, value: Footprint | None) -> str:
        return footprint_text(value)

    def checked(self, name: str, value: Any) -> Footprint | None:
        try:
            return checked_footprint(load_yaml(value) if isinstance(value, str) else value)
        except ValueError as error:
            raise ValueError(f"{name} must be {self.allowed}, and this one {error}") from None


@dataclass(frozen=True, kw_only=True)
class PlannerConfig(Settings):
    """How to plan. A bad value raises ValueError."""

    obstacle: ClassVar[str] = "an obstacle"  # what a message calls an occupied cell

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
        "theta straightens the grid path to any angle; curves also rounds its corners; none keeps "
        "its steps.",
        choices=("theta", "curves", "none"),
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
    footprint: Footprint | None = parameter(
        None,
        "The robot's outline in metres about its base point, with x ahead. It replaces the circle "
        "of robot_radius.",
        _FootprintParameter,
    )
    footprint_padding: float = parameter(
        0.01, "Metres that the footprint keeps from every obstacle.", bounds=(0, 10)
    )
    motion_model: str = parameter(
        "auto",
        "differential can turn on the spot, omni can also slide, and ackermann steers like a car. "
        "auto is ackermann if there is a minimum_turning_radius, and otherwise differential.",
        choices=("auto", "differential", "omni", "ackermann"),
    )
    minimum_turning_radius: float = parameter(
        0.0, "Metres, at the base point. No arc is tighter. ackermann needs it.", bounds=(0, 1000)
    )
    allow_reversing: bool = parameter(
        False, "Whether a car, or a robot with a footprint, may drive backwards."
    )
    back_out_distance: float = parameter(
        0.0,
        "Metres that a robot which may not otherwise reverse may back up, at the start only, to "
        "leave a station.",
        bounds=(0, 100),
    )
    approach_distance: float = parameter(
        0.0,
        "The path ends with this many metres straight along the goal's heading, for a dock or a "
        "pallet.",
        bounds=(0, 100),
    )
    steering_distance: float = parameter(
        0.0,
        "Metres that a car drives while it steers from straight to full lock. Curvature changes no "
        "faster, but at a cusp.",
        bounds=(0, 100),
    )
    reverse_penalty: float = parameter(
        2.0, "Multiplies the cost of a metre in reverse.", bounds=(1, 1000)
    )
    cusp_penalty: float = parameter(
        1.0, "Metres of cost for each change between forwards and reverse.", bounds=(0, 1000)
    )
    spin_penalty: float = parameter(
        0.3, "Metres of cost for each radian turned on the spot.", bounds=(0, 1000)
    )
    goal_heading_mode: str = parameter(
        "default",
        "bidirectional also accepts the opposite of the goal's yaw, and all_direction any yaw.",
        choices=("default", "bidirectional", "all_direction"),
    )
    inflation_margin: float = parameter(
        0.33, "Metres of soft cost beyond the body.", bounds=(0, 1000)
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
        "Values from this up to occupied_threshold are closed to the base point, but not inflated. "
        "Use 99 on a Nav2 costmap.",
        bounds=(1, 100),
    )
    allow_unknown: bool = parameter(
        False, "Whether a path may cross unknown cells. Turn it on for live SLAM."
    )
    tolerance: float = parameter(
        0.5, "Metres that a blocked goal may move. 0 never moves it.", bounds=(0, 1e6)
    )
    keep_side: str = parameter(
        "none",
        "The side to keep to wherever two such robots could pass each other.",
        choices=("none", "right", "left"),
    )
    max_speed: float = parameter(
        1.0,
        "Metres a second that the robot drives where nothing limits it. Speed limits are weighed "
        "against it.",
        positive=True,
    )
    lane_detour: float = parameter(
        0.75,
        "Metres that the robot may leave a lane, to pass what stands on it. 0 never leaves it.",
        bounds=(0, 10),
    )
    pose_spacing: float = parameter(
        0.05, "The largest gap between poses, in metres.", positive=True
    )
    max_planning_time: float = parameter(
        5.0, "Seconds allowed for each goal of a request, not for preparing a map.", positive=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.motion_model == "ackermann" and not self.minimum_turning_radius:
            raise ValueError(
                "minimum_turning_radius must be above 0 for the motion_model ackermann; on a "
                "running node, set it first"
            )

    @property
    def robot(self) -> Robot:
        return _robot_of(self)

    @property
    def stays_on_map(self) -> bool:
        """Whether the whole body must. Otherwise it may overhang the edge."""
        return not self.allow_unknown

    def checksum(self) -> str:
        """Short text that tells these values from others. Memory does not bear on the route."""
        return f"{zlib.crc32(repr(replace(self, landmark_memory=0)).encode()):08x}"


@lru_cache(maxsize=8)
def _robot_of(config: PlannerConfig) -> Robot:
    padding = config.footprint_padding if config.footprint else config.robot_radius
    body, radius = body_of(config.footprint, padding), config.minimum_turning_radius
    is_car = config.motion_model == "ackermann" or (config.motion_model == "auto" and radius > 0)
    return Robot(
        body,
        can_spin=not is_car,
        can_slide=config.motion_model == "omni",
        can_reverse=config.allow_reversing,
        turning_radius=max(radius, LEAST_RADIUS, 0 if is_car else EASY_RADIUS * body.reach),
        reverse_penalty=config.reverse_penalty,
        cusp_penalty=config.cusp_penalty,
        spin_penalty=config.spin_penalty,
    )
