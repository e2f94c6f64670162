"""nav2.launch.py in a namespace, with the real costmap and lifecycle manager."""

from stack import Puppet, launch, require

require("nav2_msgs", packages=["planner_node", "nav2_costmap_2d", "nav2_lifecycle_manager"])

from actions import Action
from harness import LATCHED, Remote, grid_message, points, pose
from nav2_msgs.action import ComputePathToPose
from oracle import Oracle
from worlds import two_rooms

from planner_node import PlannerConfig

USERS_FILE = """
/**:
  ros__parameters: {use_sim_time: true}
planner_server:
  ros__parameters:
    planner_plugins: [Mine]
    Mine: {plugin: "nav2_navfn_planner::NavfnPlanner", tolerance: 0.125, allow_unknown: false}
    cost_penalty: 3
global_costmap:
  global_costmap:
    ros__parameters:
      robot_base_frame: $(var namespace)_base
      footprint: "[[0.4, 0.2], [0.4, -0.2], [-0.4, -0.2], [-0.4, 0.2]]"
      plugins: [static_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", enabled: KEEPOUT_ZONE_ENABLED}
"""


def test_a_users_file_reaches_the_server_and_its_costmap_in_a_namespace(client, tmp_path):
    (file := tmp_path / "nav2.yaml").write_text(USERS_FILE)
    Puppet(client, 1, 1, 0.7, child=f"{client.namespace[1:]}_base")
    client.publish("map", grid_message(two_rooms(door=0.6)), LATCHED, listeners=0)
    process = launch(client, "nav2.launch.py", params_file=file, weight=2)
    process.says("robot_radius 0.210 m, outer_radius 0.461 m")
    server = Remote(client, "planner_server")
    names = "tolerance", "allow_unknown", "cost_penalty", "weight", "use_sim_time"
    assert [server.get(name) for name in names] == [0.125, False, 3, 2, False]
    action = Action(client, ComputePathToPose, "compute_path_to_pose")
    path = points(action.run(goal=pose(5, 1), planner_id="Mine").result.path)
    assert Oracle(two_rooms(door=0.6), PlannerConfig(robot_radius=0.21)).is_safe(path)
