"""Two planner servers that share a component container, and so a Python."""

from stack import require

require("composition_interfaces", packages=["nav2_planner", "rclcpp_components"], plugin=True)

import os
from pathlib import Path

import pytest
import yaml
from actions import Action
from ament_index_python.packages import get_package_prefix
from composition_interfaces.srv import LoadNode
from harness import LATCHED, Client, Remote, grid_message, pose, result_of, until
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav2_msgs.action import ComputePathToPose
from planner_server import COSTMAP, OURS
from rclpy.parameter import Parameter
from stack import Puppet
from worlds import floor

CONTAINER = "lib/rclcpp_components/component_container_isolated"  # as nav2_bringup uses


def planned_end(robot, goal):
    action = Action(robot, ComputePathToPose, "compute_path_to_pose")
    return until(lambda: action.run(goal=goal).result.path.poses)[-1].pose


@pytest.mark.parametrize("attempt", range(int(os.environ.get("PLANNER_CONTAINERS", 2))))
def test_two_servers_are_configured_at_once_and_both_plan(client, tmp_path, attempt):
    robots = [client, client.enter_context(Client())]
    file = tmp_path / "params.yaml"  # a container's own reaches the costmaps, but not the servers
    file.write_text(yaml.safe_dump({"/**/global_costmap": {"ros__parameters": COSTMAP}}))
    executable = Path(get_package_prefix("rclcpp_components"), CONTAINER)
    container = client.run(executable, *client.ros_arguments(), "--params-file", file)
    Puppet(client, 1, 1)  # both costmaps listen to the container's TF
    for robot in robots:
        loaded = client.call(
            LoadNode,
            "ComponentManager/_container/load_node",
            package_name="nav2_planner",
            plugin_name="nav2_planner::PlannerServer",
            node_namespace=robot.namespace,
            node_name="planner_server",
            parameters=[Parameter("GridBased.plugin", value=OURS).to_parameter_msg()],
        )
        assert loaded.success, loaded.error_message
        # The first call of a service waits to discover it, and this one changes nothing.
        assert not Remote(robot, "planner_server").transition("activate")

    configure = Transition(id=Transition.TRANSITION_CONFIGURE)
    service = "planner_server/change_state"
    sent = [robot.send(ChangeState, service, transition=configure) for robot in robots]
    assert all(result_of(answer).success for answer in sent)
    assert container.output.count(f"of type {OURS}") == 2

    for robot in robots:
        robot.publish("map", grid_message(floor(6, 4)), LATCHED, listeners=0)
        assert Remote(robot, "planner_server").transition("activate")
        assert planned_end(robot, pose(5, 1)) == pose(5, 1).pose
