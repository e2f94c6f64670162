"""Nav2's own navigation_launch.py, with this planner in place of the stock 2D planners."""

from os.path import expanduser
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.logging import get_logger
from launch_ros.actions import PushRosNamespace

from launch import Action, LaunchContext, LaunchDescription
from planner_node.ros.launching.actions import argument, overrides, rule_arguments, temporary_yaml
from planner_node.ros.launching.nav2_params import with_our_plugin

BRINGUP = Path(get_package_share_directory("nav2_bringup"))
NAVIGATION = BRINGUP / "launch/navigation_launch.py"


def generate_launch_description() -> LaunchDescription:
    """An included launch file sees every argument, so all of Nav2's are passed on."""
    navigation = IncludeLaunchDescription(PythonLaunchDescriptionSource(str(NAVIGATION)))
    stock_file = str(BRINGUP / "params/nav2_params.yaml")
    return LaunchDescription(
        [
            argument("params_file", "Your Nav2 parameter file.", default=stock_file),
            argument("namespace", "The robot's namespace."),
            argument("heuristic", "The grid search's heuristic. Overrides the YAML."),
            argument("weight", "The heuristic's weight, 1 to 100. Overrides the YAML."),
            *rule_arguments(),
            GroupAction([OpaqueFunction(function=name_our_plugin), navigation]),
        ]
    )


def name_our_plugin(context: LaunchContext) -> list[Action]:
    file = expanduser(context.launch_configurations["params_file"])
    namespace = context.launch_configurations["namespace"].strip("/")
    get_logger("planner_node")  # so that the library's lines are in the launch's log
    tree = with_our_plugin(file, namespace, overrides(context))
    context.launch_configurations["params_file"] = temporary_yaml(tree)
    # Before Lyrical, Nav2's file leaves it to its caller to put the nodes in the namespace.
    if namespace and "PushROSNamespace" not in NAVIGATION.read_text("utf-8"):
        return [PushRosNamespace(f"/{namespace}")]
    return []
