"""What the launch files share."""

import atexit
import os
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, Shutdown
from launch_ros.actions import Node

from launch import Action, LaunchContext
from planner_node.config.params_file import required_parameters
from planner_node.config.schema import Parameter
from planner_node.maps import OccupancyMap

PACKAGE = "planner_node"
# Nav2's convention: each robot's namespace has a TF tree of its own.
TF_IN_NAMESPACE = [("/tf", "tf"), ("/tf_static", "tf_static")]
NO_ZONES = "none"  # `ros2 launch` takes no empty value
VIEW_PIXELS = 1000, 700  # a little less than the view in planner.rviz's window


def config_file(name: str) -> str:
    return str(Path(get_package_share_directory(PACKAGE), "config", name))


def argument(name: str, description: str, default: str = "") -> DeclareLaunchArgument:
    return DeclareLaunchArgument(name, default_value=default, description=description)


def rule_arguments() -> list[DeclareLaunchArgument]:
    return [
        argument("zones", f"A zone set's file or topic, or {NO_ZONES}. Overrides the YAML."),
        argument("keep_side", "none, right or left. Overrides the YAML."),
    ]


def planner_arguments(rviz: bool) -> list[DeclareLaunchArgument]:
    return [
        argument("params_file", "A parameter YAML to use instead of config/planner.yaml."),
        argument(
            "heuristic", "octile, euclidean, manhattan, chebyshev or zero. Overrides the YAML."
        ),
        argument("weight", "The heuristic's weight, 1 to 100. Overrides the YAML."),
        *rule_arguments(),
        argument("namespace", "The robot's namespace."),
        argument("rviz", "Whether to start RViz.", default=str(rviz).lower()),
    ]


def is_on(context: LaunchContext, name: str) -> bool:
    return Parameter(False, "").checked(name, context.launch_configurations.get(name) or "false")


def given(context: LaunchContext, *names: str) -> dict[str, Any]:
    """Those of the arguments that the user gave, so that the rest override nothing."""
    values = {name: text for name in names if (text := context.launch_configurations.get(name))}
    return values | {name: is_on(context, name) for name in values.keys() & {"use_sim_time"}}


def overrides(context: LaunchContext) -> dict[str, Any]:
    """The planner's parameters that the user gave as arguments."""
    values = given(context, "heuristic", "weight", "zones", "keep_side")
    return values | ({"zones": ""} if values.get("zones") == NO_ZONES else {})


def planner_parameters(context: LaunchContext) -> dict[str, Any]:
    arguments = context.launch_configurations
    file = arguments["params_file"] or config_file("planner.yaml")
    values = required_parameters(file, "planner_node", arguments["namespace"])
    if isinstance(values.get("footprint"), list):  # a ROS parameter cannot hold a list of lists
        values["footprint"] = str(values["footprint"])
    return values | overrides(context) | given(context, "use_sim_time")


def node(
    context: LaunchContext,
    executable: str,
    parameters: dict[str, Any],
    package: str = PACKAGE,
    **options: Any,
) -> Node:
    return Node(
        package=package,
        executable=executable,
        namespace=context.launch_configurations["namespace"] or None,
        parameters=[given(context, "use_sim_time") | parameters],
        remappings=TF_IN_NAMESPACE,
        output="screen",
        **options,
    )


def required_node(context: LaunchContext, executable: str, parameters: dict[str, Any]) -> Node:
    """One whose failure ends the launch, so that its error is the last thing on the screen."""

    def on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
        return Shutdown(reason=f"{executable} failed") if event.returncode else None

    return node(context, executable, parameters, on_exit=on_exit)


def rviz(context: LaunchContext, framing: OccupancyMap | None) -> list[Action]:
    """RViz, if it was asked for, looking at the whole of the map where one is known."""
    if not is_on(context, "rviz"):
        return []
    layout = yaml.safe_load(Path(config_file("planner.rviz")).read_bytes())
    if framing is not None:
        left, right, bottom, top = framing.known_bounds()
        pixels_per_metre = min(VIEW_PIXELS[0] / (right - left), VIEW_PIXELS[1] / (top - bottom))
        view = layout["Visualization Manager"]["Views"]["Current"]
        view.update(X=(left + right) / 2, Y=(bottom + top) / 2, Scale=pixels_per_metre)
    return [node(context, "rviz2", {}, "rviz2", arguments=["-d", temporary_yaml(layout, ".rviz")])]


def temporary_yaml(tree: Any, suffix: str = ".yaml") -> str:
    """A file that lasts as long as the launch."""
    with NamedTemporaryFile("w", prefix="planner_", suffix=suffix, delete=False) as file:
        yaml.safe_dump(tree, file, sort_keys=False)
    atexit.register(os.remove, file.name)
    return file.name
