"""A map, the planner, a simulated robot and RViz. Click a goal, and the robot drives there."""

from launch.actions import OpaqueFunction

from launch import Action, LaunchContext, LaunchDescription
from planner_node import Planner, PlannerConfig, load_map
from planner_node.costs.places import long_trip
from planner_node.maps import BUILTIN
from planner_node.ros.launching import actions as launching
from planner_node.ros.launching.actions import argument

OBSTACLE_RADIUS = 0.4  # metres


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            argument("map", "A map_server YAML or a Moving AI .map.", default=BUILTIN),
            argument("x", "Where the robot starts, in metres. By default, on open floor."),
            argument("y", "Where the robot starts, in metres. By default, on open floor."),
            *launching.planner_arguments(rviz=True),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context: LaunchContext) -> list[Action]:
    parameters = launching.planner_parameters(context)
    config = PlannerConfig(
        **{name: parameters[name] for name in parameters.keys() & PlannerConfig.parameters()}
    )
    map_file = context.launch_configurations["map"]
    planner = Planner(load_map(map_file), config)
    start = launching.given(context, "x", "y")
    if len(start) < 2:
        trip = long_trip(planner.costmap())
        if trip is None:
            raise ValueError(f"no cell of {map_file} is free for this robot_radius")
        start = dict(zip("xy", trip[0], strict=True)) | start
    world = {"map": map_file, "obstacle_radius": OBSTACLE_RADIUS}
    return [
        launching.required_node(context, "map_publisher", world),
        launching.required_node(context, "planner_node", parameters),
        launching.required_node(
            context, "sim_robot", start | {"robot_radius": config.robot_radius}
        ),
        *launching.rviz(context, framing=planner.grid),
    ]
