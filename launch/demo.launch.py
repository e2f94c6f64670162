"""A map, the planner, a simulated robot and RViz. Click a goal, and the robot drives there."""

from typing import Any

from launch.actions import OpaqueFunction

from launch import Action, LaunchContext, LaunchDescription
from planner_node import Planner, PlannerConfig, load_map
from planner_node.config.params_file import required_parameters
from planner_node.config.reader import changed
from planner_node.config.schema import Parameter
from planner_node.costs.places import long_trip
from planner_node.maps import BUILTIN
from planner_node.ros.demo.sim_robot import SHAPE
from planner_node.ros.launching import actions as launching
from planner_node.ros.launching.actions import argument
from planner_node.search.algorithms import BY_NAME
from planner_node.sim.placing import standing_at

OBSTACLE_RADIUS = 0.4  # metres
STEERING_IN_HAND = 1.15  # the planner's turning radius over the simulated car's own
ROBOT = Parameter("round", "The robot: round, long or car.", choices=("round", "long", "car"))


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            argument("map", "A map_server YAML or a Moving AI .map.", default=BUILTIN),
            argument("robot", ROBOT.meaning, default=ROBOT.default),
            argument("x", "Where the robot starts, in metres. By default, on open floor."),
            argument("y", "Where the robot starts, in metres. By default, on open floor."),
            argument("yaw", "Which way it faces, in radians. By default, a way that it fits."),
            *launching.planner_arguments(rviz=True),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context: LaunchContext) -> list[Action]:
    parameters = launching.planner_parameters(context) | shape_of(context)
    config = changed(PlannerConfig(), parameters)
    map_file = context.launch_configurations["map"]
    has_zones = parameters.get("zones") or launching.given(context, "zones")
    if map_file == BUILTIN and not has_zones and BY_NAME[config.algorithm].obeys_rules:
        parameters["zones"] = launching.config_file("builtin_zones.json")
    planner = Planner(load_map(map_file), config)
    robot = start_of(context, planner) | {name: config.written()[name] for name in SHAPE}
    robot["minimum_turning_radius"] /= STEERING_IN_HAND
    world = {"map": map_file, "obstacle_radius": OBSTACLE_RADIUS}
    return [
        launching.required_node(context, "map_publisher", world),
        launching.required_node(context, "planner_node", parameters),
        launching.required_node(context, "sim_robot", robot),
        *launching.rviz(context, framing=planner.grid),
    ]


def shape_of(context: LaunchContext) -> dict[str, Any]:
    name = ROBOT.checked("robot", context.launch_configurations["robot"])
    if name == "round":
        return {}
    return required_parameters(launching.config_file(f"{name}.yaml"), "planner_node")


def start_of(context: LaunchContext, planner: Planner) -> dict[str, Any]:
    start = {name: float(text) for name, text in launching.given(context, "x", "y", "yaw").items()}
    if not start.keys() >= {"x", "y"}:
        trip = long_trip(planner.costmap())
        if trip is None:
            raise ValueError("no cell of the map is free for this robot")
        start = dict(zip("xy", trip[0], strict=True)) | start
    pose = standing_at(planner, (start["x"], start["y"]))
    return dict(zip(("x", "y", "yaw"), pose, strict=False)) | start
