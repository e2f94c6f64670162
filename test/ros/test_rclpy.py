"""What we assume of rclpy: its private names, and how it reads a parameter file."""

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="rclpy is not installed: source ROS 2")

from harness import pose
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Path
from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from planner_node.config.params_file import node_parameters
from planner_node.ros.common.messages import path_message
from planner_node.ros.common.rclpy_internals import AnsweringLifecycleNode, given_parameters


def given_to(namespace, *arguments):
    node = Node("planner_node", namespace=namespace, cli_args=["--ros-args", *map(str, arguments)])
    try:
        return given_parameters(node)
    finally:
        node.destroy_node()


def test_parameters_that_were_given_but_never_declared_are_listed(ros):
    assert given_to("r1", "-p", "misspelt:=2") == {"misspelt": 2}


def test_a_transition_that_the_state_lacks_is_refused(client):
    node = AnsweringLifecycleNode("cycled", namespace=client.namespace)
    client.serve(node)

    def succeeds(transition):
        wanted = Transition(id=transition)
        return client.call(ChangeState, "cycled/change_state", transition=wanted).success

    assert not succeeds(Transition.TRANSITION_ACTIVATE)
    assert succeeds(Transition.TRANSITION_CONFIGURE)


def test_a_path_that_is_built_from_slots_is_sent_as_one_built_by_constructors(ros):
    header, rows = Header(frame_id="map"), [(1.0, 2.0, 0.5), (3.0, 4.0, 0.5), (5.0, 6.0, -1.0)]
    sent = serialize_message(path_message(header, np.array(rows)))
    assert deserialize_message(sent, Path) == Path(header=header, poses=[pose(*r) for r in rows])


HEADINGS = ["/**", "/robot1/**", "/*/planner_node", "/**/planner_node", "/robot1/planner_node"]
HEADINGS += ["/**/robot1/*", "/*", "/fleet/*/planner_node", "robot10/planner_node", "/**"]


@pytest.mark.parametrize("namespace", ["", "robot1", "robot10", "robot1/arm", "fleet/robot1"])
@pytest.mark.parametrize("step", [1, -1])
def test_launch_files_read_a_parameter_file_as_ros_does(ros, tmp_path, namespace, step):
    blocks = [
        f"{heading}:\n  ros__parameters:\n    own{number}: 1\n    shared: {number}\n"
        for number, heading in enumerate(HEADINGS)
    ]
    (file := tmp_path / "params.yaml").write_text("".join(blocks[::step]))
    by_ros = given_to(namespace, "--params-file", file)
    assert node_parameters(file, "planner_node", namespace) == by_ros
