"""Nav2 with this planner in place of the stock one. Use it instead of navigation_launch.py."""

import os
from pathlib import Path
from typing import Any

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.actions import OpaqueFunction
from launch_ros.actions import Node
from launch_ros.descriptions import ParameterFile
from nav2_common.launch import ReplaceString, RewrittenYaml

from launch import Action, LaunchContext, LaunchDescription
from planner_node.ros.launching import actions as launching
from planner_node.ros.launching.actions import TF_IN_NAMESPACE, argument
from planner_node.ros.launching.params_file import named_nodes, node_parameters, required_parameters

# Each node's package and executable, in the order in which Nav2 brings them up. Which of them
# exist differs between distributions, so a node starts when the user's file has a block for it.
SERVERS = {
    "controller_server": ("nav2_controller", "controller_server"),
    "smoother_server": ("nav2_smoother", "smoother_server"),
    "planner_server": ("planner_node", "planner_server"),
    "route_server": ("nav2_route", "route_server"),
    "behavior_server": ("nav2_behaviors", "behavior_server"),
    "velocity_smoother": ("nav2_velocity_smoother", "velocity_smoother"),
    "collision_monitor": ("nav2_collision_monitor", "collision_monitor"),
    "bt_navigator": ("nav2_bt_navigator", "bt_navigator"),
    "waypoint_follower": ("nav2_waypoint_follower", "waypoint_follower"),
    "docking_server": ("opennav_docking", "opennav_docking"),
    "following_server": ("opennav_following", "opennav_following"),
}
HUMBLE = os.environ.get("ROS_DISTRO") == "humble"
COSTMAP = "global_costmap/global_costmap"
# The stock plugin's parameters that mean the same here.
CARRIED_OVER = ("tolerance", "allow_unknown", "max_planning_time")
# Outside a planner server, the costmap ends these services' names with plain "costmap".
COSTMAP_SERVICES = ("clear_except", "clear_around", "clear_around_pose", "get_cost")


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            argument("params_file", "Your Nav2 parameter file. By default, nav2_bringup's."),
            argument("namespace", "The robot's namespace."),
            argument(
                "use_sim_time", "Whether to follow /clock. Overrides the YAML.", default="false"
            ),
            argument("use_keepout_zones", "Fills in KEEPOUT_ZONE_ENABLED.", default="true"),
            argument("use_speed_zones", "Fills in SPEED_ZONE_ENABLED.", default="true"),
            argument("autostart", "Whether to bring the stack up at once.", default="true"),
            argument("heuristic", "The grid search's heuristic. Overrides the YAML."),
            argument("weight", "The heuristic's weight, 1 to 100. Overrides the YAML."),
            OpaqueFunction(function=lambda context: Stack(context).nodes()),
        ]
    )


class Stack:
    def __init__(self, context: LaunchContext) -> None:
        self.context = context
        self.namespace = context.launch_configurations["namespace"].strip("/")
        self.prefix = f"/{self.namespace}".rstrip("/")
        file = context.launch_configurations["params_file"] or Path(
            get_package_share_directory("nav2_bringup"), "params", "nav2_params.yaml"
        )
        self.clock = {"use_sim_time": launching.is_on(context, "use_sim_time")}
        # As Nav2's own launch files do: placeholders, the clock, then $(...).
        zones = {
            f"{kind.upper()}_ZONE_ENABLED": str(launching.is_on(context, f"use_{kind}_zones"))
            for kind in ("keepout", "speed")
        }
        filled = ReplaceString(os.path.expanduser(file), zones | {"<robot_namespace>": self.prefix})
        clock = {name: str(value) for name, value in self.clock.items()}
        clocked = RewrittenYaml(filled, param_rewrites=clock, convert_types=True)
        resolved = ParameterFile(clocked, allow_substs=True)
        tree = yaml.safe_load(resolved.evaluate(context).read_bytes())
        # Relative headings go into the namespace; `/**` and the like are fine as they are.
        self.file = launching.temporary_yaml(
            {key if key.startswith("/") else f"{self.prefix}/{key}": tree[key] for key in tree}
        )
        blocks = named_nodes(self.file) - ({"collision_monitor"} if HUMBLE else set())
        self.names = [name for name in SERVERS if name in blocks or name == "planner_server"]

    def nodes(self) -> list[Action]:
        managed = {
            "autostart": launching.is_on(self.context, "autostart"),
            "node_names": self.names,
        }
        manager = launching.node(
            self.context,
            "lifecycle_manager",
            managed,
            "nav2_lifecycle_manager",
            name="lifecycle_manager_navigation",
        )
        stock = [self.stock_server(name) for name in self.names if name != "planner_server"]
        return [*stock, self.planner(), self.costmap(), manager]

    def users(self, node: str) -> dict[str, Any]:
        return node_parameters(self.file, node, self.namespace) or {}

    def ours(self, node: str) -> dict[str, Any]:
        return node_parameters(launching.config_file("nav2.yaml"), node) or {}

    def planner(self) -> Node:
        users, costmap = self.users("planner_server"), self.users(COSTMAP)
        plugin = users.get("planner_plugins", ["GridBased"])[0]
        inherited = {
            name: users[f"{plugin}.{name}"] for name in CARRIED_OVER if f"{plugin}.{name}" in users
        }
        inherited |= {name: costmap[name] for name in costmap.keys() & {"robot_base_frame"}}
        arguments = launching.given(self.context, "heuristic", "weight", "use_sim_time")
        values = self.ours("planner_server") | inherited | users | arguments
        return launching.required_node(self.context, "planner_server", values)

    def stock_server(self, name: str) -> Node:
        # Ours are least values: a user who allows more time keeps it.
        raised = {
            key: max(low, self.users(name).get(key, low)) for key, low in self.ours(name).items()
        }
        package, executable = SERVERS[name]
        return Node(
            package=package,
            executable=executable,
            # A name would rename the costmap inside the controller as well.
            name=None if name == "controller_server" else name,
            namespace=self.namespace or None,
            parameters=[self.file, raised | self.clock],
            remappings=TF_IN_NAMESPACE + self.velocity_remappings(name),
            output="screen",
        )

    def velocity_remappings(self, name: str) -> list[tuple[str, str]]:
        """Commands pass through the smoother and then the monitor, where the stack has them."""
        if name == "velocity_smoother" and "collision_monitor" not in self.names:
            return [("cmd_vel", "cmd_vel_nav"), ("cmd_vel_smoothed", "cmd_vel")]
        smoothed = name in ("controller_server", "velocity_smoother")
        smoothed |= name == "behavior_server" and not HUMBLE
        return (
            [("cmd_vel", "cmd_vel_nav")] if smoothed and "velocity_smoother" in self.names else []
        )

    def costmap(self) -> Node:
        users = required_parameters(self.file, COSTMAP, self.namespace)
        here = f"{self.prefix}/global_costmap"
        values = {"map_topic": users.get("map_topic", f"{self.prefix}/map")}
        values |= self.ours(COSTMAP) | self.clock
        remappings = [(absolute, f"{self.prefix}{absolute}") for absolute, _ in TF_IN_NAMESPACE]
        remappings += [(f"{s}_costmap", f"{here}/{s}_global_costmap") for s in COSTMAP_SERVICES]
        executable = {
            "package": "nav2_costmap_2d",
            "executable": "nav2_costmap_2d",
            "output": "screen",
        }
        if not HUMBLE:
            parameters = [self.file, values]
            return Node(
                **executable,
                name="global_costmap",
                namespace=here,
                parameters=parameters,
                remappings=remappings,
            )
        # Humble's executable is always /costmap/costmap, so each name has to be moved instead.
        names = ("costmap", "costmap_raw", "costmap_updates", "published_footprint", "footprint")
        names += ("get_costmap", "clear_entirely_costmap")
        remappings += [(name, f"{here}/{name}") for name in names]
        remappings += [
            (f"~/{s}", f"{here}/global_costmap/{s}") for s in ("get_state", "change_state")
        ]
        return Node(**executable, parameters=[users | values], remappings=remappings)
