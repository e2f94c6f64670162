"""Nav2's own planner server and its costmap, with no other part of the stack."""

import os
from pathlib import Path

import yaml
from actions import Action
from ament_index_python.packages import get_package_prefix
from harness import LATCHED, Remote, grid_message, points, pose, until
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from stack import Puppet

OURS = "planner_node::Planner"
IS_HUMBLE = os.environ.get("ROS_DISTRO") == "humble"
NAVFN = f"nav2_navfn_planner{'/' if IS_HUMBLE else '::'}NavfnPlanner"
COSTMAP = {
    "robot_radius": 0.22,
    "track_unknown_space": True,
    "update_frequency": 5.0,
    "plugins": ["static", "inflation"],
    "static": {"plugin": "nav2_costmap_2d::StaticLayer"},
    "inflation": {
        "plugin": "nav2_costmap_2d::InflationLayer",
        "inflation_radius": 0.55,
        "cost_scaling_factor": 3.0,
    },
}


class PlannerServer(Remote):
    """Not yet configured. `planners` are the plugins' blocks, and `costmap` changes to COSTMAP."""

    def __init__(self, client, folder, planners=None, costmap=None, **environment):
        planners = planners or {"GridBased": {"plugin": OURS}}
        tree = {
            "planner_server": {"ros__parameters": {"planner_plugins": list(planners), **planners}},
            "global_costmap": {"global_costmap": {"ros__parameters": COSTMAP | (costmap or {})}},
        }
        file = Path(folder, "params.yaml")
        file.write_text(yaml.safe_dump({client.namespace: tree} if client.namespace else tree))
        executable = Path(get_package_prefix("nav2_planner"), "lib/nav2_planner/planner_server")
        arguments = *client.ros_arguments(), "--params-file", file
        super().__init__(
            client, "planner_server", client.run(executable, *arguments, **environment)
        )
        self.robot = Puppet(client, 1, 1)

    def start(self, grid=None):
        if grid is not None:
            self.show(grid)
        assert self.transition("configure") and self.transition("activate"), self.process.output
        self.to_pose = Action(self.client, ComputePathToPose, "compute_path_to_pose")
        self.through = Action(self.client, ComputePathThroughPoses, "compute_path_through_poses")
        return self

    def show(self, grid):
        self.client.publish("map", grid_message(grid), LATCHED, listeners=0)

    def ask(self, *goal, start=None, **fields):
        if start is not None:
            fields.update(start=pose(*start), use_start=True)
        return self.to_pose.run(goal=pose(*goal), **fields).result

    def path(self, *goal, **fields):
        return points(self.ask(*goal, **fields).path)

    def await_path(self, *goal, such_that=len, **fields):
        """The costmap takes its time over a new map."""

        def wanted():
            path = self.path(*goal, **fields)
            return [path] if len(path) and such_that(path) else None

        return until(wanted)[0]
