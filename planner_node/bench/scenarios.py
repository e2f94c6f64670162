"""Requests to measure on: seeded pairs for any map, and Moving AI's published scenarios."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from planner_node.config import PlannerConfig
from planner_node.costs.costmap import Costmap
from planner_node.geometry.poses import Point, Pose
from planner_node.planner import Planner

POINT_ROBOT = PlannerConfig(
    robot_radius=0, inflation_margin=0, cost_penalty=0, pose_spacing=1.5, max_planning_time=60
)

# Folders and files under a data folder's `ros/`.
ROBOT_MAPS = {
    "depot": "nav2_depot/depot.yaml",
    "warehouse": "nav2_warehouse/warehouse.yaml",
    "100by100_20": "nav2_100by100/100by100_20.yaml",
    "aws_small_house": "aws_small_house/map.yaml",
    "mit_stata_basement": "mit_stata_basement/stata_basement.yaml",
    "willow_garage": "willow_garage/willow-2010-02-18-0.10.yaml",
}
SPEED_MAPS = "depot", "warehouse", "100by100_20"
SPARE = 0.25  # metres round a shaped robot at each end
DRAWS = 50  # for each pair that is wanted


class Scenario(NamedTuple):
    start: Point
    goal: Point
    shortest: float


def read_scenarios(file: Path) -> tuple[Path, list[Scenario]]:
    """A `.scen` file's map, and its requests between cell centres."""
    rows = [line.split() for line in file.read_text().splitlines()[1:] if line.strip()]
    scenarios = [
        Scenario((int(x0) + 0.5, int(y0) + 0.5), (int(x1) + 0.5, int(y1) + 0.5), float(shortest))
        for *_, x0, y0, x1, y1, shortest in rows
    ]
    return file.with_name(Path(rows[0][1]).name), scenarios


def reachable_pairs(costmap: Costmap, count: int, seed: int) -> list[tuple[Point, Point]]:
    """Centres of free cells, drawn evenly, with each goal in its start's region."""
    random = np.random.default_rng(seed)
    rows, columns = np.nonzero(costmap.flags == 0)
    if not rows.size:
        return []
    regions = costmap.regions.at(rows, columns)

    def centre(index: int) -> Point:
        return costmap.grid.to_world(int(columns[index]) + 0.5, int(rows[index]) + 0.5)

    starts = random.integers(rows.size, size=count)
    members = {region: np.flatnonzero(regions == region) for region in set(regions[starts])}
    return [(centre(start), centre(random.choice(members[regions[start]]))) for start in starts]


def pairs_for(planner: Planner, count: int, seed: int) -> list[tuple[Pose, Pose]]:
    """`reachable_pairs`. A shaped robot's have random yaws, and room for its body at both ends."""
    config = planner.config
    if config.robot.is_round:
        return [*reachable_pairs(planner.costmap(), count, seed)]
    size = "footprint_padding" if config.footprint else "robot_radius"
    wider = Planner(planner.grid, replace(config, **{size: getattr(config, size) + SPARE}))
    random, pairs = np.random.default_rng(seed), list[tuple[Pose, Pose]]()
    for points in reachable_pairs(planner.costmap(), count * DRAWS, seed):
        start, goal = ((*point, random.uniform(-math.pi, math.pi)) for point in points)
        if len(pairs) < count and wider.is_clear([start]) and wider.is_clear([goal]):
            pairs.append((start, goal))
    return pairs
