"""The console scripts. pip installs them where there is no ROS too, so they import it late."""

import sys
from importlib import import_module


def planner_node() -> int:
    return _run("planner_node.node")


def sim_robot() -> int:
    return _run("demo.sim_robot")


def map_publisher() -> int:
    return _run("demo.map_publisher")


def _run(module: str) -> int:
    try:
        node = import_module(f"planner_node.ros.{module}")
    except ModuleNotFoundError as error:
        raise SystemExit(
            f"error: this is a ROS 2 node, and Python cannot import {error.name}.\n"
            "With ROS 2, first run: source /opt/ros/<distribution>/setup.bash\n"
            f"To plan without ROS, run: {sys.executable} -m planner_node --help"
        ) from None
    return node.main()
