"""The planner and, if asked, a map from a file and RViz."""

from launch.actions import OpaqueFunction

from launch import Action, LaunchContext, LaunchDescription
from planner_node import load_map
from planner_node.ros.launching import actions as launching
from planner_node.ros.launching.actions import argument


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *launching.planner_arguments(rviz=False),
            argument("map", "A map file to publish, or builtin. Leave it out if you publish one."),
            argument("use_sim_time", "Whether to follow /clock. Overrides the YAML."),
            argument("slam", "true lets paths cross unknown space, as live SLAM needs."),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context: LaunchContext) -> list[Action]:
    parameters = launching.planner_parameters(context)
    if launching.is_on(context, "slam"):
        parameters["allow_unknown"] = True
    actions = [launching.required_node(context, "planner_node", parameters)]
    grid = None
    if map_file := context.launch_configurations["map"]:
        grid = load_map(map_file)  # a bad file stops the launch here, before anything has started
        actions.append(launching.required_node(context, "map_publisher", {"map": map_file}))
    return actions + launching.rviz(context, framing=grid)
