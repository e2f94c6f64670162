"""The parameters, the robot that they describe, and the reading of parameter files."""

from planner_node.config.parameters import PlannerConfig

__all__ = ["PlannerConfig"]
