"""A car in Nav2's loopback simulator, planned for by Smac Hybrid and by ours, in the same block.

With Nav2, shapely and this package: python benchmarks/driving_cars.py PLANNER GEARS [CONTROLLER]

PLANNER is ours or smac, GEARS is forwards or reversing, and CONTROLLER is pursuit or mppi. The car
drives to ten goals in a yard, and then into a parking bay.
"""

import math
import sys
from tempfile import TemporaryDirectory
from typing import Any

from live import local_ros  # isort: skip  (it puts the harness on the path)

from harness import Client, pose
from loopback import Robot, light_parameters, stock_parameters, with_shape
from shape_oracle import ShapeOracle
from shapes import box
from worlds import floor

from planner_node import PlannerConfig

PI = math.pi
CAR, RADIUS, TRUE_RADIUS = box(-0.2, 0.8, 0.3), 1.5, 1.3
SPEED, PATIENCE = 0.8, 60  # m/s; seconds for each goal
WALLS = (0, 0, 14, 0.1), (0, 11.9, 14, 12), (0, 0, 0.1, 12), (13.9, 0, 14, 12)
BAY = (6.3, 10.3, 6.4, 12), (7.6, 10.3, 7.7, 12)
YARD = floor(14, 12, *WALLS, *BAY, (4, 4.5, 5, 5.5), (9, 5.5, 10, 7))
START = 3, 2.5, 0
GOALS = [
    *((8, 3, 0.5), (11.5, 7, PI / 2), (7, 8.5, PI), (2.8, 6, -PI / 2), (7, 5, PI / 2)),
    *((3.5, 8.5, PI), (6.5, 7, -PI / 2), (10.5, 3.5, PI / 2), (7, 3, PI), (7, 7, 1)),
]
PLUGINS = {"ours": "planner_node::Planner", "smac": "nav2_smac_planner::SmacPlannerHybrid"}


def parameters(planner: str, may_reverse: bool, controller: str) -> dict[str, Any]:
    pursuit = {"allow_reversing": may_reverse, "use_rotate_to_heading": False}
    tree = light_parameters(**pursuit, desired_linear_vel=SPEED, lookahead_dist=0.4)
    if controller == "mppi":
        tree = stock_parameters()
        mppi = tree["controller_server"]["ros__parameters"]["FollowPath"]
        mppi.update(motion_model="Ackermann", enforce_path_inversion=True, visualize=False)
        mppi.update(batch_size=1000, vx_min=-0.35 * may_reverse)
        mppi["AckermannConstraints"]["min_turning_r"] = TRUE_RADIUS
        mppi["critics"].remove("PreferForwardCritic")
        mppi["PathAlignCritic"]["use_path_orientations"] = True
        mppi["PathAngleCritic"]["mode"] = 2
        mppi["CostCritic"]["consider_footprint"] = True
    smoother = tree["velocity_smoother"]["ros__parameters"]
    smoother["max_velocity"][0], smoother["min_velocity"][0] = SPEED, -SPEED
    block = {
        "plugin": PLUGINS[planner],
        "motion_model_for_search": "REEDS_SHEPP" if may_reverse else "DUBIN",
        "minimum_turning_radius": RADIUS,
        "tolerance": 0.25,
    }
    return with_shape(tree, CAR, block)


def main(planner: str, gears: str, controller: str = "pursuit") -> None:
    may_reverse, oracle = gears == "reversing", ShapeOracle(YARD, PlannerConfig(footprint=CAR))
    bay = (7, 11.2, -PI / 2) if may_reverse else (7, 10.6, PI / 2)
    with local_ros(), Client(namespace="") as client, TemporaryDirectory() as folder:
        robot = Robot(client, YARD, START, turning_radius=TRUE_RADIUS)
        tree = parameters(planner, may_reverse, controller)
        robot.launch(folder, tree, "navigation_launch.py", "nav2_bringup", use_sim_time="True")
        trips = [robot.drive(robot.to_pose, PATIENCE, pose=pose(*goal)) for goal in [*GOALS, bay]]
    print("Arrived:", *(int(trip.arrived) for trip in trips))
    print("Recoveries:", *(trip.recoveries for trip in trips))
    print("Touched:", *(int(oracle.touches(trip.track)) for trip in trips))


if __name__ == "__main__":
    main(*sys.argv[1:])
